"""Who may see, cancel and retry a job: its project's admins, and the member who started it."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from annotations.models import Job
from annotations.services.access import projects_of
from annotations.services.errors import NotFound


def jobs_of(user: User) -> QuerySet[Job]:
    if user.is_superuser:
        return Job.objects.all()
    still_a_member = Q(project__in=projects_of(user)) | Q(project=None)
    return Job.objects.filter(
        Q(project__in=projects_of(user, admin=True)) | (Q(created_by=user) & still_a_member)
    )


def job_for(user: User, job_id: int) -> Job:
    job = jobs_of(user).filter(pk=job_id).first()
    if job is None:
        raise NotFound("not_found", "There is no such job.")
    return job
