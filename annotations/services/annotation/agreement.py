"""A layer's agreement report, kept current with each submission.

A submission never changes, so each process reads it once, and what was counted for a list holds
until someone adds to that list. Only the ids of a project's submissions are read every time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, cached_property, lru_cache
from operator import attrgetter

from annotations.agreement import Estimate, Filters, Report
from annotations.agreement.counts import Counts, count_lists
from annotations.agreement.selection import Entry, choose, label_index
from annotations.agreement.study import Numbers, Study, rater
from annotations.models import Layer, Submission
from annotations.records import MACHINE
from annotations.segments import Spans, unpack_spans
from annotations.services.annotation.tally import batches
from annotations.services.errors import Refused
from annotations.services.projects.labels import LabelSet

REMEMBERED_PROJECTS = 3
MOST_SPARE_COUNTS = 10_000
MOST_AT_START = 30_000  # Submissions: about a second's work.


@dataclass(frozen=True)
class Round:
    """Agreement on the work that was done under one version of the guide."""

    guide_version: int
    basis: str
    list_count: int
    fleiss_kappa: Estimate


def annotators(layer: Layer) -> list[str]:
    """The names of those who have submitted work."""
    return _now(layer).annotators


def guide_versions(layer: Layer) -> list[int]:
    """The newest first. Imported work may name versions whose text the project lacks."""
    own = layer.guides.values_list("version", flat=True)
    return sorted({*own, *_now(layer).guide_versions}, reverse=True)


def report(layer: Layer, filters: Filters) -> Report:
    """Rests on each person's newest submission that passes, and was not made after a sighting."""
    moment = _now(layer)
    if problem := filters.unknown_annotator(moment.annotators):
        raise Refused("unknown_annotator", problem)
    return _report(moment, filters)


def rounds(layer: Layer, filters: Filters) -> list[Round]:
    return _rounds(_now(layer), replace(filters, guide_version=None))


def warm_up() -> None:
    """Count the project that was last worked in now, so that its first report need not."""
    last = Submission.objects.select_related("layer").last()
    if last and last.layer.submissions.count() <= MOST_AT_START:
        report(last.layer, Filters())


def forget() -> None:
    """Drop all that this process remembers."""
    for remembered in (_memory, _moment, _report, _rounds):
        remembered.cache_clear()


def spans_of(submission_ids: Sequence[int]) -> Iterator[tuple[int, Spans]]:
    for batch in batches(submission_ids, 900):
        rows = Submission.objects.filter(id__in=batch).order_by().values_list("id", "spans")
        yield from ((submission_id, unpack_spans(spans)) for submission_id, spans in rows)


class _Memory:
    """What has been read and counted in one project. Threads may share it."""

    def __init__(self, layer_id: int, names: dict[int, str]) -> None:
        self.labels = sorted(set(names.values()))
        self._index = label_index(names, self.labels)
        self._submissions = Submission.objects.filter(layer=layer_id).order_by()
        self._entries: dict[int, Entry | None] = {}
        self._counts: dict[Numbers, Counts] = {}

    def entries(self) -> list[Entry]:
        """All submissions and gold, the oldest first."""
        ids, known = sorted(self._submissions.values_list("id", flat=True)), self._entries
        if (first_new := next((one for one in ids if one not in known), None)) is not None:
            known = known | dict(self._read(first_new))
        self._entries = current = {one: known[one] for one in ids if one in known}
        return sorted(filter(None, current.values()), key=attrgetter("submitted_at"))

    def _read(self, first: int) -> Iterator[tuple[int, Entry | None]]:
        rows = self._submissions.filter(id__gte=first).values_list(
            *("id", "task__replay__sha256", "task__stored_list__player", "task__stored_list"),
            *("author__username", "kind", "started_from", "gold_check"),
            *("created_at", "guide_version", "after_sighting"),
        )
        who = cache(rater)
        for row in rows:
            machine = row[5] == MACHINE
            yield row[0], None if machine else Entry(row[0], row[1:4], who(*row[4:8]), *row[8:])

    def counts(self, wanted: list[Numbers]) -> dict[Numbers, Counts]:
        """Leaves out a list that has been deleted in the meantime."""
        counts = {ids: found for ids in wanted if (found := self._counts.get(ids))}
        for batch in batches((ids for ids in wanted if ids not in counts), 200):
            spans = dict(spans_of([one for ids in batch for one in ids]))
            whole = [ids for ids in batch if all(map(spans.__contains__, ids))]
            lists = ([spans[one] for one in ids] for ids in whole)
            counts.update(
                zip(whole, count_lists(lists, self._index, len(self.labels)), strict=True)
            )
        if len(self._counts) > len(self._entries) + MOST_SPARE_COUNTS:
            self._counts.clear()
        self._counts.update(counts)
        return counts


class _Moment:
    """A layer's submissions at one time."""

    def __init__(self, memory: _Memory) -> None:
        self._memory, self.entries = memory, memory.entries()

    @cached_property
    def annotators(self) -> list[str]:
        return sorted({entry.rater.name for entry in self.entries} - {""})

    @cached_property
    def guide_versions(self) -> list[int]:
        return sorted({entry.guide_version or 0 for entry in self.entries} - {0})

    def measure(self, filters: Filters) -> Report:
        lists, left_out = choose(self.entries, filters)
        counts = self._memory.counts([each.numbers for each in lists if len(each.numbers) > 1])
        lists = [each for each in lists if len(each.numbers) == 1 or each.numbers in counts]
        return Report(Study(lists, counts, self._memory.labels), left_out)


def _now(layer: Layer) -> _Moment:
    names = tuple(LabelSet.of(layer).names.items())
    revision = Layer.objects.values_list("revision", flat=True).get(id=layer.id)
    return _moment(_memory(layer.id, layer.created_at, names), revision)


@lru_cache(maxsize=REMEMBERED_PROJECTS)
def _memory(layer_id: int, created_at: datetime, names: tuple[tuple[int, str], ...]) -> _Memory:
    """The date tells a project from an earlier one with its id. A change of labels starts anew."""
    return _Memory(layer_id, dict(names))


@lru_cache(maxsize=REMEMBERED_PROJECTS)
def _moment(memory: _Memory, revision: int) -> _Moment:
    return _Moment(memory)


_report = lru_cache(maxsize=REMEMBERED_PROJECTS)(_Moment.measure)


@lru_cache(maxsize=REMEMBERED_PROJECTS)
def _rounds(moment: _Moment, filters: Filters) -> list[Round]:
    return [
        Round(version, basis, section.list_count, section.fleiss_kappa)
        for version in moment.guide_versions
        for basis, section in moment.measure(
            replace(filters, guide_version=version)
        ).by_basis.items()
    ]
