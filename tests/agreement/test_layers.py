"""Episodes, tags and a second layer of segments: imported, measured and exported in a project."""

import html
import io
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.urls import reverse

from annotations.agreement import report
from annotations.agreement.documents import as_json
from annotations.formats import read
from annotations.segments import unpack_spans
from annotations.services.errors import Refused
from annotations.services.projects import labels, layers, projects
from labelr.cli import main
from tests import factories
from tests.formats.conftest import exported, imported
from tests.jobs import run_queued

EPISODES = """replay,player,annotator,start_time,end_time,label,started_from
{0},1,ada,10,30,SCOUT,blank
{0},1,ada,40,61.5,PUSH,blank
{0},1,bo,14,30,scout,blank
{0},1,bo,40,55,PUSH,blank
{0},1,bo,55,61.5,HARASS,blank
{0},2,ada,,,,blank
{0},2,bo,100,110,SCOUT,blank
"""
PLANS = """replay,player,annotator,label
{0},1,ada,CHEESE
{0},1,bo,ALL-IN
{0},2,ada,MACRO
{0},2,bo,MACRO
"""
SEGMENTS = "replay,player,annotator,start,end,label\n" + "".join(
    f"{{0}},1,{who},0,{cut},CALM\n{{0}},1,{who},{cut},{{1}},BUSY\n"
    for who, cut in (("ada", 5), ("bo", 9))
)
FILES = {"episodes": EPISODES, "plan": PLANS, "mood": SEGMENTS}


@pytest.fixture
def bring(project, replay):
    layers.create_layer(project=project, name="mood", kind="segments")

    def bring(layer, text=None, **options):
        text = (text or FILES[layer]).format(replay.sha256, replay.lists.first().length)
        return imported(project, text, layer=layer, create_labels=layer == "mood", **options)

    return bring


@pytest.fixture
def get(api, owner, project):
    client = api(owner)
    return lambda name, **query: client.get(reverse(name, args=[project.id]), query)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.parametrize("layer", FILES)
def test_a_layer_goes_round_with_its_agreement(layer, format, bring, get, project):
    count = bring(layer).submissions
    data = exported(project, format, layer=layer)
    assert imported(project, data, layer=layer).unchanged == count
    other = projects.named("other", create=True)
    factories.stored_replay(other)
    layers.create_layer(project=other, name="mood", kind="segments")
    imported(other, data, layer=layer, create_labels=True)
    assert exported(other, format, layer=layer) == data
    stored = get("api:agreement", layer=layer).json()
    for row in stored["lists"]:
        row["list_id"] = None
    assert stored == as_json(report(read(io.BytesIO(data), "file")))
    assert stored["fleiss_kappa"] < 1
    assert get("api:agreement").json()["list_count"] == 0


def test_episodes_are_stored_in_loops_and_leave_as_they_came(bring, get, project, replay):
    bring("episodes")
    first = layers.named(project, "episodes").submissions.first()
    assert unpack_spans(first.spans)[:, :2].tolist() == [[224, 672], [896, 1378]]
    lines = exported(project, "csv", layer="episodes").decode().splitlines()
    given = EPISODES.format(replay.sha256).replace("scout", "SCOUT").splitlines()
    assert [line.split(",")[:6] for line in lines] == [line.split(",")[:6] for line in given]
    found = get("api:agreement", layer="episodes").json()
    # Of six episodes, four have a match. 20 + 21 + 10 seconds are in anyone's.
    assert (found["basis"], found["unit"], found["actions"]) == ("blind", "second", 51)
    assert found["episode_f1"] == pytest.approx(4 / 6)
    assert found["whole_game_kappa"] > found["fleiss_kappa"]


@pytest.mark.parametrize(
    ("layer", "opened"),
    [
        ("episodes", r"t=(10|55|100)&(label=\w+&)*layer=episodes(&label=\w+)*"),
        ("plan", "layer=plan"),
        ("mood", r"at=\d&layer=mood"),
    ],
)
def test_every_disagreement_opens_the_game_at_its_time(layer, opened, bring, get, api, owner):
    bring(layer)
    page = get("agreement", layer=layer).text
    assert f'name="layer" value="{layer}"' in page
    links = set(map(html.unescape, re.findall(r'href="(/[^"]*/places/[^"]*)"', page)))
    assert len(links) > 5
    pages = [html.unescape(api(owner).get(link).text) for link in links]
    # Only the links of the plan on which they agree lead to no place.
    empty = [
        link
        for link, text in zip(links, pages, strict=True)
        if not re.search(rf'adjudicate/\?{opened}"', text)
    ]
    assert [link for link in empty if not re.search("plan.*(label=MACRO|list_id)", link)] == []
    opened_at = re.search(r'href="([^"]*adjudicate/[^"]*)"', "".join(pages))[1]
    assert api(owner).get(opened_at).status_code == 200
    [first, *_] = get("api:agreement-places", layer=layer).json()["results"]
    assert set(first["places"][0]["labels"]) == {"ada", "bo"}


def test_episodes_whose_labels_were_merged_count_and_leave_as_one(bring, get, project):
    bring("episodes", EPISODES + "{0},1,ada,50,70,HARASS,blank\n")
    found = labels.LabelSet.of(layers.named(project, "episodes")).find
    labels.merge_label(label=found("HARASS"), into=found("PUSH"))
    data = exported(project, "csv", layer="episodes")
    assert b",ada,40,70,PUSH," in data
    assert imported(project, data, layer="episodes").unchanged == 4
    filed = report(read(io.BytesIO(data), "file")).headline.episode_f1.value
    assert get("api:agreement", layer="episodes").json()["episode_f1"] == filed


def test_an_end_may_be_rounded_up_but_no_more(bring, project, replay):
    row = EPISODES.splitlines()[0] + "\n{{0}},1,ada,10,{},PUSH,\n"
    with pytest.raises(Refused, match=r"row 2: .* outside this game"):
        bring("episodes", row.format(replay.seconds + 1.5))
    bring("episodes", row.format(replay.seconds + 0.9))
    stored = layers.named(project, "episodes").submissions.get()
    assert unpack_spans(stored.spans)[0, 1] == replay.loops


@pytest.mark.parametrize("layer", ["episodes", "plan"])
def test_a_labs_predictions_are_no_persons_work(layer, bring, get, project):
    header, *rows = (line for line in FILES[layer].splitlines() if ",bo," not in line)
    text = f"{header},kind,confidence\n" + "".join(f"{row},machine,\n" for row in rows)
    result = bring(layer, text.replace("ada", "our-net"))
    assert (result.predictions, result.submissions, result.new_accounts) == (2, 0, [])
    stored = layers.named(project, layer).submissions
    assert set(stored.values_list("kind", "started_from")) == {("machine", "our-net")}


def test_a_file_of_another_kind_names_the_layer_that_it_needs(bring, project, replay):
    with pytest.raises(Refused, match="--layer episodes"):
        imported(project, EPISODES.format(replay.sha256))
    with pytest.raises(Refused, match="must be one of csv, jsonl"):
        exported(project, "conll", layer="plan")


@pytest.mark.parametrize("route", ["transfer", "api:import"])
def test_the_web_imports_into_the_named_layer(route, api, owner, project, replay):
    file = io.BytesIO(PLANS.format(replay.sha256).encode())
    url = reverse(route, args=[project.id])
    api(owner).post(f"{url}?layer=plan", {"file": file}, format="multipart")
    assert [job.result["submissions"] for job in run_queued("imports")] == [4]
    assert layers.named(project, "plan").submissions.count() == 4


def test_the_commands_take_a_layer(bring, tmp_path, monkeypatch):
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    bring("plan")
    run, file = CliRunner().invoke, str(tmp_path / "plans.csv")
    assert run(main, ["export", "--layer", "plan", "--excel", "-o", file]).exit_code == 0
    assert Path(file).read_bytes().startswith(b"\xef\xbb\xbfreplay,player,annotator,label,")
    # They agree on one of two players, and by chance on 1/16 + 1/16 + 1/4.
    for source in ([file], ["--layer", "plan"]):
        found = json.loads(run(main, ["agreement", *source, "--format", "json"]).output)
        assert found["fleiss_kappa"] == pytest.approx((1 / 2 - 3 / 8) / (5 / 8))


def test_one_label_leads_with_what_is_defined_and_the_longest_difference(bring, get):
    rows = [
        f"{{0}},1,{who},{start},{start + length},SCOUT,blank"
        for start in range(10, 80, 10)
        for who, length in (("ada", 5), ("bo", 6))
    ]
    bring("episodes", "\n".join([EPISODES.split()[0], *rows, "{0},1,bo,100,130,SCOUT,blank"]))
    page = get("agreement", layer="episodes").text
    assert "kappa over all seconds" in page and "undefined" not in page
    (shown,) = get("agreement-places", layer="episodes").context["lists"]
    assert [row["seconds"] for row in shown["rows"]] == [100, 15, 25, 35, 45]
