"""How a service says no. Pages, the API and commands each show these in their own way."""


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
