"""Uploading replays and zips, and what the worker makes of them."""

import io
import re
import zipfile
from datetime import timedelta
from pathlib import Path

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotations.models import Job, Project, Upload
from annotations.services import lists
from annotations.services.accounts import members
from annotations.services.library import deletion, files, uploads
from annotations.services.projects import projects
from tests.factories import game_bytes, stored_replay
from tests.jobs import run_queued


def upload(client, name, data, **more):
    return client.post("/api/v1/replays/", {"replay": SimpleUploadedFile(name, data), **more})


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as pack:
        for name, data in members.items():
            pack.writestr(name, data)
    return buffer.getvalue()


def test_an_upload_becomes_lists_and_its_file_comes_back(api, project, owner):
    client = api(owner)
    job = upload(client, "Partie é.SC2REPLAY", game_bytes()).json()
    waiting = Upload.objects.get().path
    assert default_storage.exists(waiting)
    run_queued()
    result = client.get(f"/api/v1/jobs/{job['id']}/").json()["result"]
    replay = client.get(f"/api/v1/replays/{result['replay']}/").json()
    listed = client.get(f"/api/v1/lists/{replay['players'][0]['id']}/").json()
    raw = client.get(f"/api/v1/lists/{listed['id']}/?raw=true").json()
    assert len(raw["actions"]) == listed["raw_length"] > len(listed["actions"]) == listed["length"]
    download = client.get(f"/api/v1/replays/{replay['id']}/file/")
    assert download.getvalue() == game_bytes()
    assert "Partie%20%C3%A9.SC2Replay" in download["Content-Disposition"]
    assert not default_storage.exists(waiting)


def test_a_bad_file_fails_alone_and_a_repeat_is_stored_once(api, project, owner):
    client = api(owner)
    for name, data in [("a", game_bytes()), ("<b>", b"<html>"), ("c", game_bytes()), ("d", b"")]:
        upload(client, f"{name}.SC2Replay", data)
    assert "Reading replays: 0 of 4" in client.get(f"/projects/{project.id}/").text
    run_queued()
    panel = client.get(f"/projects/{project.id}/uploads/").text
    assert "1 added, 1 already here, 2 could not be read" in panel
    assert "&lt;b&gt;.SC2Replay" in panel
    assert "empty" in Job.objects.get(title="d.SC2Replay").error
    assert project.replays.count() == 1
    last = Job.objects.first().id
    assert "added" not in client.post(
        f"/projects/{project.id}/uploads/", {"job": last}
    ).text.replace("?added", "")


def test_a_zip_gives_each_replay_a_job(api, project, owner):
    members = {
        "round 1/a.SC2Replay": game_bytes(0),
        "round 1/deep/b.sc2replay": game_bytes(1),
        "__MACOSX/round 1/._a.SC2Replay": b"litter",
        "bad.SC2Replay": b"not a replay",
        "notes.txt": b"",
    }
    upload(api(owner), "pack.zip", zipped(members))
    run_queued()
    assert sorted(project.replays.values_list("file_name", flat=True)) == [
        "a.SC2Replay",
        "b.sc2replay",
    ]
    for query, count in {"folder:pack": 2, "folder:deep": 1, "folder:round": 0}.items():
        assert api(owner).get("/api/v1/replays/", {"q": query}).json()["count"] == count
    assert Job.objects.get(state="failed").title == "pack.zip/bad.SC2Replay"


def test_a_damaged_zip_says_so(api, project, owner):
    upload(api(owner), "pack.zip", zipped({"a.SC2Replay": game_bytes()})[:500])
    run_queued()
    assert Job.objects.get(state="failed").error_code == "bad_zip"


def test_the_tasks_can_run_twice(api, project, owner):
    upload(api(owner), "pack.zip", zipped({"a.SC2Replay": game_bytes()}))
    run_queued()
    Job.objects.update(state="queued")
    run_queued()
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}
    assert Job.objects.filter(queue="imports").count() == 2
    assert project.replays.count() == 1


def test_too_large_a_file_is_refused_at_once(api, owner, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 100)
    assert upload(api(owner), "a.SC2Replay", b"x" * 101).status_code == 413
    assert not Job.objects.exists()


def test_only_the_projects_admins_upload(api, teammate, outsider):
    assert upload(api(teammate), "a.SC2Replay", b"x").status_code == 403
    assert upload(api(outsider), "a.SC2Replay", b"x").status_code == 404


def test_another_projects_copy_is_not_given_away(api, replay, outsider):
    upload(api(outsider), "mine.SC2Replay", game_bytes(), project="elsewhere")
    run_queued()
    result = Job.objects.get(task=uploads.IMPORT).result
    assert result["created"]
    assert result["replay"] != replay.id


def test_the_empty_page_offers_the_sample_game(api, project, owner):
    client = api(owner)
    assert "Add the sample game" in client.get(f"/projects/{project.id}/").text
    client.post(f"/projects/{project.id}/sample/")
    run_queued()
    assert project.replays.get().scripted
    assert ">scripted<" in client.get(f"/projects/{project.id}/").text


def test_a_stored_game_comes_back_without_its_file(project):
    replay = stored_replay(project, 7)
    default_storage.delete(files.path_of(replay.sha256))
    hashes = [player.actions.list_hash for player in lists.game_of(replay).players]
    assert hashes == [row.list_hash for row in replay.lists.all()]
    stored_replay(project, 7)
    assert files.read(replay.sha256) == game_bytes(7)


def test_retry_is_offered_only_while_the_upload_is_kept(api, project, owner):
    client = api(owner)
    upload(client, "bad.SC2Replay", b"not a replay")
    upload(client, "pack.zip", zipped({"bad.SC2Replay": b"nor this"}))
    upload(client, "damaged.zip", b"PK")
    run_queued()
    old, fresh = (upload(client, "good.SC2Replay", game_bytes()).json()["id"] for _ in range(2))
    Job.objects.filter(id__gte=old).update(state="cancelled")
    Upload.objects.filter(job=old).update(created_at=timezone.now() - timedelta(days=8))
    page = client.get("/jobs/").text
    assert re.findall(r'name="retry" value="(\d+)"', page) == [str(fresh)]
    assert page.count("Upload it again") == 4
    bad = Job.objects.get(title="bad.SC2Replay")
    assert client.post(f"/api/v1/jobs/{bad.id}/retry/").json()["error"]["code"] == "upload_gone"


def test_an_open_page_uploads_to_its_project_whatever_it_is_called_now(api, project, owner):
    page = api(owner).get(f"/projects/{project.id}/").text
    form = dict(re.findall(r'type="hidden" name="(project\w*)" value="([^"]*)"', page))
    Project.objects.update(name="renamed")
    for name in ("default", str(project.id)):
        members.join(project=projects.create_project(name=name), user=owner, role="admin")
    assert upload(api(owner), "a.SC2Replay", game_bytes(), **form).json()["project"] == project.id


def test_a_deleted_project_leaves_no_upload(
    api, project, owner, django_capture_on_commit_callbacks
):
    upload(api(owner), "a.SC2Replay", game_bytes())
    path = Upload.objects.get().path
    with django_capture_on_commit_callbacks(execute=True):
        deletion.delete_project(project=project)
    assert not default_storage.exists(path)


def test_a_local_admin_is_offered_the_games_own_folder(api, project, owner, monkeypatch, tmp_path):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    folder = tmp_path / "Documents/StarCraft II/Accounts/1/2-S2-1-1/Replays/Multiplayer"
    folder.mkdir(parents=True)
    for seed in (0, 1):
        (folder / f"{seed}.SC2Replay").write_bytes(game_bytes(seed))
    client, page, offer = api(owner), f"/projects/{project.id}/", "has saved 2 replays"
    assert offer not in client.get(page).text
    owner.is_superuser = True
    owner.save()
    assert offer in client.get(page).text
    assert offer not in client.get(page, REMOTE_ADDR="192.0.2.1").text
    assert client.post(f"{page}game-folder/", REMOTE_ADDR="192.0.2.1").status_code == 403
    for _ in range(2):
        client.post(f"{page}game-folder/")
    run_queued()
    assert "2 added." in client.get(page).text
