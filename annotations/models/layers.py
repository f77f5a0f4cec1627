"""A layer: one question that a project asks of its games, with its labels and its guide."""

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models.functions import Lower

from annotations import segments
from annotations.models.projects import Project

ACTIONS = "actions"
"""The layer that is meant where none is named."""
PERCENT = [MaxValueValidator(100)]


class LayerKind(models.TextChoices):
    SEGMENTS = segments.SEGMENTS, "Segments of each action list"
    EPISODES = segments.EPISODES, "Episodes in game time"
    TAG = segments.TAG, "One tag for each player's game"


class Layer(models.Model):
    """Its name and kind never change: files, queries and model names cite them."""

    class Order(models.TextChoices):
        IMPORTED = "imported", "In the order of import"
        UNSURE = "unsure", "Where the model is least sure"
        LIKELIEST = "likeliest", "Where a chosen label is likeliest"

    project = models.ForeignKey(Project, models.CASCADE, related_name="layers")
    name = models.CharField(
        max_length=24,
        validators=[
            RegexValidator(
                r"\A[a-z][a-z0-9_-]*\Z", "Use a letter, then letters, digits, - and _ only."
            )
        ],
    )
    kind = models.CharField(max_length=10, choices=LayerKind.choices)
    queued = models.BooleanField(default=True, verbose_name="the queue hands out this layer")
    queue_new_games = models.BooleanField(
        default=True, verbose_name="games that are imported join its queue"
    )
    annotators_per_list = models.PositiveSmallIntegerField(
        default=2,
        validators=[MinValueValidator(1), MaxValueValidator(20)],
        help_text="How many people each overlapped list or game goes to.",
    )
    overlap_percent = models.PositiveSmallIntegerField(
        default=100,
        validators=PERCENT,
        help_text="The share that is overlapped. The rest go to one person.",
    )
    blind_percent = models.PositiveSmallIntegerField(
        default=0,
        validators=PERCENT,
        help_text="The share that is given without pre-labels. Only blind work shows whether "
        "people agree by their own judgement.",
    )
    gold_checks = models.PositiveSmallIntegerField(
        default=0,
        validators=[MaxValueValidator(100)],
        help_text="How many adjudicated lists or games are mixed, blind and unmarked, into each "
        "person's first ones to score them.",
    )
    claim_hours = models.PositiveSmallIntegerField(
        default=48,
        validators=[MinValueValidator(1), MaxValueValidator(8760)],
        help_text="Work left untouched for this long goes back to the queue. Its draft is kept.",
    )
    queue_order = models.CharField(max_length=10, choices=Order.choices, default=Order.IMPORTED)
    sought = models.ForeignKey(
        "Label", models.SET_NULL, null=True, blank=True, related_name="+", help_text="That label."
    )
    annotators_create_labels = models.BooleanField(
        default=True, verbose_name="annotators may create labels"
    )
    used_keys = models.CharField(
        max_length=40, blank=True, help_text="Every key that a label has had. Fingers remember."
    )
    revision = models.PositiveBigIntegerField(
        default=0, help_text="Rises with each change of its submissions or labels."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_layer")]

    @property
    def unit(self) -> str:
        """What its queue hands out."""
        return "list" if self.kind == LayerKind.SEGMENTS else "game"

    @property
    def item(self) -> str:
        """What one annotation covers. Only segments are made on an action list."""
        return "list" if self.kind == LayerKind.SEGMENTS else "player"


class Label(models.Model):
    """Spans name a label by its id, so a rename or a merge rewrites nobody's work."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=40)
    colour = models.CharField(
        max_length=7, validators=[RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", "Write it as #rrggbb.")]
    )
    key = models.CharField(max_length=1, blank=True)
    last_key = models.CharField(
        max_length=1,
        default="",
        help_text="Its key before it was archived or merged.",
    )
    description = models.CharField(max_length=300, blank=True)
    rule = models.CharField(
        max_length=40, blank=True, help_text="The built-in model's name for a default label."
    )
    archived = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.RESTRICT, null=True, related_name="merged")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint("layer", Lower("name"), name="one_label_per_name"),
            models.UniqueConstraint(
                fields=["layer", "key"], condition=~models.Q(key=""), name="one_label_per_key"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class LabelChange(models.Model):
    """What annotators are told of a change to a layer's labels."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="label_changes")
    text = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]


class Guide(models.Model):
    """One version of a layer's guide, in Markdown. An edit adds a version."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="guides")
    version = models.PositiveIntegerField()
    text = models.TextField(max_length=100_000)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["layer", "version"], name="one_guide")]
