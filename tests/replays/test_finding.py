"""Replays in folders and zips, as people really keep them."""

import os
import struct
import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from annotations.replays import (
    MAX_FILE_BYTES,
    ReplayError,
    find_in_upload,
    find_replays,
)
from tests.caps import capped


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := BytesIO(), "w", method) as pack:
        for name, data in files.items():
            pack.writestr(name, data)
    return buffer.getvalue()


def contents(entries):
    """Each entry's bytes, or its error's code."""
    found = {}
    for entry in entries:
        try:
            found[entry.name.replace("\\", "/")] = entry.read()
        except ReplayError as error:
            found[entry.name.replace("\\", "/")] = error.code
    return found


def test_folders_and_packs_with_litter(tmp_path, monkeypatch):
    pack = {
        "Runde 1/größe.sc2replay": b"3",
        "__MACOSX/Runde 1/._größe.sc2replay": b"litter",
        ".DS_Store": b"litter",
        "finals.ZIP": zipped({"d.SC2Replay": b"4"}),
    }
    files = {
        "a.SC2REPLAY": b"1",
        "._a.SC2REPLAY": b"litter",
        "notes.txt": b"litter",
        "경기/deep/b.SC2Replay": b"2",
        "pack.zip": zipped(pack),
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    monkeypatch.chdir(tmp_path)
    assert contents(find_replays(["."])) == {
        "a.SC2REPLAY": b"1",
        "경기/deep/b.SC2Replay": b"2",
        "pack.zip/Runde 1/größe.sc2replay": b"3",
        "pack.zip/finals.ZIP/d.SC2Replay": b"4",
    }


def test_a_named_path_always_gets_an_answer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "download").write_bytes(b"1")
    (tmp_path / "nothing").mkdir()
    with (tmp_path / "huge.SC2Replay").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert contents(find_replays(["download", "nothing", "missing", "huge.SC2Replay"])) == {
        "download": b"1",
        "nothing": "no_replays",
        "missing": "unreadable",
        "huge.SC2Replay": "too_large",
    }


@pytest.mark.parametrize("form", [str, Path])
def test_one_path_needs_no_list(tmp_path, form):
    (tmp_path / "a.SC2Replay").write_bytes(b"1")
    assert [entry.read() for entry in find_replays(form(tmp_path))] == [b"1"]


def test_a_path_that_cannot_be_looked_at_is_refused():
    assert list(contents(find_replays(["x" * 5000])).values()) == ["unreadable"]


def test_a_pipe_is_refused_unopened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkfifo("a.SC2Replay")
    os.mkfifo("b.zip")
    refused = {"a.SC2Replay": "unreadable", "b.zip": "unreadable"}
    assert contents(find_replays(".")) == contents(find_replays(list(refused))) == refused


ONE = {"a.SC2Replay": b"replay"}
UPLOADS = {
    "cut off": (lambda: zipped(ONE)[:-9], {"p.zip": "bad_zip"}),
    "no replays": (lambda: zipped({"a.txt": b""}), {"p.zip": "no_replays"}),
    "one damaged": (
        lambda: zipped(ONE | {"b.SC2Replay": b"2"}, zipfile.ZIP_STORED).replace(
            b"replay", b"ruined"
        ),
        {"p.zip/a.SC2Replay": "bad_zip", "p.zip/b.SC2Replay": b"2"},
    ),
    "one too large": (
        lambda: zipped(ONE | {"b.SC2Replay": bytes(MAX_FILE_BYTES + 1)}),
        {"p.zip/a.SC2Replay": b"replay", "p.zip/b.SC2Replay": "too_large"},
    ),
    "bomb": (
        lambda: zipped({f"{i}.SC2Replay": bytes(MAX_FILE_BYTES // 2) for i in range(3)}),
        {"p.zip": "too_large"},
    ),
    "too deep": (
        lambda: zipped({"q.zip": zipped({"r.zip": zipped(ONE)})}),
        {"p.zip/q.zip/r.zip": "too_large"},
    ),
}


@pytest.mark.parametrize("name", UPLOADS)
def test_faulty_zips(name):
    make, expected = UPLOADS[name]
    assert contents(find_in_upload(BytesIO(make()), "p.zip")) == expected


def test_an_uploaded_replay_is_itself_whatever_its_name():
    assert contents(find_in_upload(BytesIO(b"MPQ"), "a\udcff.SC2Replay")) == {
        "a?.SC2Replay": b"MPQ"
    }


def test_the_zips_inside_a_zip_share_its_allowance():
    inner = zipped({"a.SC2Replay": bytes(MAX_FILE_BYTES // 2)})
    upload = BytesIO(zipped({f"{i}.zip": inner for i in range(25)}))
    with capped(megabytes=100, seconds=3):
        found = list(contents(find_in_upload(upload, "p.zip")).values())
    assert found[-1] == "too_large" and found.count("too_large") == 1 and len(found) <= 3


def test_a_fault_in_the_packing_is_named_once_and_stops_no_sound_replay():
    hundred = zipped({f"{i}.zip": zipped(ONE) for i in range(100)})
    upload = BytesIO(zipped({f"{i}.zip": hundred for i in range(100)} | ONE))
    sound, refused = find_in_upload(upload, "p.zip")
    assert (sound.name, refused.name) == ("p.zip/a.SC2Replay", "p.zip/0.zip/0.zip")
    with pytest.raises(ReplayError, match=r"nested 2 deep.* 9,999 more"):
        refused.read()

    unusual = zipped({f"{i}.SC2Replay": b"1" for i in range(50)}, zipfile.ZIP_BZIP2)
    assert contents(find_in_upload(BytesIO(unusual), "p.zip")) == {"p.zip/0.SC2Replay": "bad_zip"}
    damaged = zipped({f"{i}.zip": b"PK" for i in range(50)})
    assert contents(find_in_upload(BytesIO(damaged), "p.zip")) == {"p.zip/0.zip": "bad_zip"}


def listing(count):
    """A zip whose table of contents has this many entries, and says that it has one."""
    one = zipped({"a.SC2Replay": b""})
    start = one.index(b"PK\x01\x02")
    table = one[start:-22] * count
    return one[:start] + table + struct.pack("<4s4xHHIIxx", b"PK\x05\x06", 1, 1, len(table), start)


@pytest.mark.parametrize("count", [200_001, 1_000_000])
def test_too_many_entries_are_refused_before_they_are_listed(count):
    upload = BytesIO(listing(count))
    with capped(megabytes=40, seconds=1):
        assert contents(find_in_upload(upload, "p.zip")) == {"p.zip": "too_large"}


def test_entries_are_counted_across_inner_zips():
    upload = BytesIO(zipped({"1.zip": listing(50), "2.zip": listing(49)}))
    assert len(list(find_in_upload(upload, "p.zip", most_entries=101))) == 99
    assert contents(find_in_upload(upload, "p.zip", most_entries=100)) == {
        "p.zip/1.zip/a.SC2Replay": b"",
        "p.zip/2.zip": "too_large",
    }
