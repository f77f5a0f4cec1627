"""The home that knows who you are."""

from django.urls import reverse

from annotations.models import PlayerMeasures
from tests import factories, jobs
from tests.game.test_players import HANDLE, page_of, played

ASKED = "Is that you?"


def test_the_player_of_most_games_is_asked_about_once(api, project, owner, teammate):
    library, home = (reverse(name, args=[project.id]) for name in ("library", "my-games"))
    for day in (1, 2):
        played(project, day)
    assert ASKED not in api(owner).get(library).text
    played(project, 3)
    assert ASKED in api(owner).get(library).text
    assert ASKED not in api(owner).post(home, {"handle": ""}, "multipart", follow=True).text
    assert api(owner).get("/").url == library
    assert ASKED in api(teammate).get(library).text
    assert (
        "no game of that"
        in api(teammate).post(home, {"handle": "x"}, "multipart", follow=True).text
    )
    for seed in (4, 5, 6):
        factories.stored_replay(project, seed, handles=("", ""))
    assert ASKED not in api(teammate).get(library).text


def test_home_opens_on_the_newest_games_and_learns_of_a_new_one(api, project, owner):
    rows, client = [played(project, day) for day in (2, 1, 3)], api(owner)
    jobs.index(project)
    home = reverse("my-games", args=[project.id])
    client.post(home, {"handle": HANDLE}, "multipart")
    page = client.get("/", follow=True)
    assert [opponent.name for _, opponent, _ in page.context["rows"]] == [
        "Guest3",
        "Guest2",
        "Guest1",
    ]
    assert (
        page.context["rows"][0][2] == PlayerMeasures.objects.get(stored_list=rows[2]).verdict != ""
    )
    assert page.text.count("<polyline") == 3
    poll = {"shown": page.context["shown"]}
    assert client.get(home, poll).status_code == 204
    played(project, 4)
    assert "Guest4" in client.get(home, poll).text

    guest = page_of(client, rows[0].replay.lists.last())
    assert guest.context["as_opponent"] and not page_of(client, rows[0]).context["as_opponent"]
    assert "your games against them" in guest.text


def test_pencils_wait_until_the_project_annotates(api, project, owner):
    row, library = played(project, 1), reverse("library", args=[project.id])
    signs = ("✎", "Any state", ">Annotation</th>")
    assert not any(sign in api(owner).get(library).text for sign in signs)
    factories.opened(row, owner)
    assert all(sign in api(owner).get(library).text for sign in signs)
