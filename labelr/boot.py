"""Starts Django for a command, on a database that is up to date."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from annotations.services.errors import Refused

OWN_APPS = ("annotations", "models_ml")
MIGRATION_LOCK = 0x4C6162656C72  # "Labelr"


def limit_threads() -> None:
    """For Labelr's own processes, before NumPy loads. Our matrices are small, and its idle threads
    would spin on the cores that other requests and workers need."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def choose_settings() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelr.settings")


def set_up() -> None:
    choose_settings()
    import django
    from django.apps import apps
    from django.core.exceptions import ImproperlyConfigured

    if apps.ready:
        return
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise Refused("bad_setting", str(error)) from None


def start() -> None:
    set_up()
    from django.db import DatabaseError

    try:
        with one_at_a_time():
            if applied_migrations() != shipped_migrations():
                migrate()
    except DatabaseError as error:
        raise Refused("database_unavailable", f"Cannot open the database: {error}") from None


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Servers, workers and commands may start together, on PostgreSQL from several hosts."""
    from django.conf import settings
    from django.db import connection

    from labelr.environment import locked

    if connection.vendor == "sqlite":
        with locked(settings.DATA_DIR):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])


def shipped_migrations() -> set[tuple[str, str]]:
    """By file name, because importing them all would slow every command down."""
    from django.apps import apps
    from django.conf import settings

    return {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        if app.label not in settings.MIGRATION_MODULES
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    }


def applied_migrations(alias: str = "default") -> set[tuple[str, str]]:
    from django.db import connections
    from django.db.migrations.recorder import MigrationRecorder

    return set(MigrationRecorder(connections[alias]).applied_migrations())


def migrate(alias: str = "default") -> None:
    """Says what it does to stored data. If it is killed, the next start goes on from there."""
    from django.core.management import call_command
    from django.db import connections, transaction
    from django.db.migrations.executor import MigrationExecutor

    connection = connections[alias]

    class Executor(MigrationExecutor):
        def apply_migration(self, state: Any, migration: Any, *rest: Any, **options: Any) -> Any:
            if stored:
                print(f"  {migration}", file=sys.stderr, flush=True)
            if not migration.atomic:
                return super().apply_migration(state, migration, *rest, **options)
            # Django may commit a migration before the row that says so, and then repeat it.
            with connection.constraint_checks_disabled(), transaction.atomic(alias):
                return super().apply_migration(state, migration, *rest, **options)

    executor = Executor(connection)
    replaced = (each.replaces for each in executor.loader.disk_migrations.values())
    stored = {each for each in applied_migrations(alias) if each[0] in OWN_APPS}
    if stored - shipped_migrations().union(*replaced):
        raise Refused(
            "newer_data",
            "A newer Labelr wrote this data. Install that release, or a later one.",
        )
    newest = executor.loader.graph.leaf_nodes()
    if stored and executor.migration_plan(newest):
        print("Updating the data of an earlier release:", file=sys.stderr, flush=True)
    executor.migrate(newest)
    call_command("migrate", database=alias, verbosity=0, skip_checks=True)  # For its signals.
