import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotations.models import Annotation, Submission, Task
from annotations.segments import Segmentation, as_spans, check_bounds, unpack_spans
from annotations.services import hooks
from annotations.services.annotation import copies, drafts, queue
from annotations.services.annotation.patches import Patch
from annotations.services.errors import Conflict
from annotations.services.projects import guides, labels, layers, projects
from annotations.services.projects.labels import LabelSet
from tests import factories
from tests.caps import capped
from tests.editor.lists import known_list, outline
from tests.factories import actions_layer, opened

PRELABEL = "0-3 TRAIN, 3-5 MINE, 5-8 MOVE, 8-10 ATTACK"


def segments(*triples):
    return [dict(zip(("start", "end", "label"), triple, strict=True)) for triple in triples]


class Script:
    """Calls the API as a script would, on one annotation."""

    def __init__(self, client, stored_list):
        self.client = client
        self.opened = client.post(f"/api/v1/lists/{stored_list.id}/annotation/").json()
        self.id = self.opened["id"]
        self.url = f"/api/v1/annotations/{self.id}/"

    def read(self, path=""):
        return self.client.get(self.url + path).json()

    def save(self, **body):
        return self.client.patch(self.url, {"version": self.read()["version"], **body}, "json")

    def post(self, path, **body):
        return self.client.post(
            self.url + path, {"version": self.read()["version"], **body}, "json"
        )


@pytest.fixture
def short(project):
    return known_list(project, rounds=1)


@pytest.fixture
def script(api, teammate, short):
    return Script(api(teammate), short)


def test_a_new_copy_holds_the_prelabel(script):
    assert outline(script) == PRELABEL
    assert (script.opened["started_from"], script.opened["length"]) == ("rules", 10)
    assert script.read() == script.opened


def test_labels_go_by_name_or_id_and_a_draft_may_have_gaps(script, project):
    mine = LabelSet.of(actions_layer(project)).find("MINE").id
    saved = script.save(segments=segments((6, 9, mine), (0, 2, " rally  point")))
    assert (saved.json()["version"], saved.json()["state"]) == (2, "draft")
    assert outline(script) == "0-2 RALLY POINT!, 6-9 MINE!"


def test_what_was_read_can_be_sent_back_unchanged(script):
    assert script.client.patch(script.url, script.opened, "json").json()["version"] == 1
    assert script.read() == script.opened


def test_a_patch_cuts_the_segments_that_reach_into_it(script):
    script.save(within=[[1, 2], [4, 6]], segments=segments((4, 6, "BUILD")))
    assert outline(script) == "0-1 TRAIN, 2-3 TRAIN, 3-4 MINE, 4-6 BUILD!, 6-8 MOVE, 8-10 ATTACK"


RANGES = st.lists(st.integers(0, 10), unique=True).map(
    lambda edges: list(zip(sorted(edges)[::2], sorted(edges)[1::2], strict=False))
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(within=RANGES, filled=st.integers(0, 5), label=st.integers(0, 9))
def test_a_patch_changes_the_labels_of_its_ranges_alone(script, project, within, filled, label):
    def by_action(rows):
        return {at: row["label"] for row in rows for at in range(row["start"], row["end"])}

    added = segments(
        *[(*pair, LabelSet.of(actions_layer(project)).active[label].id) for pair in within[:filled]]
    )
    before = by_action(script.read()["segments"])
    kept = {at: was for at, was in before.items() if not any(a <= at < b for a, b in within)}
    script.save(within=within[::-1], segments=added[::-1])
    after = script.read()["segments"]
    assert by_action(after) == kept | by_action(added)
    check_bounds([(row["start"], row["end"]) for row in after], 10, complete=False)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"segments": segments((0, 5, "MINE"), (4, 6, "MOVE"))}, "overlap"),
        ({"segments": segments((0, 11, "MINE"))}, "out_of_range"),
        ({"segments": segments((-1, 2, "MINE"))}, "out_of_range"),
        ({"segments": segments((2, 2, "MINE"))}, "out_of_range"),
        ({"segments": segments((0, 10**30, "MINE"))}, "out_of_range"),
        ({"segments": segments((0, 3, "MINE")), "within": [[0, 2]]}, "out_of_range"),
        ({"segments": [], "within": [[5, 99]]}, "out_of_range"),
        ({"comments": [{"action": 10, "text": "late"}]}, "out_of_range"),
        ({"segments": segments((0, 2, "SCOUT"))}, "unknown_label"),
        ({"segments": segments((0, 2, 10**6))}, "unknown_label"),
        ({"segments": segments((0, 2, True))}, "invalid"),
        ({"segments": [{"start": 0, "label": "MINE"}]}, "invalid"),
        ({"within": [[0, 3]]}, "invalid"),
        ({"active_seconds": "nan"}, "invalid"),
        ({"version": None}, "invalid"),
    ],
)
def test_a_bad_save_is_refused_and_changes_nothing(script, body, code):
    response = script.save(**body)
    assert (response.status_code, response.json()["error"]["code"]) == (400, code)
    assert script.read() == script.opened


def test_another_projects_label_is_unknown(script, outsider):
    theirs = LabelSet.of(actions_layer(projects.named("elsewhere"))).active[0].id
    assert script.save(segments=segments((0, 2, theirs))).json()["error"]["code"] == "unknown_label"


def test_a_stale_version_never_overwrites(script):
    script.save(segments=segments((0, 10, "MOVE")))
    stale = {"version": 1, "segments": segments((0, 10, "MINE"))}
    for response in (script.save(**stale), script.post("submit/", **stale)):
        assert (response.status_code, response.json()["error"]["details"]) == (409, {"version": 2})
    assert outline(script) == "0-10 MOVE!"
    assert not Submission.objects.exists()


def test_of_saves_at_the_same_moment_exactly_one_wins(transactional_db, script, teammate):
    names, together = ["MINE", "MOVE", "BUILD", "TRAIN"], Barrier(4, timeout=60)

    def save(name):
        annotation = copies.annotation_for(teammate, script.id)
        together.wait()
        try:
            drafts.save(annotation=annotation, version=1, patch=Patch(segments((0, 10, name))))
            return name
        except Conflict:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        [winner] = filter(None, pool.map(save, names))
    assert outline(script) == f"0-10 {winner}!"


def test_looking_and_time_are_kept_without_a_new_version_or_a_claim(script):
    script.save(seen=[[2, 4]], active_seconds=30)
    script.save(active_seconds=12)
    now = script.read()
    assert [row["seen"] for row in now["segments"]] == [True, True, False, False]
    assert (now["version"], now["state"], now["active_seconds"]) == (1, "opened", 30)


def test_comments_are_set_and_removed_one_by_one(script):
    script.save(comments=[{"action": 5, "text": "a"}, {"action": 0, "text": "b"}])
    script.save(comments=[{"action": 5, "text": ""}, {"action": 8, "text": "c"}])
    assert script.read()["comments"] == [{"action": 0, "text": "b"}, {"action": 8, "text": "c"}]


def test_an_edit_outlives_the_merging_and_archiving_of_its_labels(script, project):
    named = LabelSet.of(actions_layer(project)).find
    labels.merge_label(label=named("UPGRADE"), into=named("RESEARCH"))
    labels.update_label(label=named("BUILD"), changes={"archived": True})
    edit = segments((0, 5, named("UPGRADE").id), (5, 10, named("BUILD").id))
    assert script.post("submit/", segments=edit).status_code == 200
    assert outline(script) == "0-5 RESEARCH!, 5-10 BUILD!"


def test_a_submission_with_a_gap_is_refused_whole(script):
    response = script.post("submit/", segments=segments((0, 4, "MOVE"), (5, 10, "MOVE")))
    assert response.json()["error"]["code"] == "gap"
    assert script.read() == script.opened


def test_submitting_twice_makes_one_submission(script, short):
    first, second = (script.post("submit/", active_seconds=75).json() for _ in range(2))
    made = Submission.objects.get()
    assert first["id"] == second["id"] == made.id
    assert (made.started_from, made.active_seconds, made.corrections) == ("rules", 75, 0)
    assert factories.task_of(short).submitted == 1


def test_a_new_guide_makes_the_same_segments_a_new_submission(script, project):
    script.post("submit/")
    guides.publish(layer=actions_layer(project), text="Changed.")
    assert script.post("submit/", guide_version=2).json()["guide_version"] == 2


def test_later_edits_count_only_when_submitted_and_can_be_taken_back(script):
    first = script.post("submit/").json()
    script.save(segments=segments((0, 10, "MOVE")))
    assert len(unpack_spans(Submission.objects.get().spans)) == 4
    second = script.post("submit/").json()
    assert [row["id"] for row in script.read("history/")["results"]] == [second["id"], first["id"]]

    assert script.post("restore/", submission=first["id"]).json()["state"] == "draft"
    assert outline(script).replace("!", "") == PRELABEL
    assert Submission.objects.get(latest=True).id == second["id"]


def test_skipping_needs_a_reason_and_keeps_the_draft(script):
    script.save(segments=segments((0, 10, "MOVE")))
    assert script.post("skip/", reason=" ").status_code == 400
    assert script.post("skip/", reason="Not a game").json()["state"] == "skipped"
    assert outline(script) == "0-10 MOVE!"
    script.post("submit/")
    assert script.post("skip/", reason="Too late").json()["error"]["code"] == "cannot_skip"


def test_nobody_reaches_anothers_work(script, api, owner, colleague, outsider, short):
    theirs = factories.submitted(short, colleague)
    assert script.read("history/")["count"] == 0
    assert script.post("restore/", submission=theirs.id).status_code == 404
    for client in map(api, (owner, colleague, outsider)):
        assert client.get(script.url).status_code == 404
        assert client.patch(script.url, {"version": 1}, "json").status_code == 404
    assert api(outsider).post(f"/api/v1/lists/{short.id}/annotation/").status_code == 404


def test_a_model_never_prelabels_a_list_that_it_may_have_learned(
    monkeypatch, replay, teammate, colleague
):
    monkeypatch.setattr(
        hooks, "prelabeller", lambda _: lambda _: Segmentation((), as_spans([]), None, "crf:1")
    )
    imported, untouched = replay.lists.all()
    factories.submitted(imported, colleague)
    assert opened(imported, teammate).started_from == "rules"
    assert opened(untouched, teammate).started_from == "crf:1"


def test_a_gold_check_looks_like_any_blind_list(api, project, owner, teammate, colleague, short):
    factories.submitted(short, owner, kind="gold")
    Task.objects.exclude(stored_list=short).update(queued=False)
    layers.update_layer(layer=actions_layer(project), changes={"gold_checks": 1})
    check = queue.next_annotation(layer=actions_layer(project), user=teammate)
    assert (check.gold_check, check.task.stored_list_id) == (True, short.id)

    def shown():
        client = api(teammate)
        script = Script(client, short)
        return (
            script.opened,
            script.read("history/"),
            client.get(f"/lists/{short.id}/").context["editor_data"],
        )

    as_a_check = shown()
    Annotation.objects.update(gold_check=False)
    Submission.objects.all().delete()
    assert as_a_check == shown()
    assert as_a_check[0]["segments"] == []


def test_a_save_makes_the_same_queries_however_long_it_is(
    script, teammate, django_assert_max_num_queries
):
    annotation = copies.annotation_for(teammate, script.id)
    drafts.save(annotation=annotation, version=1, patch=Patch([]))
    with django_assert_max_num_queries(8):
        patch = Patch(segments(*[(i, i + 1, "MOVE") for i in range(10)]))
        drafts.save(annotation=annotation, version=2, patch=patch)


def test_raw_actions_behind_a_row(api, teammate, outsider, replay):
    stored_list, client = replay.lists.first(), api(teammate)
    whole = f"/api/v1/lists/{stored_list.id}/"
    raw = client.get(whole, {"raw": "true"}).json()["actions"]
    clean = client.get(whole).json()["actions"]
    offset, (start, end) = max(enumerate(r["raw"] for r in clean), key=lambda r: r[1][1] - r[1][0])
    behind = client.get(f"{whole}actions/{offset}/raw/").json()
    assert end - start > 1
    assert [row["text"] for row in behind] == [row["text"] for row in raw[start:end]]
    assert client.get(f"{whole}actions/{len(clean)}/raw/").status_code == 404
    assert api(outsider).get(f"{whole}actions/0/raw/").status_code == 404


def test_only_a_submission_takes_back_a_skip(script):
    script.post("skip/", reason="Not a game")
    script.save(segments=segments((0, 10, "MOVE")))
    assert (script.read()["state"], script.read()["skip_reason"]) == ("skipped", "Not a game")


def test_each_tabs_last_save_leaves_a_receipt(script):
    for save_id in ("a:1", "b:1", "a:2"):
        script.save(save_id=save_id)
    assert script.read()["saves"] == ["b:1", "a:2"]


@pytest.mark.parametrize("field", ["segments", "comments", "seen", "within"])
@pytest.mark.parametrize("count", [2000, 200_002])
def test_a_huge_save_is_refused_at_once_and_briefly(script, field, count):
    body = json.dumps({"version": 1, field: [{}] * count})
    with capped(megabytes=80, seconds=2):
        answer = script.client.patch(script.url, body, content_type="application/json")
    assert (answer.status_code, len(answer.content) < 1000) == (400, True)


def test_an_edit_that_is_undone_leaves_nothing_to_submit(script, project, teammate):
    Task.objects.exclude(id=script.opened["task"]).update(queued=False)
    script.post("submit/")
    for edit, undo in [
        ({"segments": segments((0, 10, "MOVE"))}, {"segments": script.opened["segments"]}),
        ({"comments": [{"action": 1, "text": "hm"}]}, {"comments": [{"action": 1, "text": ""}]}),
    ]:
        assert script.save(**edit).json()["state"] == "draft"
        assert script.save(**undo).json()["state"] == "submitted"
        assert not Annotation.objects.get(id=script.id).edited
        assert queue.next_annotation(layer=actions_layer(project), user=teammate) is None
    script.post("submit/")
    assert Submission.objects.count() == 1


def test_an_assigned_pass_stays_to_do_after_an_undo(script, teammate, short):
    script.post("submit/")
    drafts.assign(factories.task_of(short), teammate, blank=False)
    script.save(segments=segments((0, 10, "MOVE")))
    assert script.save(segments=script.opened["segments"]).json()["state"] == "assigned"


def test_restoring_brings_the_comments_and_confirms_no_prelabel(script):
    remark = [{"action": 3, "text": "Why?"}]
    made = segments((3, 5, "BUILD"))
    first = script.post("submit/", within=[[3, 5]], segments=made, comments=remark).json()
    later = segments((0, 3, "TRAIN"), (3, 8, "MOVE"))
    moved = [{"action": 3, "text": ""}, {"action": 4, "text": "Later."}]
    script.save(within=[[0, 8]], segments=later, comments=moved)
    [listed] = script.read("history/")["results"]
    assert [row["confirmed"] for row in listed["restores"]] == [False, True, False, False]
    assert script.post("restore/", submission=first["id"]).json()["comments"] == remark
    assert outline(script) == "0-3 TRAIN!, 3-5 BUILD!, 5-8 MOVE, 8-10 ATTACK"


@pytest.fixture
def both(script, short):
    return script, Script(script.client, short.replay.lists.last())


def test_a_games_copies_are_submitted_together_or_not_at_all(both):
    first, second = both
    second.save(comments=[{"action": 0, "text": "From another tab."}])
    assert first.post("submit/", others=[{"id": second.id, "version": 1}]).status_code == 409
    assert (Submission.objects.count(), first.read()) == (0, first.opened)
    for _ in range(2):
        assert first.post("submit/", others=[{"id": second.id, "version": 2}]).status_code == 200
    assert Submission.objects.count() == 2


def test_a_games_copies_are_skipped_together_or_not_at_all(both):
    first, second = both
    first.post("skip/", reason="Not a game", others=[second.id])
    assert [one.read()["state"] for one in both] == ["skipped", "skipped"]
    second.post("submit/")
    assert first.post("skip/", reason="Another", others=[second.id]).status_code == 400
    assert first.read()["skip_reason"] == "Not a game"


def test_only_ones_own_copies_of_the_same_game_go_along(script, api, project, colleague, short):
    elsewhere = Script(script.client, factories.stored_replay(project, seed=1).lists.first())
    for other, status in ((elsewhere, 400), (Script(api(colleague), short), 404)):
        assert script.post("submit/", others=[{"id": other.id, "version": 1}]).status_code == status
        assert script.post("skip/", reason="No", others=[other.id]).status_code == status
    assert script.read() == script.opened
