import json

import pytest

from tests import factories
from tests.processes import Site, wait_for
from tests.segmenter.games import game, triples, with_workers

pytestmark = pytest.mark.processes


@pytest.fixture
def site(tmp_path):
    for seed in (0, 1):
        (tmp_path / f"{seed}.SC2Replay").write_bytes(factories.game_bytes(seed))
    with Site(tmp_path) as site:
        yield site


def test_predict_on_a_new_data_folder(site):
    (site.folder / "bad.SC2Replay").write_text("junk")
    files = [site.folder / f"{name}.SC2Replay" for name in (1, "bad", 0)]
    done = site.run("predict", *files, "--format", "json", check=False)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [line.get("sha256") for line in lines] == [game(1).sha256, None, game(0).sha256]
    assert set(lines[1]) == {"file", "error"}
    name = game(0).players[0].name
    assert "by rules" in site.run("predict", files[2]).stdout
    assert (
        json.loads(site.run("predict", files[2], "--combine", name, "--format", "json").stdout)[
            "player"
        ]
        == name
    )


def import_work(site):
    rows = ["replay,player,annotator,start,end,label"] + [
        f"{game(seed).sha256},1,ada,{start},{end},{label}"
        for seed in (0, 1)
        for start, end, label in triples(with_workers(game(seed).player(1).actions))
    ]
    (site.folder / "work.csv").write_text("\n".join(rows))
    site.run("import", site.folder, site.folder / "work.csv", "--create-labels", "--workers", "1")


def test_a_worker_retrains_by_itself(site):
    site.run("user", "add", "boss", "--admin", "--no-password")
    site.serve()
    api = site.client("boss")
    import_work(site)
    wait_for(lambda: api.get("/api/v1/projects/1/models/").json()["results"][0]["live"] == "crf:1")
    answer = api.post("/api/v1/predict/", files={"replay": factories.game_bytes(2)})
    assert answer.json()["players"][0]["segmenter"] == "crf:1"


def test_import_train_predict_and_evaluate_without_a_server(site):
    import_work(site)
    assert "The live model is crf:1." in site.run("train", "segmenter").stdout

    done = site.python(
        "-X",
        "importtime",
        "-m",
        "labelr",
        "predict",
        site.folder / "0.SC2Replay",
        "--format",
        "json",
    )
    player = json.loads(done.stdout)["players"][0]
    assert player["segmenter"] == "crf:1"
    assert "WORKER" in {segment["label"] for segment in player["segments"]}
    assert "sklearn" not in done.stderr

    printed = site.run("evaluate", "segmenter", "--quick", "-o", site.folder / "out").stdout
    assert "Accuracy by feature type" in printed
    assert {"accuracy.csv", "accuracy.svg"} <= {p.name for p in (site.folder / "out").iterdir()}


def test_train_a_layer_and_predict_with_it(site):
    rows = ["replay,player,annotator,label"]
    rows += [f"{game(seed).sha256},{n},ada,MACRO" for seed in (0, 1) for n in (1, 2)]
    (site.folder / "plans.csv").write_text("\n".join(rows))
    site.run("import", site.folder, "--workers", "1")
    site.run("import", site.folder / "plans.csv", "--layer", "plan")
    assert "The live model is plan:1." in site.run("train", "plan").stdout
    assert "episodes, plan, league" in site.run("train", "plans", check=False).stderr
    file = site.folder / "1.SC2Replay"
    printed = site.run("predict", file, "--format", "json", "--only", "episodes").stdout
    player = json.loads(printed)["players"][0]
    assert (player["plan_model"], player["episode_model"]) == ("plan:1", "starter")
    assert f"Plan        {player['plan']['label']}" in site.run("predict", file).stdout
