"""Stored facts after upgrades, new models and faults: right, or known not to be."""

import zlib

import pytest
from click.testing import CliRunner
from django.db import OperationalError, connection

import labelr
from annotations.models import Fact, Job, LabelFacts, PlayerFacts, PlayerMeasures, Replay
from annotations.services import hooks, stages
from annotations.services.annotation import label_facts
from annotations.services.library import derived, facts
from annotations.services.projects import defaults
from annotations.services.questions import upkeep
from labelr.cli import main
from tests.factories import game_bytes, stored_replay, submitted
from tests.jobs import run_queued
from tests.workflow.test_uploads import upload


@pytest.fixture(autouse=True)
def _started(monkeypatch):
    monkeypatch.setattr("labelr.boot.start", lambda: None)


def count(ask, user, query):
    answer = ask(user, "search/", q=query)
    return answer["count"], answer["waiting"]


def test_reading_runs_no_model_and_needs_no_room_on_the_disk(api, project, owner, monkeypatch):
    stored_replay(project)
    client = api(owner)
    monkeypatch.setattr(hooks, "prelabeller", None)

    def full_disk(execute, sql, *rest):
        if sql.startswith(("INSERT", "UPDATE", "DELETE")):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    for replays in ({}, {"derived": ""}):
        Replay.objects.update(**replays)
        with connection.execute_wrapper(full_disk):
            for page in ("?q=actions:train", "openings/?q=plan:macro", "compare/?a=player:x,y"):
                answer = client.get(f"/projects/{project.id}/{page}")
                assert answer.status_code != 507
                assert "compare" in page or "This answer is not complete" in answer.text


def test_an_upload_is_labelled_by_a_job_that_follows_it(api, ask, owner):
    upload(api(owner), "game.SC2Replay", game_bytes(1))
    run_queued()
    assert count(ask, owner, "actions:train") == (2, 0)


def test_labels_are_never_made_from_a_game_that_awaits_its_rebuild(ask, project, owner, games):
    """As release 0.1.0 leaves games: with no facts at all."""
    facts.forget(list(project.lists.all()))
    Replay.objects.update(derived="")
    assert count(ask, owner, "actions:train")[1]
    upkeep.for_a_command(project.layers.get(name="actions"), lambda _: None)
    assert not LabelFacts.objects.exists()
    run_queued()
    assert count(ask, owner, "actions:train") == (6, 0)


@pytest.mark.parametrize("has_facts", [True, False])
def test_an_index_that_release_0_2_left_wrong_is_mended(ask, api, project, owner, games, has_facts):
    Fact.objects.filter(name__text__startswith="model:").delete()
    LabelFacts.objects.update(source="", sequence="")
    PlayerFacts.objects.filter(pk__in=[] if has_facts else project.lists.all()).delete()
    if not has_facts:
        PlayerMeasures.objects.all().delete()
    Replay.objects.update(derived="facts:1 game:2 league:1")
    delete = {"all": 1, "q": "-actions:train"}
    assert api(owner).get(f"/projects/{project.id}/replays/delete/", delete).status_code == 409
    told = CliRunner().invoke(main, ["search", "actions:train"])
    assert "Found: 6." in told.output


def test_rows_of_an_older_list_of_measures_are_left_out(ask, owner, games):
    PlayerMeasures.objects.filter(stored_list__replay=games[0]).update(measures=b"\0" * 8)
    PlayerFacts.objects.filter(stored_list__replay=games[0]).update(steps=b"\0" * 8)
    Replay.objects.filter(id=games[0].id).update(derived="facts:1")
    compared = ask(owner, "compare/", a="race:zerg")
    assert (compared["a"]["games"], compared["waiting"]) == (2, 1)
    assert ask(owner, "openings/", matchup="ZvP")["games"] == 1


def test_only_the_stage_whose_version_changed_runs_again(project, games, monkeypatch):
    seen = []
    added = stages.Stage("new", 1, lambda analysis: lambda _: seen.append(analysis.game.sha256))
    monkeypatch.setattr(hooks, "stages", [*hooks.stages, added])
    monkeypatch.setattr(derived, "read_replay", None)
    before = set(LabelFacts.objects.values_list("id"))
    assert upkeep.catch_up(project) == {"rebuilt": 3, "indexed": 0}
    assert seen == [replay.sha256 for replay in reversed(games)]
    assert set(LabelFacts.objects.values_list("id")) == before


def test_an_earlier_models_labels_count_until_the_new_one_gets_to_them(
    api, ask, project, owner, games, monkeypatch
):
    live_name = hooks.live_name
    monkeypatch.setattr(
        hooks, "live_name", lambda layer: "crf:1" if layer.name == "actions" else live_name(layer)
    )
    answer = ask(owner, "search/", q="actions:train")
    assert (answer["count"], answer["waiting"]) == (6, 6)
    assert answer["labels"] == ["actions: by crf:1 (6 still by rules)"]
    page = api(owner).get(f"/projects/{project.id}/", {"q": "actions:train"}).text
    assert "6 players&#x27; games count with the labels of an earlier one" in page
    for what in ("search.csv?q=", "compare.csv?a=zerg ", "export/?search="):
        url = f"/api/v1/projects/{project.id}/{what}actions:train"
        assert (answer := api(owner).get(url)).status_code == 200
    assert "-partly-found-by-rules." in answer["Content-Disposition"]

    # A command does not wait for them all either.
    monkeypatch.setattr(upkeep, "COMMAND_SECONDS", 0)
    monkeypatch.setattr(label_facts, "_BATCH", 2)
    told = CliRunner().invoke(main, ["search", "actions:train"]).output
    assert "Found: 6." in told and "(4 still by rules)" in told
    told = CliRunner().invoke(main, ["export", "--search", "actions:train"]).output
    assert "The search counted actions: by crf:1 (2 still by rules)." in told
    run_queued()
    assert count(ask, owner, "actions:train") == (6, 0)


def test_a_submission_is_searchable_at_once(ask, owner, teammate, lists):
    submitted(lists[0], teammate, [(0, lists[0].length, "MOVE")])
    assert count(ask, owner, "actions:train") == count(ask, teammate, "actions:train") == (5, 0)
    assert not Job.objects.filter(task=stages.TASK).exists()


def test_one_game_that_cannot_be_rebuilt_is_left_out_and_named(ask, project, owner, games):
    odd = games[1]
    type(odd.data).objects.filter(replay=odd).update(content=b"odd")
    Replay.objects.update(derived="")
    told = CliRunner().invoke(main, ["search", "-made:Mothership actions:train"])
    assert told.exit_code == 0
    assert "Found: 4." in told.output and f"analyse them: {odd.file_name}." in told.output
    assert count(ask, owner, "") == (4, 0)
    assert project.replays.get(id=odd.id).warnings[-1] == derived.NOT_REBUILT
    data = labelr.open_project(project.name)
    assert (len(data.players), [one.file for one in data.errors]) == (4, [odd.file_name])


def test_what_a_released_migration_takes_from_the_services_is_unchanged():
    """Migration 0009 fills these two layers. To change them, first give it a copy of its own."""
    taken = repr([defaults.LAYERS[name][1:] for name in ("episodes", "plan")])
    assert zlib.crc32(taken.encode()) == 0xAC551D39
