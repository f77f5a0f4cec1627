"""The annotations CSV: a row for each segment."""

import csv
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter
from typing import Any, TextIO

import numpy as np

from annotations.formats import fields
from annotations.formats.annotated import Annotated
from annotations.formats.collecting import Collector, identity
from annotations.formats.problems import Fault, quoted, unreadable
from annotations.formats.sheets import cells, unguard
from annotations.records import Record

REQUIRED = ("replay", "player", "annotator", "start", "end", "label")
OPTIONAL = (
    "list_hash",
    "kind",
    "started_from",
    "guide_version",
    "submitted_at",
    "after_sighting",
    "gold_check",
    "revision",
)
HEADER_WITHIN = 50
NO_HEADER = "No header was found. Save the file as CSV UTF-8, with each value in its own column."


def origin_cells(record: Record) -> tuple[str, str]:
    """The cells that say whose annotation of which list a row is in, and the optional ones."""
    origin = {
        k: int(v) if isinstance(v, bool) else v for k, v in fields.write_origin(record).items()
    }
    return cells(*itemgetter(*REQUIRED[:3])(origin)), cells(*itemgetter(*OPTIONAL)(origin))


def write(lists: Iterable[Annotated]) -> Iterator[str]:
    yield cells(*REQUIRED, *OPTIONAL, "confidence") + "\r\n"
    for annotated in lists:
        for record in annotated.records:
            whose, origin = origin_cells(record)
            safe = {name: cells(name) for name in record.names.values()}
            yield "".join(
                [
                    f"{whose},{start},{end},{safe[label]},{origin},{'' if p is None else p}\r\n"
                    for start, end, label, p in record.rows()
                ]
            )


@dataclass
class _Rows:
    """One annotation's rows so far: start, end, label and row number, four numbers each."""

    origin: dict[str, Any]
    numbers: "array[int]" = field(default_factory=lambda: array("i"))
    confidences: dict[int, float | None] = field(default_factory=dict)


def _header(file: TextIO) -> tuple[list[str], str, int]:
    """The columns, the separator, and how many rows lead up to the first segment."""
    closest: list[str] = []
    for number, line in enumerate(islice(file, HEADER_WITHIN), 1):
        for separator in ",;\t|":
            row = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            columns = [fields.key_of(name) for name in row]
            if set(REQUIRED) <= set(columns):
                for name in (*REQUIRED, *OPTIONAL):
                    if columns.count(name) > 1:
                        raise unreadable("invalid", f"The header has two columns named {name}.")
                return columns, separator, number
            closest = max(closest, [name for name in REQUIRED if name in columns], key=len)
    missing = ", ".join(name for name in REQUIRED if name not in closest)
    fault = f"The header lacks: {missing}." if closest else NO_HEADER
    raise unreadable("no_header", f"{fault} The columns are {','.join(REQUIRED)}.")


class _Reader:
    def __init__(self, columns: list[str], separator: str, collector: Collector) -> None:
        self.columns, self.separator, self.collector = columns, separator, collector
        self.named = [name for name in (*REQUIRED[:3], *OPTIONAL) if name in columns]
        self.origin_of = itemgetter(*map(columns.index, self.named))
        self.segment_of = itemgetter(*map(columns.index, REQUIRED[3:]))
        self.sure = columns.index("confidence") if "confidence" in columns else None
        self.annotations: dict[tuple[object, ...], _Rows] = {}
        self.faulty: set[tuple[object, ...]] = set()
        # Cells that were checked once, by their text.
        self.known: dict[tuple[str, ...], _Rows | None] = {}
        self.offsets: dict[str, int] = {}
        self.labels: dict[str, int] = {}

    def read(self, lines: Iterator[str], before: int) -> None:
        """Most lines are the last parsed one with another start, end and label between the same
        head and tail. Looking those three up as they are written is twice as quick."""
        separator, at = self.separator, self.columns.index("start")
        adjacent = tuple(self.columns[at : at + 3]) == REQUIRED[3:]
        offsets: dict[str, int] = {}
        labels: dict[str, int] = {}
        head, tail, middle, add = "\0", "", slice(0), array("i").fromlist
        # The parser is handed one line, and takes more only if a quoted cell goes on.
        handed: list[str] = []
        source = iter(lambda: handed.pop() if handed else next(lines, ""), "")
        parser = csv.reader(source, delimiter=separator, skipinitialspace=True)
        for number, line in enumerate(lines, before + 1):
            if line.startswith(head) and line.endswith(tail):
                try:
                    start, end, label = line[middle].split(separator)
                    add([offsets[start], offsets[end], labels[label], number])
                    continue
                except (KeyError, ValueError):
                    pass
            handed.append(line)
            parsed = parser.line_num + 1
            try:
                row = next(parser)
                into = self._read_row(row, number)
            except csv.Error as error:
                message = f"This is not valid CSV ({error}). Is a quote left open here?"
                self.collector.problems.add(f"row {number}", "invalid", message)
                return
            except Fault as fault:
                self.collector.problems.add(f"row {number}", fault.code, fault.message)
                continue
            if not (adjacent and into) or number in into.confidences or parser.line_num > parsed:
                continue
            written = line.rstrip("\r\n").split(separator)
            if len(written) == len(row) == len(self.columns):
                start, end, label = written[at : at + 3]
                offsets[start], offsets[end], labels[label] = into.numbers[-4:-1]
                head = separator.join([*written[:at], ""])
                tail = line[len(head) + len(start + end + label) + 2 :]
                middle, add = slice(len(head), -len(tail)), into.numbers.fromlist
        self._finish()

    def _read_row(self, row: list[str], number: int) -> _Rows | None:
        """Returns the annotation that the row was added to."""
        if len(row) == len(self.columns) and (self.sure is None or not row[self.sure]):
            start, end, label = self.segment_of(row)
            try:
                if into := self.known[self.origin_of(row)]:
                    segment = self.offsets[start], self.offsets[end], self.labels[label]
                    into.numbers.fromlist([*segment, number])
                    return into
            except KeyError:
                pass
        return self._read_with_care(row + [""] * (len(self.columns) - len(row)), number)

    def _read_with_care(self, row: list[str], number: int) -> _Rows | None:
        width = len(self.columns)
        start, end, label = self.segment_of(row)
        if not "".join(row).strip() or (fields.key_of(start), fields.key_of(end)) == REQUIRED[3:5]:
            return None
        key = self.origin_of(row)
        if key not in self.known:
            # Left as None if it is faulty, so that the annotation's other rows do not repeat that.
            self.known[key] = None
            self.known[key] = self._annotation(
                dict(zip(self.named, map(unguard, key), strict=True))
            )
        into = self.known[key]
        try:
            if "".join(row[width:]).strip():
                message = f"This row has more cells than the header's {width}. Is a quote missing?"
                raise Fault("invalid", message)
            self.offsets[start], self.offsets[end] = map(fields.whole, (start, end), REQUIRED[3:5])
            self.labels[label] = self.collector.label_id(unguard(label))
            confidence = None if self.sure is None else fields.confidence(row[self.sure].strip())
        except Fault:
            self.faulty.update([identity(into.origin)] if into else [])
            raise
        if into:
            into.numbers.fromlist(
                [self.offsets[start], self.offsets[end], self.labels[label], number]
            )
            if confidence is not None:
                into.confidences[number] = confidence
        return into

    def _annotation(self, values: dict[str, str]) -> _Rows:
        origin = fields.read_origin(values)
        rows = self.annotations.setdefault(identity(origin), _Rows(origin))
        for name, value in origin.items():
            earlier = rows.origin.setdefault(name, value)
            if str(earlier).casefold() != str(value).casefold():
                self.faulty.add(identity(origin))
                message = f"The {name} is {quoted(str(value))}, but {quoted(str(earlier))} in"
                raise Fault("invalid", f"{message} this annotation's earlier rows.")
        return rows

    def _finish(self) -> None:
        for key, rows in self.annotations.items():
            # A row that could not be read would only be reported again, as a gap.
            if key not in self.faulty:
                self._add(rows)

    def _add(self, rows: _Rows) -> None:
        table = np.frombuffer(rows.numbers, np.int32).reshape(-1, 4)
        sure = list(map(rows.confidences.get, table[:, 3].tolist())) if rows.confidences else ()
        self.collector.add(rows.origin, table[:, :3], lambda i: f"row {table[i, 3]}", sure)


def read(file: TextIO, collector: Collector) -> None:
    columns, separator, before = _header(file)
    _Reader(columns, separator, collector).read(file, before)
