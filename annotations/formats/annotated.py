"""What a writer is given: one action list with the annotations to write for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from annotations.records import Record
from annotations.replays import ActionList


@dataclass(frozen=True)
class Annotated:
    """`load` is called only by the formats that write actions."""

    replay: str
    player: int
    list_hash: str
    load: Callable[[], ActionList]
    records: Sequence[Record] = ()
    player_name: str = ""

    @cached_property
    def actions(self) -> ActionList:
        return self.load()

    @cached_property
    def texts(self) -> list[str]:
        return self.actions.texts()
