"""From seven probabilities to a league and a range."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES
from models_ml.league.measuring import Floats

COVERAGE = 0.9
_LOW, _HIGH = np.triu_indices(len(LEAGUES))


@dataclass(frozen=True, eq=False)
class Estimates:
    """One row for each player. Leagues are indexes into `LEAGUES`."""

    probabilities: Floats
    low: NDArray[np.intp]
    high: NDArray[np.intp]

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
        return cls(probabilities, _LOW[chosen], _HIGH[chosen])

    @classmethod
    def joined(cls, parts: "list[Estimates]") -> "Estimates":
        return cls(*(np.concatenate([vars(p)[name] for p in parts]) for name in vars(parts[0])))

    def __getitem__(self, rows: Any) -> "Estimates":
        return Estimates(self.probabilities[rows], self.low[rows], self.high[rows])

    def holds(self, league: NDArray[np.intp]) -> NDArray[np.bool_]:
        return (self.low <= league) & (league <= self.high)

    def as_json(self, row: int) -> dict[str, Any]:
        chances = self.probabilities[row]
        return {
            "name": LEAGUES[int(chances.argmax())],
            "probabilities": dict(zip(LEAGUES, chances.round(6).tolist(), strict=True)),
            "range": [LEAGUES[self.low[row]], LEAGUES[self.high[row]]],
            "level": round(float(chances @ np.arange(1, len(LEAGUES) + 1)), 2),
        }
