"""A layer's agreement report, and the places behind it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter

from annotations.agreement import AgreementReport, Filters, Focus, Place, places
from annotations.agreement.places import Disputes
from annotations.agreement.results import GuideAgreement
from annotations.agreement.study import Candidacy, Numbers, Study, choose, label_index, rater
from annotations.agreement.units import UNITS, Counts
from annotations.models import Layer, Submission, Task
from annotations.records import MACHINE, Record, in_ticks
from annotations.segments import EPISODES, Spans, unpack_spans
from annotations.services import access
from annotations.services.annotation import gate
from annotations.services.errors import Refused
from annotations.services.projects import pseudonyms
from annotations.services.projects.labels import LabelSet
from annotations.services.projects.tally import batches


def report(layer: Layer, filters: Filters) -> AgreementReport:
    return Work(layer).report(filters)


class Work:
    """A layer's submissions at one moment. Reports on them share what they have counted."""

    def __init__(self, layer: Layer) -> None:
        self.layer = layer
        self._oldest_first = sorted(_candidacies(layer), key=attrgetter("submitted_at", "number"))
        people = {entry.rater.name for entry in self._oldest_first} - {""}
        self._hidden = {one: pseudonyms.of_annotator(layer.project, one) for one in people}
        self._guides = sorted({entry.guide_version or 0 for entry in self._oldest_first} - {0})
        # Read last, so that it has every label of those submissions.
        self._names = LabelSet.of(layer).names
        self._counts: dict[Numbers, Counts] = {}

    def annotators(self, hide_names: bool = False) -> list[str]:
        """The names of those who have submitted work."""
        return sorted(self._hidden.values() if hide_names else self._hidden)

    def guide_versions(self) -> list[int]:
        """The newest first. Imported work may name versions whose text the layer lacks."""
        own = self.layer.guides.values_list("version", flat=True)
        return sorted({*own, *self._guides}, reverse=True)

    def as_shown(self, filters: Filters) -> Filters:
        """The same filters, naming people as their report does."""
        shown = {
            either: hidden if filters.hide_names else name
            for name, hidden in self._hidden.items()
            for either in (hidden, name)
        }
        people = tuple(sorted({shown.get(name, name) for name in filters.annotators}))
        filters = replace(filters, annotators=people)
        if problem := filters.unknown_annotator(set(shown.values())):
            raise Refused("unknown_annotator", problem)
        return filters

    def report(self, filters: Filters) -> AgreementReport:
        lists, uncounted = choose(self._oldest_first, self.as_shown(filters), self._hidden)
        layer, counts, labels = self.layer, self._counts, sorted({*self._names.values()})
        unit, index = UNITS[layer.kind], label_index(self._names, labels)
        new = [one.numbers for one in lists if len(one.numbers) > 1 and one.numbers not in counts]
        for batch in batches(new, 200):
            spans = dict(_spans(layer, [one for ids in batch for one in ids]))
            # A list may have been deleted in the meantime.
            whole = [ids for ids in batch if all(map(spans.__contains__, ids))]
            counted = unit.count(([spans[one] for one in ids] for ids in whole), index, len(labels))
            counts.update(zip(whole, counted, strict=True))
        lists = [each for each in lists if len(each.numbers) == 1 or each.numbers in counts]
        begun = layer.tasks.filter(submitted__gt=0).exclude(chosen_for="")
        chosen_for = dict(begun.values_list("stored_list", "chosen_for"))
        games = {
            (chosen_for[one.list_id], one.replay) for one in lists if one.list_id in chosen_for
        }
        sought = Counter(label for label, _ in sorted(games))
        return AgreementReport(Study(lists, counts, labels, unit), uncounted, layer.name, sought)

    def rounds(self, filters: Filters) -> list[GuideAgreement]:
        """Agreement under each version of the guide."""
        reports = {one: self.report(replace(filters, guide_version=one)) for one in self._guides}
        return [
            GuideAgreement(version, basis, section.list_count, section.fleiss_kappa)
            for version, found in reports.items()
            for basis, section in found.by_basis.items()
        ]


def _candidacies(layer: Layer) -> Iterator[Candidacy]:
    timed, who = layer.kind == EPISODES, cache(rater)
    for row in layer.submissions.exclude(kind=MACHINE).order_by().values_list(
        *("id", "task__replay__sha256", "task__stored_list__player", "task__stored_list"),
        *("author__username", "kind", "started_from", "gold_check"),
        *("created_at", "guide_version", "after_sighting"),
        *(("task__length", "task__replay__loops_per_second") if timed else ()),
    ):  # fmt: skip
        seconds = round(row[11] / row[12], 2) if timed else None
        yield Candidacy(row[0], row[1:4], who(*row[4:8]), row[8], row[9], row[10], seconds)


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
        work: Work,
        user: access.Visitor,
        filters: Filters,
        focus: Focus,
        list_id: int | None = None,
    ) -> None:
        self._layer, self._user, self._focus = work.layer, user, focus
        self._disputes = Disputes(work.report(filters).study, focus, list_id)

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
        gate.record_sightings(self._user, [task.id for task in tasks.values()])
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
    """Each submission's spans as a `Record` holds them, with episodes in ticks."""
    for batch in batches(submission_ids, 900):
        rows = Submission.objects.filter(id__in=batch).order_by()
        if layer.kind == EPISODES:
            timed = rows.values_list("id", "spans", "task__replay__loops_per_second")
            yield from ((i, in_ticks(unpack_spans(spans), rate)) for i, spans, rate in timed)
        else:
            yield from ((i, unpack_spans(spans)) for i, spans in rows.values_list("id", "spans"))
