"""Turns what a reader finds into records, and checks them against each other."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from annotations.formats import fields, sheets
from annotations.formats.problems import Fault, Problems, quoted, unreadable
from annotations.records import GOLD, MACHINE, PSEUDONYM, SUBMISSION, Record
from annotations.segments import EPISODES, SEGMENTS, TAG, Spans

MOST_LABELS = 1000
# Agreement compares every two of them.
MOST_ON_A_LIST = 100
# Two people may well give the same few tags.
FEWEST_TELLING_SPANS = 10
REVISIONS = "If it is from another round, give each a number in `revision`."


def identity(origin: Mapping[str, Any]) -> tuple[object, ...]:
    """A file holds one annotation for each of these."""
    whose = "" if origin["kind"] == GOLD else fields.folded(origin["annotator"])
    of_list = origin["replay"], origin["player"], origin.get("text_hash", "")
    return *of_list, origin["kind"], whose, origin.get("revision")


def check_twins(record: Record, twin: Record) -> None:
    """Every annotator's file from another tool may repeat an annotation, but only unchanged."""
    if not np.array_equal(record.spans, twin.spans):
        message = f"This is a second, different annotation by {record.annotator} of the same list."
        raise Fault("duplicate", f"{message} See {twin.where}. {REVISIONS}")


def same_list(given: str, list_hash: str) -> bool:
    """A spreadsheet keeps as few as three digits of a hash that looks like a number."""
    return given in ("", list_hash) or sheets.same_number(given, list_hash, 0.005)


def one_name(name: str, other: str) -> bool:
    """Whether a spreadsheet may have made either name of the other."""
    respelled = name in sheets.garbled(other) or other in sheets.garbled(name)
    return respelled or sheets.same_number(name, other)


def check_second_names(pairs: Iterable[tuple[Record, Record]], problems: Problems) -> None:
    """Refuse one person's work under two names, as they would agree with themselves.

    `pairs` are submissions for one list with the same label ids; the second is from the file.
    Equal labels alone prove nothing. It takes the same microsecond too, or telltale names.
    """
    shared: dict[frozenset[str], list[tuple[bool, bool, int]]] = defaultdict(list)
    examples: dict[frozenset[str], tuple[Record, Record]] = {}
    for first, second in pairs:
        if len(key := frozenset((first.annotator, second.annotator))) == 2:
            time, alike = first.submitted_at, np.array_equal(first.spans, second.spans)
            at_once = bool(time and time.microsecond and time == second.submitted_at)
            shared[key].append((alike, at_once, len(first.spans)))
            if alike:
                examples.setdefault(key, (first, second))
    for key, (first, second) in examples.items():
        own, hidden = shared[key], [bool(PSEUDONYM.fullmatch(name)) for name in key]
        telling = sum(spans for *_, spans in own) >= FEWEST_TELLING_SPANS
        telling |= not (first.submitted_at and second.submitted_at)
        named_alike = one_name(*key) or (sum(hidden) == 1 and telling)
        if {alike for alike, at_once, _ in own if at_once or named_alike} == {True}:
            cause = (
                "One of them comes from an export with hidden names."
                if any(hidden)
                else "Was the name changed, or garbled by a spreadsheet?"
            )
            message = f"The work of {quoted(second.annotator)} is that of {quoted(first.annotator)}"
            message += f" under a second name, which would raise agreement. {cause} Use one name."
            problems.add(second.where, "second_name", message)


class Collector:
    """Names that differ only in letter case or width are the same, as first spelt."""

    def __init__(self, most: int) -> None:
        self.problems, self._most = Problems(), most
        self._layer_kind = ""
        self.names: dict[int, str] = {}
        self._ids: dict[str, int] = {}
        self._as_written: dict[str, int] = {}
        self._people: dict[str, str] = {}
        self._records: dict[tuple[object, ...], Record] = {}

    def label_id(self, value: object) -> int:
        if isinstance(value, str) and value in self._as_written:
            return self._as_written[value]
        name = fields.words(value, "label", 40)
        label_id = self._ids.setdefault(fields.folded(name), len(self._ids))
        if label_id >= MOST_LABELS:
            raise Fault("too_large", f"A file may use at most {MOST_LABELS} labels.")
        self.names.setdefault(label_id, name)
        self._as_written[str(value)] = label_id
        return label_id

    def check_count(self, annotations: int) -> None:
        if annotations > self._most:
            message = f"The file holds more than {self._most:,} annotations. Split it."
            raise unreadable("too_large", message)

    def add(
        self,
        origin: Mapping[str, Any],
        spans: Spans,
        where: Callable[[int], str],
        confidences: Sequence[float | None] = (),
    ) -> None:
        """`spans` may be in any order; `where(i)` is the place of the i-th in the file."""
        self.check_count(len(self._records) + 1)
        order = np.lexsort(spans.T[::-1])
        name = self._people.setdefault(fields.folded(origin["annotator"]), origin["annotator"])
        known = any(value is not None for value in confidences)
        record = Record(
            **{**origin, "annotator": name},
            spans=spans[order],
            names=self.names,
            confidences=[confidences[i] for i in order.tolist()] if known else (),
            place=lambda i: where(int(order[i]) if len(order) else 0),
        )
        self._layer_kind = self._layer_kind or record.layer_kind
        check = {SEGMENTS: self._covers, EPISODES: self._apart, TAG: self._single}
        with self.problems.at(record.where):
            if record.layer_kind != self._layer_kind:
                message = f"A file holds one layer, but this has {self._layer_kind} before"
                raise Fault("invalid", f"{message} {record.layer_kind}.")
            if check[record.layer_kind](record):
                check_twins(record, self._records.setdefault(identity(origin), record))

    def _single(self, record: Record) -> bool:
        if len(record.spans) > 1:
            message = f"{record.annotator} has a second tag for this player; see {record.where}."
            message += " Segments need the columns start and end, episodes start_time and end_time."
            self.problems.add(record.place(1), "overlap", f"{message} {REVISIONS}")
        return len(record.spans) == 1

    def _apart(self, record: Record) -> bool:
        before, reached = len(self.problems.found), dict[int, int]()
        for i, (start, end, label) in enumerate(record.spans.tolist()):
            if not reached.get(label, 0) <= start < end:
                span = f"{record.annotator}'s {self.names[label]} from {fields.seconds(start)}"
                span += f" to {fields.seconds(end)} s"
                if end <= start:
                    self.problems.add(record.place(i), "out_of_range", f"{span} has no length.")
                else:
                    message = f"{span} overlaps the one until {fields.seconds(reached[label])} s."
                    self.problems.add(record.place(i), "overlap", f"{message} Join them.")
            reached[label] = max(end, reached.get(label, 0))
        return len(self.problems.found) == before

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
        self._check_spelling()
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
        newest = (
            {one.annotator: one for one in own if one.kind == SUBMISSION}.values()
            for own in by_list.values()
        )
        check_second_names((two for own in newest for two in combinations(own, 2)), self.problems)
        self.problems.check()
        return sorted(self._records.values(), key=lambda one: (one.revision is None, one.revision))

    def _check_spelling(self) -> None:
        """A stray full stop would make a second person, or a second label."""
        labels = {
            key: self.names[number] for key, number in self._ids.items() if number in self.names
        }
        for what, names in (("annotators", self._people), ("labels", labels)):
            for key, name in names.items():
                if key.endswith(".") and (other := names.get(key.rstrip("."))):
                    message = f"The {what} {quoted(other)} and {quoted(name)} differ only in a full"
                    self.problems.add("", "second_name", f"{message} stop. Spell each in one way.")

    def _compare(self, records: list[Record]) -> None:
        longest = max(records, key=lambda record: record.length)
        hashed = next((record for record in records if record.list_hash), longest)
        for record in records:
            if not same_list(record.list_hash, hashed.list_hash):
                message = f"The list_hash differs from that of the same list at {hashed.where}."
                self.problems.add(record.where, "list_mismatch", message)
            elif record.layer_kind != SEGMENTS or record.kind == MACHINE:
                continue
            elif record.length < longest.length:
                message = (
                    f"{record.annotator}'s segments stop at {record.length}, but "
                    f"{longest.annotator}'s go on to {longest.length} "
                    f"({longest.place(len(longest.spans) - 1)}). "
                    "An annotation covers every action."
                )
                self.problems.add(record.place(len(record.spans) - 1), "gap", message)
