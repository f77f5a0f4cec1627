"""How often a comparison of real players finds what is not there, misses what is, and how fast.

python -m benchmarks.compare FOLDER... [--splits N]
"""

import time
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

import labelr
from annotations.analysis import compare, measures
from labelr.tables.data import blocks_of

PLANTED = "Workers at 6:00"


class Sample:
    """What `Data.compare` works on."""

    def __init__(self, data: labelr.Data) -> None:
        self.data, self.blocks = data, data._blocks
        self.players = data._table("players").merge(data.games[["replay", "seconds"]])
        self.people = compare.people_of(self.players)

    def split(self, rng: np.random.Generator, way: str) -> tuple[np.ndarray, np.ndarray]:
        """Two groups that differ only by chance."""
        if way == "games":
            games = self.players["replay"].factorize()[0]
            a = (rng.random(games.max() + 1) < 0.5)[games]
            return a, ~a
        rank = rng.permutation(self.people.max() + 1)[self.people]
        half = (self.people.max() + 1) // 2
        first, both = {"halves": (half, np.inf), "20 and all": (20, np.inf), "30 and 30": (30, 60)}[
            way
        ]
        return rank < first, (rank >= first) & (rank < both)

    def findings(
        self, a: np.ndarray, b: np.ndarray, hold_apm: bool = False, plant: float = 0
    ) -> set[str]:
        """`plant` adds so many standard deviations to one measure of the first group."""
        values = self.blocks[0].values.copy()
        row = values[[measure.name for measure in measures.MEASURES].index(PLANTED)]
        row[a] += plant * np.nanstd(row)
        blocks = [replace(self.blocks[0], values=values), *self.blocks[1:]]
        rows = compare.compare(self.players, blocks, a, b, hold_apm)["rows"]
        return {row["measure"] for row in rows if row["significant"]}


def speed(sample: Sample, games: int, hold_apm: bool) -> tuple[float, int]:
    """CPU seconds from stored summaries to the result, with real games under new handles."""
    rows = np.random.default_rng(0).integers(len(sample.players), size=2 * games)
    players = sample.players.iloc[rows].assign(
        handle=pd.RangeIndex(2 * games).astype(str), replay=np.arange(2 * games) // 2
    )
    a, start = np.arange(2 * games) < games, time.process_time()
    blocks = blocks_of(players, sample.data._games.layers)
    found = compare.compare(players, blocks, a, ~a, hold_apm)
    return time.process_time() - start, len(found["rows"])


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--splits", default=200, show_default=True)
def main(folders: tuple[Path, ...], splits: int) -> None:
    sample, rng = Sample(labelr.read(folders, workers=1)), np.random.default_rng(0)
    print(f"{len(sample.players):,} players' games of {sample.people.max() + 1:,} players\n")
    print("| split at random | APM held | splits with any finding |\n| --- | --- | --- |")
    ways = [(way, False) for way in ("halves", "30 and 30", "20 and all", "games")]
    for way, hold_apm in [*ways, ("halves", True)]:
        found = [bool(sample.findings(*sample.split(rng, way), hold_apm)) for _ in range(splits)]
        print(f"| {way} | {'yes' if hold_apm else 'no'} | {np.mean(found):.1%} |", flush=True)
    print("\n| planted, in standard deviations | split | found |\n| --- | --- | --- |")
    for way, plant in (("halves", 0.25), ("halves", 0.5), ("30 and 30", 2)):
        tries = [sample.findings(*sample.split(rng, way), plant=plant) for _ in range(splits // 5)]
        print(f"| {plant} | {way} | {np.mean([PLANTED in found for found in tries]):.0%} |")
    print("\n| games in each group | APM held | measures | CPU, s |\n| --- | --- | --- | --- |")
    for games, hold_apm in ((1000, False), (10_000, False), (10_000, True)):
        seconds, count = speed(sample, games, hold_apm)
        print(f"| {games:,} | {'yes' if hold_apm else 'no'} | {count} | {seconds:.2f} |")


if __name__ == "__main__":
    main()
