"""Compare and the opening explorer on stored games. Their statistics are tested on their own."""

import csv
import html
import io
import re
from statistics import mean, median

import numpy as np
import pytest
from click.testing import CliRunner
from statsmodels.stats.power import TTestIndPower

from annotations.analysis import pace
from annotations.analysis.effects import Grouping
from annotations.analysis.game import Analysis
from annotations.analysis.measures import Measure, label_block, of_labels
from annotations.analysis.openings import Builds, Step, beside_median
from annotations.models import PlayerFacts, Sighting
from annotations.services.lists import actions_of, game_of
from annotations.services.projects import labels
from annotations.services.questions import comparison
from frontend.queries import counted
from labelr.cli import main
from tests.factories import stored_replay, submitted


def steps_of(row):
    return next(
        one.steps for one in Analysis(game_of(row.replay)).summaries if one.player == row.player
    )


def test_measures_and_sources_are_put_in_words():
    assert Measure("", "", "share").shown(-3e-17) == "0%"
    assert counted(["actions: 5 by crf:1", "plan: 2 by starter"]) == (
        "Action labels: 5 estimated by Segmenter v1. Plans: 2 estimated by the starter model."
    )
    assert counted(["plan: by starter"]) == "Plans are Labelr’s estimates, by the starter model."
    assert counted(["trips: adjudicated, else submitted, else by trips:2"]) == (
        "Labels of trips are your team’s where there are any, and otherwise Labelr’s estimates, "
        "by Trips v2."
    )


def test_conditions_are_offered_and_read_in_words(api, project, owner, lists):
    asked = {"q": "race:zerg moment:supply-block"}
    text = api(owner).get(f"/projects/{project.id}/openings/", asked).text
    assert '"moment:behind-in-army">fall behind in army' in text
    assert all(part in text for part in ("Conditions:", ">as Zerg<", ">had a supply block<"))


def test_the_explorer_names_opponents_and_says_why_it_has_no_answer(api, project, owner, lists):
    url = f"/projects/{project.id}/openings/"
    page = api(owner).get(url)
    for game in page.context["found"].examples:
        other = project.lists.filter(replay=game.replay_id).exclude(id=game.list_id).get()
        assert f"{game.name} vs {other.name}</a>" in page.text
    against = next(link for one, _, link in page.context["named"] if one.name)
    assert "tried against it fewer than 5 times" in api(owner).get(url + against).context["best"]


def test_sequences_that_are_not_significant_come_last(api, project, owner, lists):
    submitted(lists[0], owner, kind="gold")
    page = api(owner).get(f"/projects/{project.id}/compare/", {"a": "race:zerg", "all": 1})
    sequences = [" > " in one.row["measure"] for one in page.context["rows"]]
    assert sequences == sorted(sequences) and set(sequences) == {False, True}
    assert "adjudicated (1)" in page.text and "gold (" not in page.text


def test_compare_gives_each_groups_values_examples_and_sources(ask, api, project, owner, lists):
    submitted(lists[0], owner, kind="gold")
    result = ask(owner, "compare/", a="race:zerg")
    assert (result["a"]["games"], result["b"]["games"]) == (3, 3)
    (apm,) = (row for row in result["rows"] if row["measure"] == "Raw APM")
    zerg = [row for row in lists if row.race == "Zerg"]
    assert apm["a"] == pytest.approx(mean(pace.rates(actions_of(row))[0] for row in zerg))
    for example in apm["examples"]:
        row = project.lists.get(id=result["games"][example["row"]]["list_id"])
        assert (row in zerg) == (example["group"] == "a")
        assert example["value"] == pace.rates(actions_of(row))[0]
    assert "actions: 5 by rules, 1 adjudicated" in result["labels"]

    download = api(owner).get(f"/api/v1/projects/{project.id}/compare.csv", {"a": "race:zerg"})
    rows = list(csv.DictReader(io.StringIO(download.getvalue().decode("utf-8-sig"))))
    assert len(rows) == len(result["rows"])
    assert {"replay", "rules (5), gold (1)"} <= {row["source"] for row in rows}
    page = api(owner).get(f"/projects/{project.id}/compare/", {"a": "race:zerg"}).text
    assert "3 games of 3 players" in page
    link = re.search(r'href="([^"]*compare\.csv[^"]*)"', page)[1].replace("&amp;", "&")
    assert api(owner).get(link).getvalue().count(b"\n") == len(rows) + 1


def test_only_examples_that_are_shown_count_as_seen(
    api, project, owner, teammate, lists, monkeypatch
):
    monkeypatch.setattr(comparison, "_FEW_GAMES", 1)
    for row in lists:
        submitted(
            row, teammate, [(0, row.id % 6 + 1, "TRAIN"), (row.id % 6 + 1, row.length, "MOVE")]
        )
    client, url = api(owner), f"/projects/{project.id}/compare"
    client.get(f"/api/v1{url}.csv", {"a": "zerg"})
    client.get(f"{url}/", {"a": "zerg", "topic": "habits"})
    assert not Sighting.objects.exists()
    client.get(f"{url}/", {"a": "zerg", "topic": "actions"})
    assert Sighting.objects.exists()


def test_an_empty_group_is_named(ask, api, project, owner, games):
    assert "second group" in ask(owner, "compare/", 400, a="zerg", b="map:x")["error"]["message"]
    page = api(owner).get(f"/projects/{project.id}/compare/", {"a": "map:x", "b": "map:y"})
    assert "The first group has no games." in page.text


def test_the_command_and_its_figure_say_whose_labels_count(games, monkeypatch):
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    for format in ("text", "svg"):
        told = CliRunner().invoke(main, ["compare", "race:zerg", "-race:zerg", "--format", format])
        assert "Action labels: 6 estimated by rules" in told.output


def test_the_explorer_counts_what_was_built_next(ask, api, project, owner, lists):
    zerg = [lists[0], lists[4]]
    first = ask(owner, "openings/", q="race:zerg")
    assert (first["matchup"], first["era"], first["games"]) == ("ZvP", 12, 2)
    assert [(one["matchup"], one["games"]) for one in first["pairings"]] == [("ZvP", 2), ("ZvT", 1)]
    path = [steps_of(zerg[0])[0].words]
    rows = [row for row in zerg if steps_of(row)[0].words == path[0]]
    (step,) = (one for one in first["next"] if one["name"] == path[0])
    assert step["games"] == len(rows) == ask(owner, "openings/", matchup="ZvP", path=path)["games"]
    assert step["time"] == pytest.approx(median(steps_of(row)[0].time for row in rows), abs=0.06)
    assert step["win_rate"] == mean(row.result == "win" for row in rows)
    assert ask(owner, "openings/", matchup="ZvP", path=["Nexus"])["games"] == 0
    url = f"/api/v1/projects/{project.id}/openings/?path=Hatchery,Extractor"
    assert "Repeat `path`" in api(owner).get(url).json()["error"]["message"]
    assert ask(owner, "openings/", matchup="TvT")["next"] == []
    page = (
        api(owner).get(f"/projects/{project.id}/openings/", {"matchup": "ZvP", "path": path}).text
    )
    link = re.search(r'href="([^"]*openings\.csv[^"]*)"', page)[1].replace("&amp;", "&")
    assert f"ZvP,12,{path[0]},next," in api(owner).get(link).getvalue().decode()


def test_a_build_stands_beside_the_others_of_its_match_up(api, owner, lists):
    answer = api(owner).get(f"/api/v1/lists/{lists[0].id}/build/").json()
    own, other = steps_of(lists[0])[0], steps_of(lists[4])
    row = next(step for step in answer["steps"] if step["name"] == own.words)
    theirs = next(step.time for step in other if step.words == own.words)
    assert (answer["games"], row["time"], row["median"]) == (1, own.time, theirs)
    assert "1 other ZvP game" in api(owner).get(f"/lists/{lists[0].id}/build/").text


def test_edited_definitions_name_old_and_new_games(ask, api, project, owner, games):
    client, url = api(owner), f"/projects/{project.id}/openings/definitions/"
    page = client.get(url).text
    form = {
        key: re.findall(rf'name="{key}" value="([^"]*)"', page)
        for key in ("mark", "place", "race", "name")
    }
    form["rule"] = re.findall(r'name="rule"[^>]*>([^<]*)<', page)
    new = form["race"].index("Zerg")
    form["name"][new], form["rule"][new] = "Any pool", "Spawning Pol"
    refused = client.post(url, form).text
    assert "Did you mean “Spawning Pool”" in refused
    assert 'value="Any pool"' in refused
    form["rule"][new] = "Spawning\r\nPool\r\n"
    assert client.post(url, form).status_code == client.post(url, form).status_code == 302
    stored_replay(project, 4, races=("Zerg", "Terran"))
    assert ask(owner, "search/", q='opening:"any pool"')["count"] == 4

    form["name"][new] = "From a stale page"
    assert "Someone has changed the openings" in client.post(url, form).text
    book = ask(owner, "openings/definitions/")
    book["definitions"] = []
    assert client.put(f"/api/v1{url}", book, format="json").status_code == 200
    assert [one["name"] for one in ask(owner, "openings/")["openings"]] == [None]


def opened(client, link):
    return client.get(html.unescape(link))


def links(page, pattern):
    return re.findall(rf'href="([^"]*)"[^>]*>{pattern}<', page)


def test_a_link_opens_as_many_games_as_it_said(api, project, owner, lists):
    stored_replay(project, 4, races=("Zerg", "Zerg"))
    against_a_computer = stored_replay(project, 5, races=("Zerg", "Protoss"))
    project.replays.filter(id=against_a_computer.id).update(mode="computer")
    PlayerFacts.objects.filter(stored_list__replay=against_a_computer).update(matchup="")
    against_a_computer.lists.filter(race="Protoss").update(human=False)
    client, url = api(owner), f"/projects/{project.id}/"
    assert "6 games</strong> in 5 replays" in client.get(url, {"q": "zerg"}).text

    for path in ([], [steps_of(lists[0])[0].words], [one.words for one in steps_of(lists[0])[:5]]):
        page = client.get(f"{url}openings/", {"matchup": "ZvP", "path": path, "q": "win or loss"})
        found = page.context["found"]
        assert opened(client, links(page.text, r"\d games?")[0]).context["games"] == found.games
        for one in filter(lambda one: one.name, found.openings):
            assert opened(client, links(page.text, one.name)[0]).context["games"] == one.games

    page = client.get(f"{url}compare/", {"a": "race:zerg"})
    for group, name in (("a", "race:zerg"), ("b", "all other games")):
        said = page.context["result"][group]["games"]
        assert opened(client, links(page.text, name)[0]).context["games"] == said

    submitted(lists[0], owner, kind="gold")
    state = project.replays.get(id=lists[0].replay_id).state
    page = client.get(url, {"q": "zerg", "state": state})
    download = opened(client, links(page.text, "Download CSV")[0]).getvalue()
    assert download.count(b"\n") - 1 == page.context["games"] == 1


def test_the_explorer_says_what_beats_an_opening(api, project, owner, lists, monkeypatch):
    monkeypatch.setattr("frontend.views.openings.ENOUGH_GAMES", 2)
    client, url = api(owner), f"/projects/{project.id}/openings/"
    PlayerFacts.objects.filter(matchup="ZvP").update(opening="Pool first")
    PlayerFacts.objects.filter(matchup="PvZ").update(opening="Four-gate")
    (link,) = links(client.get(url, {"matchup": "ZvP"}).text, r"What beats it\?")
    page = opened(client, url + link)
    rate = mean(row.result == "win" for row in lists if row.race == "Protoss")
    assert page.context["found"].matchup == "PvZ"
    assert f"Four-gate has won {rate:.0%} of 2 games against Pool first." in page.text


@pytest.mark.parametrize("rule", ["Hatchery before Spawning Pool", "Hatchery before Extractor"])
def test_saved_searches_follow_a_renamed_opening(ask, api, project, owner, games, rule):
    client, url = api(owner), f"/api/v1/projects/{project.id}/"
    client.post(f"{url}searches/", {"name": "Greedy", "query": 'win vs.opening:"hatch first"'})
    book = ask(owner, "openings/definitions/")
    next(one for one in book["definitions"] if one["name"] == "Hatch first").update(
        name="Hatchery first", rule=rule
    )
    client.put(f"{url}openings/definitions/", book, format="json")
    assert project.searches.get().query == 'win vs.opening:"Hatchery first"'


def test_a_saved_sequence_follows_the_renamed_labels_of_its_own_layer_only(project):
    search = project.searches.create(name="Looks", query='sequence:"SCOUT > DEFEND"')
    actions, episodes = (project.layers.get(name=name) for name in ("actions", "episodes"))
    for label, expected in (
        (labels.create_label(layer=actions, name="SCOUT"), 'sequence:"SCOUT > DEFEND"'),
        (episodes.labels.get(name="SCOUT"), 'sequence:"LOOK > DEFEND"'),
    ):
        labels.update_label(label=label, changes={"name": "LOOK"})
        search.refresh_from_db()
        assert search.query == expected


def test_compare_first_says_how_many_more_games_it_needs(ask, owner, games):
    result = ask(owner, "compare/", a="race:zerg")
    each, more = map(
        int, re.search(r"about (\d+) players.*: (\d+) more", result["summary"]).groups()
    )
    power = TTestIndPower().solve_power(0.8, alpha=0.05 / len(result["rows"]), power=0.8)
    assert (each, more) == (pytest.approx(power, abs=1.5), 2 * each - 6)


def test_anonymised_players_are_not_one_person(ask, project, owner):
    for seed in range(3):
        stored_replay(project, seed, minutes=1, names=("Player 1", "Player 2"), handles=("", ""))
    found = ask(owner, "compare/", a='player:"Player 1"')["a"]
    assert found == {"games": 3, "players": 3, "win_rate": 2 / 3}
    steps = ask(owner, "openings/")["next"]
    assert [step["players"] for step in steps] == [step["games"] for step in steps] != []


def test_no_share_is_over_the_whole():
    late = of_labels(np.array([0]), np.array([10.0]), np.array([120.0]), 100, "episodes")
    block = label_block("episodes", "episodes", {0: "PUSH"}, [late], ["gold"])
    assert block.measures[0].name == "Time in PUSH (episodes)"
    assert block.values[0, 0] == pytest.approx(0.9, abs=1e-3)

    # Within each group the share falls with APM, and the faster group has more of it.
    everyone, fast = np.arange(40), np.arange(40) >= 20
    shares = np.where(fast, 1 - everyone % 20 / 100, 0.2 - everyone % 20 / 100)
    groups = Grouping(everyone, everyone, fast, ~fast, [everyone + 60.0 * fast])
    estimate = groups.estimate(next(groups.means(shares[None])))
    assert 0 <= estimate.b < estimate.a <= 1


def test_a_second_barracks_stands_beside_second_ones_even_after_a_proxy():
    usual = [Step("Barracks", 40), Step("Barracks", 200)]
    group = Builds.of([usual] * 3, np.ones(3), np.arange(3))
    rows = beside_median([Step("Barracks", 30, proxy=True), Step("Barracks", 50)], group)
    assert [(row["nth"], row["time"], row["median"]) for row in rows] == [(1, 30, 40), (2, 50, 200)]
