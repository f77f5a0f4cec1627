"""What stands behind people's names: their pseudonyms, and who vouches for an account."""

import secrets

from django.conf import settings
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver

from annotations.models.projects import Project


def new_key() -> str:
    return secrets.token_hex(32)


class PseudonymKeys(models.Model):
    """Stored with the project, so that its pseudonyms outlive a restore or a new secret key."""

    project = models.OneToOneField(
        Project, models.CASCADE, primary_key=True, related_name="pseudonym_keys"
    )
    annotators = models.CharField(max_length=64, default=new_key)
    players = models.CharField(max_length=64, default=new_key)


@receiver(post_save, sender=Project)
def make_keys(instance: Project, created: bool, using: str, **_: object) -> None:
    """Now, not at the first export, so that every backup of the project holds them."""
    if created:
        PseudonymKeys.objects.using(using).create(project=instance)


class Vouch(models.Model):
    """The server's operator made this account, and no project's admin has been able to enter it."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+"
    )
