from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.models import Annotation, Sighting, Submission
from annotations.segments import check_bounds
from annotations.services.annotation.adjudication import compare
from annotations.services.projects import labels
from annotations.services.projects.labels import LabelSet
from tests import factories
from tests.editor.lists import SEGMENTS, known_list, outline
from tests.factories import actions_layer

OTHER_LABEL = [(0, 3, "TRAIN"), (3, 5, "RALLY POINT"), (5, 8, "MOVE"), (8, 10, "ATTACK")]


@st.composite
def sides(draw):
    edges = sorted({0, 12} | draw(st.sets(st.integers(1, 11))))
    return np.array([(start, end, draw(st.integers(1, 2))) for start, end in pairwise(edges)])


def test_a_boundary_is_disputed_even_where_the_labels_agree():
    one = np.array([(0, 2, 1), (2, 4, 1), (4, 5, 2), (5, 6, 2)])
    other = np.array([(0, 3, 1), (3, 4, 1), (4, 5, 2), (5, 6, 1)])
    assert compare([one, other]) == ([(4, 5, 2)], [(0, 4), (5, 6)])


@given(st.lists(sides(), min_size=1, max_size=4))
def test_agreement_and_any_one_sides_disputes_give_that_side_back(every):
    agreed, disputes = compare(every)
    check_bounds(sorted([row[:2] for row in agreed] + disputes), 12, complete=True)
    for side in every:
        rows = list(map(tuple, side.tolist()))
        picked = [row for row in rows for start, end in disputes if start <= row[0] < row[1] <= end]
        assert sorted(agreed + picked) == rows


@pytest.fixture
def disputed(project, teammate, colleague):
    stored_list = known_list(project, rounds=1)
    factories.submitted(stored_list, teammate, SEGMENTS)
    factories.submitted(stored_list, colleague, OTHER_LABEL)
    return stored_list


def adjudicate(client, stored_list):
    return client.post(f"/api/v1/lists/{stored_list.id}/adjudication/")


def settle(client, stored_list, label):
    annotation = adjudicate(client, stored_list).json()["annotation"]
    pick = {"within": [[3, 5]], "segments": [{"start": 3, "end": 5, "label": label}]}
    url = f"/api/v1/annotations/{annotation['id']}/submit/"
    return client.post(url, {"version": annotation["version"], **pick}, "json")


def test_agreement_is_filled_in_and_the_sighting_recorded(api, owner, disputed):
    opened = adjudicate(api(owner), disputed).json()
    assert opened["disputes"] == [[3, 5]]
    assert [side["author"] for side in opened["sides"]] == ["colleague", "teammate"]
    assert outline(Annotation.objects.get()) == "0-3 TRAIN, 5-8 MOVE, 8-10 ATTACK"
    assert Sighting.objects.get().user == owner


def test_the_result_is_gold_and_not_one_more_annotator(api, owner, disputed):
    assert settle(api(owner), disputed, "MINE").json()["kind"] == "gold"
    task = factories.task_of(disputed)
    assert (task.has_gold, task.submitted, task.taken) == (True, 2, 2)


def test_merging_two_labels_ends_their_dispute(api, project, owner, disputed):
    adjudicate(api(owner), disputed)
    named = LabelSet.of(actions_layer(project)).find
    labels.merge_label(label=named("RALLY POINT"), into=named("MINE"))
    opened = adjudicate(api(owner), disputed).json()
    assert (opened["disputes"], len(opened["annotation"]["segments"])) == ([], 4)


def test_each_admin_goes_on_from_the_present_gold(api, project, owner, disputed):
    second = factories.member(project, "second", "admin")
    settle(api(owner), disputed, "MINE")
    settle(api(second), disputed, "BUILD")
    opened = adjudicate(api(owner), disputed).json()
    assert (opened["sides"][-1]["author"], opened["sides"][-1]["kind"]) == ("second", "gold")
    assert outline(Annotation.objects.get(author=owner), 3, 5) == "3-5 BUILD!"
    assert Submission.objects.filter(kind="gold", latest=True).count() == 1


def test_only_admins_adjudicate(api, owner, teammate, outsider, disputed):
    for user, status in ((teammate, 403), (outsider, 404)):
        assert adjudicate(api(user), disputed).status_code == status
        assert api(user).get(f"/lists/{disputed.id}/adjudicate/").status_code == status
    assert not Sighting.objects.exists()

    annotation = adjudicate(api(owner), disputed).json()["annotation"]
    owner.memberships.update(role="annotator")
    assert api(owner).get(f"/api/v1/annotations/{annotation['id']}/history/").status_code == 403


def test_a_list_without_submissions_says_so(api, project, owner):
    assert adjudicate(api(owner), known_list(project)).json()["error"]["code"] == "no_submissions"
    assert not Sighting.objects.exists()


def submit(client, opened, **more):
    annotation = opened["annotation"]
    url = f"/api/v1/annotations/{annotation['id']}/submit/"
    return client.post(url, {"version": annotation["version"], **more}, "json")


def test_nobody_replaces_gold_that_they_have_not_seen(api, project, owner, disputed):
    second = api(factories.member(project, "second", "admin"))
    stale = adjudicate(second, disputed).json()
    pick = {"within": [[3, 5]], "segments": [{"start": 3, "end": 5, "label": "BUILD"}]}
    url = f"/api/v1/annotations/{stale['annotation']['id']}/"
    stale["annotation"] |= second.patch(url, {"version": 1, **pick}, "json").json()
    settle(api(owner), disputed, "MINE")
    assert second.get(url).json()["outdated"]
    assert submit(second, stale).json()["error"]["code"] == "adjudication_changed"

    fresh = adjudicate(second, disputed).json()
    assert (fresh["sides"][-1]["author"], fresh["disputes"]) == ("owner", [[3, 5]])
    old_tab = submit(second, fresh, basis=stale["annotation"]["basis"])
    assert old_tab.json()["error"]["code"] == "adjudication_changed"
    assert submit(second, fresh).status_code == 200
    assert factories.named_spans(Submission.objects.last())[1] == (3, 5, "BUILD")


@pytest.mark.parametrize("accepted", [False, True])
def test_what_all_agreed_on_follows_their_new_work(
    api, owner, teammate, colleague, disputed, accepted
):
    stale = adjudicate(api(owner), disputed).json()
    decided = [(3, 5, "MINE"), *[(5, 8, "MOVE")] * accepted]
    rows = [dict(zip(("start", "end", "label"), span, strict=True)) for span in decided]
    sent = {"version": 1, "within": [span[:2] for span in decided], "segments": rows}
    url = f"/api/v1/annotations/{stale['annotation']['id']}/"
    stale["annotation"] |= api(owner).patch(url, sent, "json").json()
    for user in (teammate, colleague):
        factories.submitted(disputed, user, [*SEGMENTS[:2], (5, 8, "BUILD"), SEGMENTS[3]])
    assert submit(api(owner), stale).status_code == 409
    fresh = adjudicate(api(owner), disputed).json()
    now = outline(Annotation.objects.get(), 3, 8)
    assert (now, fresh["disputes"]) == (
        ("3-5 MINE!, 5-8 MOVE", [[5, 8]]) if accepted else ("3-5 MINE!, 5-8 BUILD", [])
    )


def test_an_edit_of_old_gold_is_laid_over_the_new(api, project, owner, disputed):
    settle(api(owner), disputed, "MINE")
    url = f"/api/v1/annotations/{adjudicate(api(owner), disputed).json()['annotation']['id']}/"
    edit = {"within": [[8, 10]], "segments": [{"start": 8, "end": 10, "label": "MOVE"}]}
    api(owner).patch(url, {"version": api(owner).get(url).json()["version"], **edit}, "json")
    settle(api(factories.member(project, "second", "admin")), disputed, "BUILD")
    adjudicate(api(owner), disputed)
    assert (
        outline(Annotation.objects.get(author=owner), 3, 10) == "3-5 BUILD!, 5-8 MOVE!, 8-10 MOVE!"
    )


def test_an_episode_that_the_admin_deleted_stays_deleted(api, replay, owner, teammate):
    row, both = replay.lists.first(), [(10, 90, "SCOUT"), (200, 300, "HARASS")]
    factories.submitted(row, owner, both, kind="gold", layer="episodes")
    url = f"/api/v1/lists/{row.id}/adjudication/?layer=episodes"
    copy = api(owner).post(url).json()["annotation"]
    kept = {"version": copy["version"], "segments": copy["segments"][:1]}
    api(owner).patch(f"/api/v1/annotations/{copy['id']}/", kept, "json")
    factories.submitted(row, teammate, both, layer="episodes")
    assert api(owner).post(url).json()["annotation"]["segments"] == kept["segments"]
