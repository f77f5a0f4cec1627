"""Tells a passing outage (database, disk, file store) from a fault in Labelr itself."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, close_old_connections, connection

from annotations.services.errors import Refused

log = logging.getLogger(__name__)

POSTGRESQL_DISK_FULL = "53100"


class Unavailable(Refused):
    status = 503


class DiskFull(Refused):
    status = 507


def as_outage(error: BaseException) -> Refused | None:
    cause = error.__cause__
    if (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "pgcode", None) == POSTGRESQL_DISK_FULL
    ):
        return DiskFull("disk_full", "The server's disk is full. Free some space and try again.")
    if isinstance(error, OperationalError | InterfaceError):
        return Unavailable("database_unavailable", "The database does not answer. Try again soon.")
    # By name, because boto3 is an optional dependency.
    if type(error).__module__.startswith(("botocore.", "boto3.", "s3transfer.")):
        log.error("The file store failed: %s", error)
        return Unavailable("storage_unavailable", about_file_store(error))
    return None


def about_file_store(error: BaseException) -> str:
    """Names the kind of error. Its text, with addresses and keys' ids, is for the log."""
    from botocore import exceptions

    if isinstance(error, exceptions.ConnectionError | exceptions.HTTPClientError) and not (
        isinstance(error, exceptions.SSLError)
    ):
        return "The file store does not answer. Try again soon."
    kind = type(error).__name__
    if isinstance(error, exceptions.ClientError):
        kind = error.response.get("Error", {}).get("Code", kind)
    return f"The file store gave the error {kind}. The server's log has more."


@contextmanager
def through_outages() -> Iterator[None]:
    """For a worker's own use of the database, which it can repeat in the next round."""
    close_old_connections()
    try:
        yield
    except (OperationalError, InterfaceError) as error:
        log.warning("The database does not answer: %s", error)
        connection.close()
