"""`labelr serve` as its user meets it."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.processes import ROOT, wait_for
from tests.service.lab import PASSWORD, Lab

pytestmark = pytest.mark.processes


def test_the_first_start_prints_a_link_that_makes_the_admin_once(lab):
    server = lab.serve("--no-worker")
    (link,) = re.findall(r"http://\S+/join/\S+", server.output)
    browser = lab.client()
    browser.get(link)
    form = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
    page = browser.post(link, data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
    assert page.url == f"{lab.url}/projects/1/"
    assert lab.client().get(link).status_code == 404

    busy = lab.run("serve", "--port", lab.port, check=False)
    assert busy.returncode == 1 and busy.stderr.startswith(f"Error: Port {lab.port} is in use.")

    with closing(HTTPConnection("127.0.0.1", lab.port)) as raw:
        raw.request("POST", "/api/v1/replays/", headers={"Content-Length": 2**31})
        assert json.load(raw.getresponse())["error"]["code"] == "too_large"

    token = lab.run("token", "ada", "--prediction-only").stdout
    assert re.fullmatch(r"\w{64}\n", token)
    assert lab.client_with(token).get("/api/v1/replays/").status_code == 403

    server.stop()
    assert "/join/" not in lab.serve("--no-worker").output
    assert browser.get("/api/v1/replays/").ok


@pytest.mark.parametrize(("host", "status"), [("127.0.0.1", 400), ("0.0.0.0", 200)])
def test_only_a_server_that_is_open_to_the_network_answers_to_any_name(tmp_path, host, status):
    with Lab(tmp_path) as lab:
        lab.serve("--no-worker", "--host", host)
        answer = lab.client().get("/login/", headers={"Host": "lab-pc.local:8000"})
        assert answer.status_code == status


def messages(lab):
    with closing(sqlite3.connect(lab.data / "queue.sqlite3", timeout=60)) as queue:
        rows = queue.execute("SELECT visible FROM kombu_message").fetchall()
    return ["waiting" if visible else "taken" for (visible,) in rows]


def test_the_embedded_broker_carries_jobs_in_a_folder_of_any_name(tmp_path):
    with Lab(tmp_path / "my games; 100% é #1") as lab:
        lab.serve()
        lab.imported(0)
        wait_for(lambda: "taken" in messages(lab), "the worker to take the message")
    assert list(tmp_path.iterdir()) == [lab.folder]


SENDER = """
import sys, time, sqlalchemy, labelr.boot
labelr.boot.start()
from labelr.server import broker
sqlalchemy.event.listen(sqlalchemy.Engine, "after_cursor_execute", lambda *_: time.sleep(0.05))
print(flush=True)
sys.stdin.read()
broker.send(1, "imports")
"""


def test_processes_that_meet_a_new_broker_at_once_all_reach_it(lab):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", SENDER]
    senders = [subprocess.Popen(command, cwd=ROOT, env=lab.env, **pipes) for _ in range(4)]
    for sender in senders:
        sender.stdout.readline()
    for sender in senders:
        sender.stdin.close()
    assert [sender.stderr.read() for sender in senders] == [b""] * 4
    assert [sender.wait() for sender in senders] == [0] * 4
    assert messages(lab) == ["waiting"] * 4


def test_a_new_worker_empties_the_broker_under_one_that_runs_on(lab):
    worker = lab.worker()
    lab.serve("--no-worker")
    lab.imported(0)
    lab.worker().stop()
    assert messages(lab) == []

    lab.imported(1)
    assert "taken" in messages(lab) and "Traceback" not in worker.output


def test_the_first_start_answers_and_shows_its_progress_while_it_compiles(lab):
    lab.env["NUMBA_CACHE_DIR"] = str(lab.folder / "no kernels yet")
    server = lab.serve("--no-worker")
    server.wait_until(lambda: "1 of 3: reading replays" in server.output, "the first step")
    assert "/join/" in server.output
    assert "Labelr is getting ready" in lab.client().get("/login/").text
    assert lab.client().get("/healthz").json()["compiling"]["steps"] == 3
    server.terminate()
    assert server.wait(30) == 0 and "Traceback" not in server.output
