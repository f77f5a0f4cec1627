"""The product's settings, with the traps installed."""

from labelr.settings import *  # noqa: F403
from labelr.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.service.traps"]
