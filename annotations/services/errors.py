"""How a service says no. Pages, the API and commands each show these in their own way."""

import logging

from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError, IntegrityError

log = logging.getLogger(__name__)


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


def as_refusal(error: Exception) -> Refused | None:
    """What to answer, also where a request's rows were deleted or taken while it ran."""
    # Django raises a bare DatabaseError on saving fields of a row that is gone.
    if isinstance(error, IntegrityError | ObjectDoesNotExist) or (
        type(error) is DatabaseError and error.__cause__ is None
    ):
        log.warning("A request met a change that was made while it ran", exc_info=error)
        message = "Someone changed or deleted this at the same moment. Reload, and try again."
        return Conflict("changed_meanwhile", message)
    return error if isinstance(error, Refused) else None
