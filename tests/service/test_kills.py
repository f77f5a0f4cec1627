"""Processes die in mid-work. Nothing acknowledged is lost or doubled, and work resumes."""

import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import requests

from tests.processes import wait_for
from tests.service.lab import before, game, ok, sha256, wait_until_gone

pytestmark = pytest.mark.processes


def kill_the_worker_at(lab, point):
    job_process = lab.trapped(point)
    job_process.parent().kill()
    wait_until_gone([job_process])
    lab.lift_trap(point)


def test_a_worker_killed_in_mid_import_and_in_mid_training(lab):
    lab.serve()
    lab.set_trap(sha256(1))
    ok(lab.send(0))
    job = lab.upload(1)
    kill_the_worker_at(lab, sha256(1))
    assert (lab.ended(job)["state"], lab.ended(job)["attempts"]) == ("done", 2)
    lab.assert_holds_once([0, 1])

    lab.set_trap("training")
    for replay in lab.get("replays/")["results"]:
        lab.submit(replay)
    job = lab.train()
    kill_the_worker_at(lab, "training")
    assert (lab.ended(job)["state"], lab.ended(job)["attempts"]) == ("done", 2)
    # The submissions start a training of their own, which may have stored a version too.
    trainings = [lab.ended(each["id"]) for each in lab.get("jobs/", queue="training")["results"]]
    finished = {each["result"]["version"] for each in trainings} - {None}
    assert lab.ended(job)["result"]["version"] in finished
    assert {version["name"] for version in lab.versions()} == finished


@pytest.mark.parametrize("poison", ["kill its process", "kill the worker"])
def test_a_replay_that_kills_every_time_fails_alone_with_a_reason(lab, poison):
    lab.serve()
    lab.set_trap(sha256(0), poison)
    job, _ = lab.upload(0), lab.upload(1)
    failed = lab.ended(job)
    assert (failed["state"], failed["error"]["code"]) == ("failed", "worker_lost")
    assert "died" in failed["error"]["message"] and len(lab.visits(sha256(0))) == 3
    lab.assert_holds_once([1])

    lab.lift_trap(sha256(0))
    lab.post(f"jobs/{job}/retry/")
    lab.assert_holds_once([0, 1])


def test_labelr_import_killed_and_run_again(lab, tmp_path):
    games = tmp_path / "games"
    games.mkdir()
    for seed in range(5):
        (games / f"{seed}.SC2Replay").write_bytes(game(seed))
    lab.set_trap(sha256(2))
    command = lab.start("import", games, "--workers", 1)
    lab.trapped(sha256(2))
    family = command.family()
    command.kill()
    wait_until_gone(family)
    lab.lift_trap(sha256(2))

    assert "3 added, 2 already there" in lab.run("import", games).stdout
    lab.serve("--no-worker")
    lab.assert_holds_once(range(5))


def test_serve_killed_while_people_upload_and_save(lab):
    server = lab.serve()
    draft = lab.draft(lab.imported(0))
    uploaded, saved = [0], []

    def work():
        with suppress(requests.RequestException):
            for step in range(1, 30):
                ok(lab.comment(draft, step))
                saved.append(step)
                ok(lab.send(step))
                uploaded.append(step)

    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        wait_for(lambda: len(saved) >= 5 or working.done())
        family = server.family()
        server.kill()
        working.result()
    wait_until_gone(family)

    lab.serve()
    # The request that the kill cut off may have been stored, though it was never answered.
    assert lab.commented(draft) in (saved, [*saved, len(saved) + 1])
    stored = lab.get("jobs/", queue="imports")["count"]
    assert stored in (len(uploaded), len(uploaded) + 1)
    lab.assert_holds_once(range(stored))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_stopping_serve_leaves_no_process_and_costs_no_attempt(lab, how):
    server = lab.serve()
    lab.set_trap(sha256(0))
    job = lab.upload(0)
    lab.trapped(sha256(0))
    family = server.family()
    assert lab.trapped(sha256(0)) in family
    server.send_signal(how)
    assert server.wait(30) == 0
    wait_until_gone(family)
    assert "Traceback" not in server.output and "Warning" not in server.output

    lab.lift_trap(sha256(0))
    lab.serve()
    assert (lab.ended(job)["state"], lab.ended(job)["attempts"]) == ("done", 1)


def test_a_stopping_worker_that_waits_for_the_database_starts_and_reports_nothing(lab):
    lab.env["LABELR_JOB_LEASE_SECONDS"] = "60"
    server = lab.serve()
    lab.set_trap(before(0))
    jobs = lab.upload(0), lab.upload(1)
    job_process = lab.trapped(before(0))
    family = server.family()
    with closing(sqlite3.connect(lab.data / "labelr.sqlite3", timeout=30)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        server.terminate()
        wait_until_gone([job_process])
        time.sleep(1.5)  # Time for Celery to miss that process, and to replace it.
        assert set(server.family()) <= set(family)
    assert server.wait(30) == 0
    assert "Traceback" not in server.output and "ERROR" not in server.output

    lab.lift_trap(before(0))
    lab.serve()
    assert [lab.ended(job)["attempts"] for job in jobs] == [1, 1]
