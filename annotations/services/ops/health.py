"""Whether this server can reach what it needs."""

import logging
import shutil
import tempfile
from collections.abc import Callable

from django.conf import settings
from django.core.files.storage import default_storage

from annotations.models import Job

log = logging.getLogger(__name__)

LEAST_FREE_BYTES = 4 * 2**20


def ping_redis() -> None:
    import redis

    with redis.Redis.from_url(
        settings.CELERY_BROKER_URL, socket_connect_timeout=1, socket_timeout=1
    ) as client:
        client.ping()


def ping_files() -> None:
    # Asking for one file would not do: S3 answers "no such file" for a missing bucket too.
    try:
        default_storage.listdir("probe")
    except FileNotFoundError:
        return


def check_space() -> None:
    """Large requests and exports pass through the folder for temporary files."""
    for folder in (settings.DATA_DIR, tempfile.gettempdir()):
        if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
            raise OSError(f"the disk of {folder} is full")


def passes(name: str, check: Callable[[], object]) -> bool:
    try:
        check()
    except Exception as error:  # Whatever the reason, the part is not ready.
        log.warning("Not ready: %s", error, extra={"part": name})
        return False
    return True


def readiness() -> tuple[str, dict[str, bool]]:
    """Gives "ok", "down", or "degraded" while people can still read: on a full disk, or without
    Redis, when jobs wait."""
    parts: dict[str, Callable[[], object]] = {
        "database": Job.objects.exists,
        "files": ping_files,
        "space": check_space,
    }
    if settings.REDIS:
        parts["broker"] = ping_redis
    checks = {name: passes(name, check) for name, check in parts.items()}
    if not (checks["database"] and checks["files"]):
        return "down", checks
    return "ok" if all(checks.values()) else "degraded", checks
