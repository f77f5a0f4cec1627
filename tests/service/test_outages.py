"""The broker, the database and the disk fail under a running service, which heals by itself."""

import subprocess
import sys

import pytest

from tests.processes import wait_for
from tests.servers import S3
from tests.service.lab import before, ok, sha256, wait_until_gone

pytestmark = pytest.mark.processes


def problem(response):
    return response.status_code, response.json()["error"]["code"]


def readiness(lab):
    answer = lab.api.get("/healthz/ready")
    return answer.status_code, answer.json()["status"]


def test_redis_down_then_back_empty(deployed, redis):
    lab = deployed
    lab.serve("--no-worker")
    lab.upload(0)
    redis.process.kill()
    lab.upload(1)
    assert readiness(lab) == (200, "degraded")
    redis.start()
    worker = lab.worker()
    lab.assert_holds_once([0, 1])

    redis.process.kill()
    job = lab.upload(2)
    redis.start()
    assert lab.ended(job)["state"] == "done"
    assert readiness(lab) == (200, "ok")
    wait_for(lambda: redis.waiting_clients(), "the worker to listen again")
    lab.upload(3)
    lab.assert_holds_once(range(4))
    assert worker.poll() is None


def test_the_database_crashes_in_mid_import_and_restarts(deployed, postgresql):
    lab = deployed
    lab.serve("--no-worker")
    worker = lab.worker()
    draft = lab.draft(lab.imported(0))
    ok(lab.comment(draft, 1))
    lab.set_trap(sha256(1))
    lab.upload(1), lab.upload(2)
    lab.trapped(sha256(1))

    postgresql.stop()
    try:
        lab.lift_trap(sha256(1))
        assert problem(lab.comment(draft, 2)) == (503, "database_unavailable")
        assert readiness(lab) == (503, "down")
        assert lab.api.get("/healthz").ok
    finally:
        postgresql.start()
    ok(lab.comment(draft, 3))
    assert lab.commented(draft) == [1, 3]
    lab.assert_holds_once(range(3))
    assert worker.poll() is None


def test_a_job_delivered_many_times_to_two_workers_runs_once(deployed, redis):
    lab = deployed
    del lab.env["LABELR_JOB_LEASE_SECONDS"]  # Neither worker may take the other for dead.
    lab.serve("--no-worker")
    lab.set_trap(before(0))
    job = lab.upload(0)
    deliver = f"from labelr.server.broker import send\nfor _ in range(6): send({job}, 'imports')"
    lab.shell(deliver)
    assert redis.client().llen("imports") == 7
    lab.worker(), lab.worker()
    lab.trapped(before(0))
    lab.shell(deliver)
    lab.imported(1)
    lab.lift_trap(before(0))
    lab.ended(job)
    lab.shell(deliver)
    wait_for(lambda: not redis.client().llen("imports"), "the workers to take every message")
    lab.assert_holds_once([0, 1])
    assert len(lab.visits(before(0))) == lab.ended(job)["attempts"] == 1


def test_cancelling_frees_a_worker_from_a_job_that_hangs(deployed):
    lab = deployed
    lab.serve()
    lab.set_trap(sha256(0), "hang in compiled code")
    job, _ = lab.upload(0), lab.upload(1)
    hanging = lab.trapped(sha256(0))
    lab.post(f"jobs/{job}/cancel/")
    wait_until_gone([hanging])
    lab.assert_holds_once([1])
    assert lab.ended(job)["state"] == "cancelled"


def test_an_upload_is_not_acknowledged_while_the_file_store_is_down(lab):
    with S3() as store:
        lab.env |= store.new_bucket()
        lab.serve("--no-worker")
        assert readiness(lab) == (200, "ok")
    assert problem(lab.send(0)) == (503, "storage_unavailable")
    assert readiness(lab) == (503, "down")
    assert lab.get("jobs/")["count"] == 0


@pytest.fixture
def small_disk(lab):
    lab.data.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", lab.data]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root, on Linux")
    yield
    subprocess.run(["umount", "--lazy", lab.data], check=True)


def test_a_full_disk(lab, small_disk):
    server = lab.serve("--no-worker")
    lab.upload(0)
    first_worker = lab.worker()
    draft = lab.draft(lab.imported(1))
    first_worker.stop()
    ok(lab.comment(draft, 0))
    job = lab.upload(2)

    ballast = lab.data / "ballast"
    with pytest.raises(OSError, match="No space"):
        ballast.write_bytes(bytes(17 * 2**20))
    assert problem(lab.send(3)) == (507, "disk_full")
    assert readiness(lab) == (200, "degraded")
    # SQLite can save for a while into space that its log already has.
    saved = [0]
    while (answer := lab.comment(draft, len(saved))).ok:
        saved.append(len(saved))
    assert problem(answer) == (507, "disk_full")
    worker = lab.worker()
    wait_for(lambda: "is full" in worker.output, "the worker to meet the full disk")
    assert lab.commented(draft) == saved

    ballast.unlink()
    assert lab.ended(job)["state"] == "done"
    assert readiness(lab) == (200, "ok")
    ok(lab.comment(draft, len(saved)))
    lab.assert_holds_once(range(3))
    assert server.poll() is None and worker.poll() is None
