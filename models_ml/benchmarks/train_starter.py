"""Fits the built-in benchmarks: `python -m models_ml.benchmarks.train_starter FOLDER...`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import click
from tqdm import tqdm

from annotations.analysis.game import Analysis
from annotations.replays import ReplayError, read_replay
from models_ml.benchmarks import gaps, plays
from models_ml.benchmarks.model import STARTER_FILE, STARTING_WORKERS
from models_ml.benchmarks.training import Games, Rated, fit
from models_ml.league.train_starter import unfit_players

MOST_GAMES = 25
LEAST_PRO_MMR = 4500
"""A professional below this plays on a fresh account, whose MMR means nothing."""


def analyses(folders: Iterable[Path]) -> Iterator[tuple[Path, Analysis]]:
    """Each game that the benchmarks can learn from, once."""
    paths = [path for folder in folders for path in folder.rglob("*.SC2Replay")]
    seen = set()
    for path in tqdm(sorted(paths, key=lambda path: path.name), unit="replay", disable=None):
        with suppress(ReplayError):
            analysis = Analysis(game := read_replay(path))
            known = game.standard and game.starting_workers == STARTING_WORKERS
            if known and game.identity not in seen and not plays.why_none(analysis):
                seen.add(game.identity)
                yield path, analysis


def rated(folders: Iterable[Path], most: int = MOST_GAMES) -> Iterator[tuple[Analysis, int, Rated]]:
    """The players who have an MMR, by game and number, in at most so many games each."""
    unfit, counts = {who for folder in folders for who in unfit_players(folder)}, Counter[str]()
    for path, analysis in analyses(folders):
        least = LEAST_PRO_MMR if path.parent.name == "pro" else 0
        for player in analysis.game.players:
            who, mmr = player.handle or f"{path.name} {player.number}", player.mmr or 0
            if mmr > least and counts[who] < most and (path, player.number) not in unfit:
                counts[who] += 1
                play, plan = plays.measure(analysis, player), gaps.plan_of(analysis, player)
                yield analysis, player.number, Rated(play, plan, mmr, who, player.result == "win")


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(folders: tuple[Path, ...]) -> None:
    """Fit the benchmarks that ship with Labelr to every rated replay under FOLDERS."""
    games = Games.of(row for _, _, row in rated(folders))
    size = STARTER_FILE.write_bytes(fit(games).to_bytes())
    players = games.players.max() + 1
    click.echo(f"{size / 1000:,.0f} kB, from {len(games.mmr):,} games of {players:,} players")


if __name__ == "__main__":
    main()
