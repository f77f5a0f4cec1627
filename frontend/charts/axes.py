"""Where values fall on an axis, which of them are marked, and how they are written."""

from dataclasses import dataclass
from math import ceil, floor, log10


def plain(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{round(value, 9) + 0:.3g}"


def percent(value: float) -> str:
    """A share from 0 to 1 as a percentage."""
    return f"{plain(value * 100)}%"


@dataclass(frozen=True)
class Scale:
    """Takes the values from `low` to `high` to the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return self.start + min(max(share, 0), 1) * (self.end - self.start)


def ticks(low: float, high: float, most: int) -> list[float]:
    """Round values, evenly spaced, from at or under `low` to at or over `high`."""
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-3):
        low, high = (low - abs(low) / 10, high + abs(high) / 10) if abs(low) > 1e-9 else (0, 1)
    rough = (high - low) / max(most, 2)
    power = 10.0 ** floor(log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * (1 - 1e-9))
    return [n * step for n in range(floor(low / step + 1e-9), ceil(high / step - 1e-9) + 1)]
