"""Estimates of league and MMR with their ranges: as arrays, and as the API gives them."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict, get_args

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES
from models_ml.league.measuring import Floats

COVERAGE = 0.9
_LOW, _HIGH = np.triu_indices(len(LEAGUES))

League = Literal["Bronze", "Silver", "Gold", "Platinum", "Diamond", "Master", "Grandmaster"]
LEAGUE_NAMES: tuple[League, ...] = get_args(League)
LARGE_GAP = 2


class MmrEstimate(TypedDict):
    estimate: Annotated[int, "On the ladder of the game's patch."]
    range: Annotated[list[int], "Holds the truth 90% of the time."]


class LeagueEstimate(TypedDict):
    name: Annotated[League, "The likeliest league."]
    probabilities: dict[str, float]
    range: Annotated[list[League], "Holds the truth 90% of the time."]
    level: Annotated[float, "The expected league, from 1 (Bronze) to 7 (Grandmaster)."]
    mmr: Annotated[MmrEstimate | None, "Null before Legacy of the Void."]
    gap: Annotated[str | None, "Set if the league on record is far from ours."]


@dataclass(frozen=True, eq=False)
class Estimates:
    """One row for each player. Leagues are indexes into `LEAGUES`."""

    probabilities: Floats
    low: NDArray[np.intp]
    high: NDArray[np.intp]
    mmr: Floats
    """Shape (rows, 3): the estimate, and its range's two ends. NaN if there is none."""

    @property
    def league(self) -> NDArray[np.intp]:
        likeliest: NDArray[np.intp] = self.probabilities.argmax(axis=1)
        return likeliest

    @classmethod
    def of(cls, probabilities: Floats, mass: float | Floats = COVERAGE) -> "Estimates":
        """Each range is the run of leagues around the likeliest that holds nearest to `mass`.

        "At least `mass`" would overshoot, as leagues are few: most for the sharpest estimates.
        """
        below = np.pad(probabilities.cumsum(axis=1), ((0, 0), (1, 0)))
        likeliest = probabilities.argmax(axis=1)[:, None]
        held = below[:, _HIGH + 1] - below[:, _LOW]
        held[(likeliest < _LOW) | (likeliest > _HIGH)] = -1
        widths = [np.flatnonzero(width == _HIGH - _LOW) for width in range(len(LEAGUES))]
        best = np.column_stack([runs[held[:, runs].argmax(axis=1)] for runs in widths])
        miss = np.abs(np.take_along_axis(held, best, axis=1) - np.reshape(mass, (-1, 1)))
        chosen = best[np.arange(len(best)), miss.argmin(axis=1)]
        return cls(probabilities, _LOW[chosen], _HIGH[chosen], np.full((len(best), 3), np.nan))

    @classmethod
    def joined(cls, parts: "list[Estimates]") -> "Estimates":
        return cls(*(np.concatenate([vars(p)[name] for p in parts]) for name in vars(parts[0])))

    def __getitem__(self, rows: Any) -> "Estimates":
        return Estimates(*(column[rows] for column in vars(self).values()))

    def holds(self, league: NDArray[np.intp]) -> NDArray[np.bool_]:
        return (self.low <= league) & (league <= self.high)

    def as_json(self, row: int, recorded: int | None = None) -> LeagueEstimate:
        """`recorded` is the league on record, from 1."""
        chances = self.probabilities[row]
        mmr = None
        if not np.isnan(self.mmr[row, 0]):
            estimate, *ends = (10 * round(value / 10) for value in self.mmr[row].tolist())
            mmr = MmrEstimate(estimate=estimate, range=ends)
        return {
            "name": LEAGUE_NAMES[int(chances.argmax())],
            "probabilities": dict(zip(LEAGUES, chances.round(6).tolist(), strict=True)),
            "range": [LEAGUE_NAMES[self.low[row]], LEAGUE_NAMES[self.high[row]]],
            "level": round(float(chances @ np.arange(1, len(LEAGUES) + 1)), 2),
            "mmr": mmr,
            "gap": self._gap(row, recorded),
        }

    def _gap(self, row: int, recorded: int | None) -> str | None:
        """A sentence if the league on record is far from the estimate, and outside its range."""
        if not recorded or self.low[row] <= recorded - 1 <= self.high[row]:
            return None
        above = int(self.probabilities[row].argmax()) - (recorded - 1)
        if abs(above) < LARGE_GAP:
            return None
        side, cause = (
            ("above", "a second account, or a player who has improved since")
            if above > 0
            else ("below", "an off-race, a long break or a casual game")
        )
        record = f"the {LEAGUES[recorded - 1]} on record"
        return f"This play is {abs(above)} leagues {side} {record}: perhaps {cause}."


def league_named(number: int | None) -> League | None:
    """As replays number them, from 1."""
    return LEAGUE_NAMES[number - 1] if number else None
