"""The product's settings, on a data folder that is thrown away."""

import os
import tempfile

_folder = tempfile.TemporaryDirectory(prefix="labelr-test-", ignore_cleanup_errors=True)
os.environ["LABELR_DATA_DIR"] = _folder.name

from labelr.settings import *  # noqa: E402, F403
from labelr.settings import ALLOWED_HOSTS, DATA_DIR, DATABASES, REST_FRAMEWORK  # noqa: E402

ALLOWED_HOSTS = [*ALLOWED_HOSTS, "testserver"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, as in production: threads must meet SQLite's real locks.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}

JOB_SENDER = "tests.jobs.record"
# User ids repeat from test to test, so one user's allowance would span the whole run.
REST_FRAMEWORK["DEFAULT_THROTTLE_RATES"]["user"] = "10000/second"
