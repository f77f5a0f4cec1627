"""People's work on lists: working copies, the history of submissions, and what they saw."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotations import records
from annotations.models.projects import Project
from annotations.models.replays import StoredList

# `started_from` is one of these, or the source of a pre-label: "rules", or "crf:3" for version 3.
BLANK, UNKNOWN = records.BLANK, records.UNKNOWN


class Kind(models.TextChoices):
    SUBMISSION = records.SUBMISSION
    GOLD = records.GOLD
    MACHINE = records.MACHINE


class PreLabel(models.Model):
    """The proposal that everyone on a list starts from, frozen when it is first claimed."""

    stored_list = models.OneToOneField(
        StoredList, models.CASCADE, primary_key=True, related_name="prelabel"
    )
    source = models.CharField(max_length=40)
    segments = models.BinaryField(help_text="In the form of `Annotation.segments`.")


class Annotation(models.Model):
    """One person's working copy of a list, which is also their claim on it.

    `segments` are packed by `services.working`, in order, and may have gaps. `comments` holds
    `{"action": offset, "text"}` objects.
    """

    class State(models.TextChoices):
        OPENED = "opened"  # Looked at from the library; it holds no place until it is edited.
        ASSIGNED = "assigned"
        DRAFT = "draft"
        LAPSED = "lapsed"
        SKIPPED = "skipped"
        SUBMITTED = "submitted"

    project = models.ForeignKey(Project, models.CASCADE, related_name="annotations")
    stored_list = models.ForeignKey(StoredList, models.CASCADE, related_name="annotations")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="annotations")
    kind = models.CharField(max_length=10, choices=Kind.choices, default=Kind.SUBMISSION)
    state = models.CharField(max_length=10, choices=State.choices, default=State.DRAFT)
    version = models.PositiveIntegerField(default=1, help_text="A save from another is refused.")
    segments = models.BinaryField(default=bytes)
    comments = models.JSONField(default=list)
    started_from = models.CharField(max_length=40, help_text="Empty until it is first opened.")
    gold_check = models.BooleanField(default=False, help_text="Never shown to its author.")
    active_seconds = models.FloatField(default=0)
    skip_reason = models.CharField(max_length=500, blank=True)
    lapses_at = models.DateTimeField(null=True, help_text="Null for assigned work.")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["stored_list", "author", "kind"], name="one_annotation")
        ]
        indexes = [models.Index(fields=["project", "state", "lapses_at"])]


class Submission(models.Model):
    """Segments that cover a whole list, kept for ever. Only `latest` changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="submissions")
    stored_list = models.ForeignKey(StoredList, models.CASCADE, related_name="submissions")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="submissions"
    )
    kind = models.CharField(max_length=10, choices=Kind.choices, default=Kind.SUBMISSION)
    latest = models.BooleanField(
        default=True, help_text="The newest on its list: per author, of gold, or per machine."
    )
    started_from = models.CharField(max_length=40)
    guide_version = models.PositiveIntegerField(null=True)
    after_sighting = models.BooleanField(
        default=False, help_text="Made after its author saw others' labels for this list."
    )
    gold_check = models.BooleanField(default=False)
    active_seconds = models.FloatField(null=True)
    corrections = models.PositiveIntegerField(
        null=True, help_text="Segments that differ from the pre-label; null without one."
    )
    created_at = models.DateTimeField(default=timezone.now)
    comments = models.JSONField(default=list)
    spans = models.BinaryField(help_text="See `annotations.segments.pack_spans`.")

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["project", "kind", "latest"])]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(kind=Kind.MACHINE, author=None)
                | (~models.Q(kind=Kind.MACHINE) & models.Q(author__isnull=False)),
                name="machines_have_no_author",
            )
        ]


class Sighting(models.Model):
    """A person was shown other people's labels for a list."""

    stored_list = models.ForeignKey(StoredList, models.CASCADE, related_name="sightings")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stored_list", "user"], name="one_sighting")]


class ModelSighting(models.Model):
    """A person was shown a model's or the rules' labels for a list, stored or not."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    list_hash = models.CharField(max_length=64)
    source = models.CharField(max_length=40)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "list_hash"], name="one_model_sighting")
        ]
