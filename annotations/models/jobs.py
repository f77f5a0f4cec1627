"""A piece of background work. Its row is the truth; the broker only carries its id."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotations.models.projects import Project


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs")
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    task = models.CharField(max_length=80)
    queue = models.CharField(max_length=20)
    title = models.CharField(max_length=255)
    key = models.CharField(
        max_length=120, blank=True, help_text="A project queues one job per task and key."
    )
    payload = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State.choices, default=State.QUEUED)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    attempts = models.PositiveSmallIntegerField(default=0)
    task_id = models.CharField(
        max_length=255, blank=True, help_text="The Celery task that claimed the last attempt."
    )
    result = models.JSONField(null=True)
    error_code = models.CharField(max_length=40, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    run_after = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["state", "queue"]),
            models.Index(fields=["project", "task", "state", "key"]),
        ]

    @property
    def upload_gone(self) -> bool:
        """Whether its file was thrown away, as bad or old, so that another attempt is no use."""
        return any(upload.gone for upload in self.uploads.all())
