"""Layers of each kind, through their settings, the queue, drafts and adjudication."""

import pytest
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st

from annotations.models import Replay, Submission
from annotations.segments import as_spans, check_spans
from annotations.services import lists
from annotations.services.annotation import adjudication, labellings, queue
from annotations.services.errors import Conflict
from annotations.services.projects import labels, layers, tally
from models_ml.segmenter import rules
from tests.factories import (
    configure,
    finish,
    named_spans,
    opened,
    stored_replay,
    submitted,
    task_of,
)
from tests.jobs import run_queued


def claim(project, user, layer):
    return queue.next_annotation(layer=layers.named(project, layer), user=user)


def held(user):
    rows = user.annotations.filter(state="draft")
    return sorted(rows.values_list("task__replay", "layer__name", "task__stored_list__player"))


def spans(*triples):
    return [dict(zip(("start", "end", "label"), triple, strict=True)) for triple in triples]


def test_a_new_layer_has_its_own_labels_guide_and_queue(api, project, replay, owner, teammate):
    admin, home = api(owner), f"/api/v1/projects/{project.id}/"
    sent = {"name": "Attention", "kind": "segments", "annotators_per_list": 1}
    assert admin.post(f"{home}layers/", sent).json()["name"] == "attention"
    assert api(teammate).post(f"{home}next/?layer=attention").status_code == 204
    assert admin.post(f"{home}labels/?layer=attention", {"name": "MOVE"}).json()["key"] == "1"
    admin.post(f"{home}guides/?layer=attention", {"text": "Look."})
    draft = api(teammate).post(f"{home}next/?layer=attention").json()
    assert (draft["layer"], draft["guide_seen"], draft["segments"]) == ("attention", 2, [])
    assert [label["name"] for label in draft["labels"]] == ["MOVE"]
    url = f"/api/v1/annotations/{draft['id']}/submit/"
    foreign = spans((0, draft["length"], layers.named(project).labels.first().id))
    assert api(teammate).post(url, {"version": 1, "segments": foreign}, "json").status_code == 400
    whole = {"version": 1, "segments": spans((0, draft["length"], "move"))}
    assert api(teammate).post(url, whole, "json").status_code == 200

    assert admin.get(f"{home}progress/?layer=attention").json()["finished"] == 1
    assert admin.get(f"{home}progress/").json()["finished"] == 0
    assert admin.get(f"{home}guides/").json()["count"] == 1
    assert admin.post(f"{home}next/?layer=attention").json()["list"] != draft["list"]
    assert admin.post(f"{home}next/").json()["list"] == draft["list"]
    assert stored_replay(project, 1).tasks.filter(layer__name="attention").count() == 2


@pytest.mark.parametrize(
    ("name", "code"), [("Plan", "name_taken"), ("race", "name_taken"), ("a:b", "invalid")]
)
def test_a_layers_name_must_be_free_and_fit_a_query(api, project, owner, name, code):
    answer = api(owner).post(
        f"/api/v1/projects/{project.id}/layers/", {"name": name, "kind": "tag"}
    )
    assert answer.json()["error"]["code"] == code


def test_deleting_a_layer_names_its_work_and_spares_the_rest(api, project, replay, owner):
    style = layers.create_layer(project=project, name="style", kind="tag")
    labels.create_label(layer=style, name="SAFE")
    submitted(replay.lists.first(), owner, [(0, 1, "SAFE")], layer="style")
    kept = submitted(replay.lists.first(), owner)
    url = f"/api/v1/projects/{project.id}/layers/"
    assert api(owner).delete(f"{url}actions/?confirm=9").status_code == 400
    assert api(owner).delete(f"{url}style/").json()["error"]["details"]["work"] == 1
    assert api(owner).delete(f"{url}style/?confirm=1").status_code == 204
    assert list(Submission.objects.all()) == [kept]


def test_a_game_is_handed_out_whole_with_its_plans(project, replay, teammate, colleague, owner):
    second = stored_replay(project, 1)
    for user in (teammate, teammate, colleague, owner):
        claim(project, user, "episodes")
    whole = [(name, player) for name in ("episodes", "plan") for player in (1, 2)]
    assert held(teammate) == held(colleague) == [(replay.id, *one) for one in whole]
    assert held(owner) == [(second.id, *one) for one in whole]


def test_a_layer_that_is_not_handed_out_stays_behind(project, replay, teammate):
    configure(project, "plan", queued=False)
    claim(project, teammate, "episodes")
    assert {name for _, name, _ in held(teammate)} == {"episodes"}
    assert claim(project, teammate, "plan") is None


def test_only_the_chosen_games_are_queued(api, project, replay, owner, teammate):
    chosen, url = stored_replay(project, 1), f"/api/v1/projects/{project.id}/layers/plan/queue/"
    assert api(owner).post(url, {"replay_ids": [chosen.id]}, "json").json() == {"games": 1}
    stored_replay(project, 2)
    for _ in range(2):
        assert finish(claim(project, teammate, "plan")).task.replay == chosen
    assert claim(project, teammate, "plan") is None
    assert api(owner).post(url, {"replay_ids": None}, "json").json() == {"games": 3}


@pytest.mark.parametrize(
    ("layer", "sent", "code"),
    [
        ("episodes", [(10, 90, "PUSH"), (20, 40, "HARASS"), (90, 99, "PUSH")], None),
        ("episodes", [], None),
        ("episodes", [(10, 90, "PUSH"), (80, 99, "PUSH")], "overlap"),
        ("episodes", [(10, 10**6, "PUSH")], "out_of_range"),
        ("plan", [(0, 1, "MACRO")], None),
        ("plan", [], "gap"),
        ("plan", [(0, 1, "MACRO"), (0, 1, "CHEESE")], "invalid"),
    ],
)
def test_each_kind_has_its_own_checks(api, replay, teammate, layer, sent, code):
    url = f"/api/v1/annotations/{opened(replay.lists.first(), teammate, layer).id}/submit/"
    answer = api(teammate).post(url, {"version": 1, "segments": spans(*sent[::-1])}, "json").json()
    assert answer.get("error", {}).get("code") == code
    assert [named_spans(row) for row in Submission.objects.all()] == ([] if code else [sent])


def test_episodes_are_agreed_where_each_side_has_one():
    one = as_spans([(0, 100, 1), (50, 80, 2), (200, 300, 1), (400, 420, 1), (430, 450, 1)])
    other = as_spans([(4, 96, 1), (200, 350, 1), (400, 450, 1)])
    agreed, disputes = adjudication.compare_episodes([one, other], tolerance=10)
    assert agreed == [(2, 98, 1), (200, 325, 1)]
    assert disputes == [(50, 80, 2), (200, 350, 1), (400, 450, 1)]


def test_episodes_that_a_merge_of_labels_joined_are_no_dispute(project, replay, owner, teammate):
    row, layer = replay.lists.first(), layers.named(project, "episodes")
    submitted(row, teammate, [(0, 600, "HARASS"), (400, 900, "PUSH")], layer="episodes")
    submitted(row, owner, [(0, 900, "PUSH")], layer="episodes")
    harass, push = (layer.labels.get(name=name) for name in ("HARASS", "PUSH"))
    labels.merge_label(label=harass, into=push)
    found = adjudication.open_adjudication(task=task_of(row, "episodes"), user=owner)
    assert (named_spans(found.annotation), found.disputes) == ([(0, 900, "PUSH")], [])


@st.composite
def episodes(draw):
    rows = []
    for label in (1, 2):
        edges = sorted(draw(st.sets(st.integers(0, 30))))
        rows += [(a, b, label) for a, b in zip(edges[::2], edges[1::2], strict=False)]
    return as_spans(sorted(rows))


@given(episodes(), episodes())
def test_the_distance_counts_places_with_a_label_on_one_side(one, other):
    first, second = ({(at, n) for a, b, n in s for at in range(a, b)} for s in (one, other))
    assert labellings.distance(one, other) == len(first ^ second)
    check_spans("episodes", adjudication.compare_episodes([one, other], 2)[0], 30)
    assert adjudication.compare_episodes([one, one], 0) == (list(map(tuple, one.tolist())), [])


def test_labels_come_from_gold_else_people_else_the_model(
    project, replay, owner, teammate, colleague
):
    row, layer = replay.lists.first(), layers.named(project)

    def shown(user):
        found = labellings.of_lists(layer, [row], user)[row.id]
        names = labels.LabelSet.of(layer).names
        return found.source, names[found.stored[-1, 2]] if len(found.spans) == 1 else "many"

    assert shown(None) == ("rules", "many")
    for user, label in ((teammate, "MINE"), (colleague, "MINE"), (owner, "BUILD")):
        submitted(row, user, [(0, row.length, label)])
    assert shown(None) == shown(owner) == ("submission", "MINE")
    submitted(row, owner, [(0, row.length, "TRAIN")], kind="gold")
    assert shown(owner) == ("gold", "TRAIN")
    assert shown(teammate) == ("submission", "MINE")


def test_blindness_goes_by_layer(project, replay, teammate):
    configure(project, "episodes", blind_percent=100)
    row = replay.lists.first()
    assert labellings.of_lists(layers.named(project), [row], teammate)[row.id].source == "rules"
    assert finish(opened(row, teammate, "episodes"), []).started_from == "blank"


def test_a_stale_settings_form_undoes_nothing(api, project, owner):
    def form(shown, typed):
        values = {name: getattr(layer, name) for name in ("queued", *layers.SETTINGS)}
        before = {f"initial-{name}": value for name, value in (values | shown).items()}
        return api(owner).post(url, {"action": "save", **values, **before, **typed}, "multipart")

    layer, url = layers.named(project), f"/projects/{project.id}/settings/layers/"
    assert 'name="initial-claim_hours" value="48"' in api(owner).get(url).text
    configure(project, blind_percent=30)
    form({}, {"claim_hours": 5})
    assert "Someone has changed the blind percent" in form({}, {"blind_percent": 10}).text
    now = layers.named(project)
    assert (now.blind_percent, now.claim_hours, now.queued) == (30, 5, True)


def test_a_layer_that_nobody_began_does_not_hold_a_replay_back(project, replay, teammate):
    configure(project, annotators_per_list=1)
    for row in replay.lists.all():
        submitted(row, teammate)
    replay.refresh_from_db()
    assert replay.state == "finished"
    claim(project, teammate, "episodes")
    replay.refresh_from_db()
    assert (replay.state, task_of(replay.lists.first(), "plan").taken) == ("started", 1)


def test_a_second_segments_layer_goes_the_whole_way(api, project, owner, teammate, colleague):
    """Queue, drafts, agreement, export, import and training, and nothing leaks into `actions`."""
    admin, home, here = api(owner), f"/api/v1/projects/{project.id}/", "?layer=hands"
    first, unseen = (stored_replay(project, seed) for seed in (0, 1))
    admin.post(f"{home}layers/", {"name": "hands", "kind": "segments"})
    for name in ("ECONOMY", "ARMY"):
        admin.post(f"{home}labels/{here}", {"name": name})

    def by_convention(list_id):
        found = rules.segment(lists.actions_of(project.lists.get(id=list_id))).segments()
        army = ("MOVE", "ATTACK")
        return [(s.start, s.end, "ARMY" if s.label in army else "ECONOMY") for s in found]

    for client in 2 * [api(teammate), api(colleague)]:
        draft = client.post(f"{home}next/{here}").json()
        assert draft["blind"]
        body = {"version": 1, "segments": spans(*by_convention(draft["list"]))}
        assert (
            client.post(f"/api/v1/annotations/{draft['id']}/submit/", body, "json").status_code
            == 200
        )

    report = admin.get(f"{home}agreement/{here}").json()
    assert (report["basis"], report["fleiss_kappa"], len(report["lists"])) == ("blind", 1, 2)
    assert admin.get(f"{home}agreement/").json()["lists"] == []
    exported = admin.get(f"{home}export/{here}").getvalue()
    assert b"ECONOMY" in exported and first.sha256.encode() in exported
    assert first.sha256.encode() not in admin.get(f"{home}export/").getvalue()
    job = admin.post(f"{home}import/{here}", {"file": ContentFile(exported, "a.csv")}, "multipart")
    admin.post(f"{home}models/hands/train/")
    run_queued()
    assert admin.get(f"/api/v1/jobs/{job.json()['id']}/").json()["result"]["unchanged"] == 4

    row = unseen.lists.first()
    fresh = opened(row, teammate, "hands")
    assert fresh.started_from.startswith("hands:")
    assert len(set(named_spans(fresh)) & set(by_convention(row.id))) > 0.9 * len(named_spans(fresh))
    assert opened(row, teammate).started_from == "rules"


def test_episodes_that_a_merge_made_overlap_count_as_one(project, replay, owner):
    row = replay.lists.first()
    layer = submitted(row, owner, [(10, 90, "HARASS"), (50, 120, "PUSH")], layer="episodes").layer
    find = labels.LabelSet.of(layer).find
    labels.merge_label(label=find("HARASS"), into=find("PUSH"))
    standing = labellings.by_people(layer, [row.id])[row.id]
    assert standing.stored.tolist() == [[10, 120, find("PUSH").id]]


@pytest.mark.parametrize("adjudicated", [1, 2])
def test_a_game_is_a_check_only_as_a_whole(project, replay, owner, teammate, adjudicated):
    for row in replay.lists.all()[:adjudicated]:
        submitted(row, owner, [], kind="gold", layer="episodes")
        submitted(row, owner, [(0, 1, "MACRO")], kind="gold", layer="plan")
    configure(project, "episodes", gold_checks=1)
    claim(project, teammate, "episodes")
    checks = teammate.annotations.filter(gold_check=True).values_list("layer__name", flat=True)
    assert list(checks) == ["episodes"] * 2 * (adjudicated == 2)


@pytest.mark.parametrize("kind", ["segments", "episodes", "tag"])
def test_a_new_layer_has_the_tasks_that_an_import_would_give_it(project, owner, replay, kind):
    arcade = stored_replay(project, seed=7)
    Replay.objects.filter(id=arcade.id).update(standard=False)
    for name, label in {"actions": "MOVE", "episodes": "PUSH", "plan": "MACRO"}.items():
        queue.queue_only(layer=layers.named(project, name), replay_ids=[])
        submitted(replay.lists.first(), owner, [(0, 1, label)], layer=name)
    layer = layers.create_layer(project=project, name="new", kind=kind)

    def tasks():
        return [row | {"id": 0} for row in layer.tasks.order_by("stored_list").values()]

    copied = tasks()
    layer.tasks.all().delete()
    tally.create_tasks([layer], project.lists.all())
    assert copied == tasks()
    assert [row["queued"] for row in copied] == [True, True, False, False]


def test_a_new_layer_of_tags_is_as_blind_as_the_episodes_that_it_comes_with(project):
    study = {"blind_percent": 70, "annotators_per_list": 3}
    layers.update_layer(layer=layers.named(project, "episodes"), changes=study)
    style = layers.create_layer(project=project, name="style", kind="tag")
    assert (style.blind_percent, style.annotators_per_list) == (70, 3)


def test_labels_on_one_page_share_no_key(project):
    style = layers.create_layer(project=project, name="style", kind="tag")
    drops = layers.create_layer(project=project, name="drops", kind="episodes")
    made = [labels.create_label(layer=one, name="A") for one in (style, drops)]
    made.append(labels.create_label(layer=layers.named(project, "episodes"), name="A"))
    assert [label.key for label in made] == ["6", "1", "7"]
    for label, key, owner in ((made[0], "q", "CHEESE of plan"), (made[1], "6", "A of style")):
        with pytest.raises(Conflict, match=owner):
            labels.update_label(label=label, changes={"key": key})
