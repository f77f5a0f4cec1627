"""The list of players, and a player's page."""

import html
import re
from collections import Counter
from datetime import UTC, date, datetime
from io import BytesIO

import pytest
import sc2reader
from django.core.paginator import Paginator
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from scipy.stats import binomtest

from annotations.models import Lesson, ModelSighting, PlayerFacts, Replay, Sighting, StoredList
from annotations.replays import read_replay
from annotations.services.library import ingest
from annotations.services.players import roster
from annotations.services.players.findings import WinLoss
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView
from tests import factories, jobs
from tests.real import real_replays

HANDLE = "1-S2-1-7"
OPPONENT = {"as": "opponent"}


def played(project, day, name="Regular", league=3, race="Zerg", **options):
    """One of several games of the same player; returns their list."""
    options |= {
        "names": (name, f"Guest{day}"),
        "handles": (HANDLE, f"1-S2-1-{100 + day}"),
        "races": (race, "Terran"),
        "leagues": (league, 3),
        "mmrs": (3000 + 10 * day, 3000),
        "played_at": datetime(2026, 1, day, 12, tzinfo=UTC),
    }
    return factories.stored_replay(project, day, **options).lists.first()


def page_of(client, row, **query):
    return client.get(reverse("player", args=[row.id]), query)


def test_everyone_is_listed_once_under_their_newest_name(api, project, teammate):
    own = [played(project, 3, "Renamed"), played(project, 1), played(project, 2)]
    factories.stored_replay(project, 9, handles=("", ""), names=("Same", "Same"))

    def listed(**query):
        return api(teammate).get(reverse("players", args=[project.id]), query).context["people"]

    first, *others = listed()
    wins = [row.result for row in own].count("win")
    assert (first.name, first.games, first.wins, first.losses) == ("Renamed", 3, wins, 3 - wins)
    assert (first.best_mmr, first.last_played.day) == (3030, 3)
    assert sorted(one.name for one in others) == ["Guest1", "Guest2", "Guest3", "Same", "Same"]
    assert listed(q="regul") == listed(q=HANDLE.lower()) == [first]
    assert [one.name for one in listed(sort="played")][-2:] == ["Same", "Same"]
    assert (listed(sort="mmr")[0], listed(q="nobody", sort="?")) == (first, [])


def test_a_player_is_listed_with_the_race_that_they_play_most(api, project, teammate):
    played(project, 1)
    usual = played(project, 2).race
    assert played(project, 3, race="Protoss").race != usual
    first = api(teammate).get(reverse("players", args=[project.id])).context["people"][0]
    assert (first.race, first.games) == (usual, 3)


@pytest.mark.parametrize("order", roster.ORDERS)
def test_the_pages_of_players_hold_everyone_once(project, teammate, order):
    for day in (1, 2, 3):
        played(project, day)
    factories.stored_replay(project, 9, handles=("", ""))
    everyone = roster.Roster(ProjectView(project, teammate), "", order)
    paged = [one for page in Paginator(everyone, 2) for one in page]
    assert paged == everyone[0:99]
    assert (len(everyone), len({one.list_id for one in paged})) == (6, 6)


def test_one_game_is_said_to_be_too_few(api, project, teammate):
    page = page_of(api(teammate), played(project, 1))
    assert page.text.lower().count("too few") >= 4
    assert not re.search("Better|Worse|[0-9]%</td>", page.text)


def test_progress_counts_from_the_last_lesson_or_any_date(api, project, teammate):
    rows = [played(project, day, league=1 if day < 11 else 7) for day in range(1, 21)]
    played(project, 21, race="Protoss")
    client, url = api(teammate), reverse("player", args=[rows[0].id])
    for _ in range(2):
        client.post(url, {"day": "2026-01-11", "text": "Inject <b>more</b>"}, "multipart")
    assert Lesson.objects.get().day == date(2026, 1, 11)

    page = page_of(client, rows[5])
    progress = page.context["progress"]
    assert (progress.trend["direction"], progress.mmr) == ("rising", (3100, 3200))
    assert {change.title: change.better for change in progress.changes}["APM"]
    assert "Promoted to Grandmaster by 2026-01-11" in page.text
    assert "Inject &lt;b&gt;more" in page.text

    late = page_of(client, rows[0], since="2026-01-19").context["progress"]
    assert (late.mmr, late.promotion, late.trend, late.changes) == ((3180, 3200), None, None, [])
    halves = page_of(client, rows[0], since="").context["progress"]
    assert halves.mmr == (3010, 3200)
    assert halves.trend == client.get(reverse("api:player", args=[rows[0].id])).json()["trend"]
    assert "Write the date" in page_of(client, rows[0], since="soon").text


def test_a_player_who_stays_the_same_is_told_of_no_change(api, project, teammate):
    rows = [played(project, day) for day in range(1, 21)]
    progress = page_of(api(teammate), rows[0]).context["progress"]
    assert (progress.trend["direction"], progress.changes) == ("steady", [])


def test_any_race_can_be_chosen(api, project, teammate):
    races = ("Protoss", "Protoss", "Zerg")
    rows = [played(project, day, race=race) for day, race in enumerate(races, 1)]
    for asked, race, mmr in (("", "Protoss", 3020), ("Zerg", "Zerg", 3030), ("x", "Protoss", 3020)):
        context = page_of(api(teammate), rows[0], race=asked).context
        assert (context["career"].race, context["progress"].level) == (race, mmr)
        assert [row.name for row in context["records"]["Matchup"]] == [f"{race[0]}vT"]


def test_a_corrected_league_is_no_promotion_and_saving_the_form_keeps_it(api, project, owner):
    rows = [played(project, day, league=day + 2, minutes=1) for day in (1, 2)]
    page = page_of(api(owner), rows[0])
    assert page.context["progress"].league is None
    assert "<option selected>Platinum" in page.text and '"none" selected' not in page.text
    assert "Promoted to Platinum" in page.text
    form = {"league": "Master", "all_games": "", "from_player": ""}
    page = api(owner).post(
        reverse("correct-league", args=[rows[0].id]), form, "multipart", follow=True
    )
    assert "<option selected>Master" in page.text and "Promoted" not in page.text


def test_every_opening_is_listed(api, project, teammate):
    rows = [played(project, day) for day in range(1, 8)]
    for row, name in zip(rows, "AABCDEF", strict=True):
        PlayerFacts.objects.filter(stored_list=row).update(opening=name)
    [usual] = page_of(api(teammate), rows[0], **OPPONENT).context["matchups"]
    assert sorted(one.name for one in usual.openings) == list("ABCDEF")


def test_a_lesson_outlives_its_game_and_only_its_author_or_an_admin_deletes_it(
    api, project, owner, teammate, colleague
):
    first, second = played(project, 1), played(project, 2)
    api(teammate).post(reverse("player", args=[first.id]), {"text": "Scout"}, "multipart")
    first.replay.delete()
    url, form = reverse("player", args=[second.id]), {"delete": Lesson.objects.get().id}
    refused = api(teammate).post(url, {"day": "2026-02-30", "text": "Kept"}, "multipart")
    assert (refused.status_code, ">Kept</textarea>" in refused.text) == (400, True)
    assert api(colleague).post(url, form, "multipart").status_code == 403
    api(owner).post(url, form, "multipart")
    assert not Lesson.objects.exists()


def test_a_search_narrows_the_page_and_a_bad_one_is_explained(api, project, teammate):
    row, client = played(project, 1), api(teammate)
    played(project, 2, race="Protoss")
    assert [g.race for g in page_of(client, row, q="race:zerg").context["career"].games] == ["Zerg"]
    assert "No game of theirs matches" in page_of(client, row, q="vs:zerg").text
    bad = page_of(client, row, q="race:zreg")
    assert (bad.status_code, "Did you mean Zerg" in bad.text) == (400, True)
    assert "with <code>" not in bad.text


def test_the_links_of_a_page_that_a_search_with_or_narrows_find_its_games(api, project, teammate):
    rows = [played(project, 1), played(project, 2, league=5), played(project, 3, league=1)]
    page = page_of(api(teammate), rows[0], q="league:diamond OR mmr:3010").context
    view = ProjectView(project, teammate)
    for query in (page["career"].query, page["records"]["Matchup"][0].query):
        assert Search(view, query).found().ids == [rows[1].id, rows[0].id]


@pytest.mark.parametrize("seconds", [359.5, 360, 600, 600.5, 900, 900.5])
def test_a_game_is_found_by_the_link_of_its_own_length_alone(api, project, teammate, seconds):
    row, other = played(project, 1), played(project, 2)
    Replay.objects.filter(id=row.replay_id).update(loops=seconds * 16, loops_per_second=16)
    for other_seconds in (100, 400, 700, 1000):
        Replay.objects.filter(id=other.replay_id).update(
            loops=other_seconds * 16, loops_per_second=16
        )
        for record in page_of(api(teammate), row).context["records"]["Length"]:
            found = Search(ProjectView(project, teammate), record.query).found()
            assert len(found.ids) == record.decided


def test_plans_wait_for_a_request_once_they_could_spoil_work(api, project, owner, teammate):
    row = played(project, 1)
    factories.submitted(row, teammate, [(0, 1, "CHEESE")], layer="plan")
    factories.submitted(row, teammate, [(2240, 2400, "HARASS")], layer="episodes")
    assert "CHEESE" not in page_of(api(owner), row, **OPPONENT).text
    assert "Targets depend on each game’s plan" in page_of(api(owner), row).text
    assert not (Sighting.objects.exists() or ModelSighting.objects.exists())
    other = api(factories.member(project, "other"))
    assert "CHEESE" not in page_of(other, row, labels=1, **OPPONENT).text

    [usual] = page_of(api(owner), row, labels=1, **OPPONENT).context["matchups"]
    assert [(one.name, one.games) for one in usual.plans] == [("CHEESE", 1)]
    assert [(one.name, one.times) for one in usual.episodes] == [("HARASS", [100])]
    assert Sighting.objects.filter(user=owner).count() == 2


def test_more_games_take_no_more_queries(api, project, teammate):
    def queries():
        page_of(client, row)
        with CaptureQueriesContext(connection) as made:
            assert page_of(client, row).status_code == 200
        return len(made)

    client, row = api(teammate), played(project, 1)
    few = queries()
    for day in range(2, 9):
        played(project, day)
    assert queries() == few


@pytest.mark.parametrize(("wins", "losses"), [(6, 10), (11, 2), (5, 0), (0, 7)])
def test_a_records_range_is_wilsons(wins, losses):
    wilson = binomtest(wins, wins + losses).proportion_ci(method="wilson")
    assert WinLoss("", "", wins, losses).interval == pytest.approx(tuple(wilson), abs=1e-3)


@pytest.mark.parametrize("name", ["3f3809ca", "98a14693", "6d93b110", "de9c0718", "958e271c"])
def test_the_game_page_and_the_players_give_one_apm(api, project, teammate, name):
    path = next(path for path in real_replays() if path.name.startswith(name))
    replay = ingest.store_replay(project=project, name="a", data=path.read_bytes()).replay
    game = api(teammate).get(reverse("report", args=[replay.id])).text
    leading = re.findall(r"<dt>APM[^<]*</dt><dd>(\d+)", game)
    pages = [page_of(api(teammate), row) for row in replay.lists.all()]
    assert {page.status_code for page in pages} == {200}
    listed = [
        page.context["career"].games[0].apm for page in pages if page.context["player"].length
    ]
    assert listed == [int(apm) for apm in leading] != []


@pytest.mark.slow
def test_a_real_players_page_agrees_with_sc2reader_and_its_links_with_search(api, project, owner):
    games = {path: read_replay(path) for path in real_replays("ladder-modern")}
    players = [one for game in games.values() for one in game.players if one.handle]
    counts = Counter(one.handle for one in players)
    handle = next(one.handle for one in players if (one.mmr, counts[one.handle]) == (3274, 46))
    truth = []
    for path, game in games.items():
        if handle in [player.handle for player in game.players]:
            ingest.store_replay(project=project, name="a", data=path.read_bytes())
            replay = sc2reader.load_replay(BytesIO(path.read_bytes()), load_level=2)
            own, other = sorted(replay.players, key=lambda one: one.toon_handle != handle)
            truth.append((replay.end_time, own, other.play_race))
    assert len(truth) == 46
    truth.sort(key=lambda game: game[0])

    jobs.index(project)
    row = StoredList.objects.filter(handle=handle).first()
    context, scouted = (
        page_of(api(owner), row).context,
        page_of(api(owner), row, **OPPONENT).context,
    )
    progress, records = context["progress"], context["records"]
    ratings = [mmr for _, own, _ in truth if (mmr := own.init_data["scaled_rating"]) > 0]
    assert progress.mmr == (ratings[0], ratings[-1])
    assert progress.promotion.replay_league == truth[-1][1].highest_league
    results = Counter((f"{own.play_race[0]}v{race[0]}", own.result) for _, own, race in truth)
    for row in records["Matchup"]:
        assert (row.wins, row.losses) == (results[row.name, "Win"], results[row.name, "Loss"])

    def found(query):
        return Search(ProjectView(project, owner), query).lists()

    beaten = [row for matchup in scouted["matchups"] for row in matchup.beaten_by]
    assert len(beaten) > 5
    for row in beaten:
        assert found(f"{row.query} result:loss").count() == row.wins, row
    assert len(context["story"]) == 3
    for verb, name, wins, losses in re.findall(
        r"(wins|loses|and) (.v.) (\d+)–(\d+)", context["story"][0], re.I
    ):
        assert (int(wins), int(losses)) == (results[name, "Win"], results[name, "Loss"]), verb
    assert context["targets"].shown
    for row in (row for rows in records.values() for row in rows):
        assert found(f"{row.query} result:win").count() == row.wins, row
        assert found(f"{row.query} result:loss").count() == row.losses, row
    usual = [one for m in scouted["matchups"] for one in (*m.openings, *m.plans, *m.episodes)]
    assert len(usual) > 10
    for one in (*context["recurring"], *usual):
        assert found(one.query).count() == one.games, one.query
    moments = [
        (game.id, moment)
        for game in context["career"].games
        for report in [api(owner).get(reverse("api:report", args=[game.replay])).json()]
        for moment in report["moments"]
        if moment["player"] == StoredList.objects.get(id=game.id).player
    ]
    for one in context["recurring"]:
        games = set(found(one.query).values_list("id", flat=True))
        own = [moment for pk, moment in moments if moment["kind"] == one.kind and pk in games]
        assert one.swing * one.out_of == pytest.approx(sum(moment["swing"] for moment in own))
        assert one.costliest[0].time == max(own, key=lambda moment: moment["swing"])["start"]


def test_the_pages_address_outlives_its_game_and_a_lesson_keeps_the_filter(api, project, teammate):
    client, rows = api(teammate), [played(project, day) for day in (1, 2)]
    shown = page_of(client, rows[1], q="race:zerg,terran", since="2026-01-02").text
    target = html.unescape(re.search(r'id="lesson" method="post" action="(.*?)"', shown)[1])
    rows[1].replay.delete()
    page = client.post(target, {"text": "Scout"}, "multipart", follow=True)
    assert [lesson.text for lesson in page.context["lessons"]] == ["Scout"]
    assert (page.context["query"], page.context["since"]) == ("race:zerg,terran", date(2026, 1, 2))
    listed = client.get(reverse("players", args=[project.id])).text
    assert f'href="{target.partition("?")[0]}"' in listed
    rows[0].replay.delete()
    assert "no game of that player" in client.get(target).text


def test_a_best_mmr_of_another_race_is_marked(api, project, teammate):
    for day, race in enumerate(("Zerg", "Zerg", "Protoss"), 1):
        played(project, day, race=race)
    listed = api(teammate).get(reverse("players", args=[project.id])).text
    assert "as Protoss</small> 3,030" in listed
