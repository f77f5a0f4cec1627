"""Fits the model of the win chance that ships: `python -m models_ml.chance FOLDER...`."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from tqdm import tqdm

from annotations.analysis import chance
from annotations.analysis.chance import FIGURES, USUAL_MINUTES, WEIGHT_MINUTES, Model, between
from annotations.analysis.game import Analysis
from annotations.replays import RACES, Game, ReplayError, read_replay

SHARES = {"professionals": 1.0, "amateurs": 1.0, "ladder": 0.5, "classic": 0.6}
"""What each kind of player weighs in all. Professionals are most of the games, and few users."""
STEERED = "steered"
_STRIDE = 4
_SMOOTHNESS, _UNIT_PENALTY, _PENALTY, _ERA_PENALTY = 12, 3, 0.07, 0.3
_SHORTEST_LOOPS = 1344


@dataclass(frozen=True, eq=False)
class Duel:
    """Every fourth sample of a game, as its first player saw it."""

    kind: str
    era: int
    races: tuple[int, ...]
    minutes: NDArray[Any]
    leads: NDArray[np.float32]
    won: bool

    @classmethod
    def of(cls, kind: str, analysis: Analysis) -> "Duel":
        game, state = analysis.game, analysis.sampled
        rows = slice(int(game.identity[-2:], 16) % _STRIDE, None, _STRIDE)
        minutes, won = chance.minutes_of(game, state.loops[rows]), game.players[0].result == "win"
        races, leads = chance.races_of(game), chance.leads(state)[rows]
        return cls(kind, chance.era_of(game), races, minutes, leads, won)


def is_held_out(game: Game) -> bool:
    """A fixed fifth of all games, which nothing is fitted or tuned to."""
    return int(game.identity[:8], 16) % 5 == 0


def is_usable(analysis: Analysis) -> bool:
    game = analysis.game
    decided = sorted(player.result for player in game.players) == ["loss", "win"]
    played = game.mode == "1v1" and game.end_loop >= _SHORTEST_LOOPS
    return decided and played and chance.has_chance(analysis) and min(chance.races_of(game)) >= 0


def collection(folders: Iterable[Path]) -> Iterator[tuple[str, Analysis]]:
    """Each usable game once, with its kind of players, which its subfolder's name tells.

    A game is `STEERED` if the note in an `index.csv` says to keep a player out of training.
    """
    seen, kinds = set(), {"pro": "professionals", "amateur": "amateurs", "ladder": "ladder"}
    for folder in folders:
        notes = {}
        if (folder / "index.csv").exists():
            rows = csv.DictReader((folder / "index.csv").read_text("utf-8").splitlines())
            notes = {folder / row["file"]: row["note"] for row in rows}
        for path in tqdm(sorted(folder.glob("*/*.SC2Replay")), unit="replay", disable=None):
            if kind := kinds.get(path.parent.name.partition("-")[0]):
                with suppress(ReplayError):
                    analysis = Analysis(game := read_replay(path))
                    if is_usable(analysis) and game.identity not in seen:
                        seen.add(game.identity)
                        kind = STEERED if "keep out of training" in notes.get(path, "") else kind
                        yield kind if chance.era_of(game) else "classic", analysis


def _usual(duels: Sequence[Duel]) -> NDArray[np.float32]:
    shape = 2, len(RACES), len(RACES), len(USUAL_MINUTES)
    # A rare time leans towards no lead.
    sums, counts = np.zeros((*shape, len(FIGURES))), np.full((*shape, 1), 5.0)
    for duel in duels:
        near = between(duel.minutes, USUAL_MINUTES).T
        for races, sign in ((duel.races, 1), (duel.races[::-1], -1)):
            sums[(duel.era, *races)] += sign * near @ duel.leads
            counts[(duel.era, *races)] += near.sum(axis=1, keepdims=True)
    return np.asarray(sums / counts, np.float32)


def fit(duels: Sequence[Duel]) -> Model:
    """A logistic regression whose weights are never negative, and alike across times and eras."""
    usual, games = _usual(duels), Counter(duel.kind for duel in duels)
    whole = len(duels) / 2 / sum(SHARES[kind] for kind in games)
    eras = []
    for era in range(2):
        own = [duel for duel in duels if duel.era == era]
        sizes = [len(duel.minutes) for duel in own]
        leads = [d.leads - between(d.minutes, USUAL_MINUTES) @ usual[(era, *d.races)] for d in own]
        # Every game begins even, so the first knot has no weights.
        knots = between(np.concatenate([duel.minutes for duel in own]), WEIGHT_MINUTES)[:, 1:]
        worth = np.array([whole * SHARES[d.kind] / games[d.kind] for d in own]) / sizes
        won = np.repeat([duel.won for duel in own], sizes)
        eras.append((np.concatenate(leads), knots, worth.repeat(sizes).astype(np.float32), won))

    by_unit = np.array(
        [figure.name.startswith("has:") and figure.factor == "army" for figure in FIGURES]
    )
    # A figure that counts almost in proportion has small logarithms, and needs large weights.
    spread = np.concatenate([leads for leads, *_ in eras]).std(axis=0)
    penalty = np.where(by_unit, _UNIT_PENALTY, _PENALTY * np.minimum(spread / 0.15, 1) ** 2 + 1e-4)
    scale = np.sqrt([(k * w[:, None]).T @ x**2 / 4 + penalty for x, k, w, _ in eras])

    def loss(scaled: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        weights = scaled.reshape(scale.shape) / scale
        slope = penalty * weights / 2
        for axis, strength in ((0, _ERA_PENALTY / _PENALTY), (1, _SMOOTHNESS)):
            steps = np.diff(weights, axis=axis) * strength * penalty
            slope -= np.diff(steps, axis=axis, prepend=0, append=0)
        total = float((slope * weights).sum() / 2)
        for era, (leads, knots, worth, won) in enumerate(eras):
            odds = (leads @ weights[era].T.astype(np.float32) * knots).sum(axis=1)
            total += float((worth * (np.logaddexp(0, odds) - won * odds)).sum(dtype=float))
            slope[era] += (knots.T * (worth * (1 / (1 + np.exp(-odds)) - won))) @ leads
        return total, (slope / scale).ravel()

    best = minimize(loss, np.zeros(scale.size), method="L-BFGS-B", jac=True, bounds=Bounds(0))
    weights = np.pad(best.x.reshape(scale.shape) / scale, ((0, 0), (1, 0), (0, 0)))
    return Model(weights.astype(np.float32), usual)


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(folders: tuple[Path, ...]) -> None:
    """Fit the win chance to the replays in FOLDERS' subfolders pro, amateur and ladder-*."""
    duels = [
        Duel.of(kind, analysis)
        for kind, analysis in collection(folders)
        if kind != STEERED and not is_held_out(analysis.game)
    ]
    if len({duel.era for duel in duels}) < 2:
        raise click.ClickException("It takes games from before Legacy of the Void, and since.")
    fit(duels).save(chance.MODEL_FILE)
    click.echo(f"{chance.MODEL_FILE.name}: from {dict(Counter(duel.kind for duel in duels))}")


if __name__ == "__main__":
    main()
