"""A layer's agreement report, kept current with each submission, and the places behind it.

A submission never changes, so each process reads it once, and what was counted for a list holds
until someone adds to that list. `Layer.revision` says when to look for new ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from operator import attrgetter
from threading import Lock

from annotations.agreement import AgreementReport, Filters, Focus, Place, places
from annotations.agreement.places import Disputes
from annotations.agreement.results import GuideAgreement
from annotations.agreement.study import Candidacy, Numbers, Study, choose, label_index, rater
from annotations.agreement.units import UNITS, Counts
from annotations.models import Layer, Submission, Task
from annotations.records import MACHINE, Record, in_ticks
from annotations.segments import EPISODES, Spans, unpack_spans
from annotations.services.accounts import access, pseudonyms
from annotations.services.annotation import gate
from annotations.services.annotation.tally import batches
from annotations.services.errors import Refused
from annotations.services.projects.labels import LabelSet

REMEMBERED_LAYERS, REMEMBERED_REPORTS = 6, 12
MOST_SPARE_COUNTS = 10_000
MOST_AT_START = 30_000  # Submissions: about a second's work.


def report(layer: Layer, filters: Filters) -> AgreementReport:
    """Rests on each person's newest submission that passes, and was not made after a sighting."""
    return _current(layer).report(filters)


def annotators(layer: Layer, hide_names: bool = False) -> list[str]:
    """The names of those who have submitted work."""
    hidden = _current(layer).hidden
    return sorted(hidden.values() if hide_names else hidden)


def as_shown(layer: Layer, filters: Filters) -> Filters:
    """The same filters, naming people as their report does."""
    return _current(layer).as_shown(filters)


def guide_versions(layer: Layer) -> list[int]:
    """The newest first. Imported work may name versions whose text the layer lacks."""
    own = layer.guides.values_list("version", flat=True)
    return sorted({*own, *_current(layer).guide_versions}, reverse=True)


def rounds(layer: Layer, filters: Filters) -> list[GuideAgreement]:
    memory = _current(layer)
    return [
        GuideAgreement(version, basis, section.list_count, section.fleiss_kappa)
        for version in memory.guide_versions
        for basis, section in memory.report(
            replace(filters, guide_version=version)
        ).by_basis.items()
    ]


def warm_up() -> None:
    """Count the layer that was last worked in now, so that its first report need not."""
    last = Submission.objects.select_related("layer").last()
    if last and last.layer.submissions.count() <= MOST_AT_START:
        report(last.layer, Filters())


def forget() -> None:
    """Drop all that this process remembers."""
    _memory.cache_clear()


@dataclass(frozen=True)
class Disagreement:
    """`differences` counts a unit or a boundary once for each pair who differ on it."""

    task: Task
    differences: int
    places: list[Place]


class Differences:
    """The lists with the most differences first. Taking a slice shows its lists to `user`."""

    def __init__(
        self,
        layer: Layer,
        user: access.Visitor,
        filters: Filters,
        focus: Focus,
        list_id: int | None = None,
    ) -> None:
        self._layer, self._user, self._focus = layer, user, focus
        self._disputes = Disputes(report(layer, filters).study, focus, list_id)

    def __len__(self) -> int:
        return len(self._disputes)

    def __getitem__(self, part: slice) -> list[Disagreement]:
        layer, disputed = self._layer, self._disputes[part]
        spans = dict(_spans(layer, [i for one in disputed for i in one.compared.numbers]))
        names = LabelSet.of(layer).names
        rows = layer.tasks.filter(stored_list__in=[one.compared.list_id for one in disputed])
        tasks = {
            row.stored_list_id: row
            for row in rows.select_related("stored_list__replay", "stored_list__data")
        }
        gate.show_people(self._user, [task.id for task in tasks.values()])
        found = []
        for (replay, player, list_id, raters, numbers, _), pairs, differences in disputed:
            if list_id in tasks:
                records = {
                    who.name: Record(
                        replay, player, who.name, spans[i], names, layer_kind=layer.kind
                    )
                    for who, i in zip(raters, numbers, strict=True)
                }
                where = places(records, self._focus, pairs)
                found.append(Disagreement(tasks[list_id], differences, where))
        return found


def _spans(layer: Layer, submission_ids: Sequence[int]) -> Iterator[tuple[int, Spans]]:
    """As records hold them."""
    for batch in batches(submission_ids, 900):
        rows = Submission.objects.filter(id__in=batch).order_by()
        if layer.kind == EPISODES:
            timed = rows.values_list("id", "spans", "task__replay__loops_per_second")
            yield from ((i, in_ticks(unpack_spans(spans), rate)) for i, spans, rate in timed)
        else:
            yield from ((i, unpack_spans(spans)) for i, spans in rows.values_list("id", "spans"))


class _Memory:
    """What has been read and counted in one layer. Threads may share it."""

    def __init__(self, layer: Layer) -> None:
        self._layer, self._lock, self._revision = layer, Lock(), -1
        self._names: dict[int, str] = {}
        self._entries: dict[int, Candidacy | None] = {}
        self._counts: dict[Numbers, Counts] = {}

    def update(self, revision: int) -> None:
        with self._lock:
            if revision == self._revision:
                return
            work, known = self._layer.submissions.order_by(), self._entries
            ids = sorted(work.values_list("id", flat=True))
            if (first_new := next((one for one in ids if one not in known), None)) is not None:
                known |= self._read(first_new)
            self._entries = {one: known[one] for one in ids if one in known}
            self._oldest_first = sorted(
                filter(None, self._entries.values()), key=attrgetter("submitted_at")
            )
            people = {entry.rater.name for entry in self._oldest_first} - {""}
            self.hidden = {one: pseudonyms.of_annotator(self._layer.project, one) for one in people}
            self.guide_versions = sorted({e.guide_version or 0 for e in self._oldest_first} - {0})
            # Read last, so that it has every label of those submissions.
            names = LabelSet.of(self._layer).names
            if names != self._names or len(self._counts) > len(ids) + MOST_SPARE_COUNTS:
                self._names, self._counts = names, {}
            self._revision, self._reports = revision, dict[Filters, AgreementReport]()

    def _read(self, first: int) -> Iterator[tuple[int, Candidacy | None]]:
        timed = self._layer.kind == EPISODES
        rows = (
            self._layer.submissions.filter(id__gte=first)
            .order_by()
            .values_list(
                *("id", "task__replay__sha256", "task__stored_list__player", "task__stored_list"),
                *("author__username", "kind", "started_from", "gold_check"),
                *("created_at", "guide_version", "after_sighting"),
                *(("task__length", "task__replay__loops_per_second") if timed else ()),
            )
        )
        who = cache(rater)
        for row in rows:
            seconds = round(row[11] / row[12], 2) if timed else None
            entry = Candidacy(row[0], row[1:4], who(*row[4:8]), row[8], row[9], row[10], seconds)
            yield row[0], None if row[5] == MACHINE else entry

    def as_shown(self, filters: Filters) -> Filters:
        shown = {
            either: hidden if filters.hide_names else name
            for name, hidden in self.hidden.items()
            for either in (hidden, name)
        }
        people = tuple(sorted({shown.get(name, name) for name in filters.annotators}))
        filters = replace(filters, annotators=people)
        if problem := filters.unknown_annotator(set(shown.values())):
            raise Refused("unknown_annotator", problem)
        return filters

    def report(self, filters: Filters) -> AgreementReport:
        with self._lock:
            if (filters := self.as_shown(filters)) not in self._reports:
                if len(self._reports) == REMEMBERED_REPORTS:
                    self._reports.clear()
                self._reports[filters] = self._measure(filters)
            return self._reports[filters]

    def _measure(self, filters: Filters) -> AgreementReport:
        lists, left_out = choose(self._oldest_first, filters, self.hidden)
        unit, counts, labels = (
            UNITS[self._layer.kind],
            self._counts,
            sorted({*self._names.values()}),
        )
        index = label_index(self._names, labels)
        new = [one.numbers for one in lists if len(one.numbers) > 1 and one.numbers not in counts]
        for batch in batches(new, 200):
            spans = dict(_spans(self._layer, [one for ids in batch for one in ids]))
            # A list may have been deleted in the meantime.
            whole = [ids for ids in batch if all(map(spans.__contains__, ids))]
            counted = unit.count(([spans[one] for one in ids] for ids in whole), index, len(labels))
            counts.update(zip(whole, counted, strict=True))
        lists = [each for each in lists if len(each.numbers) == 1 or each.numbers in counts]
        return AgreementReport(Study(lists, counts, labels, unit), left_out)


@lru_cache(maxsize=REMEMBERED_LAYERS)
def _memory(layer: Layer, created_at: object) -> _Memory:
    """The date tells a layer from an earlier one with its id."""
    return _Memory(layer)


def _current(layer: Layer) -> _Memory:
    memory = _memory(layer, layer.created_at)
    memory.update(Layer.objects.values_list("revision", flat=True).get(id=layer.id))
    return memory
