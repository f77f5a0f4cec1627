"""The product's settings, with the traps installed."""

import os

from labelr.settings import *  # noqa: F403
from labelr.settings import CELERY_WORKER_POOL, INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.service.traps"]
CELERY_WORKER_POOL = os.environ.get("POOL", CELERY_WORKER_POOL)
