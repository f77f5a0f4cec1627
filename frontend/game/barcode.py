"""A game's labels, each layer's as lanes on the time axis. Paths are in seconds across."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from annotations.analysis.game import Analysis
from annotations.segments import TAG
from frontend.templatetags.labelr import source_title

_SHORTEST_MARK = 1 / 1500


@dataclass(frozen=True)
class Lane:
    label: str
    colour: str
    marks: str
    """An SVG path of its spans. Empty for a tag."""
    share: str


@dataclass(frozen=True)
class Band:
    """One player's labels in one layer."""

    layer: str
    source: str
    """Whose labels they are, in words. Empty if they are withheld."""
    lanes: list[Lane] = field(default_factory=list)


def _lane(label: str, colour: str, spans: Sequence[Sequence[float]], seconds: float) -> Lane:
    """One label's lane. Its spans are one SVG path, as a page may hold thousands."""
    widths = ((start, max(end - start, seconds * _SHORTEST_MARK)) for start, end in spans)
    marks = "".join([f"M{start:.1f} .14h{w:.2f}v.72h{-w:.2f}z" for start, w in widths])
    share = sum(end - start for start, end in spans) / max(seconds, 1)
    return Lane(label, colour, marks, f"{share:.0%}" if share >= 0.005 else "<1%")


def bands(analysis: Analysis, player: int) -> list[Band]:
    """A player's labels: a band for each layer that has or withholds any."""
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
        by = "" if labels.source in ("gold", "submission") else "by "
        found.append(Band(name, by + source_title(labels.source), lanes))
    return found
