"""`labelr import` against two processes that only load the same files with sc2reader.

python -m benchmarks.importing [--count 200]
"""

import multiprocessing
import os
import time
from contextlib import suppress

import click

from annotations.replays import warm_up
from benchmarks.installations import installation, megabytes, real_games

PAPER_REPLAYS = 46_398


def load(path):
    import sc2reader

    with suppress(Exception):  # It cannot open some versions; its time on them still counts.
        sc2reader.load_replay(str(path))


def children_cpu():
    """CPU seconds of the processes that have ended, which other load hardly changes."""
    return os.times().children_user + os.times().children_system


def baseline(games):
    started = time.perf_counter()
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        pool.map(load, games, chunksize=1)
    return time.perf_counter() - started


def timed_import(site, folder):
    """Returns the seconds, the memory of all its processes every second, and its last line."""
    started, memory = time.perf_counter(), []
    command = site.start("import", folder, "--workers", 2)
    while command.poll() is None:
        if time.perf_counter() - started > len(memory):
            memory.append(megabytes(command.family()))
        time.sleep(0.05)
    return time.perf_counter() - started, memory, command.output.splitlines()[-1]


def size(files):
    return sum(file.stat().st_size for file in files if file.is_file())


@click.command()
@click.option("--count", type=int, help="Use this many replays, not all.")
def main(count):
    games = real_games(count)
    with installation() as site:
        folder = site.folder / "games"
        folder.mkdir()
        for number, game in enumerate(games):
            (folder / f"{number:05}.SC2Replay").write_bytes(game.read_bytes())
        warm_up()  # Compiling happens once per installation.
        before = children_cpu()
        seconds, memory, summary = timed_import(site, folder)
        cpu = children_cpu() - before
        again, _, second_summary = timed_import(site, folder)
        files, database = size((site.data / "files").rglob("*")), size(site.data.glob("labelr.*"))
    before = children_cpu()
    theirs, scale, half = baseline(games), PAPER_REPLAYS / len(games), len(memory) // 2
    print(f"{len(games):,} replays, {size(games) / 1e6:,.0f} MB")
    print(f"sc2reader, 2 processes  {theirs:7.1f} s")
    print(f"labelr import           {seconds:7.1f} s  {summary}")
    print(f"ratio                   {seconds / theirs:7.2f}")
    print(f"ratio of CPU time       {cpu / (children_cpu() - before):7.2f}")
    print(f"run again               {again:7.1f} s  {second_summary}")
    print(f"peak memory             {max(memory[:half]):7.0f} MB in the first half, ", end="")
    print(f"{max(memory[half:]):.0f} MB in the second")
    print(f"{PAPER_REPLAYS:,} such replays: {seconds * scale / 60:.0f} min, ", end="")
    print(f"{files * scale / 1e9:.1f} GB of files, {database * scale / 1e9:.1f} GB of database")


if __name__ == "__main__":
    main()
