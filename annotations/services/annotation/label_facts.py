"""Keeps the searchable form of each layer's labels current: the model's and people's."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, QuerySet
from numpy.typing import NDArray

from annotations.analysis import measures, pace
from annotations.models import Fact, FactName, LabelFacts, LabelMeasures, Layer, StoredList
from annotations.models.work import WorkKind
from annotations.segments import EPISODES, TAG, Segmentation, Spans, as_spans
from annotations.services import hooks, stages
from annotations.services.annotation import labellings
from annotations.services.lists import actions_of, analysis_of
from annotations.services.projects import projects
from annotations.services.projects.labels import LabelSet
from annotations.services.projects.tally import batches

MODEL, TEAM = "model", "team"
# No small letters, which SQLite's LIKE takes for capitals, and none of its wildcards.
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_RELEASE = version("labelr")
_BATCH = 50


def letters(labels: LabelSet) -> dict[int, str]:
    """Each label id's letter in a sequence. It never changes, as labels are never deleted."""
    ids = enumerate(sorted(labels.by_id))
    return {label: _LETTERS[n] if n < len(_LETTERS) else chr(0x4E00 + n) for n, label in ids}


def renew(layer: Layer, list_ids: Collection[int]) -> None:
    """Indexes people's work on these lists, in the transaction that changed it; many, in a job."""
    ids = list(list_ids)
    for batch in batches(ids):
        rows = layer.label_facts.filter(stored_list__in=batch).exclude(whose=MODEL)
        for whose in set(rows.values_list("whose", flat=True)):
            _delete(layer, whose, batch)
    if len(ids) > _BATCH:
        stages.queue(layer.project)
    elif ids:
        work = layer.submissions.filter(task__stored_list__in=ids, kind=WorkKind.SUBMISSION)
        authors = User.objects.filter(id__in=work.values("author"))
        LabelIndex(layer, TEAM).store_peoples(ids)
        for author in authors:
            LabelIndex(layer, author).store_peoples(ids)


def update(wanted: Mapping["LabelIndex", Sequence[int]]) -> Iterator[int]:
    """Indexes these lists, and yields their number as each batch is stored."""
    models = {index: set(ids) for index, ids in wanted.items() if index.whose == MODEL}
    for index in wanted.keys() - models.keys():
        for batch in batches(wanted[index], _BATCH):
            with transaction.atomic():  # People's work must not change midway.
                projects.lock(index.layer.project)
                LabelIndex(index.layer, index.author or TEAM).store_peoples(batch)
            yield len(batch)
    for batch in batches(list(dict.fromkeys(pk for i in models for pk in wanted[i])), _BATCH):
        lists = StoredList.objects.filter(id__in=batch)
        # Game by game, so that its layers share one analysis. A slow model must not hold the lock.
        made = [
            (index, index.by_model(row))
            for row in lists.select_related("replay")
            for index, ids in models.items()
            if row.id in ids
        ]
        with transaction.atomic():
            projects.lock(next(iter(models)).layer.project)
            kept = set(lists.values_list("id", flat=True))
            for index in models:
                index.store([row for by, row in made if by is index and row.list_id in kept])
        yield len(made)


def _delete(layer: Layer, whose: str, list_ids: Sequence[int]) -> None:
    texts = [f"{whose}:{label}" for label in layer.labels.values_list("id", flat=True)]
    names = FactName.ids(layer.project_id, texts).values()
    Fact.objects.filter(stored_list__in=list_ids, name__in=list(names)).delete()
    layer.label_facts.filter(whose=whose, stored_list__in=list_ids).only("id").delete()


def _seconds(layer: Layer, row: StoredList, spans: Spans) -> tuple[NDArray[np.float64], float]:
    """Each span's start and end on the clock, and how long the player's game lasted."""
    if layer.kind == TAG or not len(spans):
        return np.zeros((len(spans), 2)), 0
    if layer.kind == EPISODES:
        replay = row.replay
        times = spans[:, :2] / replay.loops_per_second
        return times.round(2), (replay.end_loop or replay.loops) / replay.loops_per_second
    actions = actions_of(row)
    return pace.segment_times(actions, spans[:, :2]).round(2), pace.last_time(actions)


def _swings(row: StoredList, seconds: NDArray[np.float64]) -> NDArray[np.float64]:
    with stages.skip_game_on_error(row.replay_id):
        return measures.swings(analysis_of(row.replay), row.player, seconds)
    return np.full(len(seconds), np.nan)


def _mark(*parts: object) -> str:
    return f"{zlib.crc32(repr(parts).encode()):08x}"


class _Row(NamedTuple):
    list_id: int
    bulk: LabelMeasures
    begun: dict[tuple[int, str], list[float]]


class LabelIndex:
    """The search index of one layer's labels from its model, the team, or one annotator.

    It caches its counts of the stored rows, so make a new one for each question.
    """

    def __init__(self, layer: Layer, source: str | User) -> None:
        self.layer = layer
        self.author = source if isinstance(source, User) else None
        self.whose = source if isinstance(source, str) else f"user {source.id}"

    @cached_property
    def labels(self) -> LabelSet:
        return LabelSet.of(self.layer)

    @cached_property
    def model(self) -> str:
        return hooks.live_name(self.layer) if self.whose == MODEL else ""

    @cached_property
    def _form(self) -> str:
        """The stamp's first half: the measures and merges. A row with another is of no use."""
        labels = sorted(self.labels.by_id.items())
        merges = [(key, label.merged_into_id) for key, label in labels if label.merged_into_id]
        return _mark(measures.VERSION, merges)

    @cached_property
    def stamp(self) -> str:
        """What marks a row as current. One that differs in the second half is another model's."""
        if self.whose != MODEL:
            return self._form
        archived = [key for key, label in sorted(self.labels.by_id.items()) if label.archived]
        # A release may bring other rules, or another starter, under the same name.
        return self._form + _mark(_RELEASE, self.model, archived)

    @property
    def rows(self) -> QuerySet[LabelFacts]:
        return LabelFacts.objects.filter(layer=self.layer, whose=self.whose)

    @cached_property
    def _stamps(self) -> dict[str, int]:
        return dict(self.rows.values_list("stamp").annotate(rows=Count("*")).order_by())

    def _wanted(self) -> QuerySet[StoredList, int]:
        if self.whose == MODEL:
            return self.layer.project.lists.order_by().values_list("id", flat=True)
        kinds = [WorkKind.SUBMISSION] if self.author else [WorkKind.SUBMISSION, WorkKind.GOLD]
        work = self.layer.submissions.filter(kind__in=kinds, latest__in=[True]).order_by()
        work = work.filter(author=self.author) if self.author else work
        return work.values_list("task__stored_list", flat=True).distinct()  # type: ignore[return-value]

    @cached_property
    def behind(self) -> int:
        """How many lists wait to be indexed."""
        if self.whose == MODEL and not self.model:
            return sum(count for stamp, count in self._stamps.items() if stamp != self.stamp)
        return max(self._wanted().count() - self._stamps.get(self.stamp, 0), 0)

    @cached_property
    def _earlier(self) -> dict[str, int]:
        usable = {key: n for key, n in self._stamps.items() if key.startswith(self._form)}
        return {stamp: count for stamp, count in usable.items() if stamp != self.stamp}

    @property
    def missing(self) -> int:
        """How many of the lists that wait have no labels that could count meanwhile."""
        return max(self.behind - sum(self._earlier.values()), 0)

    def earlier(self) -> Counter[str]:
        """By model, how many lists have its labels until the live one gets to them."""
        found = Counter[str]()
        for stamp, count in self._earlier.items():
            sources = self.rows.filter(stamp=stamp).exclude(source="").values_list("source")
            found[next(iter(sources[:1]), ["no model"])[0]] += count
        return found

    def next_lists(self, ready: QuerySet[StoredList], missing: bool, most: int) -> list[int]:
        """The lists to index next: the newest that are `missing`, or those indexed longest ago."""
        if not missing:
            rows = self.rows.filter(stamp__in=self._earlier, stored_list__in=ready).order_by("id")
            return list(rows.values_list("stored_list", flat=True)[:most])
        usable = self.rows.filter(stamp__in=[self.stamp, *self._earlier]).values("stored_list")
        has_no_model = self.whose == MODEL and not self.model
        wanted = self.rows.values("stored_list") if has_no_model else self._wanted()
        lists = ready.filter(id__in=wanted).exclude(id__in=usable).order_by("-id")
        return list(lists.values_list("id", flat=True)[:most])

    @cached_property
    def _propose(self) -> hooks.PreLabeller:
        return hooks.prelabeller(self.layer)

    def by_model(self, row: StoredList) -> _Row:
        propose = self._propose if self.model and row.length else None
        with stages.skip_game_on_error(row.replay_id):
            return self._row(row, propose(row) if propose else None)
        return self._row(row, None)

    def store_peoples(self, list_ids: Sequence[int]) -> None:
        """Indexes people's work on these lists. Needs the project's lock."""
        found = labellings.by_people(self.layer, list_ids, self.author)
        lists = StoredList.objects.filter(id__in=found).select_related("replay")
        self.store([self._row(row, found[row.id]) for row in lists])

    def _row(self, row: StoredList, found: Segmentation | None) -> _Row:
        spans = found.stored if found else as_spans([])
        seconds, length = _seconds(self.layer, row, spans)
        ids, letter, kind = spans[:, 2], letters(self.labels), self.layer.kind
        if not letter.keys() >= set(ids.tolist()):  # A label was added since this began.
            letter = letters(LabelSet.of(self.layer))
        short = LabelFacts(
            layer=self.layer,
            stored_list=row,
            whose=self.whose,
            source=found.source if found else "",
            stamp=self.stamp,
            sequence="".join(letter[label] for label in ids.tolist()),
        )
        swings = _swings(row, seconds) if kind == EPISODES and len(spans) else None
        blob = measures.of_labels(ids, seconds[:, 0], seconds[:, 1], length, kind, swings)
        starts = seconds[:, 0].clip(0, 2**16 - 1).astype("<u2").tobytes()
        begun = {
            (row.id, f"{self.whose}:{label}"): seconds[ids == label, 0].tolist()
            for label in np.unique(ids).tolist()
        }
        return _Row(row.id, LabelMeasures(facts=short, measures=blob, starts=starts), begun)

    def store(self, rows: Sequence[_Row]) -> None:
        """Replaces these lists' rows. Needs the project's lock."""
        _delete(self.layer, self.whose, [row.list_id for row in rows])
        LabelFacts.objects.bulk_create(row.bulk.facts for row in rows)
        LabelMeasures.objects.bulk_create(row.bulk for row in rows)
        Fact.store(self.layer.project_id, dict(one for row in rows for one in row.begun.items()))
