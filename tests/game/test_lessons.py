"""A lesson's targets, how a player wins and loses, and games won from a like position."""

from types import SimpleNamespace

import numpy as np
import pytest
from django.urls import reverse

from annotations.models import Lesson
from annotations.services.players.similar import similar_games
from annotations.services.players.story import story
from models_ml.benchmarks import model, targets
from models_ml.benchmarks.plays import CURVES, MINUTES, OPENINGS, TECHS, Plays
from models_ml.services import league_features
from tests import factories, jobs
from tests.game.test_players import page_of, played


def terran(mmr, plan, against=(0, 0, 0, 0, 2, 2, 2, 2)):
    """Games that are exactly those of a typical player."""
    count, opening = len(against), OPENINGS.index("Reaper expand")
    curves, techs = np.zeros((count, len(CURVES), len(MINUTES))), np.zeros((count, len(TECHS)))
    facts = (np.full(count, one) for one in (1, against, opening, 900))
    given = Plays(*facts, curves, techs), [plan] * count, np.full(count, mmr)
    curves[:] = model.starter().at_minutes(*given)[..., 1]
    techs[:] = model.starter().tech_times(*given)[..., 1]
    return given[:2]


def test_the_costliest_gap_comes_first_in_the_matchup_where_it_is():
    plays, plans = terran(3500, 0)
    assert all(one.target.aim.theme != "workers" for one in targets.suggest(plays, plans, 3000))
    usual = plays.curves[4, 0, 7]
    plays.curves[4:, 0, 7] -= 15
    first = targets.suggest(plays, plans, 3000)[0].target
    assert first == (targets.AIMS["workers@8"], "Zerg", targets.MACRO, round(usual))
    assert targets.suggest(plays[4:6], plans[4:6], 3000) == []


@pytest.mark.parametrize(("mmr", "plan"), [(3000, 1), (3000, 2), (None, 1)])
def test_no_all_in_is_told_to_make_workers_or_to_expand(mmr, plan):
    plays, plans = terran(3000, plan)
    plays.curves[4:, 0], plays.techs[4:] = 10, plays.techs[4:] + 170
    plays.curves[4:, CURVES.index("blocked")] += 40
    themes = {one.target.aim.theme for one in targets.suggest(plays, plans, mmr)}
    assert "blocked" in themes and not themes & {"workers", "bases"}


def test_no_all_in_gets_a_target_that_is_due_late():
    plays, plans = terran(3000, 1)
    plays.techs[:] += 170
    found = [one.target for one in targets.suggest(plays, plans, 3000)]
    assert all((60 * one.aim.minute or one.number) <= 420 for one in found)


def test_no_professional_is_told_to_mend_the_opening():
    plays, plans = terran(6500, 0)
    plays.curves[:, 0], plays.techs[:] = plays.curves[:, 0] - 10, plays.techs + 100
    found = [one.target for one in targets.suggest(plays, plans, 6500)]
    assert min(60 * one.aim.minute or one.number for one in found) > 360


def macro_game(project, coach, day, **options):
    row = played(project, day, minutes=7 + 1 / 4, **options)
    factories.submitted(row, coach, [(0, 1, "MACRO")], layer="plan")
    return row


def test_later_games_meet_a_kept_target_or_not(api, project, owner):
    rows, client = [macro_game(project, owner, day) for day in (1, 2, 5, 6)], api(owner)
    url = reverse("player", args=[rows[0].id])
    form = {"day": "2026-01-04", "race": "Zerg", "keep": "1", "aim-1": "workers@6"}
    form |= {"against-1": "Terran", "kind-1": targets.MACRO}

    def kept(**changes):
        client.post(url, form | changes, "multipart")
        shown = page_of(client, rows[0], labels=1).context["targets"].shown
        assert len(shown) <= 3
        return [one for one in shown if one.since]

    [easy] = kept(**{"number-1": "5"})
    assert (easy.title, easy.met, easy.games) == ("5 workers at 6:00", 2, 2)
    assert [one.opponent.name for one in easy.examples] == ["Guest6", "Guest5"]
    assert kept(**{"number-1": "5", "day": "2026-01-06"})[0].games == 2
    assert Lesson.objects.count() == 1
    [hard] = kept(**{"number-1": "99", "day": "2026-01-06"})
    assert (hard.met, hard.games) == (0, 1)
    assert kept(**{"number-1": "5", "against-1": "Zerg"})[0].games == 0
    for wrong in ({"number-1": "6:10"}, {"number-1": "nan"}, {"aim-1": "Lair", "number-1": "6"}):
        refused = client.post(url, form | wrong, "multipart")
        assert (refused.status_code, "needs a" in refused.text) == (400, True)
    assert kept(keep=[]) == []


def keep_a_target(client, row, **changes):
    form = {"day": "2026-01-04", "race": "Zerg", "keep": "1", "aim-1": "workers@6"}
    form |= {"against-1": "Terran", "kind-1": targets.MACRO, "number-1": "5"}
    return client.post(reverse("player", args=[row.id]), form | changes, "multipart")


def test_a_kept_target_counts_no_games_while_plans_are_hidden(api, project, owner):
    row, client = macro_game(project, owner, 5), api(owner)
    keep_a_target(client, row)
    hidden = page_of(client, row).text
    assert "No such game" not in hidden and "Show the plans to see" in hidden
    assert "Met in 1 of 1 game " in page_of(client, row, labels=1).text


def test_a_coach_chooses_the_kind_of_game_where_the_aim_allows_both(api, project, owner):
    row, client = macro_game(project, owner, 5), api(owner)
    kind, choice = {"kind-1": targets.AGGRESSIVE}, "The kind of game of target 1"
    assert keep_a_target(client, row, **kind).status_code == 400
    keep_a_target(client, row)
    assert choice not in page_of(client, row).text
    keep_a_target(client, row, **kind, **{"aim-1": "Metabolic Boost", "number-1": "3:30"})
    text = page_of(client, row).text
    assert choice in text and f'"{targets.AGGRESSIVE}" selected' in text


def test_a_refused_lesson_comes_back_as_it_was_typed(api, project, owner):
    row, client = macro_game(project, owner, 5), api(owner)
    keep_a_target(client, row)
    typed = {"day": "2026-01-03", "number-1": "6o", "against-1": "Protoss"}
    refused = keep_a_target(client, row, **typed)
    assert refused.status_code == 400
    for part in ('value="2026-01-03"', 'value="6o"', '"Protoss" selected', 'value="1" checked'):
        assert part in refused.text


def test_the_story_names_the_clearest_records_and_the_usual_turn():
    def game(number, result, seconds, curve):
        moments = [("lost-fight", 560 + number, 600, 900, 0.4)]
        return SimpleNamespace(
            id=number,
            result=result,
            seconds=seconds,
            matchup="TvZ",
            opening="",
            moments=moments,
            curve=curve,
        )

    games = [game(n, "win", 700, bytes([50, 90])) for n in range(6)]
    games += [game(n, "loss", 1000, bytes([50, 80 if n < 8 else 55, 5])) for n in range(6, 11)]
    assert story(games, dict.fromkeys(range(6), "ALL-IN")) == [
        "Does well in all-ins and cheeses (6–0), but badly in games of 15 minutes or more (0–5).",
        "In 5 of 5 losses the costliest moment was a badly lost fight, typically at about 9:30.",
        "Had been clearly ahead in 2 of 5 losses, and came from clearly behind in none of 6 wins.",
    ]
    assert story(games[:4], {}) == []
    for lost in games[6:]:
        lost.moments.insert(0, ("behind-in-workers", 100, 200, 500, 0.5))
    assert "behind in workers" in story(games, {})[1]
    assert "lost fight" in story(games, dict.fromkeys(range(11), "CHEESE"))[1]


def test_like_games_are_wins_of_the_matchup_in_other_replays(project, owner):
    own, *others = (played(project, day) for day in range(1, 9))
    played(project, 9, race="Protoss")
    wins = {row.replay_id for row in others if row.result == "win"}
    found = similar_games(owner, own.replay, own.player, 70)
    assert len(found) == min(len(wins), 3) > 0
    assert {one["replay"] for one in found} <= wins
    assert {one["time"] for one in found} == {60}
    assert similar_games(owner, own.replay, 9, 70) == []


def test_the_report_takes_the_indexed_plan(project, owner):
    row = played(project, 1)
    jobs.index(project)
    plans = league_features.stored_plans(row.replay)
    assert plans.keys() == {1, 2} and {*plans.values()} <= {"MACRO", "ALL-IN", "CHEESE"}
