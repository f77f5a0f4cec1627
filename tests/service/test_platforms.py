"""What differs on Windows, as far as Linux can show it. `.ci/windows.py` has the rest."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.files.storage import FileSystemStorage, default_storage

from annotations.services.library import files, game_folder
from annotations.services.ops import housekeeping
from labelr.cli import as_a_shell_would, main
from labelr.server import storage

USER = "drive_c/users/steamuser"


@pytest.mark.parametrize(
    "documents",
    [
        "disk/Dokumente",
        "home/OneDrive - School/Dokumente",
        f"home/.local/share/Steam/steamapps/compatdata/27/pfx/{USER}/Documents",
        f"home/.var/app/com.valvesoftware.Steam/.local/share/Steam/steamapps/compatdata/27/pfx/{USER}/Documents",
        f"home/Games/battlenet/{USER}/My Documents",
        f"home/Games/umu/umu-default/{USER}/Documents",
        f"disk/my games/{USER}/Documents",
    ],
)
def test_the_games_folder_is_found(documents, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr("platformdirs.user_documents_path", lambda: tmp_path / "disk/Dokumente")
    lutris = tmp_path / "home/.local/share/lutris/games/battlenet-1.yml"
    lutris.parent.mkdir(parents=True)
    lutris.write_text(f"game:\n  exe: Battle.net.exe\n  prefix: {tmp_path}/disk/my games\n")
    assert game_folder.find() is None
    accounts = tmp_path / documents / "StarCraft II/Accounts"
    (accounts / "1/2-S2-1-1/Replays/Multiplayer").mkdir(parents=True)
    (accounts / "1/2-S2-1-1/Replays/Multiplayer/a.SC2Replay").touch()
    assert game_folder.find() == game_folder.GameFolder(accounts, 1)


def test_a_file_that_was_open_goes_later_unless_it_is_wanted_again(replay, monkeypatch):
    def refuse(*_):
        raise PermissionError

    files.keep("ab" * 32, b"held by no project")
    names = [files.path_of(replay.sha256), files.path_of("ab" * 32)]
    with monkeypatch.context() as windows:
        windows.setattr(storage, "sys", SimpleNamespace(platform="win32"))
        windows.setattr(FileSystemStorage, "delete", refuse)
        for name in names:
            default_storage.delete(name)
    housekeeping.finish_deleting()
    assert [default_storage.exists(name) for name in names] == [True, False]
    assert default_storage.listdir(housekeeping.IN_USE) == ([], [])


def test_wildcards_name_files_and_leave_a_query_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", "/home")
    for name in ("[a] 1.SC2Replay", "[a] 2.SC2Replay", "a 3.SC2Replay"):
        Path(name).touch()

    def given(command, *arguments):
        return list(as_a_shell_would(main.commands[command], list(arguments)))

    assert given("import", "[a] *", "b*", "~/x") == [
        "[a] 1.SC2Replay",
        "[a] 2.SC2Replay",
        "b*",
        "/home/x",
    ]
    assert given("search", "player:$HOME", "a*") == ["player:$HOME", "a*"]
