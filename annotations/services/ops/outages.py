"""Tells a passing outage (database, disk, file store) from a fault in Labelr itself."""

import errno

from django.db import InterfaceError, OperationalError

from annotations.services.errors import Refused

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
        return Unavailable("storage_unavailable", "The file store does not answer. Try again soon.")
    return None
