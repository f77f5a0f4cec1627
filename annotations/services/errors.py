"""How a service says no. Pages, the API and commands each show these in their own way."""

import logging

from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError

log = logging.getLogger(__name__)

POSTGRESQL_FOREIGN_KEY = "23503"


class Refused(Exception):
    """A request that cannot be met. `code` is stable; `message` says how to mend it."""

    status = 400

    def __init__(self, code: str, message: str, details: object = None) -> None:
        super().__init__(code, message, details)
        self.code, self.message, self.details = code, message, details

    def __str__(self) -> str:
        return self.message


class Forbidden(Refused):
    status = 403


class NotFound(Refused):
    status = 404


class Conflict(Refused):
    status = 409


class TooLarge(Refused):
    status = 413


def is_about_a_row_that_is_gone(error: Exception) -> bool:
    """Any other broken constraint is a fault: a service that can lose a race for a unique value
    takes a lock, or says so itself."""
    cause = error.__cause__
    return (
        isinstance(error, ObjectDoesNotExist)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_CONSTRAINT_FOREIGNKEY"
        or getattr(cause, "pgcode", None) == POSTGRESQL_FOREIGN_KEY
        # Django raises a bare DatabaseError on saving fields of a row that is gone.
        or (type(error) is DatabaseError and cause is None)
    )


def as_refusal(error: Exception) -> Refused | None:
    """What to answer, also where a request's rows were deleted while it ran."""
    if is_about_a_row_that_is_gone(error):
        log.warning("A request met a change that was made while it ran", exc_info=error)
        message = "Someone changed or deleted this at the same moment. Reload, and try again."
        return Conflict("changed_meanwhile", message)
    return error if isinstance(error, Refused) else None
