"""`labelr import` and `labelr user`, as real processes on an empty data folder."""

import pytest

from tests.factories import PASSWORD, game_bytes
from tests.processes import Site

pytestmark = pytest.mark.processes


def test_import_goes_on_past_bad_files_and_skips_what_it_has(tmp_path):
    folder = tmp_path / "spiele ü"
    (folder / "deep").mkdir(parents=True)
    (folder / "a.SC2Replay").write_bytes(game_bytes(0))
    (folder / "copy.SC2Replay").write_bytes(game_bytes(0))
    (folder / "deep" / "b.SC2REPLAY").write_bytes(game_bytes(1))
    (folder / "empty.SC2Replay").write_bytes(b"")
    site = Site(tmp_path)
    first = site.run("import", folder, tmp_path / "missing", "--project", "study", check=False)
    assert first.returncode == 1
    assert first.stdout == "Project study: 2 added, 1 already there, 2 failed.\n"
    assert "empty.SC2Replay: " in first.stderr
    assert "missing: " in first.stderr
    again = site.run("import", folder / "deep", "--project", "study")
    assert again.stdout == "Project study: 0 added, 1 already there, 0 failed.\n"


def test_user_add_and_reset(tmp_path):
    site = Site(tmp_path)
    added = site.run("user", "add", "root", "--admin", input=f"{PASSWORD}\n{PASSWORD}\n")
    assert added.stdout.endswith("root is an admin of the site.\n")
    local = site.run("user", "add", "lead", "--admin", "--project", "study", "--no-password")
    assert local.stdout == "lead is an admin of the project study.\n"
    assert "exists already" in site.run("user", "add", "lead", "--project", "other").stderr
    assert "already an account" in site.run("user", "add", "ROOT", check=False).stderr
    assert "too short" in site.run("user", "add", "x", input="abc\nabc\n", check=False).stderr
    assert site.run("user", "reset", "root").stdout.startswith("/password/")
    with site:
        site.serve("--no-worker")
        link = site.run("user", "reset", "root").stdout.strip()
        assert link.startswith(site.url)
        assert "Set password" in site.client().get(link).text


def test_names_print_where_the_console_has_a_narrow_encoding(tmp_path):
    site = Site(tmp_path, PYTHONIOENCODING="cp1252")
    assert site.run("user", "add", "선수", "--no-password").stdout.startswith(
        "선수 is an annotator"
    )


def test_user_add_lets_in_no_account_that_someone_else_made(tmp_path):
    site = Site(tmp_path)
    site.shell(
        "from annotations.services.accounts import accounts\n"
        "accounts.create_user(name='carol', password='chosen by another admin')"
    )
    refused = site.run("user", "add", "carol", "--project", "other", check=False)
    assert refused.returncode == 1 and "--existing" in refused.stderr
    added = site.run("user", "add", "carol", "--project", "other", "--existing")
    assert added.stdout == "carol is an annotator of the project other.\n"
    assert "Made a new project, 'other'." in added.stderr
