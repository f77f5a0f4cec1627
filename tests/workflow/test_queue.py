"""Who gets which list."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from annotations.models import Annotation
from annotations.segments import Segmentation, as_spans, unpack_spans
from annotations.services import hooks
from annotations.services.accounts import members
from annotations.services.annotation import (
    assignments,
    copies,
    drafts,
    gate,
    progress,
    queue,
)
from annotations.services.library import deletion
from annotations.services.projects import guides, projects
from tests.factories import (
    actions_layer,
    configure,
    finish,
    member,
    opened,
    stored_replay,
    submitted,
)


def spans(annotation):
    return unpack_spans(annotation.spans).tolist()


def claim(project, user):
    return queue.next_annotation(layer=actions_layer(project), user=user)


def expire():
    Annotation.objects.exclude(lapses_at=None).update(lapses_at=timezone.now() - timedelta(1))


def hidden(user, stored_list):
    return bool(gate.withheld(user, "actions", [stored_list.list_hash]))


def test_a_list_goes_to_two_people_and_then_the_next_begins(
    project, replay, owner, teammate, colleague
):
    first, second = replay.lists.all()
    given = [claim(project, user).task.stored_list for user in (owner, teammate, colleague, owner)]
    assert given == [first, first, second, first]


def test_the_queue_runs_dry(project, replay, teammate):
    finish(claim(project, teammate))
    finish(claim(project, teammate))
    assert claim(project, teammate) is None


def test_only_the_overlapped_share_goes_to_more_than_one(project, replay, teammate, colleague):
    configure(project, overlap_percent=50)
    replay.tasks.filter(stored_list__player=1).update(overlap_draw=50)
    replay.tasks.filter(stored_list__player=2).update(overlap_draw=49)
    finish(claim(project, teammate))
    finish(claim(project, teammate))
    assert finish(claim(project, colleague)).task.stored_list.player == 2
    assert claim(project, colleague) is None
    assert progress.progress_of(actions_layer(project)).finished == 2


@pytest.mark.django_db(transaction=True)
def test_people_who_ask_at_the_same_moment_do_not_overfill_a_list(project, replay):
    people = [member(project, f"person{n}") for n in range(8)]
    start = Barrier(len(people))

    def ask(user):
        start.wait()
        try:
            annotation = claim(project, user)
            return annotation.task.stored_list.player if annotation else 0
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as pool:
        assert sorted(pool.map(ask, people)) == [0, 0, 0, 0, 1, 1, 2, 2]


def test_an_abandoned_claim_lapses_and_its_draft_is_kept(project, replay, teammate, colleague):
    configure(project, annotators_per_list=1)
    abandoned = claim(project, teammate)
    expire()
    assert claim(project, colleague).task.stored_list == abandoned.task.stored_list
    kept = Annotation.objects.get(id=abandoned.id)
    assert (kept.state, spans(kept)) == ("lapsed", spans(abandoned))
    assert claim(project, teammate).task.stored_list != abandoned.task.stored_list


def test_a_lapsed_draft_returns_if_nobody_took_its_place(project, replay, teammate):
    abandoned = claim(project, teammate)
    expire()
    assert claim(project, teammate).id == abandoned.id


def test_a_skipped_list_goes_to_others_only(project, replay, teammate, colleague):
    configure(project, annotators_per_list=1)
    skipped = claim(project, teammate)
    drafts.skip(annotation=skipped, reason="A smurf")
    assert claim(project, teammate).task.stored_list != skipped.task.stored_list
    assert claim(project, colleague).task.stored_list == skipped.task.stored_list


def test_looking_at_a_list_takes_no_place(project, replay, owner, teammate):
    configure(project, annotators_per_list=1)
    opened(replay.lists.first(), owner)
    assert claim(project, teammate).task.stored_list == replay.lists.first()


def test_a_removed_member_gives_their_list_back(project, replay, teammate, colleague):
    configure(project, annotators_per_list=1)
    held = claim(project, teammate)
    members.remove(membership=members.membership_in(project, teammate.id))
    assert claim(project, colleague).task.stored_list == held.task.stored_list


def test_least_sure_first(project, replay, teammate):
    configure(project, queue_order="unsure")
    replay.tasks.filter(stored_list__player=2).update(uncertainty=0.4)
    assert claim(project, teammate).task.stored_list.player == 2


def test_the_prelabel_is_frozen_at_the_first_claim(
    project, replay, teammate, colleague, monkeypatch
):
    first = claim(project, teammate)
    monkeypatch.setattr(
        hooks, "prelabeller", lambda _: lambda _: Segmentation((), as_spans([]), None, "crf:1")
    )
    second = claim(project, colleague)
    assert (second.started_from, spans(second)) == ("rules", spans(first))
    finish(first)
    assert claim(project, teammate).started_from == "crf:1"


def test_a_blind_list_stays_blind_for_everyone(project, replay, owner, teammate, colleague):
    configure(project, blind_percent=100)
    first, second = replay.lists.all()
    assert hidden(teammate, second)
    assert (spans(claim(project, teammate)), hidden(owner, first)) == ([], False)
    configure(project, blind_percent=0)
    admins = claim(project, owner)
    assert admins.started_from == "blank"
    assert [hidden(user, first) for user in (owner, teammate, colleague)] == [True] * 3
    assert not hidden(teammate, second)
    finish(admins)
    assert not hidden(owner, first)


def test_a_blind_list_gets_no_prelabel_through_another_project(project, replay, teammate):
    configure(project, blind_percent=100)
    claim(project, teammate)
    other = projects.create_project(name="other")
    members.join(project=other, user=teammate)
    stored_replay(other)
    assert spans(claim(other, teammate)) == []


@pytest.mark.parametrize("assigned", [False, True])
def test_work_is_not_blind_after_its_prelabel_in_another_project(
    assigned, project, replay, teammate
):
    claim(project, teammate)
    other = projects.create_project(name="other")
    configure(other, blind_percent=100)
    members.join(project=other, user=teammate)
    chosen = {"list_ids": [stored_replay(other).lists.first().id], "user_ids": [teammate.id]}
    if assigned:
        assignments.assign(layer=actions_layer(other), blank=True, **chosen)
    again = claim(other, teammate)
    assert (spans(again), again.started_from) == ([], "rules")


def test_gold_lists_are_mixed_blind_into_a_newcomers_first_lists(project, owner, teammate):
    lists = [row for seed in range(4) for row in stored_replay(project, seed).lists.all()]
    for row in lists[:3]:
        submitted(row, owner, kind="gold")
    configure(project, gold_checks=2)
    done = [finish(claim(project, teammate)) for _ in range(7)]
    assert claim(project, teammate) is None
    assert [sum(row.gold_check for row in done[n : n + 2]) for n in (0, 2, 4)] == [1, 1, 0]
    assert {row.started_from for row in done if row.gold_check} == {"blank"}


def test_another_pass_comes_first_and_keeps_the_history(project, replay, teammate):
    first = finish(claim(project, teammate))
    claim(project, teammate)
    finish(claim(project, teammate))
    guides.publish(layer=actions_layer(project), text="Round two")
    chosen = {"list_ids": [first.task.stored_list_id], "user_ids": [teammate.id]}
    assignments.assign(layer=actions_layer(project), blank=True, **chosen)
    expire()
    again = claim(project, teammate)
    assert (again.task.stored_list, spans(again)) == (first.task.stored_list, [])
    finish(again)
    history = first.task.submissions.values_list("guide_version", "latest", "started_from")
    assert list(history) == [(1, False, "rules"), (2, True, "rules")]


def test_an_assignment_never_wipes_unsubmitted_edits(project, replay, teammate):
    draft = claim(project, teammate)
    first = [dict(zip(("start", "end", "label"), spans(draft)[0], strict=True))]
    drafts.save(annotation=draft, version=1, patch=drafts.Patch(first))
    chosen = {"list_ids": [draft.task.stored_list_id], "user_ids": [teammate.id]}
    assignments.assign(layer=actions_layer(project), blank=True, **chosen)
    assert spans(claim(project, teammate)) == [list(first[0].values())]


def test_an_assignment_from_nothing_is_no_work_yet(project, replay, teammate):
    chosen = {"list_ids": [replay.lists.first().id], "user_ids": [teammate.id]}
    assignments.assign(layer=actions_layer(project), blank=True, **chosen)
    assert deletion.losses(project.replays.all()).work == 0


def test_assigning_again_from_ones_own_work_brings_it_back(project, replay, teammate):
    done = finish(claim(project, teammate))
    chosen = {"list_ids": [done.task.stored_list_id], "user_ids": [teammate.id]}
    assignments.assign(layer=actions_layer(project), blank=True, **chosen)
    assignments.assign(layer=actions_layer(project), **chosen)
    assert [end for _, end, _ in spans(claim(project, teammate))] == [done.task.stored_list.length]


def test_the_assign_page(api, project, replay, owner, teammate, outsider):
    url, second = f"/projects/{project.id}/assign/?replay={replay.id}", replay.lists.last()
    assert "teammate" in api(owner).get(url).text
    assert api(owner).post(url, {"list": second.id, "person": outsider.id}).status_code == 404
    api(owner).post(url, {"list": second.id, "person": teammate.id})
    assigned = claim(project, teammate)
    assert (assigned.task.stored_list, assigned.started_from) == (second, "rules")


def test_work_after_a_sighting_is_marked(project, replay, owner):
    annotation = claim(project, owner)
    assert not finish(annotation).after_sighting
    gate.record_sightings(owner, [annotation.task_id])
    assert finish(annotation, [(0, annotation.task.length, "MINE")]).after_sighting


@pytest.mark.parametrize("seed", range(4))
def test_any_use_of_the_queue_keeps_its_counts_true(project, seed):
    luck = random.Random(seed)
    configure(project, annotators_per_list=luck.randint(1, 3), blind_percent=50)
    for game in range(3):
        stored_replay(project, game)
    people = [member(project, f"person{n}") for n in range(4)]
    for _ in range(30):
        if annotation := claim(project, luck.choice(people)):
            match luck.choice(["submit", "skip", "expire", "hold"]):
                case "submit":
                    finish(annotation)
                case "skip":
                    drafts.skip(annotation=annotation, reason="No")
                case "expire":
                    expire()
        for row in actions_layer(project).tasks.all():
            live = row.annotations.filter(state__in=["draft", "submitted"]).count()
            assert row.taken == live <= row.layer.annotators_per_list
            assert row.submitted == row.submissions.count()


def test_assignments_are_listed_and_withdrawn_with_no_loss(api, project, replay, owner, teammate):
    done = finish(claim(project, teammate))
    ids = [row.id for row in replay.lists.all()]
    assignments.assign(layer=done.layer, list_ids=ids, user_ids=[teammate.id], blank=True)
    listed = api(owner).get(f"/api/v1/projects/{project.id}/assignments/").json()["results"]
    assert [(row["list"], row["annotator"]) for row in listed] == [(i, "teammate") for i in ids]
    page, form = f"/projects/{project.id}/progress/", {"assignment": [r["id"] for r in listed]}
    assert "Not begun" in api(owner).get(page).text
    assert "Withdrew 2" in api(owner).post(page, form, "multipart", follow=True).text
    assert "Withdrew 0" in api(owner).post(page, form, "multipart", follow=True).text
    copy = copies.annotation_for(teammate, listed[0]["id"])
    assert (copy.state, bytes(copy.spans)) == ("submitted", done.spans)
    assert list(done.layer.tasks.values_list("taken", flat=True)) == [1, 0]


def test_admins_see_every_comment_also_on_a_skipped_list(api, project, replay, owner, teammate):
    for prefix, end in (
        ("kept", finish),
        ("left", lambda d: drafts.skip(annotation=d, reason="Odd")),
    ):
        draft = claim(project, teammate)
        comments = [{"action": n, "text": f"{prefix} {n}"} for n in range(7)]
        drafts.save(annotation=draft, version=1, patch=drafts.Patch(comments=comments))
        end(draft)
    page = api(owner).get(f"/projects/{project.id}/progress/").text
    assert all(f"{prefix} {n}<" in page for prefix in ("kept", "left") for n in range(7))
