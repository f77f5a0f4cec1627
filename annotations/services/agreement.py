"""A project's agreement report, kept current with each submission.

A submission never changes, so what was counted for a list holds until someone adds to that list.
Each process remembers those counts, and its last few reports.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time
from functools import lru_cache
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Q, Sum

from annotations.agreement import Estimate, Filters, Report
from annotations.agreement.counts import Counts, count_lists
from annotations.agreement.selection import label_index
from annotations.agreement.study import Compared, Rater, Study, rater
from annotations.models import Project, Submission
from annotations.records import GOLD, SUBMISSION
from annotations.segments import Spans, unpack_spans
from annotations.services.errors import Refused
from annotations.services.labels import LabelSet
from annotations.services.tally import batches

MOST_REMEMBERED_LISTS = 20_000

Ids = tuple[int, ...]


class _Labels(NamedTuple):
    """A project's label names by id. Its date tells it from an earlier project with its id."""

    project_id: int
    created_at: datetime
    names: tuple[tuple[int, str], ...]


@dataclass(frozen=True)
class Round:
    """Agreement on the work that was done under one version of the guide."""

    guide_version: int
    basis: str
    list_count: int
    fleiss_kappa: Estimate


def annotators(project: Project) -> list[str]:
    """The names of those who have submitted work."""
    authors = project.submissions.filter(kind=SUBMISSION).values("author")
    return sorted(User.objects.filter(id__in=authors).values_list("username", flat=True))


def report(project: Project, filters: Filters) -> Report:
    """Rests on each person's newest submission that passes, and was not made after a sighting."""
    if filters.annotators and (problem := filters.unknown_annotator(annotators(project))):
        raise Refused("unknown_annotator", problem)
    return _remembered_report(*_state(project), filters)


def rounds(project: Project, filters: Filters) -> list[Round]:
    return _remembered_rounds(*_state(project), replace(filters, guide_version=None))


def _state(project: Project) -> tuple[_Labels, object]:
    """Changes whenever a report would."""
    names = tuple(LabelSet.of(project).names.items())
    submissions = project.submissions.aggregate(Count("id"), Sum("id"))
    return _Labels(project.id, project.created_at, names), tuple(submissions.values())


@lru_cache(maxsize=3)
def _remembered_report(labels: _Labels, submissions: object, filters: Filters) -> Report:
    return _measure(labels, filters)


@lru_cache(maxsize=16)
def _remembered_rounds(labels: _Labels, submissions: object, filters: Filters) -> list[Round]:
    work = Submission.objects.filter(project=labels.project_id, kind=SUBMISSION).order_by()
    versions = sorted(v for v in work.values_list("guide_version", flat=True).distinct() if v)
    return [
        Round(version, basis, section.list_count, section.fleiss_kappa)
        for version in versions
        for basis, section in _measure(
            labels, replace(filters, guide_version=version)
        ).by_basis.items()
    ]


@lru_cache(maxsize=2)
def _remembered_counts(labels: _Labels) -> dict[Ids, Counts]:
    return {}


def forget() -> None:
    """Drop all that this process remembers."""
    for cache in (_remembered_report, _remembered_rounds, _remembered_counts):
        cache.cache_clear()


def _passing(filters: Filters) -> Q:
    conditions = {
        "author__username__in": filters.annotators or None,
        "guide_version": filters.guide_version,
        "created_at__gte": filters.since and datetime.combine(filters.since, time.min, UTC),
        "created_at__lte": filters.until and datetime.combine(filters.until, time.max, UTC),
    }
    given = {key: value for key, value in conditions.items() if value is not None}
    return Q(kind=SUBMISSION, **given) | Q(kind=GOLD, latest=True)


def _measure(labels: _Labels, filters: Filters) -> Report:
    rows = Submission.objects.filter(_passing(filters), project=labels.project_id).values_list(
        *("stored_list__replay__sha256", "stored_list__player", "stored_list"),
        *("author__username", "kind", "started_from", "gold_check"),
        *("id", "after_sighting"),
    )
    make_rater, left_out = lru_cache(rater), 0
    chosen: dict[tuple[str, int, int], dict[str, tuple[Rater, int]]] = defaultdict(dict)
    for row in rows.order_by("id"):
        who = make_rater(*row[3:7])
        if row[8] and who.name:
            left_out += 1
        else:
            chosen[row[:3]][who.name] = who, row[7]
    lists = [(key, *zip(*sorted(chosen[key].values()), strict=True)) for key in sorted(chosen)]
    names = sorted({name for _, name in labels.names})
    counts = _counts(labels, names, [ids for _, _, ids in lists if len(ids) > 1])
    compared = [
        Compared(replay, player, raters, counts[ids], list_id, ids)
        if len(ids) > 1
        else Compared(replay, player, raters, None, list_id, ids)
        for (replay, player, list_id), raters, ids in lists
        if len(ids) == 1 or ids in counts
    ]
    return Report(Study(compared, names), left_out)


def _counts(labels: _Labels, names: list[str], wanted: list[Ids]) -> dict[Ids, Counts]:
    """Leaves out a list that has been deleted in the meantime."""
    remembered = _remembered_counts(labels)
    counts = {ids: found for ids in wanted if (found := remembered.get(ids))}
    index = label_index(dict(labels.names), names)
    for batch in batches((ids for ids in wanted if ids not in counts), 200):
        spans = dict(spans_of([one for ids in batch for one in ids]))
        whole = [ids for ids in batch if all(one in spans for one in ids)]
        lists = ([spans[one] for one in ids] for ids in whole)
        counts.update(zip(whole, count_lists(lists, index, len(names)), strict=True))
    if len(remembered) > MOST_REMEMBERED_LISTS + len(counts):
        remembered.clear()
    remembered.update(counts)
    return counts


def spans_of(submission_ids: Sequence[int]) -> Iterator[tuple[int, Spans]]:
    for batch in batches(submission_ids, 900):
        rows = Submission.objects.filter(id__in=batch).order_by().values_list("id", "spans")
        yield from ((submission_id, unpack_spans(spans)) for submission_id, spans in rows)
