"""The memory of `labelr serve` with its worker: freshly started, and idle again after work.

python -m benchmarks.memory
"""

import time

import click

from annotations.replays import warm_up
from benchmarks.installations import ended, installation, megabytes, real_games, upload


def report(when, server, after):
    time.sleep(after)
    parts = [megabytes([process]) for process in server.family()]
    detail = " + ".join(f"{part:.0f}" for part in parts)
    print(f"{when:46} {sum(parts):4.0f} MB ({detail})", flush=True)


@click.command()
@click.option("--count", default=60, show_default=True, help="Replays to upload and predict.")
def main(count):
    print("Proportional set size (web server + worker + its pool). Target: 500 MB.")
    with installation() as site:
        warm_up()  # The compiler's memory is spent once, at first start.
        server = site.serve()
        report("Started", server, after=8)
        games = real_games(count)
        for game in games:
            site.api.post("/api/v1/predict/", files={"replay": game.read_bytes()})
        ended(site, [upload(site, game) for game in games][-1])
        report(f"Right after {count} uploads and {count} predictions", server, after=0)
        report("Idle again, 20 s later", server, after=20)


if __name__ == "__main__":
    main()
