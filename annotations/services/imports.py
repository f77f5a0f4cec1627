"""Adds a file of annotations to a project, whole or not at all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import IO

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotations import formats
from annotations.formats.collecting import check_twins
from annotations.formats.problems import Fault, FormatError, Problems, quoted, unreadable
from annotations.models import Project, Submission
from annotations.records import BLANK, GOLD, MACHINE, SUBMISSION, UNKNOWN, Record
from annotations.segments import Spans, pack_spans, unpack_spans
from annotations.services import accounts, members, projects, pseudonyms, submissions
from annotations.services.errors import Conflict, Refused, TooLarge
from annotations.services.import_matching import Matched, match
from annotations.services.labels import LabelSet, create_label
from annotations.services.tally import batches


@dataclass
class ImportResult:
    submissions: int = 0
    gold: int = 0
    predictions: int = 0
    replaced: int = 0
    unchanged: int = 0
    partial_predictions: int = 0
    new_accounts: list[str] = field(default_factory=list)
    new_labels: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        notes = {
            "Newer than earlier work, which stays in the history": self.replaced,
            "Already there": self.unchanged,
            "Predictions with gaps, not stored": self.partial_predictions,
            "New accounts, which cannot log in": ", ".join(self.new_accounts),
            "New labels": ", ".join(self.new_labels),
        }
        added = f"Imported submissions: {self.submissions:,}, gold: {self.gold:,}, "
        added += f"predictions: {self.predictions:,}."
        return " ".join([added, *(f"{title}: {value}." for title, value in notes.items() if value)])


def refusal(name: str, error: FormatError, outcome: str = "Nothing was imported") -> Refused:
    codes = {problem.code for problem in error.problems}
    message, details = f"{outcome} from {name}:\n{error}", list(map(asdict, error.problems))
    if codes == {"would_replace"}:
        return Conflict("would_replace", message, details)
    if codes == {"too_large"}:
        return TooLarge("too_large", message, details)
    return Refused("invalid_file", message, details)


def import_annotations(
    *,
    project: Project,
    name: str,
    file: IO[bytes],
    create_labels: bool = False,
    replace: bool = False,
) -> ImportResult:
    """A refusal's `details` list each problem with its place.

    With `replace`, the file's version is added on top where a person's stored work differs.
    """
    try:
        if not (records := formats.read(file, name)):
            raise unreadable("empty", "The file holds no annotations.")
        run = _Import(project, create_labels, replace)
        matched = match(project, records, run.problems)
        with transaction.atomic():
            run.store(records, matched)
    except FormatError as error:
        raise refusal(name, error) from None
    return run.result


class _Import:
    def __init__(self, project: Project, create_labels: bool, replace: bool) -> None:
        self.project, self.create_labels, self.replace = project, create_labels, replace
        self.problems, self.result = Problems(), ImportResult()

    def store(self, records: Sequence[Record], matched: Sequence[Matched]) -> None:
        projects.lock(self.project)
        label_ids = self._label_ids(records)
        authors = self._authors([record for record, _ in matched if record.kind != MACHINE])
        labels, new = LabelSet.of(self.project), []
        current = self._current({row.id for _, row in matched})
        shown = self._prelabels_shown()
        in_file: dict[tuple[object, ...], Record] = {}
        for record, row in matched:
            author = None if record.kind == MACHINE else authors.get(record.annotator)
            spans = np.column_stack([record.spans[:, :2], label_ids[record.spans[:, 2]]])
            if not spans[:, 2].all() or not (author or record.kind == MACHINE):
                continue
            if (spans[:, 1] - spans[:, 0]).sum() < row.length:
                self.result.partial_predictions += 1
                continue
            submission = _submission(record, spans, author)
            submission.stored_list = row
            if record.started_from in (BLANK, UNKNOWN) and record.kind == SUBMISSION and author:
                submission.started_from = shown.get((row.id, author.id), record.started_from)
            line = submissions.line_of(submission)
            with self.problems.at(record.where):
                if (twin := in_file.setdefault(line, record)) is not record:
                    check_twins(record, twin)
                elif self._is_new(record, submission, current.get(line), labels):
                    new.append(submission)
        self.problems.check()
        kinds = Counter(submission.kind for submission in new)
        self.result.submissions, self.result.gold = kinds[SUBMISSION], kinds[GOLD]
        self.result.predictions = kinds[MACHINE]
        submissions.record(project=self.project, submissions=new)

    def _prelabels_shown(self) -> dict[tuple[int, int], str]:
        """Work from elsewhere is not blind if its author is known to have had a pre-label."""
        return {
            (list_id, author): source
            for work in (self.project.submissions.all(), self.project.annotations.all())
            for list_id, author, source in work.filter(kind=SUBMISSION)
            .exclude(started_from__in=["", BLANK, UNKNOWN])
            .values_list("stored_list", "author", "started_from")
        }

    def _current(self, list_ids: set[int]) -> dict[tuple[object, ...], Submission]:
        return {
            submissions.line_of(row): row
            for batch in batches(list_ids)
            for row in Submission.objects.filter(stored_list__in=batch, latest=True).order_by()
        }

    def _is_new(
        self, record: Record, new: Submission, old: Submission | None, labels: LabelSet
    ) -> bool:
        if old is None:
            return True
        if pack_spans(labels.resolve_spans(unpack_spans(old.spans))) == new.spans:
            self.result.unchanged += 1
            return False
        if record.kind != MACHINE:
            if not self.replace:
                whose = "gold" if record.kind == GOLD else f"work by {record.annotator}"
                message = f"This list already has different {whose}. To add the file's as the newer"
                raise Fault("would_replace", f"{message} version, use --replace or tick Replace.")
            self.result.replaced += 1
            new.created_at = timezone.now()
            new.after_sighting |= old.after_sighting
        return True

    def _label_ids(self, records: Sequence[Record]) -> Spans:
        """The project's id for each of the file's labels, or 0 for one that it lacks."""
        labels, names = LabelSet.of(self.project), records[0].names
        ids = np.zeros(len(names), np.int32)
        for number, name in names.items():
            if label := labels.find(name):
                ids[number] = label.id
            elif where := _first_use(number, records):
                with self.problems.at(where):
                    ids[number] = self._new_label(name)
        return ids

    def _new_label(self, name: str) -> int:
        if not self.create_labels:
            message = f"This project has no label {quoted(name)}. Mend it, or add it with"
            raise Fault("unknown_label", f"{message} --create-labels or by ticking Create labels.")
        try:
            label = create_label(project=self.project, name=name)
        except Refused as refused:
            raise Fault(refused.code, refused.message) from None
        self.result.new_labels.append(label.name)
        return label.id

    def _authors(self, records: Sequence[Record]) -> dict[str, User]:
        """An account from outside the project is credited, but does not become a member."""
        known = {user.username.casefold(): user for user in User.objects.all()}
        # Otherwise an export with hidden names would come back as a second, agreeing person.
        for user in User.objects.filter(id__in=self.project.submissions.values("author")):
            known[pseudonyms.of_annotator(self.project, user.username)] = user
        authors = {}
        for written, where in {one.annotator: one.where for one in reversed(records)}.items():
            name = User.normalize_username(written.replace(" ", "_"))
            with self.problems.at(where):
                if name.casefold() not in known:
                    known[name.casefold()] = self._new_account(name)
                authors[written] = known[name.casefold()]
        self.result.new_accounts.sort()
        return authors

    def _new_account(self, name: str) -> User:
        try:
            user = accounts.create_user(name=name, password=None)
        except Refused:
            message = f"The annotator {quoted(name)} cannot be an account's name."
            raise Fault("invalid", f"{message} Use letters, digits and @ . + - _ only.") from None
        members.join(project=self.project, user=user)
        self.result.new_accounts.append(name)
        return user


def _first_use(label: int, records: Sequence[Record]) -> str | None:
    for record in records:
        if len(found := np.flatnonzero(record.spans[:, 2] == label)):
            return record.place(int(found[0]))
    return None


def _submission(record: Record, spans: Spans, author: User | None) -> Submission:
    return Submission(
        author=author,
        kind=record.kind,
        spans=pack_spans(spans),
        started_from=record.started_from,
        guide_version=record.guide_version,
        created_at=record.submitted_at or timezone.now(),
        after_sighting=record.after_sighting,
        gold_check=record.gold_check and record.kind == SUBMISSION,
        active_seconds=record.active_seconds,
        comments=list(record.comments),
    )
