"""Jobs as people see them: the page, the API, and the clearing of their files."""

import os
import time

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotations.models import Membership, Upload
from annotations.services import jobs
from annotations.services.library import staging
from annotations.services.ops import housekeeping


@pytest.fixture
def job(project, teammate):
    return jobs.enqueue(
        task="t", queue="imports", title="Game", project=project, payload={}, created_by=teammate
    )


def test_a_job_shows_to_its_starter_and_the_admins(api, job, owner, teammate, colleague, outsider):
    def sees(user):
        listed = api(user).get("/api/v1/jobs/").json()["count"]
        assert listed == api(user).get("/jobs/").context["page"].paginator.count
        assert api(user).get(f"/api/v1/jobs/{job.id}/").status_code == (200 if listed else 404)
        return listed

    assert [sees(user) for user in (owner, teammate, colleague, outsider)] == [1, 1, 0, 0]
    Membership.objects.filter(user=teammate).delete()
    assert not sees(teammate)


def test_cancel_and_retry_on_the_page(api, job, owner, colleague):
    assert api(colleague).post("/jobs/", {"cancel": job.id}).status_code == 404
    assert 'name="retry"' in api(owner).post("/jobs/", {"cancel": job.id}, follow=True).text
    assert api(owner).get(f"/jobs/{job.id}/progress/")["HX-Refresh"] == "true"
    assert "already ended" in api(owner).post("/jobs/", {"cancel": job.id}, follow=True).text
    assert 'name="cancel"' in api(owner).post("/jobs/", {"retry": job.id}, follow=True).text
    assert "Queued" in api(owner).get(f"/jobs/{job.id}/progress/").text


def test_cancel_and_retry_through_the_api(api, job, owner):
    client, url = api(owner), f"/api/v1/jobs/{job.id}"
    assert client.post(f"{url}/retry/").json()["error"]["code"] == "job_not_failed"
    assert client.post(f"{url}/cancel/").json()["state"] == "cancelled"
    assert client.get("/api/v1/jobs/?state=queued").json()["count"] == 0
    assert client.post(f"{url}/retry/").json()["state"] == "queued"
    assert client.get(f"/api/v1/jobs/?state=queued&project={job.project_id}").json()["count"] == 1


def test_only_old_files_that_no_job_waits_for_are_cleared(project):
    names = ["uploads/waited-for", "uploads/fresh", "uploads/forgotten", "unfinished/crashed"]
    long_ago = time.time() - 8 * 86400
    for name in names:
        default_storage.save(name, ContentFile(b"x"))
        if "fresh" not in name:
            os.utime(default_storage.path(name), (long_ago, long_ago))
    staging.enqueue([Upload(name="a", path=names[0])], task="t", project=project, user=None)
    housekeeping.tidy()
    assert [default_storage.exists(name) for name in names] == [True, True, False, False]


def test_polling_after_the_login_has_expired_reloads_the_page(api, job):
    answer = api().get(f"/jobs/{job.id}/progress/", headers={"HX-Request": "true"})
    assert (answer["HX-Refresh"], answer.content) == ("true", b"")
