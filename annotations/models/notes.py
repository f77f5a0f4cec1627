"""What members write down about a game or a player. It is free text, and no label."""

from django.conf import settings
from django.db import models

from annotations.models.projects import Project
from annotations.models.replays import Replay, StoredList


class Note(models.Model):
    """At one time of one game."""

    replay = models.ForeignKey(Replay, models.CASCADE, related_name="notes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    loop = models.PositiveIntegerField()
    text = models.CharField(max_length=2000)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["loop", "id"]

    @property
    def time(self) -> float:
        return round(self.loop / self.replay.loops_per_second, 2)


class Lesson(models.Model):
    """A coach's notes and targets for a player, on one day."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="lessons")
    handle = models.CharField(max_length=80, blank=True)
    stored_list = models.ForeignKey(
        StoredList, models.CASCADE, null=True, related_name="+", help_text="If there is no handle."
    )
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    day = models.DateField()
    text = models.CharField(max_length=2000, blank=True)
    race = models.CharField(max_length=8, blank=True, help_text="That the targets are for.")
    targets = models.JSONField(
        default=list, help_text="[aim, opponent's race, kind of game, number, since] for each."
    )

    class Meta:
        ordering = ["-day", "-id"]
        indexes = [models.Index(fields=["project", "handle"])]


class OwnHandle(models.Model):
    """A member's answer to whether one of the project's players is them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    handle = models.CharField(max_length=80, blank=True, help_text="Empty if they said no.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_own_handle")]
