"""Clears away what crashes and time leave, and queues the work that has fallen behind."""

from contextlib import suppress
from datetime import timedelta
from pathlib import PurePosixPath
from urllib.parse import unquote

from django.contrib.sessions.backends.db import SessionStore
from django.core.files.storage import default_storage
from django.utils import timezone

from annotations.models import Project
from annotations.services.library import files, staging
from annotations.services.questions import upkeep

DRAFTS = "unfinished"
IN_USE = "to-delete"
"""Has an empty file for each that could not be deleted, under that one's quoted name."""


def tidy() -> None:
    staging.tidy()
    old = timezone.now() - timedelta(days=1)
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(DRAFTS)[1]:
            if default_storage.get_modified_time(f"{DRAFTS}/{name}") < old:
                default_storage.delete(f"{DRAFTS}/{name}")
    finish_deleting()
    SessionStore.clear_expired()
    for project in Project.objects.all():
        upkeep.queue_if_behind(project)


def finish_deleting() -> None:
    with suppress(FileNotFoundError):
        for mark in default_storage.listdir(IN_USE)[1]:
            default_storage.delete(f"{IN_USE}/{mark}")
            name = unquote(mark)
            if name == files.path_of(sha256 := PurePosixPath(name).stem):
                files.release(sha256)  # It stays if the replay has been imported again.
            else:
                default_storage.delete(name)
