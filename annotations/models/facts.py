"""Small tables for questions across games. All but the last two can be computed again."""

from collections.abc import Collection, Mapping, Sequence

from django.conf import settings
from django.db import connection, models

from annotations.analysis.search.meaning import renamed
from annotations.analysis.search.syntax import MAX_CHARACTERS
from annotations.models.layers import Layer
from annotations.models.projects import Project
from annotations.models.replays import StoredList


class FactName(models.Model):
    """Such as "made:Marine" or "moment:supply-block"; for label 7, "team:7" or "model:7"."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="fact_names", db_index=False)
    text = models.CharField(max_length=80)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "text"], name="one_fact_name")]

    @classmethod
    def ids(cls, project_id: int, texts: Collection[str]) -> dict[str, int]:
        """The id of each of these texts that the project has."""
        return dict(
            cls.objects.filter(project=project_id, text__in=texts).values_list("text", "id")
        )

    @classmethod
    def ensure(cls, project_id: int, texts: Collection[str]) -> dict[str, int]:
        """The id of each text, after adding those that are new. Needs the project's lock."""
        ids = cls.ids(project_id, texts)
        new = (FactName(project_id=project_id, text=text) for text in sorted({*texts} - ids.keys()))
        return ids | {row.text: row.id for row in FactName.objects.bulk_create(new)}


class Fact(models.Model):
    """In a player's game, one kind of thing began at least once. Times are on the in-game clock."""

    stored_list = models.ForeignKey(StoredList, models.CASCADE, related_name="facts")
    name = models.ForeignKey(FactName, models.CASCADE, related_name="+", db_index=False)
    first = models.FloatField()
    last = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["name", "stored_list", "first", "last"])]

    @classmethod
    def store(cls, project_id: int, times: Mapping[tuple[int, str], Sequence[float]]) -> None:
        """Stores when things began, given by list id and name. Needs the project's lock."""
        ids = FactName.ensure(project_id, {name for _, name in times})
        rows = [(pk, ids[name], min(own), max(own)) for (pk, name), own in times.items()]
        # Plain SQL, because making a hundred model objects would add a fifth to an import.
        with connection.cursor() as cursor:
            for batch in (rows[start : start + 200] for start in range(0, len(rows), 200)):
                cursor.execute(
                    f'INSERT INTO {cls._meta.db_table} (stored_list_id, name_id, "first", "last") '
                    f"VALUES {', '.join(['(%s, %s, %s, %s)'] * len(batch))}",
                    [value for row in batch for value in row],
                )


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


class PlayerState(models.Model):
    """A player's workers, army and so on at each whole minute."""

    stored_list = models.OneToOneField(
        StoredList, models.CASCADE, primary_key=True, related_name="player_state"
    )
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    minutes = models.BinaryField(help_text="See `analysis.minutes`.")


class PlayerMeasures(models.Model):
    stored_list = models.OneToOneField(
        StoredList, models.CASCADE, primary_key=True, related_name="player_measures"
    )
    measures = models.BinaryField(help_text="`Summary.measures`.")
    moments = models.JSONField(help_text="[kind, start, end, cost, swing] for each, worst first.")
    verdict = models.TextField(default="")
    curve = models.BinaryField(default=b"", help_text="Evenly spaced win chances, in percent.")
    build = models.BinaryField(help_text="See `questions.definitions.pack_build`.")


class LabelFacts(models.Model):
    """A layer's labels for one player's game."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="label_facts", db_index=False)
    stored_list = models.ForeignKey(StoredList, models.CASCADE, related_name="label_facts")
    whose = models.CharField(
        max_length=24, help_text='"model", "team", or for an annotator\'s own, such as "user 5".'
    )
    source = models.CharField(max_length=80, help_text="Empty if the model has no answer.")
    stamp = models.CharField(max_length=16, help_text="Of the labels, and then of the model.")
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

    @classmethod
    def follow_renaming(
        cls, project: Project, field: str, names: Mapping[str, str], labels: Sequence[str] = ()
    ) -> None:
        """Puts new names in the project's searches. `field` is "opening", or a layer's name."""
        for search in cls.objects.filter(project=project) if names else ():
            query = renamed(search.query, field, names, labels)
            # One that would be too long stays, and says which name it misses.
            if query != search.query and len(query) <= MAX_CHARACTERS:
                cls.objects.filter(id=search.id).update(query=query)
