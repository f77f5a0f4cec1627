"""How much faster two workers import than one: queued uploads, and `labelr import`.

python -m benchmarks.workers [--count 600] [--database sqlite]
"""

import time
from datetime import datetime

import click

from benchmarks.installations import database_option, ended, installation, real_games, upload


def queued_seconds(database, games, workers):
    """From the first import's end to the last one's, so that starting up is left out."""
    with installation(database) as site:
        site.serve("--no-worker")
        jobs = [upload(site, game) for game in games]
        for _ in range(workers):
            site.start("worker", "--queue", "imports")
        ended(site, jobs[-1])
        times = [datetime.fromisoformat(ended(site, job)["finished_at"]) for job in jobs]
    return (max(times) - min(times)).total_seconds()


def command_seconds(database, games, workers):
    """The whole command, starting up included."""
    with installation(database) as site:
        started = time.perf_counter()
        site.run("import", *games, "--workers", workers, check=False)
        return time.perf_counter() - started


@click.command()
@click.option("--count", default=600, show_default=True)
@database_option
def main(count, databases):
    games = real_games(count)
    print(f"{len(games)} replays                    one      two  speed-up (target: 1.7)")
    for database in databases:
        for name, seconds in (
            ("labelr worker", queued_seconds),
            ("labelr import", command_seconds),
        ):
            one, two = (seconds(database, games, workers) for workers in (1, 2))
            print(f"{name}, {database:10} {one:6.1f} s {two:6.1f} s  {one / two:.2f}", flush=True)


if __name__ == "__main__":
    main()
