"""Turns what a reader finds into records, and checks them against each other."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from annotations.formats import fields
from annotations.formats.problems import Fault, Problems, quoted
from annotations.records import GOLD, MACHINE, Record
from annotations.segments import Spans

MOST_LABELS = 1000
# Agreement compares every two of them.
MOST_ON_A_LIST = 100
REVISIONS = "If it is from another round, give each a number in `revision`."


def identity(origin: Mapping[str, Any]) -> tuple[object, ...]:
    """A file holds one annotation for each of these."""
    whose = "" if origin["kind"] == GOLD else origin["annotator"].casefold()
    of_list = origin["replay"], origin["player"], origin.get("text_hash", "")
    return *of_list, origin["kind"], whose, origin.get("revision")


def check_twins(record: Record, twin: Record) -> None:
    """Every annotator's file from another tool may repeat an annotation, but only unchanged."""
    if not np.array_equal(record.spans, twin.spans):
        message = f"This is a second, different annotation by {record.annotator} of the same list."
        raise Fault("duplicate", f"{message} See {twin.where}. {REVISIONS}")


class Collector:
    """Labels and annotators that differ only in letter case are the same, as first spelt."""

    def __init__(self) -> None:
        self.problems = Problems()
        self.names: dict[int, str] = {}
        self._ids: dict[str, int] = {}
        self._as_written: dict[str, int] = {}
        self._people: dict[str, str] = {}
        self._records: dict[tuple[object, ...], Record] = {}

    def label_id(self, value: object) -> int:
        if isinstance(value, str) and value in self._as_written:
            return self._as_written[value]
        name = fields.words(value, "label", 40)
        label_id = self._ids.setdefault(name.casefold(), len(self._ids))
        if label_id >= MOST_LABELS:
            raise Fault("too_large", f"A file may use at most {MOST_LABELS} labels.")
        self.names.setdefault(label_id, name)
        self._as_written[str(value)] = label_id
        return label_id

    def add(
        self,
        origin: Mapping[str, Any],
        spans: Spans,
        where: Callable[[int], str],
        confidences: Sequence[float | None] = (),
    ) -> None:
        """`spans` may be in any order; `where(i)` is the place of the i-th in the file."""
        order = np.argsort(spans[:, 0], kind="stable")
        name = self._people.setdefault(origin["annotator"].casefold(), origin["annotator"])
        known = any(value is not None for value in confidences)
        record = Record(
            **{**origin, "annotator": name},
            spans=spans[order],
            names=self.names,
            confidences=[confidences[i] for i in order.tolist()] if known else (),
            place=lambda i: where(int(order[i])),
        )
        if not self._covers(record):
            return
        with self.problems.at(record.where):
            check_twins(record, self._records.setdefault(identity(origin), record))

    def _covers(self, record: Record) -> bool:
        starts, ends = record.spans[:, 0], record.spans[:, 1]
        reached = np.maximum.accumulate(np.concatenate([[0], np.maximum(starts, ends)[:-1]]))
        # A prediction leaves out what falls under an archived label.
        gaps = (starts > reached) & (record.kind != MACHINE)
        faulty = np.flatnonzero((ends <= starts) | (starts < reached) | gaps).tolist()
        for i in faulty:
            span = f"{record.annotator}'s segment {starts[i]}–{ends[i]}"
            if ends[i] <= starts[i]:
                code, message = "out_of_range", f"{span} is empty: an end is exclusive."
            elif starts[i] < reached[i]:
                code, message = "overlap", f"{span} overlaps the one that ends at {reached[i]}."
                message += f" {REVISIONS}" if starts[i] == 0 else ""
            else:
                code = "gap"
                message = f"Actions {reached[i]} to {starts[i] - 1}, before {span}, have no label."
                message += (
                    f" This is player {record.player} of {quoted(record.replay[:12])}: is a segment"
                    " missing, or its replay, player or annotator mistyped? Offsets count from 0,"
                    " and an end is exclusive."
                )
            self.problems.add(record.place(i), code, message)
        return not faulty

    def records(self) -> list[Record]:
        """All that were added, the older revisions first. Raises `FormatError` for any fault."""
        by_list = defaultdict(list)
        authors: dict[object, set[object]] = defaultdict(set)
        for key, record in self._records.items():
            by_list[key[:3]].append(record)
            if key[:5] not in (own := authors[key[:3]]) and len(own) == MOST_ON_A_LIST:
                message = f"A file may hold at most {MOST_ON_A_LIST} annotators of one list."
                self.problems.add(record.where, "too_large", message)
            own.add(key[:5])
        for records in by_list.values():
            self._compare(records)
        self.problems.check()
        return sorted(self._records.values(), key=lambda one: (one.revision is None, one.revision))

    def _compare(self, records: list[Record]) -> None:
        longest = max(records, key=lambda record: record.length)
        hashed = next((record for record in records if record.list_hash), longest)
        for record in records:
            if record.list_hash not in ("", hashed.list_hash):
                message = f"The list_hash differs from that of the same list at {hashed.where}."
                self.problems.add(record.where, "list_mismatch", message)
            elif record.length < longest.length and record.kind != MACHINE:
                message = (
                    f"{record.annotator}'s segments stop at {record.length}, but "
                    f"{longest.annotator}'s go on to {longest.length} "
                    f"({longest.place(len(longest.spans) - 1)}). "
                    "An annotation covers every action."
                )
                self.problems.add(record.place(len(record.spans) - 1), "gap", message)
