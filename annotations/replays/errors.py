"""The one error that reading raises, and the limits on what is read."""

MAX_FILE_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 64 * 2**20
MAX_EVENTS = 2_000_000


class ReplayError(ValueError):
    """A file, or an action list in JSON, that cannot be read.

    `code` is stable and meant for programs; `message` names the cause, for people.
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def check_size(size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise ReplayError("too_large", f"This file is larger than the limit of {limit >> 20} MB.")
