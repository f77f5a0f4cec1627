"""Fits the benchmarks to rated games, and scores them on others."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import RACES
from models_ml.benchmarks.model import SHARES, TECH_TIMES, Benchmarks, Floats, inputs, lateness
from models_ml.benchmarks.plays import CURVES, MINUTES, OPENINGS, PLANS, TECHS, Plays

_PENALTY, _TECH_PENALTY = 2.0, 0.5


class Rated(NamedTuple):
    """One player's game."""

    play: bytes
    plan: int
    mmr: int
    player: str
    won: bool


@dataclass(frozen=True, eq=False)
class Games:
    plays: Plays
    plans: Any
    mmr: Floats
    players: NDArray[np.intp]
    won: Floats

    @classmethod
    def of(cls, rows: Iterable[Rated]) -> Self:
        plays, plans, mmr, players, won = zip(*rows, strict=True)
        return cls(
            Plays.from_bytes(b"".join(plays)),
            np.array(plans),
            np.array(mmr, float),
            np.unique(players, return_inverse=True)[1],
            np.array(won, float),
        )

    @property
    def weights(self) -> Floats:
        """A few players own many games, which together count as their square root."""
        return np.asarray(np.bincount(self.players)[self.players] ** -0.5)

    def count_players(self, rows: NDArray[np.bool_]) -> int:
        return len(np.unique(self.players[rows]))


def fit(games: Games) -> Benchmarks:
    plays, weights = games.plays, games.weights
    given = inputs(plays, games.plans, games.mmr)
    curves = np.zeros((len(RACES), len(CURVES), len(MINUTES), len(SHARES), given.shape[1]))
    lasting = np.zeros((len(RACES), len(PLANS), len(MINUTES)), np.int32)
    for race, minute in np.ndindex(len(RACES), len(MINUTES)):
        rows = (plays.race == race) & ~np.isnan(plays.curves[:, 0, minute])
        for plan in range(len(PLANS)):
            lasting[race, plan, minute] = games.count_players(rows & (games.plans == plan))
        for curve in range(len(CURVES) if rows.any() else 0):
            values = np.sqrt(plays.curves[rows, curve, minute].astype(float))
            curves[race, curve, minute] = _quantiles(given[rows], values, weights[rows])
    techs = np.zeros((len(TECHS), len(TECH_TIMES), given.shape[1]))
    for tech, step in np.ndindex(techs.shape[:2]):
        rows = ~np.isnan(plays.techs[:, tech]) & (plays.seconds >= TECH_TIMES[step])
        has = plays.techs[rows, tech] <= TECH_TIMES[step]
        techs[tech, step] = _log_odds(given[rows], has, weights[rows])
    opened = [games.count_players(plays.opening == opening) for opening in range(len(OPENINGS))]
    model = Benchmarks(
        curves.astype(np.float32),
        techs.astype(np.float32),
        lasting,
        np.array([*opened, 0], np.int32),
        np.zeros(0),
        np.zeros(0),
    )
    ahead = plays.curves - model.at_minutes(plays, games.plans, games.mmr)[..., 1]
    late = lateness(plays, model.tech_times(plays, games.plans, games.mmr)[..., 1])
    # One building or upgrade alone has too few games for a steady figure.
    economic = np.array([tech.economic for tech in TECHS])
    means = [np.ma.masked_invalid(late[:, economic == kind]).mean(axis=1) for kind in (False, True)]
    slopes = _slopes(np.ma.column_stack(means).filled(np.nan), games)
    return replace(model, worth=_slopes(ahead, games), tech_worth=slopes[economic.astype(int)])


def _ridge(given: Floats, weights: Floats, sums: Floats, penalty: float) -> Floats:
    """The weights of least squares, from the weighted `sums` of each row's target."""
    used = given.any(axis=0)
    found, given = np.zeros(given.shape[1]), given[:, used]
    square = (given.T * weights) @ given + penalty * np.eye(used.sum())
    found[used] = np.linalg.solve(square, given.T @ sums)
    return found


def _quantiles(given: Floats, values: Floats, weights: Floats) -> Floats:
    """Quantile regression by Hunter and Lange's (2000) reweighted least squares.

    Its smoothing moves the outer quantiles out by about two percentiles, which makes up for the
    error of the fit on other players.
    """
    scale = max(float(values.std()), 1e-3)
    values = values / scale
    found = np.tile(_ridge(given, weights, weights * values, _PENALTY), (len(SHARES), 1))
    for row, share in zip(found, SHARES, strict=True):
        # The outer quantiles' loss is flatter, so the same penalty would hold them more tightly.
        penalty = 2 * _PENALTY * np.sqrt(4 * share * (1 - share))
        for _ in range(20):
            near = weights / (0.05 + np.abs(values - given @ row))
            row[:] = _ridge(given, near, near * values + weights * (2 * share - 1), penalty)
    return found * scale


def _log_odds(given: Floats, truth: NDArray[np.bool_], weights: Floats) -> Floats:
    """Logistic regression by Newton's method."""
    found: Floats = np.zeros(given.shape[1])
    for _ in range(10):
        odds = given @ found
        chance = 1 / (1 + np.exp(-odds))
        curve = weights * chance * (1 - chance)
        found = _ridge(given, curve, curve * odds + weights * (truth - chance), _TECH_PENALTY)
    return found


def _slopes(values: Floats, games: Games) -> Floats:
    """How the share of wins rises with each column of `values`, which has a row for each game."""
    weights = games.weights * ~np.isnan(values.T)
    values, total = np.nan_to_num(values.T), weights.sum(axis=-1, keepdims=True).clip(1)
    centred = values - (weights * values).sum(axis=-1, keepdims=True) / total
    spread = (weights * centred**2).sum(axis=-1).clip(1e-9)
    return np.asarray(((weights * centred) @ games.won / spread).T, np.float32)
