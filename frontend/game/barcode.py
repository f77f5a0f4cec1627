"""A player's labels as lanes on the game's time axis. Paths are in seconds across."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_SHORTEST_MARK = 1 / 1500


@dataclass(frozen=True)
class Lane:
    label: str
    colour: str
    marks: str
    share: str


def _marks(spans: Iterable[Sequence[float]], seconds: float) -> str:
    """One path for all: a page may hold thousands."""
    widths = ((start, max(end - start, seconds * _SHORTEST_MARK)) for start, end in spans)
    return "".join([f"M{start:.1f} .14h{w:.2f}v.72h{-w:.2f}z" for start, w in widths])


def lanes(attention: Mapping[str, Any], seconds: float) -> list[Lane]:
    return [
        Lane(
            label["label"],
            label["colour"],
            _marks(label["segments"], seconds),
            f"{label['share']:.0%}" if label["share"] >= 0.005 else "<1%",
        )
        for label in attention["labels"]
    ]
