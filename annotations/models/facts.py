"""Small tables for questions across games. All but the last two can be computed again."""

from django.conf import settings
from django.db import models

from annotations.models.layers import Layer
from annotations.models.projects import Project
from annotations.models.replays import StoredList


class FactName(models.Model):
    """Such as "made:Marine" or "moment:supply-block"; for label 7, "team:7" or "model:7"."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="fact_names", db_index=False)
    text = models.CharField(max_length=80)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "text"], name="one_fact_name")]


class Fact(models.Model):
    """In a player's game, one kind of thing began at least once. Times are on the in-game clock."""

    stored_list = models.ForeignKey(StoredList, models.CASCADE, related_name="facts")
    name = models.ForeignKey(FactName, models.CASCADE, related_name="+", db_index=False)
    first = models.FloatField()
    last = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["name", "stored_list", "first", "last"])]


class PlayerFacts(models.Model):
    """What a search or the explorer may read for every player's game, so its rows are short."""

    stored_list = models.OneToOneField(
        StoredList, models.CASCADE, primary_key=True, related_name="player_facts"
    )
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    matchup = models.CharField(max_length=3, blank=True, help_text="Own race first; only for 1v1.")
    era = models.PositiveSmallIntegerField(help_text="The starting workers.")
    apm = models.IntegerField(null=True, help_text="The score screen's, or else ours.")
    opening = models.CharField(max_length=60, blank=True)
    named_by = models.CharField(max_length=8, help_text="The mark of the openings' definitions.")
    steps = models.BinaryField(help_text="The first buildings, as `questions.facts.STEPS`.")

    class Meta:
        indexes = [
            models.Index(fields=["project", "opening", "stored_list"]),
            models.Index(fields=["project", "named_by"]),
            models.Index(fields=["project", "matchup", "era", "stored_list"]),
        ]


class PlayerMeasures(models.Model):
    stored_list = models.OneToOneField(
        StoredList, models.CASCADE, primary_key=True, related_name="player_measures"
    )
    measures = models.BinaryField(help_text="`Summary.measures`.")
    moments = models.JSONField(help_text="[kind, start, end, cost] for each, dearest first.")
    build = models.BinaryField(help_text="See `questions.definitions.pack_build`.")


class LabelFacts(models.Model):
    """A layer's labels for one player's game."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="label_facts", db_index=False)
    stored_list = models.ForeignKey(StoredList, models.CASCADE, related_name="label_facts")
    whose = models.CharField(
        max_length=24, help_text='"model", "team", or for an annotator\'s own, such as "user 5".'
    )
    source = models.CharField(max_length=80, help_text="Empty if the model has no answer.")
    stamp = models.CharField(max_length=8, help_text="Of the model and labels that it was made by.")
    sequence = models.TextField(help_text="A letter for each span, in order of start.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["layer", "whose", "stored_list"], name="one_label_facts"
            )
        ]
        indexes = [models.Index(fields=["layer", "whose", "stamp", "stored_list"])]


class LabelMeasures(models.Model):
    """The bulk of `LabelFacts`, which a search for a sequence need not pass over."""

    facts = models.OneToOneField(LabelFacts, models.CASCADE, primary_key=True, related_name="bulk")
    measures = models.BinaryField(help_text="See `analysis.measures`.")
    starts = models.BinaryField(help_text="Each span's, in whole seconds, as `<u2`.")


class OpeningBook(models.Model):
    """A project's definitions of openings. Without this row, it has the built-in ones."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    definitions = models.JSONField(help_text="[name, race, rule] for each, in order.")


class SavedSearch(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="searches")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    name = models.CharField(max_length=60)
    query = models.CharField(max_length=1000)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_search")]
