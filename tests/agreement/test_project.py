"""A project's report, through the API, the pages and the command line."""

import csv
import html
import json
import re
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from statsmodels.stats.inter_rater import fleiss_kappa

from annotations.models import Sighting
from annotations.replays import describe
from annotations.services import lists
from annotations.services.annotation import gate
from annotations.services.library import deletion
from annotations.services.projects import guides, labels
from labelr.cli import main
from tests import factories
from tests.factories import actions_layer, task_of


@pytest.fixture
def get(api, owner, project):
    client = api(owner)
    return lambda name, **query: client.get(reverse(name, args=[project.id]), query)


def expected(length):
    return fleiss_kappa([[2, 0]] * 10 + [[1, 1]] * 4 + [[0, 2]] * (length - 14))


def test_an_admin_sees_fleiss_kappa(get, disputed):
    kappa = expected(disputed.length)
    report = get("api:agreement").json()
    assert report["basis"] == "blind"
    assert report["fleiss_kappa"] == report["mean_fleiss_kappa"] == pytest.approx(kappa)
    [row] = report["lists"]
    assert (row["replay"], row["player"]) == (disputed.replay.sha256, disputed.player)
    assert f'class="big">{kappa:.2f} ' in get("agreement").text
    rows = csv.DictReader(get("api:agreement-csv").getvalue().decode().splitlines())
    pooled = next(r for r in rows if (r["table"], r["measure"]) == ("overall", "fleiss_kappa"))
    assert float(pooled["value"]) == pytest.approx(kappa)


@pytest.mark.parametrize(
    "name",
    [
        *("agreement", "agreement-places", "agreement-guides"),
        *("api:agreement", "api:agreement-places", "api:agreement-guides", "api:agreement-csv"),
    ],
)
def test_reports_are_for_admins(name, api, project, owner, teammate, outsider):
    url = reverse(name, args=[project.id])
    assert [api(who).get(url).status_code for who in (owner, teammate, outsider)] == [200, 403, 404]


def test_the_report_follows_submissions_merges_and_deletions(get, project, disputed, colleague):
    def kappa():
        return get("api:agreement").json()["fleiss_kappa"]

    assert kappa() < 1
    factories.submitted(disputed, colleague, [(0, 10, "TRAIN"), (10, disputed.length, "MINE")])
    assert kappa() == 1
    found = labels.LabelSet.of(actions_layer(project)).find
    labels.merge_label(label=found("MINE"), into=found("TRAIN"))
    assert kappa() is None
    assert "Only one label was used" in get("agreement").text
    labels.merge_label(label=found("MINE"), into=None)
    assert kappa() == 1
    deletion.delete_replays(project=project, replays=project.replays.all(), confirmed_work=9)
    assert get("api:agreement").json()["lists"] == []


def test_work_after_a_sighting_leaves_the_earlier_version_in(get, disputed, colleague):
    gate.record_sightings(colleague, [task_of(disputed).id])
    factories.submitted(disputed, colleague, [(0, 10, "TRAIN"), (10, disputed.length, "MINE")])
    report = get("api:agreement").json()
    assert report["fleiss_kappa"] == pytest.approx(expected(disputed.length))
    assert report["left_out"] == 1


def test_filters_show_whether_a_new_guide_helped(get, project, disputed, teammate, colleague):
    guides.publish(layer=actions_layer(project), text="Better.")
    later = {"guide_version": 2, "created_at": datetime(2090, 1, 1, 23, 59, tzinfo=UTC)}
    for author in (teammate, colleague):
        factories.submitted(
            disputed, author, [(0, 9, "MOVE"), (9, disputed.length, "MINE")], **later
        )

    def kappa(**query):
        return get("api:agreement", **query).json()["fleiss_kappa"]

    before = pytest.approx(expected(disputed.length))
    assert kappa() == kappa(guide=2) == kappa(since="2090-01-01", until="2090-01-01") == 1
    assert (kappa(guide=1), kappa(until="2089-12-31")) == (before, before)
    assert kappa(annotator="teammate") is None
    assert [r["fleiss_kappa"] for r in get("api:agreement-guides").json()["results"]] == [before, 1]
    assert "Version 2" in get("agreement-guides").text
    assert get("api:agreement", annotator="nobody").json()["error"]["code"] == "unknown_annotator"
    assert get("agreement", since="soon").status_code == 400
    assert get("agreement", since="0001-01-01", until="9999-12-31", guide="").status_code == 200


def test_every_cell_leads_to_the_places_and_on_to_adjudication(api, owner, get, disputed):
    factories.submitted(disputed, owner, [(0, 12, "TRAIN"), (12, disputed.length, "MINE")], "gold")
    links = {
        html.unescape(link)
        for link in re.findall(r'href="(/[^"]*/places/[^"]*)"', get("agreement").text)
    }
    assert len(links) > 12
    assert not Sighting.objects.exists()
    adjudicate = reverse("adjudicate", args=[disputed.id])
    for link in links:
        assert re.search(rf"{adjudicate}\?at=1[02]\b", api(owner).get(link).text), link
    assert Sighting.objects.get().user == owner
    [found] = get("api:agreement-places", label=["MINE", "TRAIN"]).json()["results"]
    given = {"colleague": "TRAIN", "teammate": "MINE"}
    assert found["places"] == [{"start": 10, "end": 14, "labels": given, "cuts": []}]
    assert get("api:agreement-places", label="MOVE").json()["count"] == 0


def test_a_newcomers_gold_check_is_scored(get, project, disputed, owner):
    factories.submitted(disputed, owner, [(0, 10, "TRAIN"), (10, disputed.length, "MINE")], "gold")
    newcomer = factories.member(project, "newcomer")
    factories.submitted(disputed, newcomer, [(0, disputed.length, "MINE")], gold_check=True)
    [row] = [row for row in get("api:agreement").json()["gold"] if row["gold_check"]]
    assert row["annotator"] == "newcomer"
    assert row["observed_agreement"] == pytest.approx(1 - 10 / disputed.length)
    assert "Quality check</span>" in get("agreement").text


def test_names_stay_text(get, project, disputed):
    label = labels.LabelSet.of(actions_layer(project)).find("MINE")
    labels.update_label(label=label, changes={"name": '=<img src="x">&'})
    for page in ("agreement", "agreement-places", "transfer"):
        assert '<img src="x">' not in get(page).text
    assert "'=<img" in get("api:agreement-csv").getvalue().decode()


def test_queries_do_not_grow_with_the_lists(get, project, disputed, teammate, colleague):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            get("agreement"), get("agreement-places")
        return len(captured)

    few = queries()
    for seed in (1, 2):
        for stored in factories.stored_replay(project, seed).lists.all():
            factories.submitted(stored, teammate)
            factories.submitted(stored, colleague, [(0, stored.length, "MINE")])
    assert queries() == few


def test_the_command_gives_the_same_for_a_project_and_its_export(disputed, tmp_path, monkeypatch):
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    run, file = CliRunner().invoke, tmp_path / "a.csv"
    assert run(main, ["export", "--format", "csv", "-o", str(file)]).exit_code == 0
    stored = json.loads(run(main, ["agreement", "--format", "json"]).output)
    stored["lists"][0]["list_id"] = None
    monkeypatch.setattr("labelr.boot.start", None)
    assert json.loads(run(main, ["agreement", str(file), "--format", "json"]).output) == stored
    text = run(main, ["agreement", str(file)]).output
    assert text.startswith(f"Fleiss' kappa (blind): {expected(disputed.length):.3f}")
    file.write_text("replay,player\n")
    failed = run(main, ["agreement", str(file)])
    assert failed.exit_code == 1
    assert "lacks: annotator, start, end, label" in failed.output


def test_a_place_that_begins_with_an_order_says_what_was_selected(get, stored, teammate, colleague):
    actions = lists.actions_of(stored)
    at = actions.texts().index("Right click")
    factories.submitted(stored, teammate)
    parts = [(0, at, "MOVE"), (at, at + 1, "RALLY POINT"), (at + 1, stored.length, "MOVE")]
    factories.submitted(stored, colleague, parts)
    units = describe(actions.selections[actions.clean.selection[at]])
    assert f'Right click <span class="muted">with {units}<' in get("agreement-places").text


def test_a_figure_names_its_axis_and_its_whiskers(get, project, disputed, teammate, colleague):
    def figure():
        return get("agreement").context["figures"].by_label().svg()

    assert ">Kappa<" in figure()
    for seed in (1, 2):
        stored = factories.stored_replay(project, seed).lists.first()
        for author, cut in ((teammate, 5), (colleague, 5 + seed)):
            factories.submitted(stored, author, [(0, cut, "TRAIN"), (cut, stored.length, "MINE")])
    assert ">Kappa, with 95% confidence intervals<" in figure()


def test_names_can_be_hidden_in_charts_downloads_and_places(
    api, project, replay, owner, teammate, colleague
):
    row = replay.lists.first()
    for user, label in ((teammate, "MOVE"), (owner, "MOVE"), (colleague, "MINE")):
        factories.submitted(row, user, [(0, 4, "TRAIN"), (4, row.length, label)])
    client, query = api(owner), {"hide_names": 1, "annotator": ["teammate", "colleague"]}
    page = client.get(reverse("agreement", args=[project.id]), query)
    pairs = page.context["figures"].by_pair()
    file = client.get(reverse("api:export", args=[project.id]), {"hide_names": 1}).getvalue()
    exported = {row["annotator"] for row in csv.DictReader(file.decode().splitlines())}
    assert (len(pairs.rows), set(pairs.rows) < exported) == (2, True)
    texts = [pairs.svg(), page.text] + [
        client.get(reverse(name, args=[project.id]), query).getvalue().decode()
        for name in ("api:agreement", "api:agreement-csv", "api:agreement-places")
    ]
    for text in texts:
        assert pairs.rows[1] in text
        assert "teammate" not in text
        assert "colleague" not in text
    [shown] = client.get(pairs.link(0, 1)).context["lists"]
    assert shown["people"] == pairs.rows
    unhidden = client.get(reverse("agreement", args=[project.id]), {"annotator": pairs.rows})
    assert unhidden.context["filters"].annotators == ("colleague", "teammate")
    mistyped = client.get(reverse("api:agreement", args=[project.id]), query | {"annotator": "x"})
    assert "teammate" not in mistyped.text


def test_the_page_names_the_worst_label_and_leaves_out_what_is_undefined(
    get, stored, teammate, colleague
):
    for author, at in ((teammate, 1), (colleague, 2)):
        parts = [
            (0, at, "MOVE"),
            (at, at + 1, "BUILD"),
            (at + 1, 50, "MOVE"),
            (50, stored.length, "MINE"),
        ]
        factories.submitted(stored, author, parts)
    page = get("agreement").text
    assert re.search(r"Almost perfect.*Worst label: <a[^>]*>BUILD</a> <strong>−0.01", page, re.S)
    assert "undefined" not in page


def test_the_confusion_figure_has_every_label(get, project, stored, teammate, colleague):
    names = [
        labels.create_label(layer=actions_layer(project), name=f"L{n}").name for n in range(14)
    ]
    rest = [(14, stored.length, "MOVE")]
    for author, order in ((teammate, names), (colleague, names[::-1])):
        factories.submitted(
            stored, author, [(i, i + 1, name) for i, name in enumerate(order)] + rest
        )
    figure = get("agreement").context["figures"].confusions()
    assert {*figure.rows, *figure.columns} == set(names)


def test_the_filters_keep_the_basis(get, disputed):
    form = get("agreement", basis="prelabelled").text.split('class="row filters"')[1]
    assert 'name="basis" value="prelabelled"' in form.split("</form>")[0]
    assert "This is blind work" in form
