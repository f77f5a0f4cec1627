"""What doccano and Label Studio share: a list as a text, and the note that travels with it.

Both count characters, end exclusive, in a text of one action a line. Both keep extra data beside a
text but not beside an annotation, and both hand imported labels to whoever imported them. So the
note holds each annotation's origin with a hash of its segments: what comes back unchanged is what
it was, and only what was changed is the work of the tool's user.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from annotations.formats import fields
from annotations.formats.annotated import Annotated
from annotations.formats.collecting import Collector
from annotations.formats.jsonl import VERSION, check_version
from annotations.formats.problems import Fault
from annotations.records import BLANK, MACHINE, SUBMISSION, UNKNOWN, Record
from annotations.segments import Spans, as_spans

NOTE = "labelr"
LONGEST_TEXT = 10**8


def text_hash(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:16]


def _segments_hash(spans: Spans, names: Mapping[int, str]) -> str:
    labels = [names[label] for label in spans[:, 2].tolist()]
    return text_hash([spans[:, :2].astype("<i4").tobytes().hex(), " ".join(labels).casefold()])


def character_spans(annotated: Annotated, record: Record) -> list[tuple[int, int, str]]:
    starts = list(accumulate([len(line) + 1 for line in annotated.texts], initial=0))
    return [(starts[start], starts[end] - 1, label) for start, end, label, _ in record.rows()]


def note(annotated: Annotated, user: str | None = None) -> dict[str, Any]:
    """`user` is the name of the file that goes to doccano."""
    origins = [
        fields.write_origin(record)
        | {"user": user, "hash": _segments_hash(record.spans, record.names)}
        for record in annotated.records
    ]
    return {
        "format_version": VERSION,
        "replay": annotated.replay,
        "player": annotated.player,
        "list_hash": annotated.list_hash,
        "text_hash": text_hash(annotated.texts),
        "annotations": origins,
    }


class Text:
    """Turns places in a text into actions."""

    def __init__(self, text: object) -> None:
        if not isinstance(text, str) or not text:
            raise Fault("invalid", "The text is missing, so the offsets have no meaning.")
        self._text, self.lines = text, text.splitlines()
        if len(self.lines) > fields.MOST_ACTIONS:
            raise Fault("too_large", f"A text may have at most {fields.MOST_ACTIONS} lines.")

    @cached_property
    def _edges(self) -> tuple[Spans, Spans]:
        """Where each line's characters begin and end."""
        starts = np.cumsum([0, *map(len, self._text.splitlines(keepends=True))])[:-1]
        return starts, starts + list(map(len, self.lines))

    def spans(self, marked: Iterable[Sequence[object]], collector: Collector) -> Spans:
        """(start, end, label) in characters, as actions: every line that is touched belongs."""
        rows = [
            (
                fields.whole(start, "start", LONGEST_TEXT),
                fields.whole(end, "end", len(self._text) + 1),
                collector.label_id(label),
            )
            for start, end, label in marked
        ]
        spans = as_spans(sorted(rows))
        spans[:, 0] = self._edges[1].searchsorted(spans[:, 0], "right")
        spans[:, 1] = self._edges[0].searchsorted(spans[:, 1], "left")
        return spans


class Returned:
    """A text that has come back from a tool, to which its annotations are added."""

    def __init__(self, text: Text, sent: object, where: str, collector: Collector) -> None:
        self._length, self.where, self._collector = len(text.lines), where, collector
        self.noted = sent is not None
        self._list: dict[str, Any] = {"replay": "", "player": 0, "text_hash": text_hash(text.lines)}
        self._sent: list[dict[str, Any]] = []
        if self.noted:
            self._read_note(fields.as_object(sent, "labelr note"))
        self._waiting = list(self._sent)

    def _read_note(self, sent: dict[str, Any]) -> None:
        check_version(sent)
        if sent.get("text_hash") != self._list["text_hash"]:
            message = "The text is not the one that was exported, so its offsets cannot be trusted."
            raise Fault("list_mismatch", message)
        named = fields.read_origin(sent | {"annotator": NOTE})
        self._list = {key: named[key] for key in ("replay", "player", "list_hash") if key in named}
        for one in fields.as_list(sent.get("annotations", []), "note's annotations"):
            origin = fields.read_origin(fields.as_object(one, "note's annotation"))
            self._sent.append({"origin": origin, "user": one.get("user"), "hash": one.get("hash")})

    def number_of(self, annotator: str) -> int:
        names = [sent["origin"]["annotator"] for sent in self._sent]
        return names.index(annotator) + 1 if annotator in names else 0

    def add_unchanged(self, spans: Spans, number: object = None) -> bool:
        """Add the annotation as what went out, if it still is that. The first has `number` 1."""
        digest = _segments_hash(spans, self._collector.names)
        for place, sent in enumerate(self._sent, 1):
            if sent["hash"] == digest and number in (None, place) and sent in self._waiting:
                # Any number of people may accept a prediction as it stands; it remains one.
                if sent["origin"]["kind"] != MACHINE:
                    self._waiting.remove(sent)
                self._add(sent["origin"], spans)
                return True
        return False

    def add_new(self, spans: Spans, name: str, saw: bool | None = True, **given: object) -> None:
        """Add work done in the tool by someone who `saw` the labels that went out, or may have."""
        sent = [] if saw is False else self._sent
        machines = [s["origin"] for s in sent if s["origin"]["kind"] == MACHINE]
        people = [s for s in sent if s["origin"]["kind"] != MACHINE]
        origin = {"annotator": name, "kind": SUBMISSION, "started_from": UNKNOWN}
        if own := next((s for s in people if s["user"] == name), None):
            origin = own["origin"] | {"submitted_at": None, "active_seconds": None}
        elif self.noted and not sent:
            origin["started_from"] = BLANK
        if machines and saw:
            origin["started_from"] = machines[0]["started_from"]
        seen = {"after_sighting": True} if any(one is not own for one in people) else {}
        whole = {**origin, **seen, **given, "replay": NOTE, "player": 0}
        self._add(fields.read_origin(whole), spans)

    def _add(self, origin: dict[str, Any], spans: Spans) -> None:
        reached, length = int(spans[:, 1].max()), self._length
        if reached < length and origin["kind"] != MACHINE:
            message = f"{origin['annotator']} left lines {reached + 1} to {length} without a label."
            raise Fault("gap", f"{message} An annotation covers every action.")
        where = self.where
        self._collector.add(origin | self._list, spans, lambda _: where)
