"""A project's replays and their action lists. Bulky values have tables of their own."""

from django.db import models

from annotations.models.projects import Project


class Replay(models.Model):
    class State(models.TextChoices):
        NEW = "new", "Not begun"
        STARTED = "started", "In progress"
        FINISHED = "finished", "Finished"
        GOLD = "gold", "Adjudicated"

    SEARCHED_CHARACTERS = 640  # Of four bytes each, they still fit an entry of a PostgreSQL index.

    project = models.ForeignKey(Project, models.CASCADE, related_name="replays")
    sha256 = models.CharField(max_length=64, db_index=True)
    file_name = models.CharField(max_length=255)
    folders = models.CharField(max_length=255, default="", help_text="Such as /pack/round 1/.")
    version = models.CharField(max_length=24)
    build = models.PositiveIntegerField()
    map_name = models.CharField(max_length=200, help_text="The same for all games on the map.")
    map_id = models.CharField(max_length=80, default="", help_text="Whatever the language.")
    map_in_file = models.CharField(max_length=200, default="")
    map_in_english = models.BooleanField(default=False)
    identity = models.CharField(max_length=64, default="", help_text="The same for twins.")
    twin_of = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="twins",
        help_text="The other file of this game, which counts in its place.",
    )
    derived = models.CharField(
        max_length=100, default="", help_text="The versions of what was computed from the file."
    )
    mode = models.CharField(max_length=16)
    standard = models.BooleanField(help_text="False for games that are kept out of training.")
    scripted = models.BooleanField(default=False)
    played_at = models.DateTimeField(null=True)
    loops = models.PositiveIntegerField()
    end_loop = models.PositiveIntegerField(null=True, help_text="When the game was decided.")
    loops_per_second = models.FloatField()
    warnings = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    # Summaries of the replay's lists, so that the library filters and sorts on one table.
    matchup = models.CharField(max_length=40)
    league = models.PositiveSmallIntegerField(null=True, help_text="The highest player's.")
    search_text = models.TextField()
    state = models.CharField(max_length=10, choices=State.choices, default=State.NEW)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "sha256"], name="one_replay")]
        indexes = [
            models.Index(fields=["project", "map_name"]),
            models.Index(fields=["project", "matchup"]),
            models.Index(fields=["project", "league"]),
            models.Index(fields=["project", "loops"]),
            models.Index(fields=["project", "build", "version"]),
            models.Index(fields=["project", "played_at"]),
            models.Index(fields=["project", "state"]),
            models.Index(fields=["project", "identity"]),
            models.Index(fields=["project", "map_id", "map_in_file", "map_in_english", "map_name"]),
            models.Index(fields=["project", "derived"]),
            # A search then reads this alone, and not rows that lie between the bulky values.
            models.Index(fields=["project", "id", "search_text"]),
        ]

    @property
    def seconds(self) -> float:
        """The game's length on its in-game clock."""
        return self.loops / self.loops_per_second


class ReplayData(models.Model):
    """What the reader knows of a game besides its action lists."""

    replay = models.OneToOneField(Replay, models.CASCADE, primary_key=True, related_name="data")
    content = models.BinaryField()


class StoredList(models.Model):
    """One player's action list in one project. Its actions are in `ListData` and never change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="lists")
    replay = models.ForeignKey(Replay, models.CASCADE, related_name="lists")
    player = models.PositiveSmallIntegerField(help_text="The game's own player number.")
    name = models.CharField(max_length=200)
    handle = models.CharField(max_length=80, blank=True)
    folded_name = models.CharField(max_length=200, default="", help_text="For searching.")
    race = models.CharField(max_length=16)
    opponent_race = models.CharField(max_length=16, default="", help_text="In a duel.")
    human = models.BooleanField()
    result = models.CharField(max_length=10, blank=True)
    replay_league = models.PositiveSmallIntegerField(null=True, help_text="As the file has it.")
    league = models.PositiveSmallIntegerField(
        null=True, help_text="1 (Bronze) to 7 (Grandmaster): the file's, or an admin's correction."
    )
    mmr = models.IntegerField(null=True)
    apm = models.IntegerField(null=True, help_text="As the game's score screen shows it.")
    length = models.PositiveIntegerField(help_text="Clean actions.")
    raw_length = models.PositiveIntegerField()
    list_hash = models.CharField(max_length=64, db_index=True)
    reader_version = models.PositiveSmallIntegerField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["replay", "player"], name="one_list")]
        indexes = [
            # The list of players reads this alone.
            models.Index(fields=["project", "handle", "human", "replay", "mmr", "folded_name"]),
            models.Index(fields=["project", "name"]),
            models.Index(fields=["project", "folded_name"]),
        ]


class ListData(models.Model):
    stored_list = models.OneToOneField(
        StoredList, models.CASCADE, primary_key=True, related_name="data"
    )
    content = models.BinaryField()


class LeagueCorrection(models.Model):
    """An admin's correction of a player's league, for the games that are imported after it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="league_corrections")
    handle = models.CharField(max_length=80)
    league = models.PositiveSmallIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "handle"], name="one_correction")]
