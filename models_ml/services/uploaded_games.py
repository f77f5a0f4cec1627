"""Reads the replays and zips that a request brings to be judged. None of them is stored."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import IO, Any, TypeVar

from annotations.replays import Game, ReplayError, find_in_upload, read_replay
from annotations.services.errors import Refused, TooLarge

MOST_GAMES = 20
MOST_ENTRIES = 1000  # A zip is read here while its request waits.

_Answer = TypeVar("_Answer", bound=Mapping[str, Any])


def refusal(error: ReplayError, name: str = "") -> Refused:
    kind = TooLarge if error.code == "too_large" else Refused
    return kind(error.code, f"{name}: {error.message}" if name else error.message)


def only_game(file: IO[bytes], for_several: str) -> tuple[str, Game]:
    """The name and game of a replay, or a zip of one. `for_several` is the address for more."""
    entries = find_in_upload(file, file.name, most_entries=MOST_ENTRIES)
    entry = next(entries)
    try:
        content = entry.read()
        if next(entries, None):
            raise Refused("many_replays", f"This takes one replay. Send several to {for_several}.")
        return entry.name, read_replay(content)
    except ReplayError as error:
        raise refusal(error, entry.name) from None


class Uploads:
    """Yields names and games, one at a time.

    A file that cannot be read is noted in `warnings`, and refused only if no other can be.
    """

    def __init__(self, files: Iterable[IO[bytes]]) -> None:
        self.files = files
        self.warnings: list[str] = []

    def __iter__(self) -> Iterator[tuple[str, Game]]:
        entries = (
            entry
            for file in self.files
            for entry in find_in_upload(file, file.name, most_entries=MOST_ENTRIES)
        )
        refusals: list[Refused] = []
        any_read = False
        for entry in islice(entries, MOST_GAMES):
            try:
                game = read_replay(entry.read())
            except ReplayError as error:
                refusals.append(refusal(error, entry.name))
                self.warnings.append(f"{entry.name} is left out. {error.message}")
            else:
                any_read = True
                yield entry.name, game
        if next(entries, None):
            raise TooLarge(
                "too_large",
                f"Send at most {MOST_GAMES} replays at a time. "
                "For more, add them to a project and open the player's page.",
            )
        if refusals and not any_read:
            raise refusals[0]

    def noted_in(self, answer: _Answer) -> _Answer:
        answer["warnings"][:0] = self.warnings
        return answer
