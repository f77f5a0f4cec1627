"""One annotation apart from any database: what files hold, and what agreement is measured on."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

import numpy as np

from annotations.segments import EPISODES, SEGMENTS, TAG, Segment, Spans, as_spans

SUBMISSION, GOLD, MACHINE = KINDS = ("submission", "gold", "machine")
BLANK, UNKNOWN = "blank", "unknown"
TICKS = 100
"""To a second. Files know no game loops, so a record's episodes are timed in these."""
Stretch = tuple[int, int]
PSEUDONYM = re.compile(r"annotator-[0-9a-f]{10}")


@dataclass(frozen=True, eq=False)
class Record:
    """One person's segments, episodes or tag for one player's game, with where they came from."""

    replay: str
    """The replay's SHA-256."""
    player: int
    annotator: str
    """A person's name; for a machine, its source."""
    spans: Spans
    """Action offsets for segments, `TICKS` for episodes, and the one row (0, 1) for a tag."""
    names: Mapping[int, str]
    """The name of each label id in `spans`."""
    kind: str = SUBMISSION
    started_from: str = UNKNOWN
    list_hash: str = ""
    guide_version: int | None = None
    submitted_at: datetime | None = None
    after_sighting: bool = False
    gold_check: bool = False
    revision: int | None = None
    """In a file with history, which of its author's annotations of the list this is, from 1."""
    active_seconds: float | None = None
    comments: Sequence[Mapping[str, Any]] = ()
    confidences: Sequence[float | None] = ()
    """A machine's, one for each span."""
    layer_kind: str = SEGMENTS
    game_seconds: float | None = None
    """With episodes, the game's length, if it is known."""
    text_hash: str = ""
    """From another tool, where only the text tells which list is meant: that text's hash."""
    place: Callable[[int], str] = field(default="segment {}".format, repr=False)
    """Where a span is in the file that it was read from, such as "row 12"."""

    @classmethod
    def of(
        cls, replay: str, player: int, annotator: str, segments: Iterable[Segment], **origin: Any
    ) -> Self:
        """A record of named segments. `origin` sets any of the optional fields."""
        ids: dict[str, int] = {}
        given = list(segments)
        rows = [(s.start, s.end, ids.setdefault(s.label, len(ids))) for s in given]
        if any(s.confidence is not None for s in given):
            origin["confidences"] = [s.confidence for s in given]
        return cls(replay, player, annotator, as_spans(rows), dict(enumerate(ids)), **origin)

    @classmethod
    def of_episodes(
        cls,
        replay: str,
        player: int,
        annotator: str,
        episodes: Iterable[tuple[float, float, str]],
        **origin: Any,
    ) -> Self:
        """A record of (start, end, label), in seconds on the in-game clock."""
        timed = (Segment(round(a * TICKS), round(b * TICKS), c) for a, b, c in sorted(episodes))
        return cls.of(replay, player, annotator, timed, layer_kind=EPISODES, **origin)

    @classmethod
    def of_tag(cls, replay: str, player: int, annotator: str, label: str, **origin: Any) -> Self:
        return cls.of(replay, player, annotator, [Segment(0, 1, label)], layer_kind=TAG, **origin)

    @property
    def segments(self) -> list[Segment]:
        return [Segment(*row) for row in self.rows()]

    def rows(self) -> list[tuple[int, int, str, float | None]]:
        """Start, end, label and confidence of each segment."""
        starts, ends, ids = self.spans.T.tolist()
        labels = map(self.names.__getitem__, ids)
        return list(zip(starts, ends, labels, self.confidences or [None] * len(ids), strict=True))

    @property
    def where(self) -> str:
        return self.place(0)

    @property
    def length(self) -> int:
        return int(self.spans[:, 1].max(initial=0))


def in_ticks(spans: Spans, loops_per_second: float) -> Spans:
    """Stored episodes, each time as the roundest that gives its game loop back."""
    loops, timed = spans[:, :2], spans.copy()
    for step in (1, TICKS // 10, TICKS):
        ticks = np.rint(loops * (TICKS / step / loops_per_second)) * step
        fits = np.rint(ticks * (loops_per_second / TICKS)) == loops
        timed[:, :2][fits] = ticks[fits]
    return timed


def in_loops(spans: Spans, loops_per_second: float) -> Spans:
    stored = spans.copy()
    stored[:, :2] = np.rint(spans[:, :2] * (loops_per_second / TICKS))
    return stored


def episodes_by_label(rows: Iterable[Sequence[int]]) -> dict[int, list[Stretch]]:
    """Episodes that overlap, as they may once their labels are merged, become one."""
    found: dict[int, list[Stretch]] = defaultdict(list)
    for start, end, label in sorted(map(tuple, rows)):
        if (own := found[label]) and start < own[-1][1]:
            own[-1] = own[-1][0], max(end, own[-1][1])
        else:
            own.append((start, end))
    return dict(found)


def joined(episodes: Spans) -> Spans:
    by_label = episodes_by_label(episodes.tolist())
    rows = sorted((*stretch, label) for label, own in by_label.items() for stretch in own)
    return as_spans(rows)
