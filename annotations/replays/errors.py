"""The one error that reading raises, and the limits on what is read."""

MAX_FILE_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 16 * 2**20
MAX_METADATA_BYTES = 2**20
MAX_OLD_STREAM_BYTES = 2 * 2**20
MAX_EVENTS = 1_000_000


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


def damaged(cause: str) -> ReplayError:
    return ReplayError("damaged", f"This replay is damaged: {cause}.")


def too_new(release: str) -> ReplayError:
    message = f"This replay is from StarCraft II {release}, which this Labelr cannot decode."
    return ReplayError("too_new", f"{message} Upgrade Labelr.")


def too_many_events() -> ReplayError:
    return ReplayError("too_large", f"This replay holds over the limit of {MAX_EVENTS:,} events.")
