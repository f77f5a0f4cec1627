"""Knows which stored files are still needed, and clears away what crashes and time leave."""

import json
import re
from contextlib import suppress

from django.contrib.sessions.backends.db import SessionStore
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from annotations.models import Job
from annotations.models.jobs import UPLOADS_KEPT
from annotations.services.jobs.queueing import UNFINISHED

STAGED = re.compile(r'"(uploads/[\w-]+)"')
DRAFTS = "unfinished"


def files_of(jobs: QuerySet[Job]) -> list[str]:
    """The uploads that these jobs name, in the order in which workers will take them."""
    payloads = jobs.order_by("pk").values_list("payload", flat=True)
    return [name for payload in payloads for name in STAGED.findall(json.dumps(payload))]


def tidy() -> None:
    """An upload outlives its failed or cancelled job by a week, so that the job can be retried."""
    old = timezone.now() - UPLOADS_KEPT
    wanted = set(files_of(Job.objects.filter(state__in=UNFINISHED)))
    for folder in ("uploads", DRAFTS):
        with suppress(FileNotFoundError):
            for name in {
                f"{folder}/{file}" for file in default_storage.listdir(folder)[1]
            } - wanted:
                if default_storage.get_modified_time(name) < old:
                    default_storage.delete(name)
    SessionStore.clear_expired()
