"""People's work on tasks: working copies, the history of submissions, and what they saw."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotations import records
from annotations.models.layers import ACTIONS, Layer
from annotations.models.replays import Replay, StoredList

# `started_from` is one of these, or the source of a pre-label: "rules", or "crf:3" for version 3.
BLANK, UNKNOWN = records.BLANK, records.UNKNOWN


class WorkKind(models.TextChoices):
    SUBMISSION = records.SUBMISSION
    GOLD = records.GOLD
    MACHINE = records.MACHINE


class Task(models.Model):
    """One layer's question about one player's game, with its state in the queue."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="tasks")
    stored_list = models.ForeignKey(StoredList, models.CASCADE, related_name="tasks")
    replay = models.ForeignKey(Replay, models.CASCADE, related_name="tasks")
    length = models.PositiveIntegerField(help_text="Where its spans end: actions, loops, or 1.")
    # The draws are 0 to 99, fixed by the list or game, and compared with the layer's shares.
    overlap_draw = models.PositiveSmallIntegerField()
    blind_draw = models.PositiveSmallIntegerField()
    blind = models.BooleanField(null=True, help_text="Settled at the first claim, for everyone.")
    queued = models.BooleanField(help_text="Whether the queue offers this task.")
    taken = models.PositiveSmallIntegerField(default=0, help_text="People who hold or did it.")
    submitted = models.PositiveSmallIntegerField(default=0, help_text="People who submitted it.")
    has_gold = models.BooleanField(default=False)
    uncertainty = models.FloatField(default=0, help_text="The live model's; 0 if not scored.")
    likelihood = models.FloatField(null=True, help_text="Of `Layer.sought`; null if not scored.")
    likeliest_at = models.PositiveIntegerField(null=True, help_text="In the unit of its spans.")
    chosen_for = models.CharField(
        max_length=40,
        default="",
        help_text="The sought label, if the queue chose it for that.",
    )

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["stored_list", "layer"], name="one_task")]
        indexes = [
            models.Index(fields=["layer", "queued", "taken", "id"]),
            models.Index(fields=["layer", "queued", "taken", "-uncertainty", "id"]),
            models.Index(fields=["layer", "likelihood"]),
        ]


class PreLabel(models.Model):
    """The proposal that everyone on a task starts from, frozen when it is first claimed."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="prelabel")
    source = models.CharField(max_length=40)
    spans = models.BinaryField()
    marks = models.BinaryField(default=bytes, help_text="As in `Annotation.marks`.")


class Annotation(models.Model):
    """One person's working copy of a task, which is also their claim on it.

    Only `services.annotation.drafts` writes it. `comments` holds `{"action": offset, "text"}`
    objects, where the offset counts what the spans count.
    """

    class State(models.TextChoices):
        OPENED = "opened"  # Looked at from the library; it holds no place until it is edited.
        ASSIGNED = "assigned"
        DRAFT = "draft"
        LAPSED = "lapsed"
        SKIPPED = "skipped"
        SUBMITTED = "submitted"

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="annotations")
    task = models.ForeignKey(Task, models.CASCADE, related_name="annotations")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="annotations")
    kind = models.CharField(max_length=10, choices=WorkKind.choices, default=WorkKind.SUBMISSION)
    state = models.CharField(max_length=10, choices=State.choices, default=State.DRAFT)
    version = models.PositiveIntegerField(default=1, help_text="A save from another is refused.")
    edited = models.BooleanField(default=False, help_text="It holds work that is not submitted.")
    spans = models.BinaryField(default=bytes)
    marks = models.BinaryField(default=bytes, help_text="A `patches.MARK` for each span.")
    comments = models.JSONField(default=list)
    started_from = models.CharField(max_length=40, help_text="Empty until it is first opened.")
    guide_version = models.PositiveIntegerField(null=True, help_text="The one its author saw.")
    newest_label = models.PositiveBigIntegerField(null=True, help_text="As for a submission.")
    saves = models.JSONField(default=list, help_text="The last `save_id` of each recent tab.")
    basis = models.PositiveBigIntegerField(
        default=0, help_text="For gold: the id of the newest submission that its author was shown."
    )
    dismissed = models.JSONField(
        default=list, help_text="For gold: the ids of the disputes that were settled as no episode."
    )
    gold_check = models.BooleanField(default=False, help_text="Never shown to its author.")
    active_seconds = models.FloatField(default=0)
    skip_reason = models.CharField(max_length=500, blank=True)
    lapses_at = models.DateTimeField(null=True, help_text="Null for assigned work.")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["task", "author", "kind"], name="one_annotation")
        ]
        indexes = [models.Index(fields=["layer", "state", "lapses_at"])]


class Submission(models.Model):
    """A whole answer to a task, kept for ever. Only `latest` changes."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="submissions")
    task = models.ForeignKey(Task, models.CASCADE, related_name="submissions")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="submissions"
    )
    kind = models.CharField(max_length=10, choices=WorkKind.choices, default=WorkKind.SUBMISSION)
    latest = models.BooleanField(
        default=True, help_text="The newest on its task: per author, of gold, or per machine."
    )
    started_from = models.CharField(max_length=40)
    guide_version = models.PositiveIntegerField(null=True)
    newest_label = models.PositiveBigIntegerField(
        null=True, help_text="The highest label id that its author knew of; null if unknown."
    )
    after_sighting = models.BooleanField(
        default=False, help_text="Made after its author saw others' labels for this task."
    )
    gold_check = models.BooleanField(default=False)
    active_seconds = models.FloatField(null=True)
    corrections = models.PositiveIntegerField(
        null=True, help_text="Spans that differ from the pre-label; null without one."
    )
    created_at = models.DateTimeField(default=timezone.now)
    comments = models.JSONField(default=list)
    spans = models.BinaryField(help_text="See `annotations.segments.pack_spans`.")

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["layer", "kind", "latest"])]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(kind=WorkKind.MACHINE, author=None)
                | (~models.Q(kind=WorkKind.MACHINE) & models.Q(author__isnull=False)),
                name="machines_have_no_author",
            )
        ]


class Sighting(models.Model):
    """A person was shown other people's labels for a task."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="sightings")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "user"], name="one_sighting")]


class ModelSighting(models.Model):
    """A person was shown a model's or the rules' labels for a list, stored or not."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    list_hash = models.CharField(max_length=64)
    game = models.CharField(
        max_length=70,
        default="",
        help_text="`identity/player`, which twins share.",
    )
    layer = models.CharField(max_length=40, default=ACTIONS, help_text="By name, in any project.")
    source = models.CharField(max_length=40)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["user", "list_hash", "layer"], name="one_model_sighting"
            )
        ]
        indexes = [models.Index(fields=["user", "game"])]
