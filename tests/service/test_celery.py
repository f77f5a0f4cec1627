"""Jobs run inside Celery's tasks, so Celery's own commands and options mean what they say."""

import json
import re

import pytest

from tests.processes import is_listening, wait_for
from tests.service.lab import before, sha256, wait_until_gone

pytestmark = pytest.mark.processes


def stock_worker(lab, *options):
    worker = lab.start_module("celery", "-A", "labelr", "worker", "-l", "info", *options)
    worker.wait_until(lambda: " ready." in worker.output, "the worker to start")
    return worker


def test_a_stock_worker_runs_jobs_side_by_side_and_shows_them(deployed):
    lab = deployed
    lab.serve("--no-worker")
    worker = stock_worker(lab, "-c", 2, "-Q", "imports")
    lab.set_trap(before(0)), lab.set_trap(before(1))
    jobs = [lab.upload(0), lab.upload(1)]
    processes = {lab.trapped(before(seed)) for seed in (0, 1)}
    assert len(processes) == 2 and processes <= set(worker.children())

    inspect = ("-m", "celery", "-A", "labelr", "inspect", "active", "--json", "--timeout", 5)
    (active,) = json.loads(lab.python(*inspect).stdout).values()
    assert sorted(task["args"][0] for task in active) == jobs
    assert {task["worker_pid"] for task in active} == {process.pid for process in processes}

    worker.terminate()  # A warm shutdown waits for the jobs.
    lab.lift_trap(before(0)), lab.lift_trap(before(1))
    assert worker.wait(60) == 0
    assert [(job["state"], job["attempts"]) for job in map(lab.ended, jobs)] == [("done", 1)] * 2


@pytest.mark.parametrize("limit", ["--time-limit", "--soft-time-limit"])
def test_a_time_limit_fails_a_job_with_its_reason(lab, limit):
    lab.serve("--no-worker")
    job = "from annotations.services import jobs\n"
    job += "print(jobs.enqueue(task='tests.wait', queue='imports', title='Wait', project=None,"
    job += " payload={}).id)"
    lab.set_trap("job")
    job = int(lab.shell(job))
    stock_worker(lab, "-c", 1, limit, 2)
    failed = lab.ended(job)
    assert (failed["error"]["code"], failed["attempts"]) == ("time_limit", 1)


LONG_JOBS = """
from annotations.services import jobs
for queue in ["training", "analysis"] * 3:
    print(jobs.enqueue(task="tests.wait", queue=queue, title="Wait", project=None, payload={}).id)
"""


def test_long_jobs_hold_up_no_import_and_an_idle_worker_keeps_no_process(lab):
    lab.serve()
    lab.set_trap("job")
    jobs = lab.shell(LONG_JOBS).split()
    wait_for(lambda: len(lab.visits("job")) == 2, "a job of each long queue to start")
    lab.imported(0)
    assert len(lab.visits("job")) == 2
    lab.lift_trap("job")
    assert {(job["state"], job["attempts"]) for job in map(lab.ended, jobs)} == {("done", 1)}
    wait_until_gone([lab.trapped(sha256(0)), lab.trapped("job")], seconds=60)
    lab.imported(1)


def test_a_worker_of_threads_as_on_windows_ends_a_job_that_hangs(lab):
    lab.serve("--no-worker")
    lab.worker(POOL="threads")
    lab.set_trap("job")
    first, second, *_ = lab.shell(LONG_JOBS).split()
    wait_for(lambda: len(lab.visits("job")) == 2, "a job of each long queue to start")
    hanging = lab.trapped("job")
    lab.imported(0)
    lab.post(f"jobs/{first}/cancel/")
    wait_until_gone([hanging])
    lab.lift_trap("job")
    assert (lab.ended(second)["state"], lab.ended(second)["attempts"]) == ("done", 1)
    assert lab.ended(first)["state"] == "cancelled"


def test_a_stock_web_server_serves_pages_their_files_and_the_api(lab):
    server = lab.start_module(
        "waitress", f"--listen=127.0.0.1:{lab.port}", "labelr.wsgi:application"
    )
    server.wait_until(lambda: is_listening(lab.port), "the server to start")
    browser = lab.client()
    files = re.findall(r'"(/static/[^"]+)"', browser.get("/login/").text)
    assert files and all(browser.get(file).ok for file in files)
    assert lab.get(f"jobs/{lab.upload(0)}/")["state"] == "queued"
