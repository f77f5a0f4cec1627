"""A game's labels, each layer's as lanes on the time axis. Paths are in seconds across."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from annotations.analysis.game import Analysis
from annotations.segments import TAG
from models_ml.reports import model_title

_SHORTEST_MARK = 1 / 1500
_SOURCES = {
    "gold": "adjudicated",
    "submission": "as submitted",
    "rules": "by the rules",
    "starter": "by the starter model",
}


@dataclass(frozen=True)
class Lane:
    label: str
    colour: str
    marks: str
    """Empty for a tag."""
    share: str


@dataclass(frozen=True)
class Band:
    """One player's labels in one layer."""

    layer: str
    source: str
    """In words. Empty if the labels are withheld."""
    lanes: list[Lane] = field(default_factory=list)


def _lane(label: str, colour: str, spans: Sequence[Sequence[float]], seconds: float) -> Lane:
    """One path for all its spans: a page may hold thousands."""
    widths = ((start, max(end - start, seconds * _SHORTEST_MARK)) for start, end in spans)
    marks = "".join([f"M{start:.1f} .14h{w:.2f}v.72h{-w:.2f}z" for start, w in widths])
    share = sum(end - start for start, end in spans) / max(seconds, 1)
    return Lane(label, colour, marks, f"{share:.0%}" if share >= 0.005 else "<1%")


def _source(name: str) -> str:
    return _SOURCES.get(name, f"by {model_title(name)}")


def bands(analysis: Analysis, player: int) -> list[Band]:
    found = []
    for name, layer in analysis.labels.items():
        if (labels := layer.players.get(player)) is None:
            found += [Band(name, "")] * (player in layer.players)
            continue
        times, seconds = analysis.times(player, layer.kind, labels), analysis.game.seconds()
        codes = labels.codes({label: place for place, label in enumerate(layer.colours)})
        lanes = [
            _lane(
                label, colour, [] if layer.kind == TAG else times[codes == place].tolist(), seconds
            )
            for place, (label, colour) in enumerate(layer.colours.items())
            if place in codes
        ]
        found.append(Band(name, _source(labels.source), lanes))
    return found
