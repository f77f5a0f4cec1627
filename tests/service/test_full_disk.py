"""Every page and API call that only reads still answers when the database can store nothing."""

import sqlite3

import pytest
from django.db import OperationalError, connection, transaction
from rest_framework.test import APIClient

from annotations.models import ModelSighting, Sighting
from annotations.services import owed_rows
from annotations.services.accounts import tokens
from tests.service import world as worlds
from tests.service.test_access import requests_of

# Each of these begins a change: it claims a list, or starts to set a password.
WRITES = {"editor", "adjudicate", "password-reset"}


@pytest.fixture
def world(db, monkeypatch):
    monkeypatch.setattr(owed_rows, "_owed", {})
    return worlds.build()


def full_disk(execute, sql, *rest):
    if not sql.startswith(("INSERT", "UPDATE", "DELETE")):
        return execute(sql, *rest)
    cause = sqlite3.OperationalError("database or disk is full")
    cause.sqlite_errorname = "SQLITE_FULL"
    raise OperationalError(sql[:80]) from cause


def status_of(client, url):
    with transaction.atomic():
        response = client.get(url)
        response.getvalue()
        transaction.set_rollback(True)
    return response.status_code


def test_a_full_disk_changes_the_status_of_no_read(world, api):
    secret = tokens.create(user=world.admin, name="Script")[1]
    clients = {
        "admin": api(world.admin),
        "annotator": api(world.annotator),
        "token": APIClient(headers={"Authorization": f"Token {secret}"}),
    }
    faults = []
    for who, client in clients.items():
        client.raise_request_exception = False
        for name, method, url in requests_of(world):
            if method == "GET" and name not in WRITES and (who != "token" or name == "api:me"):
                with connection.execute_wrapper(full_disk):
                    status = status_of(client, url)
                if status >= 400 and status != status_of(client, url):
                    faults.append(f"{name}, as {who}: {status}")
    assert not faults, "\n".join(faults)


def test_who_saw_which_labels_is_stored_once_there_is_room(world, api):
    admin = api(world.admin)
    report = f"/api/v1/replays/{world.project.replays.latest('id').id}/report/"
    seen = [model.objects.filter(user=world.admin) for model in (Sighting, ModelSighting)]
    with connection.execute_wrapper(full_disk):
        answers = [admin.get(report).json() for _ in range(2)]
    assert not any(rows.exists() for rows in seen)

    admin.get("/healthz")
    counts = [rows.count() for rows in seen]
    assert all(counts)
    assert answers == [admin.get(report).json()] * 2
    assert [rows.count() for rows in seen] == counts
