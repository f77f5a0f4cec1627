"""Reads what one person may take out of a project, a few lists at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations.formats import Annotated
from annotations.models import ListData, Project, StoredList, Submission
from annotations.records import GOLD, KINDS, MACHINE, SUBMISSION, Record
from annotations.replays import ActionList
from annotations.segments import unpack_spans
from annotations.services import hooks
from annotations.services.accounts import access, pseudonyms
from annotations.services.annotation import gate, submissions
from annotations.services.projects import layers
from annotations.services.projects.labels import LabelSet
from annotations.services.transfer import export_tables

SUBMISSIONS, PREDICTIONS, IMPORTED, UNLABELLED = "submissions", "predictions", "machine", "lists"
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
    """What one person may take out of one project."""

    def __init__(
        self, project: Project, user: access.Visitor | None, hide_names: bool, history: bool
    ) -> None:
        self.project, self.user, self.hide_names, self.history = project, user, hide_names, history
        self.admin = user is None or access.is_admin(user, project)
        self.layer = layers.named(project)
        self.names = LabelSet.of(self.layer).names
        self.lists = StoredList.objects.filter(project=project).select_related("replay")

    def table(self, table: export_tables.Table) -> Iterator[Sequence[object]]:
        yield ["replay", "player", "list_hash", "player_name", *table.columns]
        for row, values in _in_batches(self.lists, table.rows, TABLE_BATCH):
            yield [row.replay.sha256, row.player, row.list_hash, self._player(row), *values]

    def _stored(self, include: Collection[str]) -> QuerySet[Submission]:
        kinds = [kind for content, kind in STORED.items() if content in include]
        stored = self.layer.submissions.filter(kind__in=kinds)
        stored = stored if self.history else stored.filter(latest=True)
        return stored if self.admin or not self.user else stored.filter(author=self.user.pk)

    def ask_first(self, include: Collection[str]) -> None:
        if self.user:
            mine = Q(kind=MACHINE) | Q(kind=SUBMISSION, author=self.user.pk)
            others = self._stored(include).exclude(mine)
            gate.ask_first(self.user, others.values_list("task", flat=True))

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
        stored, wanted = self._stored(include).filter(part or Q()), self.lists.filter(length__gt=0)
        predict = hooks.prelabeller(self.layer) if PREDICTIONS in include else None
        if not (predict or UNLABELLED in include):
            wanted = wanted.filter(Exists(stored.filter(task__stored_list=OuterRef("id"))))

        def read(batch: list[StoredList]) -> Iterator[Annotated]:
            # Not select_related: its rows refer to each other, and so linger until a collection.
            data = ListData.objects.filter(stored_list__in=batch if actions else [])
            contents = dict(data.values_list("stored_list", "content"))
            hidden: set[str] = set()
            if self.user and (predict or IMPORTED in include):
                hidden = gate.withheld(self.user, self.layer.name, [row.list_hash for row in batch])
            work, models = self._work(stored, batch, hidden), {}
            # People may create labels, and submit with them, during a download.
            self.names = LabelSet.of(self.layer).names | self.names
            for row in batch:
                load = partial(_actions, contents, row.id)
                records = list(self._records(row, work[row.id]))
                if predict and row.list_hash not in hidden:
                    records = _with_prediction(records, row, predict(row), self.names)
                if records and records[-1].kind == MACHINE:
                    models[row.list_hash] = records[-1].annotator
                if records or UNLABELLED in include:
                    key = row.replay.sha256, row.player, row.list_hash
                    yield Annotated(*key, load, records, self._player(row))
            if self.user:
                gate.show_model(self.user, self.layer.name, models)

        return _in_batches(wanted, read, BATCH)

    def _work(
        self, stored: QuerySet[Submission], batch: list[StoredList], hidden: set[str]
    ) -> dict[int, list[Submission]]:
        """Each list's submissions. Those who get other people's have then seen them."""
        blind = {row.id for row in batch if row.list_hash in hidden}
        work, seen = defaultdict(list), set()
        found = stored.filter(task__stored_list__in=batch).select_related("author", "task")
        for one in sorted(found.order_by(*submissions.OLDEST_FIRST), key=_place):
            if one.kind != MACHINE or one.task.stored_list_id not in blind:
                work[one.task.stored_list_id].append(one)
            if self.user and (one.kind == GOLD or one.author_id not in (None, self.user.pk)):
                seen.add(one.task_id)
        if self.user:
            gate.show_people(self.user, seen)
        return work

    def _player(self, row: StoredList) -> str:
        return pseudonyms.of_player(self.project, row) if self.hide_names else row.name

    def _records(self, row: StoredList, work: list[Submission]) -> Iterator[Record]:
        revisions: Counter[object] = Counter()
        for one in work:
            revisions[line := submissions.line_of(one)] += 1
            yield self._record(row, one, revisions[line])

    def _record(self, row: StoredList, one: Submission, revision: int) -> Record:
        record = Record(
            replay=row.replay.sha256,
            player=row.player,
            annotator=_author(one),
            spans=unpack_spans(one.spans),
            names=self.names,
            kind=one.kind,
            started_from=one.started_from,
            list_hash=row.list_hash,
            guide_version=one.guide_version,
            submitted_at=one.created_at,
            after_sighting=one.after_sighting,
            # Annotators are never told which of their lists were checks.
            gold_check=one.gold_check and self.admin,
            revision=revision if self.history else None,
            active_seconds=one.active_seconds,
            comments=one.comments,
        )
        if not (self.hide_names and one.author):
            return record
        # Comments may name anyone.
        pseudonym = pseudonyms.of_annotator(self.project, record.annotator)
        return replace(record, annotator=pseudonym, comments=())


def _actions(contents: dict[int, bytes | memoryview], list_id: int) -> ActionList:
    return ActionList.from_bytes(contents[list_id])


def _place(one: Submission) -> tuple[int, str]:
    """Gold has one history, whoever made each revision."""
    return KINDS.index(one.kind), "" if one.kind == GOLD else _author(one)


def _author(submission: Submission) -> str:
    return submission.author.username if submission.author else submission.started_from


def _with_prediction(
    records: list[Record], row: StoredList, proposal: hooks.Proposal | None, names: dict[int, str]
) -> list[Record]:
    """A file holds one prediction from each source, so the live one displaces an imported one."""
    if not (proposal and len(proposal.spans)):
        return records
    live = Record(
        *(row.replay.sha256, row.player, proposal.source, proposal.spans, names),
        kind=MACHINE,
        started_from=proposal.source,
        list_hash=row.list_hash,
        confidences=() if proposal.confidence is None else proposal.confidence.tolist(),
    )
    return [*(r for r in records if (r.kind, r.annotator) != (MACHINE, proposal.source)), live]
