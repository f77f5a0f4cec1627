"""Settings from the environment, and the first start on a data folder."""

import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from runpy import run_module

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.files.base import ContentFile

from annotations.services.ops import progress
from labelr import environment
from labelr.server.storage import DurableStorage
from tests.processes import ROOT, Site


@pytest.fixture
def settings_with(monkeypatch, tmp_path):
    def read(**env):
        for name, value in {"LABELR_DATA_DIR": str(tmp_path), **env}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.delitem(sys.modules, "labelr.settings", raising=False)
        return run_module("labelr.settings")

    return read


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://ada:hunter2@host/labelr"),
        ("DATABASE_URL", "postgres://ada:hunter2@host"),
        ("DATABASE_URL", "postgres://ada:hunter2@host:port/labelr"),
        ("REDIS_URL", "localhost:6379"),
        ("LABELR_URL", "labelr.example.org"),
        ("LABELR_URL", "https://example.org/labelr?page=1"),
        ("LABELR_URL", "https://example.org/../labelr"),
        ("LABELR_SECRET_KEY", "hunter2"),
        ("LABELR_LOG_FORMAT", "xml"),
        ("LABELR_API_CALLS_PER_MINUTE", "0"),
        ("LABELR_S3_BUCKET", "s3://bucket"),
    ],
)
def test_a_malformed_value_is_rejected_by_name_and_not_repeated(settings_with, name, value):
    with pytest.raises(ImproperlyConfigured, match=name) as caught:
        settings_with(**{name: value})
    assert "hunter2" not in str(caught.value)


def test_a_public_address_sets_host_origin_and_cookies(settings_with):
    found = settings_with(LABELR_URL="https://Labelr.example.org:8443/")
    assert "Labelr.example.org" in found["ALLOWED_HOSTS"]
    assert found["CSRF_TRUSTED_ORIGINS"] == ["https://labelr.example.org:8443"]
    assert found["SESSION_COOKIE_SECURE"]
    assert not settings_with(LABELR_URL="http://lab-pc:8000")["SESSION_COOKIE_SECURE"]


def test_a_sub_path_keeps_its_cookies_to_itself_and_sets_no_hsts_for_the_host(settings_with):
    found = settings_with(LABELR_URL="https://example.org:443/tools/labelr/")
    assert found["CSRF_TRUSTED_ORIGINS"] == ["https://example.org"]
    assert found["SESSION_COOKIE_PATH"] == found["CSRF_COOKIE_PATH"] == "/tools/labelr/"
    assert "SECURE_HSTS_SECONDS" not in found


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize("earlier", [[], ["labelr.sqlite3", "labelr.sqlite3-wal"]])
def test_others_cannot_read_the_data_in_a_folder_that_they_can(settings_with, tmp_path, earlier):
    tmp_path.chmod(0o755)
    for name in earlier:
        (tmp_path / name).touch(mode=0o644)
    settings_with(DATABASE_URL="")
    DurableStorage(location=tmp_path / "files").save("replays/a", ContentFile(b""))
    with closing(sqlite3.connect(tmp_path / "labelr.sqlite3")) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (c)")
        readable = [each.name for each in tmp_path.iterdir() if each.stat().st_mode & 0o077]
    assert readable == ["lock"]


def test_a_data_folder_that_cannot_be_made_is_named(settings_with, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ImproperlyConfigured, match="Cannot write to the data folder"):
        settings_with(LABELR_DATA_DIR=str(tmp_path / "file" / "data"))


def test_those_who_start_together_get_one_private_secret(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        (secret,) = set(pool.map(environment.stored_secret, [tmp_path] * 8))
    assert len(secret) >= 50
    assert sys.platform == "win32" or (tmp_path / "secret-key").stat().st_mode & 0o077 == 0


@pytest.mark.processes
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_commands_may_start_together_on_nothing(tmp_path, request, database):
    site = Site(tmp_path)
    if database == "postgresql":
        site.env["DATABASE_URL"] = request.getfixturevalue("postgresql").new_database()
    with site:
        started = [site.start("user", "add", name, "--no-password") for name in "abc"]
        assert [process.wait() for process in started] == [0, 0, 0], [p.output for p in started]


@pytest.mark.processes
def test_data_from_a_newer_release_is_left_alone(tmp_path):
    site = Site(tmp_path)
    site.run("user", "add", "ada", "--no-password")
    with closing(sqlite3.connect(site.data / "labelr.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) "
            "VALUES ('annotations', '9999_future', '2099-01-01')"
        )
    done = site.run("token", "ada", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: A newer Labelr")


KILLED_BEFORE_THE_RECORD = """
import os
from labelr import boot
boot.set_up()
from django.db.migrations.recorder import MigrationRecorder
MigrationRecorder.record_applied = lambda *_: os._exit(0)
boot.start()
"""


@pytest.mark.processes
def test_a_migration_that_is_killed_at_its_very_end_runs_again(tmp_path):
    site = Site(tmp_path)
    shutil.unpack_archive(ROOT / "tests" / "stored" / "0.1.0" / "data.zip", site.data)
    assert "annotations.0002" in site.python("-c", KILLED_BEFORE_THE_RECORD).stderr
    assert "annotations.0002" in site.run("token", "ada").stderr
    assert site.run("token", "ada").stderr == ""


def test_a_long_migration_counts_aloud(monkeypatch, capsys):
    monkeypatch.setattr(progress, "EVERY_SECONDS", 0)
    assert list(progress.counted("ab", 2000, "replays")) == ["a", "b"]
    assert capsys.readouterr().err.endswith("replays: 1 of 2,000\n")
