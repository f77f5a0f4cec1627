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
from annotations.segments import Spans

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


def note(annotated: Annotated, users: Sequence[object]) -> dict[str, Any]:
    """`users` are the tool's names for the authors of the list's records."""
    origins = [
        fields.write_origin(record)
        | {"user": user, "hash": _segments_hash(record.spans, record.names)}
        for record, user in zip(annotated.records, users, strict=True)
    ]
    return {
        "format_version": VERSION,
        "replay": annotated.replay,
        "player": annotated.player,
        "list_hash": annotated.list_hash,
        "text_hash": text_hash(annotated.texts),
        "annotations": origins,
    }


class Returned:
    """A text that has come back from a tool, to which its annotations are added."""

    def __init__(self, text: object, sent: object, where: str, collector: Collector) -> None:
        if not isinstance(text, str) or not text:
            raise Fault("invalid", "The text is missing, so the offsets have no meaning.")
        self._text, self._where, self._collector = text, where, collector
        self._lines = text.splitlines()
        if len(self._lines) > fields.MOST_ACTIONS:
            raise Fault("too_large", f"A text may have at most {fields.MOST_ACTIONS} lines.")
        self.noted = sent is not None
        self._list: dict[str, Any] = {
            "replay": "",
            "player": 0,
            "text_hash": text_hash(self._lines),
        }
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

    @cached_property
    def _edges(self) -> tuple[Spans, Spans]:
        """Where each line's characters begin and end."""
        starts = np.cumsum([0, *map(len, self._text.splitlines(keepends=True))])[:-1]
        return starts, starts + list(map(len, self._lines))

    def spans(self, marked: Iterable[Sequence[object]]) -> Spans:
        """(start, end, label) in characters, as actions: every line that is touched belongs."""
        rows = [
            (
                fields.whole(start, "start", LONGEST_TEXT),
                fields.whole(end, "end", len(self._text) + 1),
                self._collector.label_id(label),
            )
            for start, end, label in marked
        ]
        spans = np.array(sorted(rows), np.int32).reshape(-1, 3)
        spans[:, 0] = self._edges[1].searchsorted(spans[:, 0], "right")
        spans[:, 1] = self._edges[0].searchsorted(spans[:, 1], "left")
        return spans

    def add_unchanged(self, spans: Spans, user: object = None) -> bool:
        """Add the annotation as what went out (under `user`, if given), if it still is that."""
        digest = _segments_hash(spans, self._collector.names)
        for sent in self._waiting:
            if sent["hash"] == digest and user in (None, sent["user"]):
                # Any number of people may accept a prediction as it stands; it remains one.
                if sent["origin"]["kind"] != MACHINE:
                    self._waiting.remove(sent)
                self._add(sent["origin"], spans)
                return True
        return False

    def add_new(self, spans: Spans, user: object, name: str, kind: str = SUBMISSION) -> None:
        """Add work done in the tool. `name` serves unless `user` has edited what was theirs."""
        machines = [s["origin"] for s in self._sent if s["origin"]["kind"] == MACHINE]
        people = [s for s in self._sent if s["origin"]["kind"] != MACHINE]
        origin = {"annotator": name, "kind": kind, "started_from": UNKNOWN}
        if own := next((s for s in people if s["user"] == user and s in self._waiting), None):
            origin = own["origin"] | {"submitted_at": None, "active_seconds": None}
        elif self.noted and not self._sent:
            origin["started_from"] = BLANK
        if machines:
            origin["started_from"] = machines[0]["started_from"]
        seen = {"after_sighting": True} if any(sent is not own for sent in people) else {}
        self._add(fields.read_origin({**origin, **seen, "replay": NOTE, "player": 0}), spans)

    def _add(self, origin: dict[str, Any], spans: Spans) -> None:
        reached, length = int(spans[:, 1].max()), len(self._lines)
        if reached < length and origin["kind"] != MACHINE:
            message = f"{origin['annotator']} left lines {reached + 1} to {length} without a label."
            raise Fault("gap", f"{message} An annotation covers every action.")
        self._collector.add(origin | self._list, spans, lambda _: self._where)
