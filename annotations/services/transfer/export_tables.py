"""CSV exports with a row per action list, which other apps register at start-up."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from annotations.models import StoredList


@dataclass(frozen=True)
class ListColumns:
    """`rows` gets a batch of lists, with their replays loaded, and yields rows for any of them.

    The export puts `replay`, `player`, `list_hash` and `player_name` before a row's own columns.
    """

    columns: Sequence[str]
    rows: Callable[[Sequence[StoredList]], Iterator[tuple[StoredList, Iterable[object]]]]


tables: dict[str, Callable[[], ListColumns]] = {}
"""By the name of the format. Each is called only when it is exported, so it may import late."""
