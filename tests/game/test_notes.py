"""Members' notes at a time of a game."""

import pytest
from django.urls import reverse

from annotations.models import Note
from annotations.services import notes
from annotations.services.errors import Refused
from tests import factories


@pytest.fixture
def send(api, replay):
    return lambda user, **form: api(user).post(
        reverse("notes", args=[replay.id]), form, "multipart"
    )


def test_a_note_is_stored_once_and_read_by_the_other_members(
    api, send, teammate, colleague, replay
):
    for _ in range(2):
        send(teammate, milliseconds=62_500, text=" <b>Scout</b>\r\nnow ")
    note = Note.objects.get()
    assert (note.time, note.text) == (62.5, "<b>Scout</b>\nnow")
    page = api(colleague).get(reverse("report", args=[replay.id])).text
    assert 'href="?t=62.5"' in page
    assert "&lt;b&gt;Scout" in page


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"text": " \n"}, "Write the note"),
        ({"text": "x" * 2001}, "at most 2000"),
        ({"text": "a\0b"}, "Null"),
        ({"text": "Late", "milliseconds": 10**9}, "from 0:00 to"),
    ],
)
def test_a_bad_note_is_refused_with_its_cause(send, teammate, form, cause):
    answer = send(teammate, **form)
    assert (answer.status_code, cause in answer.text) == (400, True)
    assert not Note.objects.exists()


def test_only_the_author_or_an_admin_deletes(send, project, owner, teammate, colleague, replay):
    first, second, elsewhere = (
        notes.add_note(replay=game, author=teammate, time=time, text="Mine")
        for game, time in ((replay, 1), (replay, 2), (factories.stored_replay(project, 1), 3))
    )
    assert send(colleague, delete=first.id).status_code == 403
    for user, note in ((teammate, first), (teammate, first), (owner, second), (owner, elsewhere)):
        assert send(user, delete=note.id).status_code == 200
    assert list(Note.objects.all()) == [elsewhere]


def test_a_game_takes_only_so_many(teammate, replay):
    Note.objects.bulk_create(
        Note(replay=replay, author=teammate, loop=loop, text="x") for loop in range(notes.MOST)
    )
    with pytest.raises(Refused, match="Delete some"):
        notes.add_note(replay=replay, author=teammate, time=1, text="One more")
