"""The label set and the guide's versions."""

import pytest

from annotations.segments import unpack_spans
from annotations.services.projects import guides, labels, layers
from annotations.services.projects.labels import LabelSet
from tests.factories import actions_layer, finish, named_spans, opened, submitted


@pytest.fixture
def url(project):
    return f"/api/v1/projects/{project.id}/labels/"


def label(project, name):
    return actions_layer(project).labels.get(name=name)


def first_name(submission):
    return named_spans(submission)[0][2]


def test_a_new_project_has_the_papers_ten_labels(project):
    assert [each.name for each in LabelSet.of(actions_layer(project)).active] == [
        *("TRAIN", "BUILD", "UPGRADE", "RESEARCH", "USE ABILITY"),
        *("HOTKEY ASSIGN", "MINE", "ATTACK", "RALLY POINT", "MOVE"),
    ]


def test_annotators_create_labels_unless_that_is_off(api, url, project, teammate, owner):
    made = api(teammate).post(url, {"name": "  SCOUT "}).json()
    assert (made["name"], made["key"]) == ("SCOUT", "a")
    layers.update_layer(layer=actions_layer(project), changes={"annotators_create_labels": False})
    assert api(teammate).post(url, {"name": "HARASS"}).status_code == 403
    assert api(owner).post(url, {"name": "HARASS"}).status_code == 201


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        ({"name": "move"}, "name_taken"),
        ({"name": "X", "key": "1"}, "key_taken"),
        ({"name": "X", "key": "j"}, "key_reserved"),
        ({"name": "X", "colour": "red"}, "invalid"),
        ({"name": "X\x1b"}, "invalid"),
        ({"name": " "}, "invalid"),
    ],
)
def test_bad_labels_are_refused(api, url, owner, sent, code):
    assert api(owner).post(url, sent).json()["error"]["code"] == code


def test_a_merge_rewrites_nothing_and_can_be_undone(api, url, project, owner, replay):
    work = submitted(replay.lists.first(), owner)
    move, attack, mine = (label(project, name) for name in ("MOVE", "ATTACK", "MINE"))
    api(owner).patch(f"{url}{move.id}/", {"merged_into": attack.id})
    api(owner).patch(f"{url}{attack.id}/", {"merged_into": mine.id})
    assert first_name(work) == "MINE"
    assert (
        LabelSet.of(actions_layer(project)).resolve_spans(unpack_spans(work.spans))[0, 2] == mine.id
    )
    assert api(owner).patch(f"{url}{mine.id}/", {"merged_into": move.id}).status_code == 400
    api(owner).post(
        f"/projects/{project.id}/settings/labels/", {"action": "restore", "label": move.id}
    )
    assert first_name(work) == "MOVE"


def test_prelabels_follow_a_rename_and_leave_out_an_archived_label(project, teammate, replay):
    train, build = label(project, "TRAIN"), label(project, "BUILD")
    labels.update_label(label=train, changes={"name": "PRODUCE"})
    labels.update_label(label=build, changes={"archived": True})
    annotation = opened(replay.lists.first(), teammate)
    used = set(unpack_spans(annotation.spans)[:, 2].tolist())
    assert train.id in used
    assert build.id not in used


def test_the_guide_has_versions_and_a_stale_edit_keeps_its_text(api, project, owner):
    client, page = api(owner), f"/projects/{project.id}/guide/"
    client.post(f"{page}edit/", {"text": "Second", "based_on": 1})
    client.post(f"{page}edit/", {"text": "Second\r\n", "based_on": 2})
    stale = client.post(f"{page}edit/", {"text": "My rival text", "based_on": 1}).text
    assert "published version 2" in stale
    assert "My rival text" in stale
    assert guides.current(actions_layer(project)).version == 2
    assert "What is a segment?" in client.get(page, {"version": 1}).text


def test_a_guides_markup_stays_text(api, project, owner):
    text = "<script>x()</script> [a](javascript:x()) ![b](http://host/b.png) **bold**"
    guides.publish(layer=actions_layer(project), text=text)
    page = api(owner).get(f"/projects/{project.id}/guide/").text
    assert "&lt;script&gt;x()" in page
    assert "<strong>bold</strong>" in page
    assert 'href="javascript' not in page
    assert 'src="http' not in page


@pytest.mark.parametrize(
    ("page", "form"),
    [
        ("settings/labels", {"action": "create", "name": "SCOUT", "description": "a\0b"}),
        ("guide/edit", {"text": "a\0b", "based_on": 1}),
    ],
)
def test_a_form_with_a_nul_is_refused_on_any_database(page, form, api, project, owner):
    response = api(owner).post(f"/projects/{project.id}/{page}/", form, format="multipart")
    assert "Null characters" in response.text
    assert (actions_layer(project).labels.count(), actions_layer(project).guides.count()) == (10, 1)


def test_people_hear_of_a_new_guide_until_they_submit_under_it(api, project, teammate, replay):
    client, home = api(teammate), f"/projects/{project.id}/"
    first, second = replay.lists.all()
    guides.publish(layer=actions_layer(project), text="Kept\n\n-- Old")
    assert "guide has changed" not in client.get(home).text
    submitted(first, teammate, guide_version=2)
    for text in ("Kept\n\n++ <b>New", "Kept\n\n++ <b>New\n\nNewer"):
        guides.publish(layer=actions_layer(project), text=text)
    link = f'href="{home}guide/?layer=actions&amp;since=2"'
    assert link in client.get(home).text
    assert link in client.post(f"{home}next/", follow=True).text
    changes = "<del>-- Old</del><ins>++ &lt;b&gt;New</ins><ins>Newer</ins>\n"
    assert changes in client.get(f"{home}guide/?since=2").text
    assert " <ins>Newer</ins>\n" in client.get(f"{home}guide/").text
    submitted(second, teammate, guide_version=4)
    assert "guide has changed" not in client.get(home).text


def test_a_submission_records_the_guide_and_labels_that_its_author_saw(
    api, project, teammate, replay
):
    layer = actions_layer(project)
    begun, untouched = (opened(row, teammate) for row in replay.lists.all())
    known, url = layer.labels.last().id, f"/api/v1/annotations/{begun.id}/"
    api(teammate).patch(url, {"version": 1, "comments": [{"action": 0, "text": "?"}]}, "json")
    guides.publish(layer=layer, text="Round two")
    new = labels.create_label(layer=layer, name="SCOUT").id
    shown = api(teammate).post(f"/api/v1/lists/{begun.task.stored_list_id}/annotation/").json()
    assert (shown["guide_seen"], shown["guide_version"]) == (1, 2)
    api(teammate).post(f"{url}submit/", {"version": 2})
    api(teammate).post(f"{url}submit/", {"version": 2, "guide_version": 2, "newest_label": new})
    finish(opened(untouched.task.stored_list, teammate))
    stamps = layer.submissions.values_list("guide_version", "newest_label")
    assert list(stamps) == [(1, known), (2, new), (2, new)]


def test_people_hear_of_changed_labels(api, project, teammate, replay):
    first, second = replay.lists.all()
    submitted(first, teammate)
    labels.update_label(label=label(project, "TRAIN"), changes={"name": "<b>MAKE"})
    labels.merge_label(label=label(project, "UPGRADE"), into=label(project, "RESEARCH"))
    labels.create_label(layer=actions_layer(project), name="SCOUT", key="3")
    news = "TRAIN is now called &lt;b&gt;MAKE. UPGRADE now counts as RESEARCH. SCOUT is new, on key"
    assert news in api(teammate).post(f"/projects/{project.id}/next/", follow=True).text
    submitted(second, teammate)
    assert "have changed" not in api(teammate).get(f"/projects/{project.id}/").text


def test_a_freed_key_goes_to_no_new_label_by_itself(project):
    labels.update_label(label=label(project, "TRAIN"), changes={"archived": True})
    labels.update_label(label=label(project, "BUILD"), changes={"key": "a"})
    assert labels.create_label(layer=actions_layer(project), name="SCOUT").key == "b"


def test_a_frozen_prelabel_leaves_out_a_label_that_was_archived_since(
    project, teammate, colleague, replay
):
    first = named_spans(opened(replay.lists.first(), teammate))
    labels.update_label(label=label(project, "TRAIN"), changes={"archived": True})
    second = named_spans(opened(replay.lists.first(), colleague))
    assert second == [span for span in first if span[2] != "TRAIN"] != first


def test_a_stale_form_undoes_no_rename(api, project, owner):
    train = label(project, "TRAIN")
    shown = {name: getattr(train, name) for name in ("name", "colour", "key", "description")}
    form = {"label": train.id, **shown, **{f"shown-{name}": was for name, was in shown.items()}}
    labels.update_label(label=train, changes={"name": "PRODUCE"})
    url = f"/projects/{project.id}/settings/labels/"
    api(owner).post(url, form | {"description": "Units"}, "multipart")
    refused = api(owner).post(url, form | {"name": "MAKE"}, "multipart").text
    assert "changed the name to “PRODUCE”" in refused
    train.refresh_from_db()
    assert (train.name, train.description) == ("PRODUCE", "Units")
