"""A game's labels, each layer's as lanes on the time axis. Paths are in seconds across."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from annotations.analysis.pace import segment_times
from annotations.models import Replay
from annotations.segments import SEGMENTS, TAG
from annotations.services.accounts import access
from annotations.services.annotation import labellings
from annotations.services.library.lists import actions_of
from annotations.services.projects.labels import LabelSet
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


@transaction.atomic
def of_replay(user: access.Visitor, replay: Replay) -> dict[int, list[Band]]:
    """By player, through the gate. If that asks first, nothing counts as seen."""
    lists = list(replay.lists.filter(human=True).select_related("data", "replay"))
    bands: dict[int, list[Band]] = defaultdict(list)
    for layer in replay.project.layers.order_by("id"):
        labels, found = LabelSet.of(layer), labellings.of_lists(layer, lists, user, ask=True)
        for row in (row for row in lists if row.id in found):
            if (shown := found[row.id]) is None:
                bands[row.player].append(Band(layer.name, ""))
                continue
            bounds, ids = shown.spans[:, :2], shown.spans[:, 2]
            by_actions = layer.kind == SEGMENTS
            rate = replay.loops_per_second
            times = segment_times(actions_of(row), bounds) if by_actions else bounds / rate
            times = times[:0] if layer.kind == TAG else times
            lanes = [
                _lane(
                    label.name,
                    label.colour,
                    times[ids[: len(times)] == label.id].tolist(),
                    replay.seconds,
                )
                for label in map(labels.resolve, sorted(set(ids.tolist())))
            ]
            bands[row.player].append(Band(layer.name, _source(shown.source), lanes))
    return bands


def of_report(report: Mapping[str, Any]) -> dict[int, list[Band]]:
    """The same for a game that is not stored, from a report that has passed the gate."""
    return {one["player"]: list(_reported(one, report["seconds"])) for one in report["players"]}


def _reported(player: Mapping[str, Any], seconds: float) -> Iterable[Band]:
    sources = {layer: _source(name) for layer, name in player["sources"].items()}
    yield from (Band(layer, "") for layer in player["withheld"])
    if attention := player["attention"]:
        lanes = [
            _lane(a["label"], a["colour"], a["segments"], seconds) for a in attention["labels"]
        ]
        yield Band("actions", sources["actions"], lanes)
    if player["episodes"] is not None:
        spans = defaultdict(list)
        for one in player["episodes"]:
            spans[one["label"], one["colour"]].append((one["start_time"], one["end_time"]))
        lanes = [_lane(label, colour, times, seconds) for (label, colour), times in spans.items()]
        yield Band("episodes", sources["episodes"], lanes)
    if plan := player["plan"]:
        yield Band("plan", sources["plan"], [_lane(plan["label"], plan["colour"], [], seconds)])
