"""`labelr import --watch`, and a mistyped project."""

import os
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from labelr.cli import main, watching
from labelr.cli.importing import Outcome
from tests.factories import game_bytes
from tests.processes import Site


def test_a_file_is_taken_once_it_is_whole_and_only_once(tmp_path):
    def take(paths):
        for path in paths:
            whole = path.read_bytes() == b"whole"
            yield Outcome(str(path), "added" if whole else "failed")

    looks = watching.watch([tmp_path], take, pause=lambda _: None)

    def after(count):
        return [(one.name[-11], one.state) for _ in range(count) for one in next(looks)]

    assert after(1) == []
    (tmp_path / "deep").mkdir()
    slow = tmp_path / "deep" / "a.SC2Replay"
    slow.write_bytes(b"wh")
    assert after(4) == []
    slow.write_bytes(b"whole")
    assert after(1) == []
    assert after(30) == [("a", "added")]
    (tmp_path / "b.sc2replay").write_bytes(b"bad")
    (tmp_path / "c.SC2Replay.writeCacheBackup").write_bytes(b"whole")
    assert after(30) == [("b", "failed")]


@pytest.mark.processes
def test_the_command_stores_the_replays_and_zips_that_appear(tmp_path):
    folder = tmp_path / "replays"
    folder.mkdir()
    with Site(tmp_path / "site", PYTHONUNBUFFERED="1") as site:
        watcher = site.start("import", folder, "--watch")
        watcher.wait_until(lambda: "Watching" in watcher.output, "the watch to begin")
        (folder / "new.SC2Replay").write_bytes(game_bytes())
        watcher.wait_until(lambda: "1 added" in watcher.output, "the replay to be taken")
        os.mkfifo(folder / "a pipe.SC2Replay")
        with ZipFile(folder / "pack.zip", "w") as pack:
            pack.writestr("one.SC2Replay", game_bytes(1))
            pack.writestr("two.SC2Replay", game_bytes(2))
        watcher.wait_until(lambda: "2 added" in watcher.output, "the zip to be taken")
        count = "from annotations.models import Replay; print(Replay.objects.count())"
        assert site.shell(count).strip() == "3"


def test_a_new_project_is_announced_with_the_others(project, replay, tmp_path, monkeypatch):
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    (tmp_path / "empty").mkdir()
    told = CliRunner().invoke(main, ["import", str(tmp_path / "empty"), "--project", "defualt"])
    assert "Made a new project, 'defualt'. There is already: default." in told.output
    (tmp_path / "a.SC2Replay").write_bytes(game_bytes())
    told = CliRunner().invoke(main, ["import", str(tmp_path / "a.SC2Replay"), "--watch"])
    assert "--watch takes folders" in told.output
