"""What must hold for any game, and the tables of build times and prices, on folders of replays.

python -m benchmarks.any_game FOLDER... [--games N]
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
import numpy as np

from annotations.analysis.game import Analysis
from annotations.analysis.losses import data_build
from annotations.replays import Game, ReplayError, read_replay
from annotations.replays.names.vocabulary import Role, column
from tests.replays.invariants import faults

_EARLY_LOOPS, _LAST_LOOPS = 13_440, 2000


def in_production(analysis: Analysis) -> Iterator[tuple[int, int]]:
    """For each player: the samples with an army in production, and how many the builds match.

    Only the first ten minutes count, since what was never finished is not among the builds.
    """
    game, made = analysis.game, analysis.production
    cost = (analysis.values * (column(made.names, "role") == Role.ARMY))[made.name]
    for number, stats in analysis.samples.items():
        # The tracker prices a morph by what it adds, and a Queen as economy.
        if game.player(number).race != "Zerg":
            early = stats.loop < min(game.end_loop - _LAST_LOOPS, _EARLY_LOOPS)
            loops, theirs = stats.loop[early, None], stats.army_in_progress[early]
            ours = ((made.player == number) & (made.begun < loops) & (loops <= made.done)) @ cost
            busy = (ours > 0) | (theirs > 0)
            yield int(busy.sum()), int((ours == theirs)[busy].sum())


def report(games: Iterable[tuple[str, Game]]) -> bool:
    """Prints the results, and returns whether every rule held."""
    checked, broken, overruled = Counter(), Counter(), Counter()
    dated = defaultdict(lambda: np.zeros(2, int))
    for name, game in games:
        analysis = Analysis(game)
        for rule, found in faults(analysis).items():
            checked[rule] += 1
            if found:
                broken[rule] += 1
                click.echo(f"{name}: {rule}: {found}", err=True)
        if game.tracker and game.standard:
            strings, patch = game.tracker.strings, game.version.rpartition(".")[0]
            listed = column(strings, "value", data_build(game))
            for row in np.flatnonzero(analysis.values != listed):
                overruled[game.build, strings[row], listed[row], analysis.values[row]] += 1
            for counts in in_production(analysis):
                dated[patch] += counts
    print("| rule | games | broken in |\n| --- | --- | --- |")
    for rule, count in checked.items():
        print(f"| {rule} | {count:,} | {broken[rule]} |")
    samples, matched = sum(dated.values(), np.zeros(2, int))
    print(f"\nThe army in production is the tracker's at {matched:,} of {samples:,} samples.")
    for patch, (samples, matched) in sorted(dated.items()):
        if matched < 0.9 * samples:
            print(f"Patch {patch}: only at {matched:,} of {samples:,}.")
    for (build, name, listed, shown), count in sorted(overruled.items()):
        print(f"Build {build}: {name} costs {shown}, not {listed}, in {count} games.")
    return not broken


def readable(paths: Iterable[Path]) -> Iterator[tuple[str, Game]]:
    for path in paths:
        try:
            yield str(path), read_replay(path)
        except ReplayError as error:
            click.echo(f"{path}: {error.message}", err=True)


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--games", type=int, help="This many, evenly spread; by default, all.")
def main(folders: tuple[Path, ...], games: int | None) -> None:
    paths = [path for folder in folders for path in sorted(folder.rglob("*.SC2Replay"))]
    chosen = paths[:: max(1, len(paths) // (games or len(paths) or 1))][:games]
    raise SystemExit(not report(readable(chosen)))


if __name__ == "__main__":
    main()
