"""Rows that a read must store, such as who saw which labels. On a full disk they wait in memory,
so that the read is answered, and the first request after there is room stores them."""

import logging
import threading
from collections.abc import Iterable
from contextlib import suppress

from django.core.signals import request_started
from django.db import IntegrityError, OperationalError, transaction
from django.db.models import Model
from django.dispatch import receiver

from annotations.services.outages import DiskFull, as_outage

log = logging.getLogger(__name__)

_owed: dict[tuple[object, ...], Model] = {}
_storing = threading.Lock()


def store(rows: Iterable[Model]) -> None:
    """Stores rows of one model, except those that are there already."""
    rows = list(rows)
    try:
        _insert(rows)
    except OperationalError as error:
        if not isinstance(as_outage(error), DiskFull):
            raise
        log.warning("The disk is full. Until there is room, a restart forgets who saw which labels")
        for row in rows:
            names = (field.attname for field in row._meta.fields if field.name != "created_at")
            _owed.setdefault((type(row), *(getattr(row, name) for name in names)), row)


@receiver(request_started)
def store_owed(**_: object) -> None:
    if _owed:
        with _storing, suppress(OperationalError):
            for key, row in list(_owed.items()):
                with suppress(IntegrityError):  # What it speaks of was deleted meanwhile.
                    _insert([row])
                del _owed[key]


def _insert(rows: list[Model]) -> None:
    if rows:
        with transaction.atomic():
            type(rows[0])._default_manager.bulk_create(rows, ignore_conflicts=True)
