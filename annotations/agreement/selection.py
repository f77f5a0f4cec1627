"""Which annotations a report rests on, and the study that they make."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

import numpy as np

from annotations.agreement.counts import Ints, count_lists
from annotations.agreement.study import Compared, Rater, Study, rater
from annotations.records import GOLD, SUBMISSION, Record
from annotations.segments import Spans, check_bounds

MOST_LABELS = 1000


@dataclass(frozen=True)
class Filters:
    """Keeps the submissions that pass all of these. Days are in UTC, and both ends count."""

    annotators: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    guide_version: int | None = None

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


def study_of(records: Iterable[Record], filters: Filters) -> tuple[Study, int]:
    """The study, and how many submissions stay out because their authors had seen others'."""
    chosen: dict[tuple[str, int], dict[str, Record]] = defaultdict(dict)
    left_out = 0
    for record in records:
        key = record.replay or record.text_hash, record.player
        if record.kind == GOLD:
            chosen[key][""] = record
        elif record.kind == SUBMISSION and filters.admit(
            record.annotator, record.submitted_at, record.guide_version
        ):
            left_out += record.after_sighting
            if not record.after_sighting:
                chosen[key][record.annotator] = record
    lists = {key: [chosen[key][name] for name in sorted(chosen[key])] for key in sorted(chosen)}
    namings = {id(one.names): one.names for each in lists.values() for one in each}
    labels = sorted({name for names in namings.values() for name in names.values()})
    if len(labels) > MOST_LABELS:
        raise ValueError(f"There are {len(labels)} labels; the limit is {MOST_LABELS}.")
    indexes = {key: label_index(names, labels) for key, names in namings.items()}

    def spans_of(each: list[Record]) -> list[Spans]:
        length = max(one.length for one in each)
        shared = [one.spans.copy() for one in each]
        for one, spans in zip(each, shared, strict=True):
            _check(one, length)
            spans[:, 2] = indexes[id(one.names)][spans[:, 2]]
        return shared

    several = (spans_of(each) for each in lists.values() if len(each) > 1)
    counts = count_lists(several, np.arange(len(labels)), len(labels))
    compared = [
        Compared(*key, _raters(each), next(counts) if len(each) > 1 else None)
        for key, each in lists.items()
    ]
    return Study(compared, labels), left_out


def _raters(records: Iterable[Record]) -> list[Rater]:
    return [rater(one.annotator, one.kind, one.started_from, one.gold_check) for one in records]


def _check(record: Record, length: int) -> None:
    starts, ends = record.spans[:, 0], record.spans[:, 1]
    whole = record.length == length > 0 and starts[0] == 0 and (starts < ends).all()
    if not (whole and (starts[1:] == ends[:-1]).all()):
        check_bounds(record.spans[:, :2].tolist(), max(length, 1), complete=True)
