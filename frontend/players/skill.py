"""The chart of a player's MMR, or where there is none, league, game by game."""

from collections.abc import Sequence
from math import nan

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES
from annotations.services.players.career import OwnGame
from frontend.charts import PALETTE, Chart, Series, plain

Floats = NDArray[np.floating]
LEAGUE_AXIS = (0.6, len(LEAGUES) + 0.4)
_MOST_POINTS = 80
_ROLLING = 10


def league_at(level: float) -> str:
    return LEAGUES[min(max(round(level), 1), len(LEAGUES)) - 1]


def _rolling(values: Floats) -> Floats:
    """For each, the mean of the last few that are known."""
    known = np.flatnonzero(~np.isnan(values))
    sums = np.cumsum(np.append(0, values[known]))
    ends = np.arange(1, len(known) + 1)
    starts = np.maximum(ends - _ROLLING, 0)
    means = (sums[ends] - sums[starts]) / (ends - starts)
    return np.interp(np.arange(len(values)), known, means, left=nan) if len(known) else values


def skill_chart(
    games: Sequence[OwnGame], skill: Floats, rated: bool, rule: int | None
) -> Chart | None:
    recorded = np.array([game.mmr or nan for game in games], float)
    as_mmr = rated or (np.isnan(skill).all() and not np.isnan(recorded).all())
    if not as_mmr:
        recorded = np.array([game.league or nan for game in games], float)
    if len(games) < 2 or (np.isnan(skill).all() and np.isnan(recorded).all()):
        return None
    shown = np.unique(np.linspace(0, len(games) - 1, _MOST_POINTS).round().astype(int))
    known = np.flatnonzero(~np.isnan(recorded))
    if len(known):
        recorded = np.interp(np.arange(len(games)), known, recorded[known], nan, nan)
    series = [
        Series("On record", recorded[shown].tolist(), PALETTE[0], marks="line"),
        Series("Estimated from one game", skill[shown].tolist(), PALETTE[7], marks="points"),
        Series(
            f"Mean of the last {_ROLLING} estimates",
            _rolling(skill)[shown].tolist(),
            PALETTE[1],
            marks="line",
        ),
    ]
    days = [f"{game.played_at:%Y-%m-%d}" if game.played_at else "" for game in games]
    return Chart(
        "line",
        "MMR, game by game" if as_mmr else "League, game by game",
        shown.tolist(),
        [one for one in series if not np.isnan(np.array(one.values)).all()],
        x_format=lambda place: days[int(place)],
        y_format=plain if as_mmr else league_at,
        y_range=None if as_mmr else LEAGUE_AXIS,
        x_rule=None if rule is None else rule - 0.5,
        width=620,
        height=250 if as_mmr else 320,
    )
