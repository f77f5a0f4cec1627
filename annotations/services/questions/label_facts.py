"""Keeps the searchable form of each layer's labels current: the model's and people's."""

import zlib
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from importlib.metadata import version

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from numpy.typing import NDArray

from annotations.analysis import measures, pace
from annotations.models import Fact, LabelFacts, LabelMeasures, Layer, StoredList
from annotations.models.work import WorkKind
from annotations.segments import EPISODES, TAG, Segmentation, Spans, as_spans
from annotations.services import hooks
from annotations.services.annotation import labellings
from annotations.services.annotation.tally import batches
from annotations.services.library.lists import actions_of
from annotations.services.projects import projects
from annotations.services.projects.labels import LabelSet
from annotations.services.questions import facts

MODEL, TEAM = "model", "team"
# No small letters, which SQLite's LIKE takes for capitals, and none of its wildcards.
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_RELEASE = version("labelr")
_BATCH = 50
_MODEL_AT_ONCE, _PEOPLE_AT_ONCE = 60, 300


def letters(labels: LabelSet) -> dict[int, str]:
    """What stands for each label id in a sequence. Labels are never deleted, so it is lasting."""
    ids = enumerate(sorted(labels.by_id))
    return {label: _LETTERS[n] if n < len(_LETTERS) else chr(0x4E00 + n) for n, label in ids}


def forget(layer: Layer, list_ids: Collection[int] | None) -> None:
    """People's work on these lists changed. A change of the labels shows in the stamps."""
    for batch in batches(list_ids or ()):
        rows = layer.label_facts.filter(stored_list__in=batch).exclude(whose=MODEL)
        for whose in set(rows.values_list("whose", flat=True)):
            _delete(layer, whose, batch)


def _delete(layer: Layer, whose: str, list_ids: Sequence[int]) -> None:
    texts = [f"{whose}:{label}" for label in layer.labels.values_list("id", flat=True)]
    names = facts.name_ids(layer.project_id, texts).values()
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


class Index:
    """One layer's labels from one source: its model, the team, or one annotator."""

    def __init__(self, layer: Layer, source: str | User) -> None:
        self.layer = layer
        self.at_once = _MODEL_AT_ONCE if source == MODEL else _PEOPLE_AT_ONCE
        self.author = source if isinstance(source, User) else None
        self.whose = source if isinstance(source, str) else f"user {source.id}"

    @cached_property
    def labels(self) -> LabelSet:
        return LabelSet.of(self.layer)

    @cached_property
    def model(self) -> str:
        return hooks.live_name(self.layer) if self.whose == MODEL else ""

    @cached_property
    def stamp(self) -> str:
        labels = sorted(self.labels.by_id.items())
        made_by: list[object] = [measures.VERSION]
        made_by += [(key, label.merged_into_id) for key, label in labels if label.merged_into_id]
        if self.whose == MODEL:
            # A release may bring other rules, or another starter, under the same name.
            made_by += [_RELEASE, self.model, *(key for key, label in labels if label.archived)]
        return f"{zlib.crc32(repr(made_by).encode()):08x}"

    @property
    def rows(self) -> QuerySet[LabelFacts]:
        return LabelFacts.objects.filter(layer=self.layer, whose=self.whose)

    def _wanted(self) -> QuerySet[StoredList, int]:
        if self.whose == MODEL:
            return self.layer.project.lists.order_by().values_list("id", flat=True)
        kinds = [WorkKind.SUBMISSION] if self.author else [WorkKind.SUBMISSION, WorkKind.GOLD]
        work = self.layer.submissions.filter(kind__in=kinds, latest__in=[True]).order_by()
        work = work.filter(author=self.author) if self.author else work
        return work.values_list("task__stored_list", flat=True).distinct()  # type: ignore[return-value]

    def behind(self) -> int:
        """How many lists wait to be indexed."""
        if self.whose == MODEL and not self.model and not self.rows.exists():
            return 0
        return max(self._wanted().count() - self.rows.filter(stamp=self.stamp).count(), 0)

    def catch_up(self, progress: Callable[[float], object] = lambda _: None) -> int:
        """Newest first. What is stored meanwhile stays, so it may be stopped at any point."""
        if not self.behind():
            return 0
        current = self.rows.filter(stamp=self.stamp).values_list("stored_list", flat=True)
        ids = sorted(set(self._wanted()) - set(current), reverse=True)
        propose = hooks.prelabeller(self.layer) if self.model else None
        for number, batch in enumerate(batches(ids, _BATCH)):
            progress(number * _BATCH / len(ids))
            still_there = StoredList.objects.filter(id__in=batch)
            lists = list(still_there.select_related("replay"))
            # A model is slow, and must not hold up writers. People's work must not change midway.
            found = {
                row.id: proposal
                for row in lists
                if propose and row.length and (proposal := propose(row))
            }
            made = [self._row(row, found.get(row.id)) for row in lists if self.whose == MODEL]
            with transaction.atomic():
                projects.lock(self.layer.project)
                if self.whose != MODEL:
                    self.labels = LabelSet.of(self.layer)
                    found = labellings.by_people(self.layer, batch, self.author)
                    made = [self._row(row, found[row.id]) for row in lists if row.id in found]
                kept = set(still_there.values_list("id", flat=True))
                self._store(batch, [one for one in made if one[0].facts.stored_list_id in kept])
        return len(ids)

    def _row(
        self, row: StoredList, found: Segmentation | None
    ) -> tuple[LabelMeasures, list[facts.Begun]]:
        spans = found.stored if found else as_spans([])
        seconds, length = _seconds(self.layer, row, spans)
        ids, letter = spans[:, 2], letters(self.labels)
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
        blob = measures.of_labels(ids, seconds[:, 0], seconds[:, 1], length, self.layer.kind)
        starts = seconds[:, 0].clip(0, 2**16 - 1).astype("<u2").tobytes()
        begun = [
            facts.Begun.of(row.id, f"{self.whose}:{label}", seconds[ids == label, 0].tolist())
            for label in np.unique(ids).tolist()
        ]
        return LabelMeasures(facts=short, measures=blob, starts=starts), begun

    def _store(self, batch: list[int], made: list[tuple[LabelMeasures, list[facts.Begun]]]) -> None:
        _delete(self.layer, self.whose, batch)
        LabelFacts.objects.bulk_create(bulk.facts for bulk, _ in made)
        LabelMeasures.objects.bulk_create(bulk for bulk, _ in made)
        facts.store(self.layer.project_id, [one for _, begun in made for one in begun])
