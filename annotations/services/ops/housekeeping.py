"""Clears away what crashes and time leave, and queues the work that has fallen behind."""

from contextlib import suppress
from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.core.files.storage import default_storage
from django.utils import timezone

from annotations.models import Project
from annotations.services.library import derived, staging
from annotations.services.questions import upkeep

DRAFTS = "unfinished"


def tidy() -> None:
    staging.tidy()
    old = timezone.now() - timedelta(days=1)
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(DRAFTS)[1]:
            if default_storage.get_modified_time(f"{DRAFTS}/{name}") < old:
                default_storage.delete(f"{DRAFTS}/{name}")
    SessionStore.clear_expired()
    derived.queue_outdated()
    for project in Project.objects.all():
        upkeep.queue_if_behind(project)
