"""Copies every table from one database to another, of the same kind or not."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import CharField, FloatField, ForeignKey, IntegerField, Model, TextField

SIDE = "backup"
BATCH = 100
PLAIN = (CharField, FloatField, ForeignKey, IntegerField, TextField)
# Logins and lock-outs belong to the running server.
LEFT_OUT = ("sessions", "axes")


@contextmanager
def side_database(file: Path) -> Iterator[str]:
    """Opens an SQLite file beside the main database, and gives its alias."""
    wanted = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": file,
        "OPTIONS": {"init_command": "PRAGMA synchronous=OFF; PRAGMA cache_size=-100000"},
    }
    connections.settings[SIDE] = connections.configure_settings({"default": wanted})["default"]
    try:
        yield SIDE
    finally:
        connections[SIDE].close()
        del connections[SIDE], connections.settings[SIDE]


@contextmanager
def snapshot() -> Iterator[None]:
    """All reads see one moment, and no writer waits. `atomic` would take SQLite's write lock."""
    with connection.cursor() as cursor:
        repeatable = connection.vendor == "postgresql"
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if repeatable else "BEGIN")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def stored_models() -> list[type[Model]]:
    return [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model._meta.app_label not in LEFT_OUT
    ]


def _rows(model: type[Model], source: str, into: BaseDatabaseWrapper) -> Iterator[list[Any]]:
    fields = model._meta.concrete_fields
    # Most of the millions of values are numbers and text, which every database takes as they are.
    changed = [(place, one) for place, one in enumerate(fields) if not isinstance(one, PLAIN)]
    stored = model._base_manager.using(source).order_by()
    for row in map(list, stored.values_list(*(one.attname for one in fields)).iterator(BATCH)):
        for place, field in changed:
            row[place] = field.get_db_prep_save(row[place], into)
        yield row


def copy_all(source: str, target: str) -> None:
    """Replaces the target's rows. Call it in a transaction: foreign keys are checked at its end."""
    into, models = connections[target], stored_models()
    with into.cursor() as cursor:
        for statement in into.ops.sql_flush(no_style(), [m._meta.db_table for m in models]):
            cursor.execute(statement)
        for model in models:
            # Plain SQL, because the ORM would stamp `auto_now` fields with today's date.
            fields = model._meta.concrete_fields
            columns = ", ".join(into.ops.quote_name(field.column) for field in fields)
            table, marks = (
                into.ops.quote_name(model._meta.db_table),
                ", ".join(["%s"] * len(fields)),
            )
            rows = _rows(model, source, into)
            while batch := list(islice(rows, BATCH)):
                cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", batch)
        for statement in into.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
