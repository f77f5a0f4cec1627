"""Small summaries that the features share. Each gives NaN where there is nothing to summarise."""

from collections.abc import Collection, Sequence
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays.names.vocabulary import Role, facts_of, names_with

Floats = NDArray[np.float64]
Matrix = NDArray[np.float32]
Measures = dict[str, float]

# Features are in real time on Faster, whatever the game's own clock showed.
SECOND = 22.4
MINUTE = 60 * SECOND


def _new(role: Role) -> tuple[str, ...]:
    """Those of a role that are no morph of another of them, as a Lair is of a Hatchery."""
    names = names_with(role)
    return tuple(name for name in names if facts_of(name).made_from not in names)


WORKERS, TOWN_HALLS, SUPPLY = map(_new, (Role.WORKER, Role.TOWN_HALL, Role.SUPPLY))


def ratio(part: Any, whole: Any) -> float:
    return float(part) / float(whole) if whole else nan


def mean(values: NDArray[Any]) -> float:
    return ratio(values.sum(), len(values))


def gaps(loops: NDArray[Any]) -> Floats:
    """Seconds between neighbours; actions of one loop count once."""
    steps = loops[1:] - loops[:-1]
    seconds: Floats = steps[steps > 0] / SECOND
    return seconds


def quantiles(name: str, values: NDArray[Any], percents: Sequence[int] = (20, 50, 80)) -> Measures:
    """Each is the mean of a band of ranks: whole loops alone would be too coarse a scale."""
    ordered, count = np.sort(values), len(values)
    found = {}
    for percent in percents:
        reach = min(10, percent / 2, (100 - percent) / 2)
        low, high = int((percent - reach) * count / 100), int((percent + reach) * count / 100)
        found[f"{name}_p{percent}"] = mean(ordered[low : high + 1])
    return found


def bands(name: str, values: NDArray[Any], edges: Sequence[float]) -> Measures:
    """The share of the values that lies between each edge and the next."""
    counts = np.bincount(np.searchsorted(edges, values, "right"), minlength=len(edges) + 1).tolist()
    lows = (0, *edges)
    return {
        f"{name}_from_{low}": ratio(n, len(values)) for low, n in zip(lows, counts, strict=True)
    }


def named(strings: Sequence[str], names: Collection[str]) -> NDArray[np.bool_]:
    """Which strings are among `names`: index it with a column of names."""
    return np.array([string in names for string in strings], bool)


def nth_time(loops: NDArray[Any], index: int, end: float) -> float:
    """Seconds until something happened for the `index`th time, or to the end if it never did."""
    return float(loops[index] if index < len(loops) else end) / SECOND


def entropy(counts: NDArray[Any]) -> float:
    shares = counts[counts > 0] / max(counts.sum(), 1)
    return float(-(shares * np.log(shares)).sum())
