"""Does Labelr's main job on Windows, and meets the faults that only Windows has.

`.ci/run windows` runs it under Wine. Its argument is the folder to which Documents was moved.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from zipfile import ZipFile

from tests.service.lab import PASSWORD, Lab, before, game, sha256, wait_until_gone

PAPERS_CRF = """
from annotations.replays import SAMPLE_REPLAY, read_replay
from models_ml.segmenter import paper, rules
actions = read_replay(SAMPLE_REPLAY).players[0].actions
print(paper.train_crf([(paper.tokens(actions), rules.segment(actions))]).weights.any())
"""


def start_for_the_first_time(lab):
    server = lab.serve()
    server.wait_until(lambda: "Compiled in" in server.output, "the kernels")


def upload_and_train(lab):
    replay = lab.imported(0)
    assert len(lab.post("predict/", replay_id=replay["id"])["players"]) == 2
    lab.submit(replay, 0), lab.submit(replay, 1)
    job = lab.ended(lab.train())
    assert job["state"] == "done" and lab.versions(), job


def import_from_a_script(lab):
    """By a wildcard, into a new project, with NUL for its input."""
    games = lab.folder / "Партии [1v1]"
    games.mkdir()
    for seed in (1, 2):
        (games / f"{seed}.SC2Replay").write_bytes(game(seed))
    command = lab.start("import", games / "*.SC2Replay", "--project", "$OS", "--workers", 1)
    assert command.wait(600) == 0 and "Project $OS: 2 added" in command.output, command.output
    lab.run("user", "add", "bo", input=f"{PASSWORD}\n" * 2)


def predict_and_review(lab):
    file = lab.folder / "Партии [1v1]" / "1.SC2Replay"
    answer = json.loads(lab.run("predict", file, "--format", "json").stdout)
    assert [bool(player["segments"]) for player in answer["players"]] == [True, True], answer
    lab.run("review", file, "-o", page := file.with_suffix(".html"))
    assert 'id="scene-data"' in page.read_text(encoding="utf-8")


def train_the_papers_crf(lab):
    assert lab.shell(PAPERS_CRF) == "True\n"


def back_up(lab):
    lab.run("backup", lab.folder / "backup.zip")
    with ZipFile(lab.folder / "backup.zip") as backup:
        assert sum(name.endswith(".SC2Replay") for name in backup.namelist()) == 3


def delete_a_replay_that_is_open(lab):
    (file,) = lab.data.glob(f"files/replays/*/{sha256(1)}.SC2Replay")
    (replay,) = (each for each in lab.get("replays/")["results"] if each["sha256"] == sha256(1))
    with file.open("rb"):
        assert lab.api.delete(f"/api/v1/replays/{replay['id']}/").status_code == 204
    assert file.exists()
    lab.shell("from annotations.services.ops import housekeeping; housekeeping.tidy()")
    assert not file.exists()


def find_the_games_folder(lab):
    folder = Path(sys.argv[1], "StarCraft II/Accounts/1/2-S2-1-1/Replays/Multiplayer")
    folder.mkdir(parents=True)
    (folder / "a.SC2Replay").touch()
    find = "from annotations.services.library.game_folder import find; print(find().replays)"
    assert lab.shell(find) == "1\n"


def stop_in_mid_job(lab):
    """The worker hands its job back, which costs no attempt."""
    lab.set_trap(before(3))
    job = lab.upload(3)
    worker = lab.trapped(before(3))
    lab.processes[0].terminate()
    wait_until_gone([worker], seconds=120)
    state = f"from annotations.models import Job; j = Job.objects.get(id={job})"
    assert lab.shell(f"{state}; print(j.state, j.attempts)") == "queued 0\n"


STEPS = (
    start_for_the_first_time,
    upload_and_train,
    import_from_a_script,
    predict_and_review,
    train_the_papers_crf,
    back_up,
    delete_a_replay_that_is_open,
    find_the_games_folder,
    stop_in_mid_job,
)

home = Path(tempfile.mkdtemp(), "Игрок é")
with Lab(home, TMP=str(home), TEMP=str(home), TMPDIR=str(home)) as lab:
    del lab.env["PYTHONUTF8"], lab.env["LABELR_JOB_LEASE_SECONDS"]  # As a user has them.
    try:
        for step in STEPS:
            started = time.monotonic()
            step(lab)
            print(f"{step.__name__}: {time.monotonic() - started:.0f} s", flush=True)
        assert "Traceback" not in lab.processes[0].output
    except BaseException:
        print(
            *(ascii(line) for each in lab.processes for line in each.output.splitlines()), sep="\n"
        )
        raise
