"""Finding and deleting replays, and the progress page."""

import random
import re

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from annotations.models import Project
from annotations.services import id_sets
from annotations.services.annotation import drafts, queue
from annotations.services.errors import Refused
from annotations.services.library import files, ingest
from tests.factories import actions_layer, game_bytes, stored_replay, submitted


@pytest.fixture
def games(project):
    return [
        stored_replay(
            project, 1, names=("Ünë", "<i>Two"), races=("Zerg", "Protoss"), leagues=(2, 3)
        ),
        stored_replay(project, 2, races=("Terran", "Terran"), leagues=(6, 6), minutes=2),
    ]


def found(client, **filters):
    return [row["id"] for row in client.get("/api/v1/replays/", filters).json()["results"]]


def test_the_longest_names_still_fit_the_search_index(api, owner, project):
    luck = random.Random(0)  # PostgreSQL would compress a text that repeats.
    wide = ["".join(chr(luck.randrange(0x20000, 0x2A000)) for _ in range(300)) for _ in range(10)]
    names = tuple(name[:60] for name in wide[:8])
    data = game_bytes(minutes=1, names=names, leagues=(None,) * 8, map_name=wide[8])
    replay = ingest.store_replay(project=project, name=wide[9], data=data).replay
    assert found(api(owner), q=names[7]) == [replay.id]


def test_search_filters_and_sorting(api, owner, games):
    client, (first, second) = api(owner), [game.id for game in games]
    assert found(client, q="üNË") == found(client, matchup="PvZ") == [first]
    assert found(client, q=games[1].sha256[:10]) == found(client, league="Master") == [second]
    assert found(client, q="%") == found(client, version="1.0") == found(client, map="?") == []
    assert found(client, version=games[0].version[:3], map=games[0].map_name)[0] == first
    assert found(client, sort="length") == found(client, sort="-league") == [second, first]
    assert client.get("/api/v1/replays/", {"sort": "secret"}).status_code == 400


def test_state_is_the_teams_for_admins_and_their_own_for_annotators(
    api, project, owner, teammate, games
):
    first, second = games
    for row in first.lists.all():
        submitted(row, owner, kind="gold")
    queue.next_annotation(layer=actions_layer(project), user=teammate)
    assert found(api(owner), state="gold") == found(api(teammate), state="new") == [first.id]
    assert (
        found(api(owner), state="started") == found(api(teammate), state="started") == [second.id]
    )
    assert found(api(teammate), state="gold") == []
    assert "gold" not in api(teammate).get(f"/projects/{project.id}/").text.replace("Gold", "")


def test_an_annotators_imported_work_counts_as_submitted(api, project, teammate, games):
    first, second = games
    submitted(first.lists.first(), teammate)
    client = api(teammate)
    assert (found(client, state="finished"), found(client, state="new")) == (
        [first.id],
        [second.id],
    )
    players = client.get(f"/api/v1/replays/{first.id}/").json()["players"]
    assert [one["your_state"] for one in players] == ["submitted", None]


def test_names_stay_text_and_outsiders_find_nothing(api, project, owner, outsider, games):
    assert "&lt;i&gt;Two" in api(owner).get(f"/projects/{project.id}/").text
    assert found(api(outsider), q="two") == []
    assert api(outsider).get("/api/v1/replays/?project=default").status_code == 404


@pytest.mark.parametrize("path", ["/projects/{}/", "/projects/{}/progress/", "/api/v1/replays/"])
def test_queries_do_not_grow_with_the_rows(api, project, owner, teammate, path):
    client, counts = api(owner), []
    for seeds in ([0], [1, 2, 3]):
        for seed in seeds:
            submitted(stored_replay(project, seed).lists.first(), teammate)
        client.get(path.format(project.id))
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path.format(project.id)).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_deleting_work_asks_first_and_says_what_would_go(api, project, owner, teammate, replay):
    submitted(replay.lists.first(), teammate)
    client, url = api(owner), f"/api/v1/replays/{replay.id}/"
    error = client.delete(url).json()["error"]
    assert (error["details"]["people"], error["details"]["submissions"]) == (["teammate"], 1)
    page = client.get(f"/projects/{project.id}/replays/delete/", {"replay": replay.id}).text
    assert "Work by teammate" in page
    submitted(replay.lists.last(), teammate)
    assert client.delete(f"{url}?confirm=1").status_code == 409
    assert client.delete(f"{url}?confirm=2").status_code == 204
    assert not actions_layer(project).submissions.exists()


def test_a_file_goes_with_the_last_project_that_holds_it(
    api, project, owner, outsider, django_capture_on_commit_callbacks
):
    ours, theirs = (
        stored_replay(project, 9),
        stored_replay(Project.objects.get(name="elsewhere"), 9),
    )
    kept = []
    for user, replay in ((owner, ours), (outsider, theirs)):
        with django_capture_on_commit_callbacks(execute=True):
            api(user).delete(f"/api/v1/replays/{replay.id}/")
        kept.append(default_storage.exists(files.path_of(replay.sha256)))
    assert kept == [True, False]


def confirm(client, url):
    """Opens the page, and gives a function that presses its button."""
    page = client.get(url).text
    form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page))
    return page, lambda: client.post(url, form, follow=True).text


def test_deleting_all_that_match_deletes_what_was_shown(api, project, owner, teammate, games):
    submitted(games[1].lists.first(), owner)
    page, press = confirm(api(owner), f"/projects/{project.id}/replays/delete/?all=1&state=started")
    assert "Delete 1 replay?" in page
    submitted(games[0].lists.first(), teammate)
    later = stored_replay(project, 3)
    assert "Deleted 1 replay." in press()
    assert "already deleted" in press()
    assert list(project.replays.all()) == [games[0], later]


def test_deleting_is_refused_if_the_work_is_no_longer_what_was_shown(
    api, project, owner, teammate, games
):
    first = submitted(games[0].lists.first(), owner)
    _, press = confirm(api(owner), f"/projects/{project.id}/replays/delete/?all=1")
    first.delete()
    submitted(games[1].lists.first(), teammate)
    answer = press()
    assert "Nothing was deleted" in answer
    assert "Work by teammate" in answer
    assert project.replays.count() == 2


def test_deleting_mentions_assignments(api, project, owner, teammate, replay):
    lists = [row.id for row in replay.lists.all()]
    api(owner).post(f"/projects/{project.id}/assign/", {"list": lists, "person": teammate.id})
    page, _ = confirm(api(owner), f"/projects/{project.id}/replays/delete/?all=1")
    assert "2 assignments to teammate will be withdrawn" in page


def test_deleting_asks_before_notes_go(api, project, owner, teammate, replay):
    replay.notes.create(author=teammate, loop=9, text="Scout here")
    project.lessons.create(author=owner, handle="2-S2-1-1", day="2025-01-01", text="Expand")
    assert (
        api(owner).delete(f"/api/v1/replays/{replay.id}/").json()["error"]["details"]["work"] == 1
    )
    assert api(owner).delete(f"/api/v1/projects/{project.id}/?confirm=1").status_code == 409

    url = f"/projects/{project.id}/replays/delete/?replay={replay.id}"
    page, press = confirm(api(owner), url)
    assert "No export holds notes" in page and "export them" not in page
    press()
    assert "already deleted" in api(owner).get(url, follow=True).text


@given(st.sets(st.integers(1, 60)))
def test_ids_survive_a_form(ids):
    assert id_sets.parsed(id_sets.written(ids)) == sorted(ids)


@pytest.mark.parametrize("text", ["1-", "5-3", "x", "1-9999999", "²"])
def test_a_garbled_list_of_ids_is_refused(text):
    with pytest.raises(Refused):
        id_sets.parsed(text)


def test_deleting_a_project_needs_its_name(api, project, owner, replay):
    submitted(replay.lists.first(), owner)
    url = f"/projects/{project.id}/settings/delete/"
    mark = api(owner).get(url).context["losses"].mark
    api(owner).post(url, {"name": "wrong", "mark": mark})
    assert Project.objects.exists()
    api(owner).post(url, {"name": "default", "mark": mark})
    assert not Project.objects.exists()


def test_progress_shows_work_skips_and_comments(api, project, owner, teammate, colleague, replay):
    comments = [{"action": 0, "text": "<b>Odd</b>"}]
    submitted(replay.lists.first(), teammate, active_seconds=90, comments=comments)
    drafts.skip(
        annotation=queue.next_annotation(layer=actions_layer(project), user=colleague),
        reason="Too long",
    )
    report = api(owner).get(f"/api/v1/projects/{project.id}/progress/").json()
    people = {row["name"]: row for row in report["people"]}
    assert (report["lists"], report["begun"], report["finished"]) == (2, 1, 0)
    assert (people["teammate"]["minutes_per_list"], people["colleague"]["skipped"]) == (1.5, 1)
    page = api(owner).get(f"/projects/{project.id}/progress/").text
    assert "Too long" in page
    assert "&lt;b&gt;Odd" in page


def test_untimed_work_does_not_lower_the_minutes_a_list(api, project, owner, teammate, replay):
    for row, seconds in zip(replay.lists.all(), (120, 0), strict=True):
        submitted(row, teammate, active_seconds=seconds)
    submitted(row, owner, active_seconds=0)
    people = api(owner).get(f"/api/v1/projects/{project.id}/progress/").json()["people"]
    assert [person["minutes_per_list"] for person in people] == [None, 2]


def test_the_library_and_progress_agree_on_what_is_finished(
    api, project, owner, teammate, colleague, replay
):
    def shown():
        finished = api(owner).get(f"/api/v1/projects/{project.id}/progress/").json()["finished"]
        return project.replays.get().state, finished

    def change(**settings):
        api(owner).patch(f"/api/v1/projects/{project.id}/", settings, format="json")

    for row in replay.lists.all():
        submitted(row, teammate)
    assert shown() == ("started", 0)
    change(overlap_percent=0)
    assert shown() == ("finished", 2)
    change(overlap_percent=100)
    submitted(replay.lists.first(), colleague)
    assert shown() == ("started", 1)
    submitted(replay.lists.last(), owner, kind="gold")
    assert shown() == ("finished", 2)
