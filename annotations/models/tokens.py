"""An API token. Only its hash and first characters are stored."""

from datetime import datetime

from django.db import models
from knox.models import AbstractAuthToken


class Token(AbstractAuthToken):  # type: ignore[misc]
    class Scope(models.TextChoices):
        FULL = "full", "Everything that you can do"
        PREDICTION = "prediction", "Prediction only"

    id: "models.BigAutoField[int, int]" = models.BigAutoField(primary_key=True)
    digest: "models.CharField[str, str]" = models.CharField(max_length=128, unique=True)
    name: "models.CharField[str, str]" = models.CharField(max_length=80)
    scope: "models.CharField[str, str]" = models.CharField(
        max_length=10, choices=Scope.choices, default=Scope.FULL
    )
    last_used_at: "models.DateTimeField[datetime | None, datetime | None]" = models.DateTimeField(
        null=True
    )

    class Meta:
        ordering = ["-id"]
