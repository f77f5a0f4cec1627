"""The life of a job, without processes."""

import errno
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from annotations.models import Job, Project
from annotations.services import jobs
from annotations.services.errors import Conflict, Refused
from annotations.services.jobs import leases, running
from tests.jobs import sent

pytestmark = pytest.mark.django_db


@jobs.job_task("tests.act")
def act(job):
    match job.payload.get("do"):
        case "refuse":
            raise Refused("cut_off", "The file is cut off.")
        case "break":
            raise KeyError("/a/private/path")
        case "fill the disk":
            raise OSError(errno.ENOSPC, "No space left on device")
        case "be cancelled":
            jobs.cancel(job=Job.objects.get(pk=job.pk))
    jobs.report(job, 0.5)
    return {"answer": 42}


def add(do=None, **options):
    defaults = {"task": "tests.act", "queue": "imports", "title": "Act", "project": None}
    return jobs.enqueue(payload={"do": do}, **defaults | options)


def test_a_job_runs_and_reports():
    seen = []
    job = jobs.run_until_done(add(), seen.append)
    assert (job.state, job.result, job.attempts, seen) == ("done", {"answer": 42}, 1, [0.5, 1])


def test_the_id_is_sent_after_commit_and_never_after_rollback(django_capture_on_commit_callbacks):
    sent.clear()
    with django_capture_on_commit_callbacks(execute=True):
        with pytest.raises(KeyError), transaction.atomic():
            add()
            raise KeyError
        job = add()
        assert sent == []
    assert sent == [(job.pk, "imports")]


def test_a_refusal_fails_at_once_with_its_reason():
    job = jobs.run_until_done(add("refuse"))
    assert (job.state, job.attempts) == ("failed", 1)
    assert (job.error_code, job.error) == ("cut_off", "The file is cut off.")


def test_a_fault_fails_without_showing_its_details():
    job = jobs.run_until_done(add("break"))
    assert (job.state, job.error_code) == ("failed", "internal_error")
    assert "private" not in job.error


def test_an_outage_is_waited_out_but_not_for_ever():
    job = add("fill the disk")
    running.execute(leases.claim(job.pk))
    job.refresh_from_db()
    assert (job.state, job.error_code) == ("queued", "disk_full")
    assert leases.claim(job.pk) is None
    Job.objects.update(attempts=running.MOST_ATTEMPTS - 1)
    assert jobs.run_until_done(job).state == "failed"


def test_a_cancelled_job_stops_and_can_be_tried_again():
    job = jobs.run_until_done(add("be cancelled"))
    assert (job.state, job.result) == ("cancelled", None)
    with pytest.raises(Conflict):
        jobs.cancel(job=job)
    Job.objects.update(payload={})
    assert jobs.run_until_done(jobs.retry(job=job)).state == "done"
    with pytest.raises(Conflict):
        jobs.retry(job=job)


def test_a_key_reuses_the_waiting_job_and_keeps_the_earlier_time():
    first = add(key="k", delay=60)
    assert leases.claim(first.pk) is None
    later = add("refuse", key="k", delay=600)
    assert (later.pk, later.run_after) == (first.pk, first.run_after)
    assert later.payload == {"do": "refuse"}
    assert leases.claim(add(key="k").pk) == first


def test_twins_run_one_after_the_other():
    project = Project.objects.create(name="twins")
    first = leases.claim(add(key="k", project=project).pk)
    second = add(key="k", project=project)
    assert second != first
    assert list(leases.due("imports")) == []
    leases.finish(first, None)
    assert list(leases.due("imports")) == [second.pk]


def test_a_silent_job_is_handed_on_and_its_old_holder_shut_out():
    old = leases.claim(add().pk)
    assert leases.claim(old.pk) is None
    leases.sweep()
    assert leases.beat(old)
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=5))
    leases.sweep()
    new = leases.claim(old.pk)
    leases.finish(old, {"stale": True})
    assert not leases.beat(old)
    assert leases.beat(new)


def test_three_crashes_fail_a_job_and_a_clean_stop_is_no_crash():
    job = add()
    for _ in range(5):
        leases.give_back(leases.claim(job.pk))
    for _ in range(3):
        leases.crashed(leases.claim(job.pk))
    job.refresh_from_db()
    assert (job.state, job.error_code, job.attempts) == ("failed", "worker_lost", 3)
