"""The annotations CSV: a row for each segment, episode or tag."""

import csv
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import islice
from operator import itemgetter
from typing import Any, TextIO

import numpy as np

from annotations.formats import fields, sheets
from annotations.formats.annotated import Annotated, Options
from annotations.formats.collecting import Collector, identity
from annotations.formats.problems import Fault, quoted, unreadable
from annotations.formats.sheets import cells, csv_lines, unguard
from annotations.records import Record
from annotations.segments import EPISODES, SEGMENTS, TAG

WHOSE = ("replay", "player", "annotator")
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
LONGEST_LINE = 200_000
MOST_REMEMBERED = 100_000
NO_HEADER = "No header was found. Save the file as CSV UTF-8, with each value in its own column."


def required(layer_kind: str) -> tuple[str, ...]:
    return (*WHOSE, *fields.BOUNDS[layer_kind], "label")


def origin_cells(record: Record, excel: bool) -> tuple[str, str]:
    """The cells that say whose annotation of which list a row is in, and the optional ones."""
    origin = {
        k: int(v) if isinstance(v, bool) else v for k, v in fields.write_origin(record).items()
    }
    whose, rest = itemgetter(*WHOSE)(origin), itemgetter(*OPTIONAL)(origin)
    return cells(*whose, excel=excel), cells(*rest, excel=excel)


def write(lists: Iterable[Annotated], options: Options) -> Iterator[str]:
    kind, safe = options.layer_kind, cache(partial(cells, excel=options.excel))
    last = ["game_seconds"] if kind == EPISODES else []
    yield from csv_lines([[*required(kind), *OPTIONAL, "confidence", *last]], options.excel)
    for record in (record for annotated in lists for record in annotated.records):
        whose, origin = origin_cells(record, options.excel)
        rows: Sequence[tuple[object, object, str, float | None]] = record.rows()
        end = f",{record.game_seconds or ''}\r\n" if last else "\r\n"
        if kind == EPISODES:
            timed = [(fields.seconds(a), fields.seconds(b), c, p) for a, b, c, p in record.rows()]
            rows = timed or [("", "", "", None)]
        if kind == TAG:
            lines = [f"{whose},{safe(c)},{origin},{'' if p is None else p}" for *_, c, p in rows]
        else:
            lines = [
                f"{whose},{a},{b},{safe(c)},{origin},{'' if p is None else p}"
                for a, b, c, p in rows
            ]
        yield end.join([*lines, ""])


@dataclass
class _Rows:
    """One annotation's rows so far: start, end, label and row number, four numbers each."""

    origin: dict[str, Any]
    first: int
    numbers: "array[int]" = field(default_factory=lambda: array("i"))
    confidences: dict[int, float | None] = field(default_factory=dict)


def _header(lines: Iterator[str]) -> tuple[list[str], str, str, int]:
    """The columns, the separator, the kind of layer, and the header's row."""
    closest, missing = 0, list[str]()
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        for separator in ",;\t|":
            row = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            columns = [fields.key_of(name) for name in row]
            kind = next((k for k, own in fields.BOUNDS.items() if set(own) & set(columns)), TAG)
            lacking = [name for name in required(kind) if name not in columns]
            if not lacking:
                for name in (*required(kind), *OPTIONAL):
                    if columns.count(name) > 1:
                        raise unreadable("invalid", f"The header has two columns named {name}.")
                return columns, separator, kind, number
            if (found := len(required(kind)) - len(lacking)) > closest:
                usual = required(SEGMENTS if kind == TAG else kind)
                closest, missing = found, [name for name in usual if name not in columns]
    fault = f"The header lacks: {', '.join(missing)}." if closest else NO_HEADER
    message = f"{fault} The columns are {','.join(required(SEGMENTS))}. Episodes have start_time"
    raise unreadable("no_header", f"{message} and end_time instead, and tags neither.")


class _Reader:
    def __init__(self, columns: list[str], separator: str, kind: str, collector: Collector) -> None:
        self.width, self.separator, self.kind = len(columns), separator, kind
        self.collector = collector
        self.named = [name for name in (*WHOSE, *OPTIONAL, "game_seconds") if name in columns]
        self.origin_of = itemgetter(*map(columns.index, self.named))
        self.span_of = itemgetter(*map(columns.index, required(kind)[3:]))
        self.sure = columns.index("confidence") if "confidence" in columns else None
        self.annotations: dict[tuple[object, ...], _Rows] = {}
        self.faulty: set[tuple[object, ...]] = set()
        self.clocks = sheets.Clocks()
        # Most cells repeat, so each is checked once.
        self.known: dict[tuple[str, ...], _Rows | None] = {}
        remembered = lru_cache(MOST_REMEMBERED)
        self.start, self.end = (
            remembered(partial(self._bound, name)) for name in fields.BOUNDS[kind] or ("", "")
        )
        self.label = remembered(lambda text: collector.label_id(unguard(text)))

    def read(self, lines: Iterator[str], before: int) -> None:
        problems, number = self.collector.problems, before
        try:
            for row in csv.reader(lines, delimiter=self.separator, skipinitialspace=True):
                number += 1
                try:
                    self._read_row(row, number)
                except Fault as fault:
                    problems.add(f"row {number}", fault.code, fault.message)
        except csv.Error as error:
            message = f"This is not valid CSV ({error}). Is a quote left open here?"
            problems.add(f"row {number + 1}", "invalid", message)
        else:
            self._finish()

    def _read_row(self, row: list[str], number: int) -> None:
        if len(row) < self.width:
            row += [""] * (self.width - len(row))
        key = self.origin_of(row)
        if (into := self.known.get(key)) is None:
            if not "".join(row).strip() or tuple(map(fields.key_of, key[:2])) == WHOSE[:2]:
                return
            if len(self.known) > MOST_REMEMBERED:
                self.known.clear()
            if key not in self.known:
                # Left as None if it is faulty, so that its other rows do not repeat that.
                self.known[key] = None
                values = dict(zip(self.named, map(unguard, key), strict=True))
                into = self.known[key] = self._annotation(values, number)
        try:
            if len(row) > self.width and "".join(row[self.width :]).strip():
                message = f"This row has more cells than the header's {self.width}."
                raise Fault("invalid", f"{message} Is a quote missing?")
            span = self._span(row)
            sure = self.sure is not None and row[self.sure].strip()
            confidence = fields.confidence(sure) if sure else None
        except Fault:
            self.faulty.update([identity(into.origin)] if into else [])
            raise
        if into and span:
            into.numbers.fromlist([*span, number])
            if confidence is not None:
                into.confidences[number] = confidence

    def _span(self, row: list[str]) -> tuple[int, int, int] | None:
        """None for the empty cells that say that a player was reviewed, and has no episode."""
        if self.kind == TAG:
            return 0, 1, self.label(self.span_of(row))
        start, end, label = given = self.span_of(row)
        if self.kind == EPISODES and all(map(fields.is_missing, given)):
            return None
        return self.start(start), self.end(end), self.label(label)

    def _bound(self, name: str, text: str) -> int:
        self.clocks.note(text)
        return fields.bound(text, name, decimal_comma=self.separator == ";")

    def _annotation(self, values: dict[str, str], number: int) -> _Rows:
        time = values.pop("submitted_at", "").strip()
        origin = fields.read_origin(values) | (
            {} if fields.is_missing(time) else {"submitted_at": time}
        )
        rows = self.annotations.setdefault(identity(origin), _Rows(origin, number))
        self.collector.check_count(len(self.annotations))
        for name, value in origin.items():
            earlier = rows.origin.setdefault(name, value)
            if fields.folded(str(earlier)) != fields.folded(str(value)):
                self.faulty.add(identity(origin))
                message = f"The {name} is {quoted(str(value))}, but {quoted(str(earlier))} in"
                raise Fault("invalid", f"{message} this annotation's earlier rows.")
        return rows

    def _finish(self) -> None:
        self.clocks.check()
        # A row that could not be read would only be reported again, as a gap.
        whole = [rows for key, rows in self.annotations.items() if key not in self.faulty]
        times = sheets.Times(rows.origin.get("submitted_at", "") for rows in whole)
        for rows in whole:
            with self.collector.problems.at(f"row {rows.first}"):
                if text := rows.origin.get("submitted_at"):
                    rows.origin["submitted_at"] = fields.moment(times.iso(text), "submitted_at")
                self._add(rows)

    def _add(self, rows: _Rows) -> None:
        table, first = np.array(rows.numbers, np.int32).reshape(-1, 4), rows.first
        numbers, rows.numbers = table[:, 3].copy(), array("i")
        sure = list(map(rows.confidences.get, numbers.tolist())) if rows.confidences else ()
        self.collector.add(
            rows.origin | {"layer_kind": self.kind},
            table[:, :3],
            lambda i: f"row {numbers[i] if len(numbers) else first}",
            sure,
        )


def _lines(file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE), ""), 1):
        if len(line) == LONGEST_LINE:
            raise unreadable(
                "too_large", f"Row {number} is longer than {LONGEST_LINE:,} characters."
            )
        yield line


def read(file: TextIO, collector: Collector) -> None:
    lines = _lines(file)
    columns, separator, kind, before = _header(lines)
    _Reader(columns, separator, kind, collector).read(lines, before)
