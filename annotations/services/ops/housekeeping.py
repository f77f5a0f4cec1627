"""Clears away what crashes and time leave."""

from contextlib import suppress
from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.core.files.storage import default_storage
from django.utils import timezone

from annotations.services.library import derived, staging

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
