"""The game report, the player page, trying a replay and correcting a league: pages and API."""

from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotations.api.typed import shape
from annotations.models import ModelSighting, Replay, Task
from annotations.replays import read_replay
from annotations.services.errors import Refused
from models_ml.league.history import PlayerHistory
from models_ml.services import league, summary
from models_ml.services.game_report import GameReport
from tests.factories import game_bytes, stored_replay, submitted


def upload(seed=0, **options):
    return SimpleUploadedFile(f"{seed}.SC2Replay", game_bytes(seed, **options))


def regular(day, own_league=3):
    """The options for one of several games of the same player."""
    return {
        "names": ("Regular", f"Guest{day}"),
        "handles": ("1-S2-1-7", f"1-S2-1-{100 + day}"),
        "leagues": (own_league, 3),
        "played_at": datetime(2026, 1, day, tzinfo=UTC),
    }


def assert_documented(serializer, body):
    assert serializer(body).data == body


def test_the_report_holds_everything_for_each_player(api, owner, replay):
    report = api(owner).get(reverse("api:report", args=[replay.id])).json()
    assert_documented(shape(GameReport), report)
    page = api(owner).get(reverse("report", args=[replay.id])).text
    for player in report["players"]:
        assert sum(label["share"] for label in player["attention"]["labels"]) == pytest.approx(
            1, 0.05
        )
        assert player["apm"]["raw"] >= player["apm"]["effective"] > 0
        assert player["build_order"][0]["name"] in page
        assert not any(habit["advice"] in page for habit in player["league"]["habits"])
        assert player["benchmarks"]["time"][0] == 60


def test_blind_lists_show_no_labels_stored_or_uploaded(api, project, teammate, replay):
    Task.objects.update(blind=False)
    Task.objects.filter(stored_list__player=1, layer__name__in=["actions", "plan"]).update(
        blind=True
    )
    client = api(teammate)
    client.get(reverse("api:report", args=[replay.id]), {"labels": "false"})
    assert not ModelSighting.objects.exists()
    for answer in (
        client.get(reverse("api:report", args=[replay.id])),
        client.post(reverse("api:try"), {"replay": upload()}, "multipart"),
    ):
        hidden, shown = answer.json()["players"]
        assert (hidden["blind"], hidden["attention"], hidden["plan"]) == (True, None, None)
        assert (hidden["withheld"], hidden["sources"]) == (
            ["actions", "plan"],
            {"episodes": "starter"},
        )
        assert shown["attention"]["labels"] and shown["plan"]["label"]
    assert ModelSighting.objects.count() == 4


def test_the_report_shows_gold_else_a_submission_else_the_model(
    api, owner, teammate, colleague, replay
):
    first, second = replay.lists.all()
    for row in (first, second):
        submitted(row, teammate)
    submitted(first, owner, [(0, first.length, "BUILD")], kind="gold")
    submitted(first, teammate, [(224, 448, "HARASS")], layer="episodes")

    def players(user):
        return api(user).get(reverse("api:report", args=[replay.id])).json()["players"]

    one, two = players(owner)
    assert one["sources"] == {"actions": "gold", "episodes": "submission", "plan": "starter"}
    assert [[row["label"] for row in p["attention"]["labels"]] for p in (one, two)] == [
        ["BUILD"],
        ["MOVE"],
    ]
    assert [(e["start_time"], e["end_time"], e["label"]) for e in one["episodes"]] == [
        (10, 20, "HARASS")
    ]
    assert players(teammate)[0]["sources"]["actions"] == "submission"
    assert players(colleague)[0]["sources"]["actions"] == "rules"


def test_a_report_says_what_its_replay_cannot_show(api, owner, project):
    replay = stored_replay(project, tracker=False)
    Replay.objects.update(derived="")
    report = api(owner).get(reverse("api:report", args=[replay.id])).json()
    assert (report["fights"], report["moments"], report["players"][0]["economy"]) == ([], [], None)
    assert all(part in " ".join(report["limits"]) for part in ("may be too high", "read again"))


def test_outsiders_find_nothing(api, outsider, project, replay):
    list_id, client = replay.lists.first().id, api(outsider)
    pages = {"report": replay.id, "player": list_id}
    for name, number in pages.items():
        assert client.get(reverse(name, args=[number])).status_code == 404
        assert client.get(reverse(f"api:{name}", args=[number])).status_code == 404
    for name, value in {"try": project.id, "api:try": project.name}.items():
        form = {"replay": upload(), "project": value}
        assert client.post(reverse(name), form, "multipart").status_code == 404


@pytest.mark.parametrize(
    "options", [{"minutes": 1}, {"leagues": (3, 3, 3, 3)}, {"tracker": False}, {"build": 25604}]
)
def test_unusual_games_have_pages_too(api, owner, project, options):
    replay = stored_replay(project, names=("<b>x</b>", "b", "c", "d"), **options)
    for url in (
        reverse("report", args=[replay.id]),
        reverse("player", args=[replay.lists.first().id]),
    ):
        page = api(owner).get(url)
        assert page.status_code == 200
        assert "<b>x" not in page.text


def test_trying_a_replay_stores_nothing(api, teammate):
    page = api(teammate).post(reverse("try"), {"replay": upload()}, "multipart")
    assert "90% range" in page.text
    assert not Replay.objects.exists()


@pytest.mark.parametrize("name", ["try", "api:try", "api:combine"])
def test_a_bad_or_missing_file_is_explained(api, teammate, name):
    bad = SimpleUploadedFile("notes.txt", b"hello")
    answer = api(teammate).post(reverse(name), {"replay": bad}, "multipart")
    assert (answer.status_code, "notes.txt" in answer.text) == (400, True)
    assert api(teammate).post(reverse(name), {}, "multipart").status_code == 400


@pytest.mark.parametrize(("name", "days"), [("try", 1), ("try", 3), ("api:combine", 3)])
def test_a_broken_file_is_named_and_stops_no_other(api, teammate, name, days):
    files = [upload(day, **regular(day)) for day in range(1, days + 1)]
    files.insert(days // 2, SimpleUploadedFile("cut.SC2Replay", game_bytes()[:2000]))
    answer = api(teammate).post(reverse(name), {"replay": files}, "multipart")
    assert answer.status_code == 200
    assert "cut.SC2Replay is left out" in answer.text
    assert "Regular" in answer.text


def test_uploaded_games_combine_and_a_copy_counts_once(api, teammate):
    def files():
        own = [upload(day, races=("Zerg", "Terran"), **regular(day)) for day in (1, 2, 3, 3)]
        return {"replay": [*own, upload(9)]}

    history = api(teammate).post(reverse("api:combine"), files(), "multipart").json()
    assert_documented(shape(PlayerHistory), history)
    assert (history["player"], history["games_combined"]) == ("Regular", 3)
    assert history["warnings"] == ["The player is not in 1 of the 4 games."]
    assert "3 games together" in api(teammate).post(reverse("try"), files(), "multipart").text
    assert "Regular, from 3 games" in summary.combined_text(history)


def test_habits_of_a_player_of_several_races_say_whose_they_are():
    games = [
        read_replay(game_bytes(day, races=(race, "Terran"), **regular(day)))
        for day, race in enumerate(("Zerg", "Zerg", "Protoss"), 1)
    ]
    history = league.combine_games(games, "", None)
    assert history["warnings"] == ["The habits are from the games as Zerg alone: 2 of 3."]
    assert "habits" not in summary.combined_text(history)


def test_a_file_that_is_left_out_is_named_whatever_it_is_called(api, teammate):
    files = [upload(day, **regular(day)) for day in (1, 2)]
    files.append(SimpleUploadedFile("bad habits.SC2Replay", b"no replay"))
    page = api(teammate).post(reverse("try"), {"replay": files}, "multipart")
    assert "bad habits.SC2Replay is left out" in page.text


def test_combining_says_who_could_be_meant():
    games = [read_replay(game_bytes(1, **regular(1)))]
    assert league.combine_games(games, " REGULAR ", None)["player"] == "Regular"
    with pytest.raises(Refused, match="Regular"):
        league.combine_games(games, "nobody", None)
    twins = [read_replay(game_bytes(1, **regular(1) | {"names": ("Twin", "Twin")}))]
    with pytest.raises(Refused, match="1-S2-1-7 or 1-S2-1-101"):
        league.combine_games(twins, "Twin", None)


def test_the_player_page_shows_a_trend_with_a_fixed_number_of_queries(api, owner, project):
    def visit():
        client.get(reverse("player", args=[first.id]))  # This indexes new games' labels.
        with CaptureQueriesContext(connection) as queries:
            assert client.get(reverse("player", args=[first.id])).status_code == 200
        return len(queries)

    client, first = api(owner), stored_replay(project, 1, **regular(1, 1)).lists.first()
    queries = visit()
    for day in range(2, 9):
        stored_replay(project, day, **regular(day, 1 if day < 5 else 7))
    assert visit() == queries
    history = client.get(reverse("api:player", args=[first.id])).json()
    assert [game["played_at"][8:10] for game in history["games"]] == [
        f"0{d}" for d in range(8, 0, -1)
    ]
    assert history["trend"]["direction"] == "rising"
    assert "Trend       rising: +" in summary.combined_text(history)


def test_an_admin_corrects_a_league_and_undoes_it(api, owner, teammate, project):
    replays = [stored_replay(project, day, **regular(day)) for day in (1, 2)]
    own = project.lists.filter(name="Regular")
    url, report = (
        reverse("api:list-league", args=[own[0].id]),
        reverse("api:report", args=[replays[0].id]),
    )

    def leagues():
        return [list(rows.values_list("league", flat=True)) for rows in (own, project.replays)]

    before = api(owner).get(report).json()["players"][0]["league"]
    assert api(teammate).put(url, {"league": "Master"}, "json").status_code == 403
    assert api(owner).put(url, {"league": "Wood"}, "json").status_code == 400
    answer = api(owner).put(url, {"league": "Master"}, "json").json()
    assert answer == {"league": "Master", "replay_league": "Gold"}
    assert leagues() == [[6, 3], [6, 3]]
    after = api(owner).get(report).json()["players"][0]["league"]
    assert (after["recorded"], after["probabilities"]) == ("Master", before["probabilities"])

    api(owner).post(
        reverse("correct-league", args=[own[0].id]),
        {"league": "none", "all_games": ""},
        "multipart",
    )
    assert leagues() == [[None, None], [3, 3]]
    page = api(owner).get(reverse("report", args=[replays[0].id])).text
    assert page.count('<option value="none" selected>') == 1
    api(owner).delete(url + "?all_games=true")
    assert leagues() == [[3, 3], [3, 3]]
