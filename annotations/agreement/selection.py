"""Which annotations a report rests on, and the study that they make."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import NamedTuple

import numpy as np

from annotations.agreement.counts import Ints, count_lists
from annotations.agreement.study import Compared, Rater, Study, rater
from annotations.records import MACHINE, Record
from annotations.segments import Spans, check_bounds

MOST_LABELS = 1000


@dataclass(frozen=True)
class Filters:
    """Keeps the submissions that pass all of these. Days are in UTC, and both ends count.

    With `hide_names`, the report numbers people in the order of their first submissions.
    """

    annotators: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    guide_version: int | None = None
    hide_names: bool = False

    def unknown_annotator(self, known: Collection[str]) -> str | None:
        """A message if a name is mistyped, which would otherwise quietly drop that person."""
        if unknown := sorted(set(self.annotators) - set(known)):
            others = f" There is work by: {', '.join(sorted(known))}." if known else ""
            return f"There is no work by {unknown[0]!r}.{others}"
        return None

    def admit(self, annotator: str, submitted_at: datetime | None, guide: int | None) -> bool:
        if self.annotators and annotator not in self.annotators:
            return False
        if self.guide_version is not None and guide != self.guide_version:
            return False
        if not (self.since or self.until):
            return True
        return submitted_at is not None and (
            (self.since or date.min)
            <= submitted_at.astimezone(UTC).date()
            <= (self.until or date.max)
        )


def label_index(names: Mapping[int, str], labels: Sequence[str]) -> Ints:
    """For each label id, the place of its name in `labels`."""
    place = {label: number for number, label in enumerate(labels)}
    index = np.zeros(max(names, default=0) + 1, np.intp)
    index[list(names)] = [place[name] for name in names.values()]
    return index


class Entry(NamedTuple):
    """What decides whether one submission or gold annotation enters a report."""

    number: int
    of_list: tuple[str, int, int | None]
    """The replay, the player and, if it is stored, the list's id."""
    rater: Rater
    submitted_at: datetime | None
    guide_version: int | None
    after_sighting: bool


def _numbered(entries: Sequence[Entry]) -> dict[str, str]:
    """Filters play no part, so a person has one number in all the figures of a study."""
    never = datetime.max.replace(tzinfo=UTC)
    by_time = sorted(entries, key=lambda entry: entry.submitted_at or never)
    names = dict.fromkeys(entry.rater.name for entry in by_time if entry.rater.name)
    digits = len(str(len(names)))
    return {name: f"Annotator {number:0{digits}}" for number, name in enumerate(names, 1)}


def choose(entries: Sequence[Entry], filters: Filters) -> tuple[list[Compared], int]:
    """Each list, not yet counted, with its last gold and each person's last entry that passes.

    Also, how many submissions stay out because their authors had seen others' labels.
    """
    chosen: dict[tuple[str, int, int | None], dict[str, Entry]] = defaultdict(dict)
    left_out, filtered = 0, filters != Filters()
    numbered = _numbered(entries) if filters.hide_names else {}
    for entry in entries:
        name = entry.rater.name
        if name and filtered and not filters.admit(name, entry.submitted_at, entry.guide_version):
            continue
        if name in numbered:
            name = numbered[name]
            entry = entry._replace(rater=entry.rater._replace(name=name))
        if name and entry.after_sighting:
            left_out += 1
        else:
            chosen[entry.of_list][name] = entry
    lists = []
    for replay, player, list_id in sorted(chosen):
        own = chosen[replay, player, list_id]
        numbers, _, raters, *_ = zip(*map(own.get, sorted(own)), strict=True)
        lists.append(Compared(replay, player, list_id, raters, numbers))
    return lists, left_out


def study_of(given: Iterable[Record], filters: Filters) -> tuple[Study, int]:
    """The study of these records, and how many stay out after a sighting."""
    records = [record for record in given if record.kind != MACHINE]
    lists, left_out = choose([_entry(*one) for one in enumerate(records)], filters)
    namings = {id(record.names): record.names for record in records}
    labels = sorted({name for names in namings.values() for name in names.values()})
    if len(labels) > MOST_LABELS:
        raise ValueError(f"There are {len(labels)} labels; the limit is {MOST_LABELS}.")
    indexes = {key: label_index(names, labels) for key, names in namings.items()}

    def spans_of(each: Compared) -> list[Spans]:
        own = [records[number] for number in each.numbers]
        length = max(one.length for one in own)
        shared = [one.spans.copy() for one in own]
        for one, spans in zip(own, shared, strict=True):
            _check(one, length)
            spans[:, 2] = indexes[id(one.names)][spans[:, 2]]
        return shared

    several = [each for each in lists if len(each.numbers) > 1]
    counted = count_lists(map(spans_of, several), np.arange(len(labels)), len(labels))
    counts = dict(zip((each.numbers for each in several), counted, strict=True))
    return Study(lists, counts, labels), left_out


def _entry(number: int, one: Record) -> Entry:
    who = rater(one.annotator, one.kind, one.started_from, one.gold_check)
    of_list = one.replay or one.text_hash, one.player, None
    return Entry(number, of_list, who, one.submitted_at, one.guide_version, one.after_sighting)


def _check(record: Record, length: int) -> None:
    starts, ends = record.spans[:, 0], record.spans[:, 1]
    whole = record.length == length > 0 and starts[0] == 0 and (starts < ends).all()
    if not (whole and (starts[1:] == ends[:-1]).all()):
        check_bounds(record.spans[:, :2].tolist(), max(length, 1), complete=True)
