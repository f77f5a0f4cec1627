"""Decides which of a file's annotations are new to a project, and where they go in its history.

It only reads, so nobody waits for it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import count
from typing import NamedTuple

import numpy as np
from django.contrib.auth.models import User
from django.utils import timezone

from annotations.formats.collecting import check_second_names, check_twins
from annotations.formats.problems import Fault, Problems
from annotations.models import Layer, Submission, Task
from annotations.records import BLANK, GOLD, MACHINE, SUBMISSION, UNKNOWN, Record, joined
from annotations.segments import EPISODES, SEGMENTS, pack_spans, unpack_spans
from annotations.services.annotation import labellings, submissions
from annotations.services.projects.tally import batches
from annotations.services.transfer.import_matching import FileLabels, Matched

TICK, SAME_TIME = timedelta(microseconds=1), timedelta(seconds=1)


class Given(NamedTuple):
    record: Record
    row: Submission


class Plan:
    """`new` holds what to store, each person's older revisions first."""

    def __init__(self, layer: Layer, labels: FileLabels, problems: Problems, replace: bool) -> None:
        self._layer, self._labels = layer, labels
        self._problems, self._replace = problems, replace
        # No two are dated alike, which would mark them as one piece of work.
        start = timezone.now()
        self._now = (start + number * TICK for number in count())
        self.new: list[Given] = []
        self.replaced = self.unchanged = self.partial_predictions = 0

    def add(self, matched: Sequence[Matched], authors: Mapping[str, User]) -> None:
        shown = self._prelabels_shown()
        lines: dict[tuple[object, ...], dict[int | None, Given]] = defaultdict(dict)
        for record, task in matched:
            author = None if record.kind == MACHINE else authors.get(record.annotator)
            if not (author or record.kind == MACHINE):
                continue
            covered = (record.spans[:, 1] - record.spans[:, 0]).sum()
            if record.layer_kind == SEGMENTS and covered < task.length:
                self.partial_predictions += 1
                continue
            row = _submission(record, task, author, record.submitted_at or next(self._now))
            row.spans = self.spans_of(record)
            if record.kind == SUBMISSION and record.started_from in (BLANK, UNKNOWN):
                row.started_from = shown.get(submissions.line_of(row), record.started_from)
            # New accounts have no ids yet to tell their lines apart.
            line = lines[*submissions.line_of(row), record.kind == SUBMISSION and str(author)]
            with self._problems.at(record.where):
                check_twins(record, line.setdefault(record.revision, Given(record, row)).record)
        for batch in batches((list(line.values()) for line in lines.values()), 200):
            stored = _stored({given[0].row.task_id for given in batch})
            for given in batch:
                with self._problems.at(given[-1].record.where):
                    self._add_line(given, stored[submissions.line_of(given[0].row)])
        check_second_names(self._beside_others(), self._problems)

    def spans_of(self, record: Record) -> bytes:
        ids = self._labels.ids[record.spans[:, 2]]
        spans = np.column_stack([record.spans[:, :2], ids])
        return pack_spans(joined(spans) if self._layer.kind == EPISODES else spans)

    def _resolved(self, row: Submission) -> bytes:
        return pack_spans(labellings.as_counted(self._layer, self._labels.stored, row.spans))

    def _beside_others(self) -> Iterator[tuple[Record, Record]]:
        """Each new submission, after each other person's of that time or else their newest."""
        new = (one for one in self.new if one.row.kind == SUBMISSION)
        for batch in batches(new, 200):
            by_task: dict[object, list[list[Submission]]] = defaultdict(list)
            for line, rows in _stored({one.row.task_id for one in batch}).items():
                by_task[line[0]] += [rows] * (line[1] == SUBMISSION)
            for record, row in batch:
                own = replace(record, annotator=str(row.author), spans=unpack_spans(row.spans))
                for rows in by_task[row.task_id]:
                    then = (old for old in rows if old.created_at == record.submitted_at)
                    old = next(then, rows[-1])
                    spans = unpack_spans(self._resolved(old))
                    yield (
                        Record("", 0, str(old.author), spans, {}, submitted_at=old.created_at),
                        own,
                    )

    def _prelabels_shown(self) -> dict[tuple[object, ...], str]:
        """Work from elsewhere is not blind if its author is known to have had a pre-label."""
        return {
            (task_id, SUBMISSION, author): source
            for work in (self._layer.submissions.all(), self._layer.annotations.all())
            for task_id, author, source in work.filter(kind=SUBMISSION)
            .exclude(started_from__in=["", BLANK, UNKNOWN])
            .values_list("task", "author", "started_from")
        }

    def _add_line(self, given: list[Given], stored: list[Submission]) -> None:
        """Both hold one person's work on one list, the oldest first."""
        following, new = given.pop(), []
        if known := self._known_newest(following, stored):
            stored.remove(known)
            self.unchanged += 1
        else:
            self._supersede(following, stored[-1] if stored else None)
            new.append(following)
        before = (known or following.row).created_at
        for one in reversed(given):
            if known := self._known(one, stored):
                stored.remove(known)
                self.unchanged += 1
            elif one.record.submitted_at and one.record.submitted_at > before + SAME_TIME:
                raise Fault("invalid", f"Revision {one.record.revision} is dated after the next.")
            else:
                one.row.latest, one.row.created_at = False, min(one.row.created_at, before - TICK)
                new.append(one)
            before = (known or one.row).created_at
        self.new += reversed(new)

    def _same(self, given: Given, old: Submission) -> bool:
        return self._resolved(old) == given.row.spans

    def _known(self, given: Given, stored: list[Submission]) -> Submission | None:
        when = given.record.submitted_at
        then = (
            old for old in stored[::-1] if not when or abs(old.created_at - when) < _slack(when)
        )
        return next((old for old in then if self._same(given, old)), None)

    def _known_newest(self, given: Given, stored: list[Submission]) -> Submission | None:
        """A file with history may be older than the project, or hold a later, unchanged round."""
        if given.record.revision and given.record.submitted_at:
            if known := self._known(given, stored):
                return known
            if stored and given.record.submitted_at > stored[-1].created_at:
                return None
        return stored[-1] if stored and self._same(given, stored[-1]) else None

    def _supersede(self, given: Given, old: Submission | None) -> None:
        record, row = given
        if old is None:
            return
        if record.kind != MACHINE and not self._same(given, old):
            if not self._replace:
                whose = "adjudicated work" if record.kind == GOLD else f"work by {record.annotator}"
                message = f"This list already has different {whose}. To add the file's as the newer"
                raise Fault("would_replace", f"{message} version, use --replace or tick Replace.")
            self.replaced += 1
        row.after_sighting |= old.after_sighting
        if not record.revision or row.created_at < old.created_at:
            row.created_at = next(self._now)


def _slack(when: datetime) -> timedelta:
    """A spreadsheet drops the seconds, or the whole time of day."""
    if when.second or when.microsecond:
        return SAME_TIME
    return timedelta(days=1) if when.time() == time.min else timedelta(minutes=1)


def _stored(task_ids: set[int]) -> dict[tuple[object, ...], list[Submission]]:
    lines = defaultdict(list)
    rows = Submission.objects.filter(task__in=task_ids).select_related("author").defer("comments")
    for row in rows.order_by(*submissions.OLDEST_FIRST):
        lines[submissions.line_of(row)].append(row)
    return lines


def _submission(record: Record, task: Task, author: User | None, when: datetime) -> Submission:
    return Submission(
        task=task,
        author=author,
        kind=record.kind,
        started_from=record.started_from,
        guide_version=record.guide_version,
        created_at=when,
        after_sighting=record.after_sighting,
        gold_check=record.gold_check and record.kind == SUBMISSION,
        active_seconds=record.active_seconds,
        comments=list(record.comments),
    )
