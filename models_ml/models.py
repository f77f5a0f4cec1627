"""What Labelr stores about models: versions, which one is live, evaluations, league features."""

from django.db import models

from annotations.models import Job, Project, StoredList
from annotations.models.layers import ACTIONS
from models_ml.reports import Table


class ModelKind(models.TextChoices):
    """A model's `kind` is one of these, or the name of any layer but `actions`."""

    SEGMENTER = "segmenter"
    LEAGUE = "league"


NO_MODEL = "none"
_BUILT_IN = {"segmenter": "rules", "league": "starter", "episodes": "starter", "plan": "starter"}


def kind_of(layer_name: str) -> str:
    return ModelKind.SEGMENTER.value if layer_name == ACTIONS else layer_name


def built_in_name(kind: str) -> str:
    """What serves a project until one of its own versions is live."""
    return _BUILT_IN.get(kind, NO_MODEL)


def version_name(kind: str, number: int) -> str:
    """As results and submissions cite it: "crf:3", "league:2" or "episodes:1". 0 is built in."""
    prefix = "crf" if kind == ModelKind.SEGMENTER else kind
    return f"{prefix}:{number}" if number else built_in_name(kind)


class ModelVersion(models.Model):
    """A trained model. It never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="model_versions")
    kind = models.CharField(max_length=24)
    number = models.PositiveIntegerField(help_text="From 1, per project and kind.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    summary = models.CharField(max_length=200, help_text="What it was trained on.")
    data = models.JSONField(help_text="The training data and the features, in detail.")
    scores = models.JSONField(help_text="By name, on data that it was not trained on.")
    rival = models.CharField(max_length=40, help_text="The model that it was compared with.")
    rival_scores = models.JSONField()
    promoted = models.BooleanField(help_text="Whether it went live when it was trained.")
    verdict = models.TextField(help_text="Why it did or did not.")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "number"], name="one_version")
        ]

    @property
    def name(self) -> str:
        return version_name(self.kind, self.number)

    def score_table(self) -> Table:
        rows = [[name, score, self.rival_scores.get(name)] for name, score in self.scores.items()]
        return Table("scores", "Scores", ["Measure", self.name, self.rival], rows, formats=[".4f"])

    @property
    def headline(self) -> list[list[str]]:
        """The first two measures, each with this version's score and its rival's."""
        return self.score_table().texts()[:2]


class ModelFile(models.Model):
    """A version's bulky parts. In the database, so that every worker and backup has them."""

    version = models.OneToOneField(
        ModelVersion, models.CASCADE, primary_key=True, related_name="file"
    )
    tables = models.JSONField(help_text="Its confusion matrix and the like, as `reports.Table`s.")
    content = models.BinaryField()


class LiveModel(models.Model):
    """The version that serves a project. Without one, the built-in model does."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="live_models")
    kind = models.CharField(max_length=24)
    version = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")
    pinned = models.BooleanField(default=False, help_text="No training replaces it.")
    earlier = models.JSONField(
        default=list, help_text="The numbers that were live before, oldest first; 0 is built in."
    )
    imported = models.CharField(
        max_length=40, blank=True, help_text="The imported predictions that serve as pre-labels."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind"], name="one_live_model")]

    @property
    def name(self) -> str:
        return self.version.name if self.version else built_in_name(self.kind)

    @property
    def previous(self) -> str | None:
        """The name of the model that a rollback returns to."""
        return version_name(self.kind, self.earlier[-1]) if self.earlier else None


class Evaluation(models.Model):
    """One run of a paper's experiments on a project's data."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="evaluations")
    kind = models.CharField(max_length=10, choices=ModelKind.choices)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    options = models.JSONField()
    report = models.JSONField(help_text="A `reports.Report`.")

    class Meta:
        ordering = ["-id"]


class LeagueFeatures(models.Model):
    """What the league models need of one list, so that training parses nothing."""

    stored_list = models.OneToOneField(
        StoredList, models.CASCADE, primary_key=True, related_name="league_features"
    )
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    version = models.PositiveSmallIntegerField()
    content = models.BinaryField()
    play = models.BinaryField(default=b"", help_text="A row of `benchmarks.plays.Plays`, or empty.")

    class Meta:
        indexes = [models.Index(fields=["project", "version"])]


class BatchResult(models.Model):
    """One replay's prediction in a batch. It goes when its job does."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    position = models.PositiveIntegerField()
    failed = models.BooleanField()
    content = models.BinaryField(help_text="Deflated JSON.")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["job", "position"], name="one_result")]
