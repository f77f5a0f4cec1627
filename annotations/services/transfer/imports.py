"""Adds a file of annotations to a project, whole or not at all."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.files.base import File
from django.db import transaction
from django.db.models import Max

from annotations import formats
from annotations.formats.problems import FormatError, Problems, unreadable
from annotations.formats.reading import check_size
from annotations.formats.spans_csv import required
from annotations.models import Job, Layer, Project
from annotations.records import GOLD, MACHINE, SUBMISSION
from annotations.services import jobs
from annotations.services.annotation import drafts, submissions
from annotations.services.errors import Conflict, Refused, TooLarge
from annotations.services.jobs import leases
from annotations.services.library import staging
from annotations.services.projects import layers, projects
from annotations.services.projects.tally import batches
from annotations.services.transfer.import_matching import Authors, FileLabels, match
from annotations.services.transfer.import_plan import Plan

TASK = "annotations.import_annotations"
# They are stored in one transaction, for which everyone who saves must wait.
MOST_ANNOTATIONS = 20_000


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
        added = f"Imported submissions: {self.submissions:,}, adjudicated: {self.gold:,}, "
        added += f"predictions: {self.predictions:,}."
        return " ".join([added, *(f"{title}: {value}." for title, value in notes.items() if value)])


def accept(
    *, project: Project, user: User, file: "File[bytes]", layer: str = "", **options: bool
) -> Job:
    """Have a worker import an upload. The options are those of `import_annotations`."""
    name, payload = file.name or "file", {"layer": layers.named(project, layer).name, **options}
    try:
        check_size(file.size)
    except FormatError as error:
        raise _refusal(name, error) from None
    upload = staging.stage(file, name)
    return staging.enqueue([upload], task=TASK, project=project, user=user, payload=payload)


def import_staged(job: Job) -> dict[str, Any]:
    """The job ends in the transaction that stores its work, so it is done or has stored nothing."""
    assert job.project is not None
    if job.result and "summary" in job.result:
        return dict(job.result)
    result: dict[str, Any] = {}

    def finish(done: ImportResult) -> None:
        if not leases.held(job).select_for_update().values("id").first():
            raise jobs.Cancelled
        result.update(asdict(done), summary=done.summary)
        leases.finish(job, result)

    upload = job.uploads.get()
    options = {
        key: job.payload[key] for key in ("layer", "create_labels", "replace") if key in job.payload
    }
    with staging.opened(upload) as file:
        import_annotations(
            project=job.project,
            name=upload.name,
            file=file,
            on_progress=partial(jobs.report, job),
            before_commit=finish,
            **options,
        )
    staging.discard(upload, result)
    return result


def import_annotations(
    *,
    project: Project,
    name: str,
    file: IO[bytes],
    layer: str = "",
    create_labels: bool = False,
    replace: bool = False,
    on_progress: Callable[[float], None] = lambda _: None,
    before_commit: Callable[[ImportResult], None] = lambda _: None,
) -> ImportResult:
    """A refusal's `details` list each problem with its place.

    With `replace`, the file's version is added on top where a person's stored work differs.
    """
    target, problems = layers.named(project, layer), Problems()
    try:
        if not (records := formats.read(file, name, MOST_ANNOTATIONS)):
            raise unreadable("empty", "The file holds no annotations.")
        _check_kind(target, records[0].layer_kind)
        on_progress(0.4)
        newest = target.submissions.aggregate(id=Max("id", default=0))["id"]
        matched = match(target, records, problems)
        labels = FileLabels(target, records, problems, create_labels)
        authors = Authors(project, [record for record, _ in matched], problems)
        plan = Plan(target, labels, problems, replace)
        plan.add(matched, authors.users)
        problems.check()
        on_progress(0.6)
        with transaction.atomic():
            projects.lock(target.project)
            _check_still_true(target, plan, newest)
            new_labels, new_accounts = labels.create(), authors.create()
            problems.check()
            for record, row in plan.new:
                row.author_id = row.author.id if row.author else None
                row.spans = plan.spans_of(record) if new_labels else row.spans
            drafts.receive(target, rows := [row for _, row in plan.new])
            kinds = Counter(row.kind for row in rows)
            result = ImportResult(
                submissions=kinds[SUBMISSION],
                gold=kinds[GOLD],
                predictions=kinds[MACHINE],
                replaced=plan.replaced,
                unchanged=plan.unchanged,
                partial_predictions=plan.partial_predictions,
                new_accounts=new_accounts,
                new_labels=new_labels,
            )
            before_commit(result)
    except FormatError as error:
        raise _refusal(name, error) from None
    return result


def _check_kind(layer: Layer, kind: str) -> None:
    if kind != layer.kind:
        fitting = " or ".join(layer.project.layers.filter(kind=kind).values_list("name", flat=True))
        message = f"The file has the columns of {kind.removesuffix('s')}s"
        message += f" ({','.join(required(kind))}), but the layer {layer.name} takes"
        message += f" {','.join(required(layer.kind))}. Correct them, or choose the layer"
        raise unreadable("wrong_layer", f"{message}: --layer {fitting}.")


def _check_still_true(layer: Layer, plan: Plan, newest: int) -> None:
    """The plan was made without the lock, when `newest` was the project's last submission."""
    arrived = set(map(submissions.line_of, layer.submissions.filter(id__gt=newest)))
    planned = {row.task_id for _, row in plan.new}
    left = sum(layer.tasks.filter(id__in=batch).count() for batch in batches(planned))
    if left < len(planned) or any(submissions.line_of(row) in arrived for _, row in plan.new):
        message = "Nothing was imported: a list in the file was submitted or deleted meanwhile."
        raise Conflict("changed_meanwhile", f"{message} Import it again.")


def _refusal(name: str, error: FormatError) -> Refused:
    codes = {problem.code for problem in error.problems}
    message = f"Nothing was imported from {name}:\n{error}"
    details = list(map(asdict, error.problems))
    if codes == {"would_replace"}:
        return Conflict("would_replace", message, details)
    if codes == {"too_large"}:
        return TooLarge("too_large", message, details)
    return Refused("invalid_file", message, details)
