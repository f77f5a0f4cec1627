"""An API token. Only its hash and first characters are stored."""

from django.db import models
from knox.models import AbstractAuthToken


class Token(AbstractAuthToken):  # type: ignore[misc]
    class Scope(models.TextChoices):
        FULL = "full", "Everything that you can do"
        PREDICTION = "prediction", "Prediction only"

    id = models.BigAutoField(primary_key=True)
    digest = models.CharField(max_length=128, unique=True)
    name = models.CharField(max_length=80)
    scope = models.CharField(max_length=10, choices=Scope.choices, default=Scope.FULL)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
