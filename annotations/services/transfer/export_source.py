"""Reads what one person may take out of a layer, a few lists at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np
from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations.agreement.study import basis_of, stays_out
from annotations.formats import Annotated
from annotations.models import Layer, ListData, StoredList, Submission
from annotations.records import GOLD, KINDS, MACHINE, SUBMISSION, Record, in_ticks
from annotations.replays import ActionList
from annotations.segments import EPISODES, SEGMENTS, Segmentation, Spans
from annotations.services import access, hooks
from annotations.services.annotation import gate, labellings, submissions
from annotations.services.id_sets import among
from annotations.services.projects import pseudonyms
from annotations.services.projects.labels import LabelSet
from annotations.services.transfer import export_tables

SUBMISSIONS, PREDICTIONS, IMPORTED = "submissions", "predictions", "machine"
UNLABELLED, BEST = "lists", "best"
STORED = {SUBMISSIONS: SUBMISSION, GOLD: GOLD, IMPORTED: MACHINE}
BATCH = 25
TABLE_BATCH = 500  # A table's rows hold no action lists.
T = TypeVar("T")


def _in_batches(
    stored_lists: QuerySet[StoredList], read: Callable[[list[StoredList]], Iterable[T]], size: int
) -> Iterator[T]:
    """No cursor stays open in between, so a slow download holds up nobody.

    A batch is read again if a list was deleted under it, so each list is whole or absent.
    """
    last = 0
    while batch := list(stored_lists.filter(id__gt=last).order_by("id")[:size]):
        left = StoredList.objects.filter(id__in=[row.id for row in batch])
        try:
            items = list(read(batch))
        except (IntegrityError, KeyError, ObjectDoesNotExist):
            if left.count() == len(batch):
                raise
        else:
            if left.count() == len(batch):
                yield from items
                last = batch[-1].id


class Source:
    """With `counted`, work that agreement leaves out comes with the version that it counts."""

    def __init__(
        self,
        layer: Layer,
        user: access.Visitor | None,
        hide_names: bool,
        history: bool,
        counted: bool,
    ) -> None:
        self.layer, self.project, self.user = layer, layer.project, user
        self.hide_names, self.history, self.counted = hide_names, history, counted
        self.admin = user is None or access.is_admin(user, self.project)
        self.labels = LabelSet.of(layer)
        self.lists = StoredList.objects.filter(project=self.project).select_related("replay")
        # By way of the task, or SQLite reads the whole layer's work for each batch of lists.
        self._work_in = Q(task__layer=layer)

    def only(self, list_ids: list[int]) -> None:
        self.lists = self.lists.filter(id__in=among(list_ids))
        self._work_in &= Q(task__stored_list__in=among(list_ids))

    def table(self, table: export_tables.ListColumns) -> Iterator[Sequence[object]]:
        yield ["replay", "player", "list_hash", "player_name", *table.columns]
        for row, values in _in_batches(self.lists, table.rows, TABLE_BATCH):
            yield [row.replay.sha256, row.player, row.list_hash, self._player(row), *values]

    def _stored(self, include: Collection[str]) -> QuerySet[Submission]:
        kinds = [kind for content, kind in STORED.items() if content in include]
        stored = Submission.objects.filter(
            self._work_in, kind__in=[SUBMISSION, GOLD] if BEST in include else kinds
        )
        if not self.admin and self.user:
            stored = stored.filter(author=self.user.pk, kind=SUBMISSION)
        return stored if self.history else stored.filter(latest=True)

    @transaction.atomic
    def pass_gate(self, include: Collection[str]) -> None:
        """Records the sightings before the first byte, so that a refusal cuts no file short."""
        if self.user:
            mine = Q(kind=MACHINE) | Q(kind=SUBMISSION, author=self.user.pk)
            gate.record_sightings(
                self.user, self._stored(include).exclude(mine).values_list("task", flat=True)
            )

    def file_by_file(self, include: Collection[str], actions: bool) -> Iterator[Annotated]:
        """All of one person's lists in a row, then gold, then each machine's."""
        stored = self._stored(include).order_by()
        people = stored.filter(kind=SUBMISSION).values_list("author", flat=True).distinct()
        machines = stored.filter(kind=MACHINE).values_list("started_from", flat=True).distinct()
        parts = [*(Q(kind=SUBMISSION, author=author) for author in sorted(people)), Q(kind=GOLD)]
        live = self._live_source() if PREDICTIONS in include else None
        parts += [Q(kind=MACHINE, started_from=one) for one in sorted(machines) if one != live]
        for part in parts:
            yield from self.list_by_list(set(include) & set(STORED), actions, part)
        for content in set(include) - set(STORED):
            yield from self.list_by_list([content], actions)

    def _live_source(self) -> str | None:
        first = self.lists.filter(length__gt=0).select_related("data").first()
        proposal = first and hooks.prelabeller(self.layer)(first)
        return proposal.source if proposal else None

    def list_by_list(
        self, include: Collection[str], actions: bool, part: Q | None = None
    ) -> Iterator[Annotated]:
        stored, layer = self._stored(include).filter(part or Q()), self.layer
        wanted = self.lists.filter(length__gt=0) if layer.kind == SEGMENTS else self.lists
        predict = hooks.prelabeller(layer) if {PREDICTIONS, BEST} & set(include) else None
        if not (predict or UNLABELLED in include):
            wanted = wanted.filter(Exists(stored.filter(task__stored_list=OuterRef("id"))))

        def read(batch: list[StoredList]) -> Iterator[Annotated]:
            # Not select_related: its rows refer to each other, and so linger until a collection.
            data = ListData.objects.filter(stored_list__in=batch if actions else [])
            contents = dict(data.values_list("stored_list", "content"))
            hidden: set[str] = set()
            if self.user and (predict or IMPORTED in include):
                hidden = gate.withheld(self.user, layer.name, [row.list_hash for row in batch])
            work, models = self._work(stored, batch, hidden, BEST in include), {}
            for row in batch:
                records = list(self._records(row, work[row.id]))
                if predict and row.list_hash not in hidden and not (records and BEST in include):
                    records = self._with_prediction(records, row, predict(row))
                if records and records[-1].kind == MACHINE:
                    models[row.list_hash] = records[-1].annotator
                if records or UNLABELLED in include:
                    key = row.replay.sha256, row.player, row.list_hash
                    load = partial(_actions, contents, row)
                    yield Annotated(*key, load, records, self._player(row))
            if self.user:
                gate.withhold_or_record(self.user, layer.name, models)

        return _in_batches(wanted, read, BATCH)

    def _work(
        self, stored: QuerySet[Submission], batch: list[StoredList], hidden: set[str], best: bool
    ) -> dict[int, list[Submission]]:
        """Each list's submissions. Those who get other people's have then seen them."""
        blind = {row.id for row in batch if row.list_hash in hidden}
        found = stored.filter(task__stored_list__in=batch).select_related("author", "task")
        rows = list(found.order_by(*submissions.OLDEST_FIRST))
        # People may create labels, and submit with them, during a download.
        self.labels = LabelSet.of(self.layer)
        if best:
            by_task = groupby(sorted(rows, key=attrgetter("task_id")), attrgetter("task_id"))
            rows = [labellings.standing(self.layer, self.labels, list(own)) for _, own in by_task]
        elif self.counted and not self.history:
            rows = _counted_instead(rows) + rows
        work, seen = defaultdict(list), set()
        for one in sorted(rows, key=_place):
            if one.kind != MACHINE or one.task.stored_list_id not in blind:
                work[one.task.stored_list_id].append(one)
            if self.user and (one.kind == GOLD or one.author_id not in (None, self.user.pk)):
                seen.add(one.task_id)
        if self.user:
            gate.record_sightings(self.user, seen)
        return work

    def _player(self, row: StoredList) -> str:
        return pseudonyms.of_player(self.project, row) if self.hide_names else row.name

    def _record(self, row: StoredList, annotator: str, spans: Spans, **origin: Any) -> Record:
        replay, kind = row.replay, self.layer.kind
        if kind == EPISODES:
            spans = in_ticks(spans, replay.loops_per_second)
            origin["game_seconds"] = round(replay.seconds, 2)
        origin |= {"list_hash": row.list_hash, "layer_kind": kind}
        return Record(replay.sha256, row.player, annotator, spans, self.labels.names, **origin)

    def _records(self, row: StoredList, work: list[Submission]) -> Iterator[Record]:
        versions, revisions = Counter(map(submissions.line_of, work)), Counter[object]()
        for one in work:
            revisions[line := submissions.line_of(one)] += 1
            record = self._record(
                row,
                _author(one),
                labellings.as_counted(self.layer, self.labels, one.spans),
                kind=one.kind,
                started_from=one.started_from,
                guide_version=one.guide_version,
                submitted_at=one.created_at,
                after_sighting=one.after_sighting,
                # Annotators are never told which of their lists were checks.
                gold_check=one.gold_check and self.admin,
                revision=revisions[line] if self.history or versions[line] > 1 else None,
                active_seconds=one.active_seconds,
                comments=one.comments,
            )
            if self.hide_names and one.author:
                # Comments may name anyone.
                pseudonym = pseudonyms.of_annotator(self.project, record.annotator)
                record = replace(record, annotator=pseudonym, comments=())
            yield record

    def _with_prediction(
        self, records: list[Record], row: StoredList, proposal: Segmentation | None
    ) -> list[Record]:
        """A file holds one prediction from each source, so the live one displaces a stored one."""
        if not proposal or not (len(proposal.stored) or self.layer.kind == EPISODES):
            return records
        source, sure = proposal.source, proposal.confidence
        live = self._record(
            row,
            source,
            proposal.stored,
            kind=MACHINE,
            started_from=source,
            confidences=() if sure is None else np.round(sure.astype(float), 4).tolist(),
        )
        return [*(one for one in records if (one.kind, one.annotator) != (MACHINE, source)), live]


def _counted_instead(newest: list[Submission]) -> list[Submission]:
    """The earlier submissions that agreement counts in place of these."""
    work = {submissions.line_of(row): row for row in newest if row.kind == SUBMISSION}
    earlier = Submission.objects.filter(
        task__in={row.task_id for row in work.values()}, kind=SUBMISSION, latest=False
    ).select_related("author", "task")
    counted: dict[tuple[object, ...], Submission] = {}
    for row in (*earlier.order_by(*submissions.OLDEST_FIRST), *work.values()):
        before = counted.get(line := submissions.line_of(row))
        basis = basis_of(row.started_from)
        earlier_basis = basis_of(before.started_from) if before else None
        if line in work and not stays_out(basis, row.after_sighting, earlier_basis):
            counted[line] = row
    return [row for row in counted.values() if not row.latest]


def _actions(contents: dict[int, bytes | memoryview], row: StoredList) -> ActionList:
    """The list's actions with its row's race, which a rebuild may have mended."""
    return replace(ActionList.from_bytes(contents[row.id]), race=row.race)


def _place(one: Submission) -> tuple[int, str]:
    """Gold has one history, whoever made each revision."""
    return KINDS.index(one.kind), "" if one.kind == GOLD else _author(one)


def _author(submission: Submission) -> str:
    return submission.author.username if submission.author else submission.started_from
