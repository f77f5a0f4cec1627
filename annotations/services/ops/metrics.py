"""Prometheus metrics: this process's requests, and the whole installation's jobs and data."""

import shutil
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from annotations.models import Job, Replay, Submission
from annotations.services.jobs import QUEUES, leases


class StoredCounts(Collector):
    """Read from the database at each scrape, so they cover workers on every host."""

    def collect(self) -> Iterator[Gauge]:
        counts = Job.objects.order_by().values_list("queue", "state").annotate(Count("pk"))
        found = {(queue, state): count for queue, state, count in counts}
        jobs = Gauge("labelr_jobs", "Jobs by queue and state.", labels=["queue", "state"])
        waits = Gauge("labelr_queue_wait_seconds", "Age of the oldest due job.", labels=["queue"])
        for queue in QUEUES:
            for state in Job.State.values:
                jobs.add_metric([queue, state], found.get((queue, state), 0))
            since = leases.startable().filter(queue=queue).aggregate(at=Min("run_after"))["at"]
            waits.add_metric([queue], (timezone.now() - since).total_seconds() if since else 0)
        yield from (jobs, waits)
        yield Gauge("labelr_replays", "Stored replays.", Replay.objects.count())
        yield Gauge("labelr_submissions", "Submissions, history too.", Submission.objects.count())
        free = shutil.disk_usage(settings.DATA_DIR).free
        yield Gauge("labelr_disk_free_bytes", "Free space in the data folder.", free)


registry = CollectorRegistry()
registry.register(StoredCounts())
ProcessCollector(registry=registry)
REQUESTS = Histogram(
    "labelr_request_seconds",
    "Time to answer a request.",
    ["method", "route", "status"],
    buckets=(0.01, 0.05, 0.2, 1, 5),
    registry=registry,
)


def exposition() -> bytes:
    return generate_latest(registry)
