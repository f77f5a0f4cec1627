"""A backup that is made while people work gives everything back, on any database and store."""

import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from django.utils.crypto import salted_hmac

from tests.processes import ROOT, wait_for
from tests.service.lab import Lab, game, ok

pytestmark = pytest.mark.processes

DIGEST = """
import hashlib, json
from django.core import serializers
from labelr.backup.tables import stored_models
for model in stored_models():
    rows = serializers.serialize("python", model._base_manager.order_by("pk"))
    text = json.dumps(rows, sort_keys=True, default=repr)
    print(model._meta.label, len(rows), hashlib.sha256(text.encode()).hexdigest())
"""


def back_up_while_working(lab, file):
    """Returns a draft, and how many rounds of work had been acknowledged when the backup began."""
    draft, rounds, enough = lab.draft(lab.imported(0), player=1), [], threading.Event()

    def work():
        while not enough.wait(0.05) and (step := len(rounds) + 1) < draft["length"]:
            ok(lab.send(step))
            ok(lab.comment(draft, step))
            rounds.append(step)

    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        wait_for(lambda: len(rounds) >= 3 or working.done())
        before = len(rounds)
        try:
            lab.run("backup", file)
        finally:
            enough.set()
        working.result()
    assert len(rounds) > before
    return draft, before


@pytest.mark.parametrize("source", ["lab", "deployed"])
def test_a_backup_holds_one_moment_of_ongoing_work(request, source, tmp_path):
    lab = request.getfixturevalue(source)
    lab.serve()
    draft, acknowledged = back_up_while_working(lab, tmp_path / "backup.zip")
    lab.__exit__()

    with Lab(tmp_path / "restored") as restored:
        restored.run("restore", tmp_path / "backup.zip")
        restored.serve()
        restored.token = lab.token
        saves = len(restored.commented(draft))
        uploads = restored.get("jobs/", queue="imports")["count"] - 1
        assert saves >= acknowledged and uploads in (saves, saves + 1)
        restored.assert_holds_once(range(uploads + 1))


def test_every_row_survives_the_way_to_postgresql_and_s3_and_back(lab, tmp_path, postgresql, s3):
    lab.serve()
    for seed in range(2):
        lab.submit(lab.imported(seed))
    assert lab.ended(lab.train())["state"] == "done"
    lab.__exit__()
    lab.run("backup", tmp_path / "first.zip")
    digest = lab.shell(DIGEST)
    assert "models_ml.ModelFile 0 " not in digest and "models_ml.ModelFile " in digest

    with Lab(
        tmp_path / "moved", DATABASE_URL=postgresql.new_database(), **s3.new_bucket()
    ) as moved:
        moved.serve("--no-worker").stop()  # An empty installation may have been started once.
        moved.run("restore", tmp_path / "first.zip")
        assert moved.shell(DIGEST) == digest
        moved.run("backup", tmp_path / "second.zip")
        moved.serve()
        moved.token = lab.token
        moved.submit(moved.imported(2))
        moved.assert_holds_once(range(3))
        assert not (moved.data / "files").exists()

    back = Lab(tmp_path / "back")
    back.run("restore", tmp_path / "second.zip")
    assert back.shell(DIGEST) == digest


def test_restore_refuses_an_installation_in_use_and_a_damaged_file(lab, tmp_path):
    file = tmp_path / "backup.zip"
    lab.run("user", "add", "ada", "--no-password")
    lab.run("backup", file)
    assert "already has users" in lab.run("restore", file, check=False).stderr
    assert "Cannot write" in lab.run("backup", tmp_path / "no" / "such.zip", check=False).stderr

    empty, whole = Lab(tmp_path / "empty"), file.read_bytes()
    with ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("notes.txt", "")
    flipped = whole[:500] + bytes([whole[500] ^ 0xFF]) + whole[501:]
    for damaged in (whole[:-100], flipped, (tmp_path / "other.zip").read_bytes()):
        file.write_bytes(damaged)
        assert "is damaged, or no Labelr backup" in empty.run("restore", file, check=False).stderr
    file.write_bytes(whole)
    assert "users: 1" in empty.run("restore", file).stdout


def test_a_good_backup_is_replaced_by_no_empty_or_incomplete_one(lab, tmp_path):
    file, typo = tmp_path / "nightly.zip", Lab(tmp_path / "typo")
    (tmp_path / "a.SC2Replay").write_bytes(game(0))
    lab.run("import", tmp_path / "a.SC2Replay", "--workers", 1)
    lab.run("backup", file)
    good = file.read_bytes()

    refused = typo.run("backup", file, check=False)
    assert refused.returncode == 1 and "no data folder" in refused.stderr and not typo.data.exists()
    typo.data.mkdir()
    refused = typo.run("backup", file, check=False)
    assert refused.returncode == 1 and "no accounts and no replays" in refused.stderr

    failing = "from labelr.backup import tables; tables.copy_all = lambda *_: 1 / 0\n"
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        typo.shell(f"{failing}import labelr.backup; labelr.backup.restore({str(file)!r})")
    assert not list(typo.data.rglob("*.SC2Replay"))

    shutil.rmtree(lab.data / "files")
    partial = lab.run("backup", file, check=False)
    assert partial.returncode == 1 and "default: a.SC2Replay" in partial.stderr
    assert file.read_bytes() == good
    assert "default: a.SC2Replay" in typo.run("restore", tmp_path / "nightly.incomplete.zip").stderr


KILLED = """
import os, pathlib
from labelr.backup import archive
archive.boot.migrate = lambda side: os._exit(0)
archive.{}(pathlib.Path({!r}))
"""


def test_the_next_run_clears_what_a_killed_one_left(lab, tmp_path):
    file, new = tmp_path / "backup.zip", Lab(tmp_path / "new")
    lab.run("user", "add", "ada", "--no-password")
    for site, command, folder in ((lab, "backup", tmp_path), (new, "restore", new.data)):
        site.shell(KILLED.format(command.replace("backup", "back_up"), str(file)))
        assert list(folder.glob(".labelr*"))
        site.run(command, file)
        assert not list(folder.glob(".labelr*"))


PSEUDONYM = """
from annotations.models import Project
from annotations.services.projects import pseudonyms
print(pseudonyms.of_annotator(Project.objects.get(pk=1), "bo"))
"""


def test_pseudonyms_survive_a_restore_under_another_secret_key(lab, tmp_path):
    lab.run("user", "add", "ada", "--no-password")
    lab.run("backup", tmp_path / "backup.zip")  # Before anything was exported.
    new = Lab(tmp_path / "new")
    assert new.run("restore", tmp_path / "backup.zip").stderr == ""
    assert new.shell(PSEUDONYM) == lab.shell(PSEUDONYM)
    assert (lab.data / "secret-key").read_bytes() not in (tmp_path / "backup.zip").read_bytes()


@pytest.mark.parametrize("target", ["lab", "deployed"])
def test_a_backup_of_the_first_release_keeps_its_pseudonyms_under_its_key(request, target):
    lab, key = request.getfixturevalue(target), "k" * 50
    lab.env["LABELR_SECRET_KEY"] = key
    done = lab.run("restore", ROOT / "tests" / "stored" / "0.1.0" / "backup.zip")
    assert re.search(r"replays: [1-9].*submissions: [1-9]", done.stdout)
    assert "Updating the data" in done.stderr and "secret key" in done.stderr
    lab.env["LABELR_SECRET_KEY"] = "another" * 10
    then = salted_hmac("labelr.annotator.1", "bo", key, algorithm="sha256").hexdigest()[:10]
    assert lab.shell(PSEUDONYM) == f"annotator-{then}\n"
