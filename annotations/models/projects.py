"""A project: its members, its label set and its guide."""

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models.functions import Lower

PERCENT = [MaxValueValidator(100)]


class Project(models.Model):
    class Order(models.TextChoices):
        IMPORTED = "imported", "In the order of import"
        UNSURE = "unsure", "Where the model is least sure"

    name = models.CharField(max_length=80, unique=True)
    annotators_per_list = models.PositiveSmallIntegerField(
        default=2,
        validators=[MinValueValidator(1), MaxValueValidator(20)],
        help_text="How many people each overlapped list goes to.",
    )
    overlap_percent = models.PositiveSmallIntegerField(
        default=100,
        validators=PERCENT,
        help_text="The share of lists that are overlapped. The rest go to one person.",
    )
    blind_percent = models.PositiveSmallIntegerField(
        default=0,
        validators=PERCENT,
        help_text="The share of lists given without pre-labels. Only blind work shows whether "
        "people agree by their own judgement.",
    )
    gold_checks = models.PositiveSmallIntegerField(
        default=0,
        validators=[MaxValueValidator(100)],
        help_text="How many gold lists are mixed, blind and unmarked, into each person's first "
        "lists to score them.",
    )
    claim_hours = models.PositiveSmallIntegerField(
        default=48,
        validators=[MinValueValidator(1), MaxValueValidator(8760)],
        help_text="A list left untouched for this long goes back to the queue. Its draft is kept.",
    )
    queue_order = models.CharField(max_length=10, choices=Order.choices, default=Order.IMPORTED)
    annotators_create_labels = models.BooleanField(
        default=True, verbose_name="annotators may create labels"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]


class Membership(models.Model):
    class Role(models.TextChoices):
        ANNOTATOR = "annotator"
        ADMIN = "admin"

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role.choices, default=Role.ANNOTATOR)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]


class Invitation(models.Model):
    """A link that works once. Without a project, it creates the site's first admin."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=10, choices=Membership.Role.choices)
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]


class Label(models.Model):
    """Segments name a label by its id, so a rename or a merge rewrites nobody's work."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=40)
    colour = models.CharField(
        max_length=7, validators=[RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", "Write it as #rrggbb.")]
    )
    key = models.CharField(max_length=1, blank=True)
    description = models.CharField(max_length=300, blank=True)
    rule = models.CharField(
        max_length=40, blank=True, help_text="The rules' name for a default label."
    )
    archived = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.RESTRICT, null=True, related_name="merged")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint("project", Lower("name"), name="one_label_per_name"),
            models.UniqueConstraint(
                fields=["project", "key"], condition=~models.Q(key=""), name="one_label_per_key"
            ),
        ]


class Guide(models.Model):
    """One version of a project's guide, in Markdown. An edit adds a version."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="guides")
    version = models.PositiveIntegerField()
    text = models.TextField(max_length=100_000)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_guide")]
