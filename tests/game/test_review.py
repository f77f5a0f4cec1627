"""A review in one file: what it holds, and what it keeps back."""

import gzip
import re
from base64 import b64decode
from html import unescape
from unittest.mock import Mock

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotations.analysis.game import Analysis
from annotations.models import ModelSighting, Note, Replay, Sighting
from annotations.replays import read_replay
from annotations.services import notes
from frontend.game.review import review_of
from labelr.cli import main
from tests import factories
from tests.real import real_replays

NAMES = ("Quillon", "Žofie")


def unpacked(html):
    """With its map's data and its escaped letters in plain text."""
    scene = gzip.decompress(b64decode(re.search('id="scene-data" hidden>([^<]+)', html)[1]))
    plain = re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), html)
    return re.sub(r"data:[^\"]+", "", unescape(plain)) + scene.decode()


def review(client, replay, **query):
    return client.get(reverse("review", args=[replay.id]), query)


def test_hidden_names_are_nowhere_in_the_file_or_its_name(api, project, owner):
    replay = factories.stored_replay(project, names=NAMES)
    notes.add_note(replay=replay, author=owner, time=9, text="QUILLONS scout never met žofie")
    handles = [row.handle for row in replay.lists.all()]
    shown, hidden = (
        review(api(owner), replay, notes=1, labels=1, **asked) for asked in ({}, {"hide_names": 1})
    )
    assert all(name in unpacked(shown.text) for name in NAMES)
    assert f"{owner.username} ·" in shown.text
    everything = (unpacked(hidden.text) + hidden["Content-Disposition"]).casefold()
    for private in (*NAMES, *handles, replay.file_name, replay.sha256, f"{owner.username} ·"):
        assert private.casefold() not in everything
    assert "Player 1S scout never met Player 2" in hidden.text


@pytest.mark.real_replays
@pytest.mark.parametrize("start", ["c236e639", "de9c0718", "27fec10b", "98a14693"])
def test_real_names_are_hidden_and_a_long_game_is_small(start):
    """The 1v1 of 20 minutes with most units, a 4v4, a co-op mission, and one with no tracker."""
    game = read_replay(next(path for path in real_replays() if path.name.startswith(start)))
    html = review_of(Analysis(game), None, hide_names=True).html
    text = unpacked(html)
    names = {p.name for p in game.players if p.human and not p.name.startswith("Player ")}
    assert not [name for name in names if len(name) > 3 and name in text]
    assert game.mode != "1v1" or len(html.encode()) < 1_000_000


def test_notes_and_labels_go_in_only_when_asked_for(api, owner, teammate, replay):
    factories.submitted(replay.lists.first(), teammate)
    notes.add_note(replay=replay, author=teammate, time=9, text="A late wall")
    plain = review(api(owner), replay)
    assert plain["Content-Disposition"].startswith("attachment")
    assert not re.search("MOVE|TRAIN|A late wall", unpacked(plain.text))
    assert not Sighting.objects.exists()
    assert not ModelSighting.objects.filter(user=owner).exists()
    full = review(api(owner), replay, notes=1, labels=1).text
    assert "MOVE" in full and "A late wall" in full
    assert Sighting.objects.filter(user=owner).exists()
    # Nothing in it leads back to the server, or belongs to the session.
    assert not re.search(r'(href|src|action|hx-\w+)="(/|http)|csrf', full, re.I)


def test_a_blind_game_gives_neither(api, project, teammate, colleague, replay):
    factories.configure(project, blind_percent=100)
    factories.submitted(replay.lists.first(), colleague)
    notes.add_note(replay=replay, author=colleague, time=9, text="A late wall")
    html = review(api(teammate), replay, notes=1, labels=1).text
    assert "blind for you" in html
    assert not re.search("MOVE|TRAIN|A late wall", unpacked(html))


def test_a_tried_replay_gives_its_review_from_the_form_and_from_its_page(api, owner):
    def post(games, **fields):
        files = [
            SimpleUploadedFile("a.SC2Replay", factories.game_bytes(g, names=NAMES)) for g in games
        ]
        return api(owner).post(reverse("try"), {"replay": files, **fields}, "multipart")

    direct = post([0], review="")
    again = post([], review="", hide_names="on", sent=post([0]).context["sent"])
    assert NAMES[0] in unpacked(direct.text) and NAMES[0] not in unpacked(again.text)
    assert "attachment" in again["Content-Disposition"]
    assert "of one game" in post([0, 1], review="").text
    assert post([], review="", sent="no replay").status_code == 400
    assert not Replay.objects.exists()


def test_the_command_writes_the_file_or_opens_it(project, tmp_path, monkeypatch):
    opened, game, page = [], tmp_path / "a.SC2Replay", tmp_path / "a.html"
    game.write_bytes(factories.game_bytes(names=NAMES))
    monkeypatch.setattr("labelr.cli.commands.review.project_with_models", lambda _: project)
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("labelr.cli.terminal.show_compiling", notice := Mock())

    def run(*arguments):
        return CliRunner().invoke(main, ["review", *map(str, arguments)])

    assert (run(game, "-o", page, "--hide-names").exit_code, opened) == (0, [])
    assert NAMES[0] not in unpacked(page.read_text("utf-8"))
    assert notice.called, "A first use would compile in silence."
    assert run(game).exit_code == 0
    [written] = tmp_path.glob("labelr-*/quillon-vs-žofie-*.html")
    assert opened == [written.as_uri()]

    (tmp_path / "b.SC2Replay").write_text("junk")
    for arguments, said in (
        ([game, "-o", game], "ends in .html"),
        ([tmp_path, "-o", page], "several replays"),
        ([tmp_path / "b.SC2Replay"], "b.SC2Replay: "),
        ([game, "-o", tmp_path / "missing" / "a.html"], "Cannot write"),
    ):
        done = run(*arguments)
        assert done.exit_code and said in done.output
    assert read_replay(game)


def test_a_short_name_is_hidden_in_a_language_without_spaces():
    game = read_replay(factories.game_bytes(names=("가나", "Bo")))
    note = Note(replay=Replay(loops_per_second=22.4), loop=9, text="가나가 먼저, Bo in a Bottle")
    text = unpacked(review_of(Analysis(game), None, hide_names=True, notes=[note]).html)
    assert "가나" not in text and "Player 1가 먼저, Player 2 in a Bottle" in text
