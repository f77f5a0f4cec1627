"""What an admin queues and assigns on the pages is what people then get, in every kind of layer."""

import re

import pytest
from django.urls import reverse

from annotations.models import Label
from annotations.services.annotation import assignments, drafts, queue
from annotations.services.projects import labels, layers
from tests.factories import configure, finish, opened, stored_replay, submitted, task_of


def given(project, user, layer="episodes"):
    """(replay, layer, player) of each track on the page that the queue leads to."""
    copy = queue.next_page(layer=layers.named(project, layer), user=user)
    tasks = queue.on_one_page(copy.task, user) if copy else []
    return [(task.replay, task.layer.name, task.stored_list.player) for task in tasks]


def do_page(project, user):
    page = given(project, user)
    for replay, layer, player in page:
        finish(opened(replay.lists.get(player=player), user, layer))
    return {(replay, layer) for replay, layer, _ in page}


def save_settings(client, project, layer, **changes):
    url = f"/projects/{project.id}/settings/layers/?layer={layer}"
    form = client.get(url).context["form"]
    values = {field.name: field.value() or "" for field in form if field.value() is not None}
    values = {name: value or ("" if name == "queued" else 0) for name, value in values.items()}
    sent = {f"initial-{name}": value for name, value in values.items()} | values | changes
    return client.post(url, sent | {"action": "save"}, "multipart", follow=True)


def test_a_tag_that_is_limited_to_one_game_is_asked_for_there_alone(project, replay, teammate):
    second = stored_replay(project, 1)
    queue.queue_only(layer=layers.named(project, "plan"), replay_ids=[second.id])
    assert do_page(project, teammate) == {(replay, "episodes")}
    assert do_page(project, teammate) == {(second, "episodes"), (second, "plan")}


def test_limited_episodes_lead_to_no_other_games_tags(project, replay, teammate):
    second = stored_replay(project, 1)
    queue.queue_only(layer=layers.named(project, "episodes"), replay_ids=[replay.id])
    assert do_page(project, teammate) == {(replay, "episodes"), (replay, "plan")}
    assert do_page(project, teammate) == set()
    offered = [layer.name for layer in queue.offered_to(project, teammate)]
    assert offered == ["actions", "episodes", "plan"]
    assert given(project, teammate, "plan") == [(second, "plan", 1), (second, "plan", 2)]


def test_a_tag_with_enough_people_is_left_off_the_page(project, replay, owner, teammate, colleague):
    for user in (owner, colleague):
        given(project, user, "plan")
    assert do_page(project, teammate) == {(replay, "episodes")}


def test_a_tags_assignment_comes_before_new_episodes(project, replay, teammate):
    row = stored_replay(project, 1).lists.last()
    assignments.assign(
        layer=layers.named(project, "plan"), list_ids=[row.id], user_ids=[teammate.id]
    )
    assert given(project, teammate) == [(row.replay, "plan", 2)]


def test_an_assignment_reaches_its_person_in_a_layer_that_is_off(api, project, replay, teammate):
    layer, home = configure(project, queued=False), f"/projects/{project.id}/"
    assert "Annotate actions" not in api(teammate).get(home).text
    assignments.assign(layer=layer, list_ids=[replay.lists.first().id], user_ids=[teammate.id])
    assert "Annotate actions" in api(teammate).get(home).text
    finish(queue.next_page(layer=layer, user=teammate))
    assert given(project, teammate, "actions") == []


def test_a_layer_without_labels_cannot_be_assigned(api, project, replay, owner):
    layers.create_layer(project=project, name="style", kind="tag")
    sent = {"list_ids": [replay.lists.first().id], "user_ids": [owner.id]}
    answer = api(owner).post(f"/api/v1/projects/{project.id}/assignments/?layer=style", sent)
    assert "no labels yet" in answer.json()["error"]["message"]


@pytest.mark.parametrize("ticked", [{}, {"switch_on": "on"}])
def test_queueing_switches_a_layer_on_only_if_asked(api, project, replay, owner, ticked):
    configure(project, queued=False)
    url = f"/projects/{project.id}/replays/queue/?layer=actions&replay={replay.id}"
    sent = {"shown": api(owner).get(url).context["shown"], **ticked}
    page = api(owner).post(url, sent, "multipart", follow=True).text
    assert layers.named(project).queued == bool(ticked) == ("switched off" not in page)


def test_tags_are_switched_off_and_on_with_their_episodes(api, project, owner):
    for state in ("", "on"):
        save_settings(api(owner), project, "episodes", queued=state, tags_too="on")
        assert layers.named(project, "plan").queued == bool(state)
    save_settings(api(owner), project, "episodes", queued="")
    assert layers.named(project, "plan").queued


def test_a_stale_settings_form_keeps_what_was_typed(api, project, owner):
    configure(project, blind_percent=30, gold_checks=4)
    stale = {"initial-blind_percent": 0, "initial-gold_checks": 0, "gold_checks": 0}
    page = save_settings(api(owner), project, "actions", blind_percent=10, claim_hours=5, **stale)
    values = dict(re.findall(r'name="([\w-]+)" value="(\d+)"', page.text))
    names = "blind_percent", "initial-blind_percent", "claim_hours", "gold_checks"
    assert [values[name] for name in names] == ["10", "30", "5", "4"]


def test_own_work_in_any_layer_is_a_link_away(api, project, replay, teammate):
    labels.create_label(
        layer=layers.create_layer(project=project, name="style", kind="tag"), name="A"
    )
    first, second = replay.lists.all()
    finish(opened(first, teammate, "style"))
    submitted(first, teammate)
    drafts.skip(annotation=opened(second, teammate, "episodes"), reason="Odd")
    page = api(teammate).get(f"/projects/{project.id}/").text
    assert re.findall(r'/lists/(\d+)/[^"]*layer=(\w+)"[^>]*>\w+ (\S+)</a>', page) == [
        (str(first.id), "actions", "✓"),
        (str(first.id), "style", "✓"),
        (str(second.id), "episodes", "skipped"),
    ]


def test_a_restored_label_gets_its_key_back_unless_it_was_taken(project):
    mine, train, move = (Label.objects.get(name=name) for name in ("MINE", "TRAIN", "MOVE"))
    keys = mine.key, train.key
    labels.update_label(label=mine, changes={"archived": True})
    assert labels.update_label(label=mine, changes={"archived": False}).key == keys[0]
    labels.merge_label(label=train, into=move)
    assert labels.merge_label(label=train, into=None).key == keys[1]
    labels.update_label(label=mine, changes={"archived": True})
    labels.update_label(label=move, changes={"key": keys[0]})
    assert labels.update_label(label=mine, changes={"archived": False}).key == ""


def test_a_deletion_names_players_and_assignments(api, project, replay, owner, teammate):
    style = layers.create_layer(project=project, name="style", kind="tag")
    labels.create_label(layer=style, name="A")
    assignments.assign(layer=style, list_ids=[replay.lists.first().id], user_ids=[teammate.id])
    page = api(owner).get(f"/projects/{project.id}/settings/layers/?layer=style").text
    assert "1 assignment to teammate will be withdrawn" in page
    page = api(owner).get(f"/projects/{project.id}/replays/delete/?replay={replay.id}").text
    assert "Bot 0A, Bot 0B on" in page


@pytest.fixture
def likely(api, project, replay, owner):
    """`likely(layer, label)` orders the queue by that label, and scores a last game highest."""
    games = [stored_replay(project, seed) for seed in (1, 2)]

    def seek(layer, label):
        submitted(replay.lists.first(), owner, [(0, 1, label)], layer=layer)
        for name in ("actions", "episodes", "plan"):
            configure(project, name, overlap_percent=0)
        sent = {"queue_order": "likeliest", "sought": label.lower()}
        url = f"/api/v1/projects/{project.id}/layers/{layer}/"
        assert api(owner).patch(url, sent, "json").json()["sought"] == label
        for score, row in enumerate(project.lists.filter(replay__in=games)):
            row.tasks.filter(layer__name=layer).update(
                likelihood=score, likeliest_at=56 + score * 56
            )
        return games[-1].lists.last()

    return seek


def next_url(client, project, layer):
    return client.post(f"/projects/{project.id}/next/", {"layer": layer}, "multipart")["Location"]


@pytest.mark.parametrize(
    ("layer", "label", "asked", "place"),
    [
        ("episodes", "HARASS", "episodes", "episodes&t=10.0"),
        ("actions", "MINE", "actions", "actions&at=224"),
        ("plan", "CHEESE", "episodes", "episodes"),
    ],
)
def test_the_likeliest_game_comes_first_and_opens_there(
    api, project, teammate, likely, layer, label, asked, place
):
    best = likely(layer, label)
    assert next_url(api(teammate), project, asked) == f"/lists/{best.id}/?layer={place}"
    assert task_of(best, layer).chosen_for == label


def test_a_blind_game_gives_no_hint_and_the_report_tells_how_it_was_chosen(
    api, project, owner, teammate, colleague, likely
):
    best = likely("episodes", "HARASS")
    configure(project, "episodes", blind_percent=100, overlap_percent=100)
    project.layers.get(name="episodes").tasks.filter(submitted=1).update(queued=False)
    for user in (teammate, colleague):
        client = api(user)
        assert next_url(client, project, "episodes").endswith("/?layer=episodes")
        assert not list(client.get(f"/projects/{project.id}/").context["messages"])
        assert (
            client.get(f"/api/v1/projects/{project.id}/layers/episodes/").json()["sought"] is None
        )
        assert finish(opened(best, user, "episodes")).started_from == "blank"
    url = f"/projects/{project.id}/agreement/"
    assert api(owner).get(f"/api/v1{url}?layer=episodes").json()["sought"] == {"HARASS": 1}
    assert (
        "1 game came first in the queue as likely to have HARASS"
        in api(owner).get(f"{url}?layer=episodes").text
    )
    assert (
        b"sought,,HARASS,,games,1" in api(owner).get(f"/api/v1{url}csv/?layer=episodes").getvalue()
    )


def test_a_hint_is_a_models_word_also_where_there_is_no_prelabel(api, project, teammate, likely):
    labels.create_label(
        layer=layers.create_layer(project=project, name="drops", kind="episodes"), name="DROP"
    )
    best = likely("drops", "DROP")
    configure(project, "drops", overlap_percent=0)
    assert next_url(api(teammate), project, "drops").endswith("&t=10.0")
    assert finish(opened(best, teammate, "drops")).started_from == "hint"


def test_a_label_is_sought_only_with_a_name_and_examples(api, project, replay, owner):
    for sought, told in (
        ("", "Choose the label"),
        (Label.objects.get(name="PUSH").id, "Nobody has"),
    ):
        page = save_settings(
            api(owner), project, "episodes", queue_order="likeliest", sought=sought
        )
        assert told in page.text
        assert layers.named(project, "episodes").queue_order == "imported"


@pytest.mark.parametrize(
    "name",
    ["progress", "guide", "agreement", "models", "transfer", "labels", "assign", "queue-games"],
)
def test_a_page_opens_the_first_layer_that_is_on(api, project, replay, owner, name):
    client, url = api(owner), f"{reverse(name, args=[project.id])}?replay={replay.id}"
    assert client.get(url).context["layer"].name == "actions"
    configure(project, queued=False)
    assert client.get(url).url == f"{url}&layer=episodes"
    assert client.get(f"{url}&layer=actions").context["layer"].name == "actions"


def test_forms_and_links_stay_with_actions_when_it_is_off(api, project, replay, owner):
    layer, client, row = configure(project, queued=False), api(owner), replay.lists.first()
    url, sent = reverse("assign", args=[project.id]), {"list": row.id, "person": owner.id}
    page = client.post(url, sent, "multipart", follow=True)
    assert page.context["layer"] == layer and assignments.waiting(layer).count() == 1
    assert "Assigned 1 list to 1 person, for actions." in page.text
    assert '/agreement/?layer=actions"' in page.text
    places = client.get(reverse("agreement-places", args=[project.id]))
    assert "layer=actions" in places.context["here"]
    assert client.get(reverse("editor", args=[row.id])).context["layer"] == layer


def test_assigning_is_told_in_games_and_people(api, project, replay, owner, teammate):
    url = f"{reverse('assign', args=[project.id])}?layer=episodes&replay={replay.id}"
    sent = {"list": [row.id for row in replay.lists.all()], "also": "plan"}
    assert "Choose at least one person." in api(owner).post(url, sent, "multipart").text
    page = api(owner).post(
        url, sent | {"person": [owner.id, teammate.id]}, "multipart", follow=True
    )
    assert "Assigned 1 game to 2 people, for episodes and plan." in page.text


def test_the_hint_offers_no_key_that_another_layer_on_the_page_holds(api, project, owner):
    page = api(owner).get(f"{reverse('labels', args=[project.id])}?layer=episodes")
    assert "9 0 a b h i l p t v x y." in page.text
