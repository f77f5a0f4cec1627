"""Twins, maps, corrections of leagues, and the rebuilding of what is derived from replays."""

from collections import Counter

import pytest
from django.core.files.storage import default_storage

from annotations.analysis.maps import map_names
from annotations.models import Job, ListData, Replay
from annotations.replays import read_replay
from annotations.services import jobs, lists, stages
from annotations.services.library import deletion, derived, files, ingest, leagues
from annotations.services.projects.labels import LabelSet
from models_ml.services import training_data
from tests.factories import game_bytes, stored_replay, submitted
from tests.jobs import run_queued
from tests.workflow.test_uploads import upload


def twin_bytes(count):
    return [
        game_bytes(5, random_seed=77, map_checksum=9, map_name=f"Plateau {n}") for n in range(count)
    ]


def test_a_twin_is_stored_once_and_the_uploader_is_told(api, project, owner):
    client = api(owner)
    for name, data in zip(("ours", "theirs"), twin_bytes(2), strict=True):
        upload(client, f"{name}.SC2Replay", data)
    run_queued()
    assert project.replays.get().file_name == "ours.SC2Replay"
    panel = client.get(f"/projects/{project.id}/uploads/").text
    assert "1 added, 1 already here" in panel
    assert "theirs.SC2Replay</strong> is another person" in panel
    assert not default_storage.exists(files.path_of(read_replay(twin_bytes(2)[1]).sha256))


def test_stored_twins_stay_and_the_annotated_one_counts(project, owner):
    stored = []
    for data in twin_bytes(3):
        stored.append(ingest.store_replay(project=project, name="", data=data).replay)
        Replay.objects.update(identity="", derived="")
    submitted(stored[1].lists.first(), owner)
    derived.rebuild(project)
    assert [row.twin_of for row in project.replays.all()] == [stored[1], None, stored[1]]
    deletion.delete_replays(
        project=project, replays=project.replays.filter(twin_of=None), confirmed_work=1
    )
    assert [row.twin_of for row in project.replays.all()] == [None, stored[0]]


def test_work_on_either_twin_is_learnt_and_exported_once(api, project, owner):
    stored = []
    for data in twin_bytes(2):
        stored.append(ingest.store_replay(project=project, name="", data=data).replay)
        Replay.objects.update(identity="", derived="")
    for row in (stored[0].lists.last(), stored[1].lists.first()):
        layer = submitted(row, owner).layer
    derived.rebuild(project)
    assert project.replays.filter(twin_of=None).count() == 1
    chosen = training_data.choices(layer, LabelSet.of(layer))
    assert (len(chosen), len({choice.game for choice in chosen})) == (2, 1)
    exported = api(owner).get(f"/api/v1/projects/{project.id}/export/?search=mode:1v1").getvalue()
    assert all(replay.sha256.encode() in exported for replay in stored)


@pytest.mark.parametrize("order", [1, -1])
def test_a_map_has_one_english_name(api, project, owner, order):
    for seed, name in list(enumerate(["Désert d'Akilon", "Akilon Wastes", "아킬론"]))[::order]:
        stored_replay(project, seed, minutes=1, map_name=name, map_checksum=9)
    stored_replay(project, 3, minutes=1, map_name="Plateau")
    names = Counter(project.replays.values_list("map_name", flat=True))
    assert names == {"Akilon Wastes": 3, "Plateau": 1}
    for query in ({"map": "Akilon Wastes"}, {"q": "akilon wastes"}):
        assert api(owner).get("/api/v1/replays/", query).json()["count"] == 3


def test_revisions_of_a_map_are_joined_by_their_names():
    games = {("1", "Désert", False): 9, ("2", "Désert", False): 1, ("2", "Wastes", True): 2}
    games |= {("2", "Einoede", True): 1, ("3", "Île", False): 1, ("", "Old", False): 1}
    assert list(map_names(games).values()) == [*["Wastes"] * 4, "Île", "Old"]


def test_a_correction_for_all_games_covers_later_ones(project):
    def game(seed):
        return stored_replay(project, seed, minutes=1, handles=("2-S2-1-7", f"2-S2-1-9{seed}"))

    first = game(1).lists.first()
    leagues.correct(stored_list=first, league="Master", all_games=True)
    later = game(2)
    assert [row.league for row in later.lists.all()] == [6, 4]
    assert (later.league, later.lists.first().replay_league) == (6, 3)
    leagues.restore(stored_list=first, all_games=True)
    assert game(3).lists.first().league == later.lists.first().league == 3


def test_an_upgrade_rebuilds_facts_and_keeps_lists_and_corrections(
    api, project, owner, monkeypatch
):
    replay = stored_replay(project, mmrs=(3100, 2900))
    leagues.correct(stored_list=replay.lists.first(), league="Master")
    before = [bytes(row.content) for row in ListData.objects.order_by("pk")]
    replay.lists.update(mmr=None)
    page = f"/projects/{project.id}/"
    assert "read again" not in api(owner).get(page).text

    monkeypatch.setattr(derived, "_GAME", "game:next")
    for _ in range(2):
        assert "1 of 1 are still waiting" in api(owner).get(page).text
    assert [job.result["rebuilt"] for job in run_queued() if job.task == stages.TASK] == [1]
    assert "read again" not in api(owner).get(page).text
    assert list(replay.lists.values_list("mmr", "league")) == [(3100, 6), (2900, 4)]
    assert [bytes(row.content) for row in ListData.objects.order_by("pk")] == before


def test_a_stopped_rebuild_goes_on_where_it_was(project):
    for seed in range(3):
        stored_replay(project, seed, minutes=1)
    Replay.objects.update(derived="")

    def stop_halfway(share):
        if share > 0.5:
            raise jobs.Cancelled

    with pytest.raises(jobs.Cancelled):
        derived.rebuild(project, stop_halfway)
    assert derived.waiting(project) == derived.Rebuild(left=1, total=3)
    jobs.cancel(job=Job.objects.get(task=stages.TASK))
    derived.queue_outdated()
    assert Job.objects.filter(task=stages.TASK).count() == 1
    assert derived.rebuild(project) == 1


def test_without_its_file_a_game_says_so_until_it_is_uploaded_again(project):
    replay = stored_replay(project, 41, minutes=1)
    default_storage.delete(files.path_of(replay.sha256))
    Replay.objects.update(derived="")
    derived.rebuild(project)
    assert project.replays.get().warnings == [derived.NOT_REREAD]
    assert derived.waiting(project) is None
    stored_replay(project, 41, minutes=1)
    assert project.replays.get().warnings == list(lists.game_of(replay).warnings) == []
