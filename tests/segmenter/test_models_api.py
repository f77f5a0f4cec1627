"""Versions and evaluations, through the API and the pages."""

import io
import re
import zipfile

import pytest

from models_ml.segmenter.crf import Crf
from models_ml.services import runs, versions
from tests import factories
from tests.factories import actions_layer
from tests.jobs import run_queued
from tests.segmenter.games import game


@pytest.fixture
def base(project):
    return f"/api/v1/projects/{project.id}/"


def test_versions_and_their_file(api, owner, base, trained):
    client = api(owner)
    live = client.get(f"{base}models/").json()["results"]
    assert [(row["live"], row["previous"]) for row in live] == [
        ("crf:1", "rules"),
        ("starter", None),
    ]
    assert [
        v["name"] for v in client.get(f"{base}models/segmenter/versions/").json()["results"]
    ] == ["crf:1"]
    detail = client.get(f"{base}models/segmenter/versions/1/").json()
    assert detail["scores"]["Accuracy"] > detail["rival_scores"]["Accuracy"]
    assert sum(sum(row[1:]) for row in detail["tables"][0]["rows"]) == detail["data"]["actions"]
    model = Crf.from_bytes(client.get(f"{base}models/segmenter/versions/1/file/").getvalue())
    assert "WORKER" in {s.label for s in model.segment(game(0).players[0].actions).segments()}
    for missing in (
        "segmenter/versions/2/",
        "segmenter/versions/0/",
        "league/versions/1/",
        "svm/versions/",
    ):
        assert client.get(f"{base}models/{missing}").status_code == 404


def test_train_pin_and_roll_back(api, owner, teammate, base, trained):
    client, url = api(owner), f"{base}models/segmenter/"
    assert api(teammate).post(f"{url}train/").status_code == 403
    assert client.post(f"{url}train/", {"method": "forest"}).status_code == 400
    job = client.post(f"{url}train/").json()
    run_queued()
    assert client.get(f"/api/v1/jobs/{job['id']}/").json()["result"]["version"] == "crf:2"
    assert client.post(f"{url}rollback/").json()["live"] == "crf:1"
    pinned = client.post(f"{url}pin/", {"version": "rules"}).json()
    assert (pinned["live"], pinned["pinned"]) == ("rules", True)
    assert client.delete(f"{url}pin/").json()["pinned"] is False
    assert client.post(f"{base}models/league/rollback/").status_code == 409


def test_an_evaluation_on_rule_labels_stores_no_submission(api, owner, project, base, replay):
    client = api(owner)

    def evaluate():
        job = client.post(f"{base}models/segmenter/evaluate/", {"labels": "rules", "quick": True})
        run_queued()
        return client.get(f"/api/v1/jobs/{job.json()['id']}/").json()

    assert evaluate()["error"]["code"] == "too_little_data"
    factories.stored_replay(project, 1)
    number = evaluate()["result"]["evaluation"]
    assert not actions_layer(project).submissions.exists()
    url = f"{base}evaluations/{number}/"
    tables = client.get(url).json()["tables"]
    pack = zipfile.ZipFile(io.BytesIO(client.get(f"{url}file/").getvalue()))
    assert pack.namelist() == ["report.txt", *(f"{table['slug']}.csv" for table in tables)]
    assert client.get(f"{url}file/?table=accuracy").getvalue() == pack.read("accuracy.csv")
    page = client.get(f"/projects/{project.id}/models/evaluations/{number}/").text
    assert "rule-made" in page
    assert page.count('<figure class="chart">') == sum(bool(table["chart"]) for table in tables)


def test_the_pages(api, owner, teammate, project, replay, worker_label):
    client, url = api(owner), f"/projects/{project.id}/models/"
    assert "No version has been trained" in client.get(url).text
    assert api(teammate).get(url).status_code == 403
    client.post(url, {"action": "train"})
    run_queued()
    assert "No list of a standard game" in client.get(url).text

    worker_label.name = "<b>W</b>"
    worker_label.save()
    first = replay.lists.first()
    factories.submitted(
        first, teammate, [(0, first.length, "<b>W</b>")], corrections=9, active_seconds=90
    )
    run_queued()
    assert "Corrections per 100 segments" in client.get(url).text
    page = client.get(f"{url}segmenter/1/").text
    assert "Confusion matrix" in page
    assert "&lt;b&gt;W" in page
    assert "<b>W" not in page
    assert "Now live: rules." in client.post(url, {"action": "rollback"}, follow=True).text
    assert "Live model: Starter" in client.get(f"{url}league/").text


def retrain(project):
    runs.start_training(project=project, kind="segmenter")
    run_queued()


def press(client, page, text):
    """Sends the form of that button, as the page had it."""
    form = next(one for one in page.split("<form")[1:] if f">{text}</button>" in one)
    fields = re.findall(r'name="(version|live|action)" value="([^"]*)"', form.split("</form>")[0])
    return client.post(re.search('action="([^"]*)"', form)[1], dict(fields), follow=True).text


def test_a_double_click_rolls_back_once(api, owner, project, trained):
    retrain(project)
    client = api(owner)
    page = client.get(f"/projects/{project.id}/models/").text
    for _ in range(2):
        assert "Now live: Segmenter v1." in press(client, page, "Roll back to Segmenter v1")


def test_a_stale_page_undoes_nothing_that_it_did_not_show(api, owner, project, base, trained):
    client, url = api(owner), f"/projects/{project.id}/models/"
    page = client.get(url).text
    retrain(project)
    assert "Segmenter v2 has gone live meanwhile" in press(client, page, "Roll back to rules")
    stale = client.post(f"{base}models/segmenter/rollback/", {"version": "rules"})
    assert (stale.status_code, versions.state(project, "segmenter").name) == (409, "crf:2")
    assert "Now live and pinned: Segmenter v1." in press(client, page, "Pin")
    pinned = client.get(url).text
    versions.pin(project=project, kind="segmenter", name="crf:2")
    for old, button in ((page, "Pin"), (pinned, "Unpin")):
        assert "Segmenter v2 has been pinned meanwhile" in press(client, old, button)


def test_the_page_of_a_version_that_went_live_later_says_so(api, owner, project, trained):
    versions.pin(project=project, kind="segmenter", name="crf:1")
    retrain(project)
    client, url = api(owner), f"/projects/{project.id}/models/segmenter/2/"
    page = client.get(url).text
    assert "This version is live" not in page
    press(client, page, "Pin this version")
    page = client.get(url).text
    assert "This version is live and pinned." in page
    assert "Not live" not in page
