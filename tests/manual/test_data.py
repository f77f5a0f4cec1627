"""The manual's blocks that are not programs: files, requests, answers, queries and settings."""

import io
import json
import re
from types import SimpleNamespace

import yaml

import labelr
from annotations.formats import read
from annotations.replays import SAMPLE_REPLAY
from annotations.services.accounts import accounts, tokens
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView
from tests.editor.lists import known_list, outline
from tests.factories import game_bytes, opened
from tests.jobs import index
from tests.manual.examples import code_of, inline_code
from tests.processes import ROOT
from tests.servers import Proxy

KINDS = ["segments", "episodes", "tag"]


def test_a_patch_relabels_one_segment(api, project, teammate):
    (body,) = map(json.loads, code_of("docs/annotating.md", "json"))
    draft = opened(known_list(project, rounds=1), teammate)
    assert api(teammate).patch(f"/api/v1/annotations/{draft.id}/", body, "json").status_code == 200
    assert outline(draft) == "0-3 TRAIN, 3-5 RALLY POINT!, 5-8 MOVE, 8-10 ATTACK"


def test_an_error(api, owner):
    (shown,) = map(json.loads, code_of("docs/api.md", "json"))
    assert api(owner).post("/api/v1/tokens/", {}, "json").json() == shown


def test_the_keys_of_a_prediction(api, owner, project):
    (shown,) = map(json.loads, code_of("docs/episodes.md", "json"))
    with SAMPLE_REPLAY.open("rb") as file:
        player = api(owner).post("/api/v1/predict/", {"replay": file}).json()["players"][0]
    assert shown.keys() <= player.keys()
    assert shown["episodes"][0].keys() == player["episodes"][0].keys()
    assert shown["plan"].keys() == player["plan"].keys()


def kind_of(text):
    return read(io.BytesIO(text.encode()), "example")[0].layer_kind


def test_a_csv_of_each_kind():
    assert list(map(kind_of, code_of("docs/formats.md", "csv"))) == KINDS


def test_a_json_line_of_each_kind():
    (block,) = code_of("docs/formats.md", "jsonc")
    start = '{"format_version": 1, "replay": "9f2c", "player": 1, "annotator": "ada", '
    assert [kind_of(f"{start}{line.split('//')[0]}}}") for line in block.splitlines()] == KINDS


def test_the_queries_are_understood(project, replay, tmp_path):
    page = "docs/questions.md"
    queries = [code for code in inline_code(page) if re.match("[a-z]+:.", code)]
    assert len(queries) > 20
    index(project)
    (file := tmp_path / "game.SC2Replay").write_bytes(game_bytes())
    data, sizes = labelr.read(file), set()
    for query in (*queries, *"".join(code_of(page, "")).splitlines()):
        found = set(
            Search(ProjectView(project, None), query).lists().values_list("player", flat=True)
        )
        assert found == set(data.search(query)["player"]), query
        sizes.add(len(found))
    assert sizes == {0, 1, 2}


def test_the_settings_for_s3():
    """`tests/service/test_compose.py` runs the Compose file's settings against an S3 server."""
    (block,) = code_of("docs/deployment.md", "ini")
    web = yaml.safe_load((ROOT / "docker-compose.yml").read_text("utf-8"))["services"]["web"]
    assert {line.partition("=")[0] for line in block.splitlines()} <= web["environment"].keys()


def test_the_proxy_of_the_tests_is_the_manuals():
    """`tests/browser/test_sub_path.py` goes through it."""
    (block,) = code_of("docs/deployment.md", "nginx")
    assert (
        Proxy.location(SimpleNamespace(upstream="http://127.0.0.1:8000")).strip() == block.strip()
    )


def test_the_scrape_job_reaches_the_metrics(api, db):
    (block,) = code_of("docs/deployment.md", "yaml")
    (job,) = yaml.safe_load(block)["scrape_configs"]
    admin = accounts.create_user(name="ada", password=None, site_admin=True)
    header = f"{job['authorization']['type']} {tokens.create(user=admin, name='Prometheus')[1]}"
    metrics = api().get(job.get("metrics_path", "/metrics"), HTTP_AUTHORIZATION=header).text
    named = [code for code in inline_code("docs/deployment.md") if code.startswith("labelr_")]
    assert named and all(f"# TYPE {name} " in metrics for name in named)
