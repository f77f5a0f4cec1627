"""The home that knows who you are."""

from django.urls import reverse

from annotations.models import PlayerMeasures
from annotations.services.players import own
from tests import factories, jobs
from tests.game.test_players import HANDLE, OPPONENT, page_of, played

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
    assert "Plans are Labelr’s estimates, by the starter model." in page.text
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


def test_the_game_page_puts_the_member_first_and_else_the_loser(api, project, owner, teammate):
    replay = played(project, 1).replay
    winner = replay.lists.get(result="win")
    own.answer(user=owner, project=project, handle=winner.handle)
    for user, first in ((owner, "win"), (teammate, "loss")):
        page = api(user).get(reverse("report", args=[replay.id]))
        assert page.context["reader_first"][0]["result"] == first


def test_my_games_makes_the_result_the_members_own(api, project, owner):
    rows, client = [played(project, day) for day in range(1, 5)], api(owner)
    library, button = reverse("library", args=[project.id]), 'name="set" value="player:{}"'
    assert "player:" + HANDLE not in client.get(library).text
    own.answer(user=owner, project=project, handle=HANDLE)
    assert button.format(HANDLE) in client.get(library).text
    page = client.get(library, {"q": "result:loss", "set": f"player:{HANDLE}"}, follow=True)
    assert page.context["games"] == [row.result for row in rows].count("loss") < len(rows)
    assert button.format("") + ' aria-pressed="true"' in page.text


def test_replays_sort_by_when_they_were_played(api, project, owner):
    for day in (2, 1, 3):
        played(project, day)
    library = reverse("library", args=[project.id])
    assert 'href="?sort=-played"' in api(owner).get(library).text
    rows = api(owner).get(library, {"sort": "-played"}).context["rows"]
    assert [replay.played_at.day for replay, _ in rows] == [3, 2, 1]


def test_an_unbeaten_opponent_is_called_so(api, project, owner):
    for row in played(project, 1).replay.lists.all():
        text = page_of(api(owner), row, **OPPONENT).text
        assert ("Nothing has beaten them" in text) == (row.result == "win")
