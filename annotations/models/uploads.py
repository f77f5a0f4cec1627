"""A file that someone sent, kept in storage until its job has taken it in."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

UPLOADS_KEPT = timedelta(days=7)
UPLOAD_GONE = "This upload is no longer kept. Upload the file again."


class Upload(models.Model):
    job = models.ForeignKey("Job", models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    path = models.CharField(max_length=100, blank=True, help_text="Empty once it is thrown away.")
    error_code = models.CharField(max_length=40, blank=True)
    error = models.TextField(blank=True, help_text="Why it was refused.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    @property
    def gone(self) -> bool:
        """Whether it was thrown away, as bad or old, so that another attempt is no use."""
        return not self.path or self.created_at < timezone.now() - UPLOADS_KEPT
