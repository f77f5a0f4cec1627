"""Registers the app with Django."""

from typing import Any

from django.apps import AppConfig
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created


def _without_jit(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """Turns off PostgreSQL's JIT, which takes seconds over a search that runs in a tenth of one."""
    if connection.vendor == "postgresql":
        with connection.connection.cursor() as cursor:
            cursor.execute("SET jit = off")


class AnnotationsConfig(AppConfig):
    name = "annotations"

    def ready(self) -> None:
        connection_created.connect(_without_jit)
