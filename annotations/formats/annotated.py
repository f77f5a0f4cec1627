"""What a writer is given: action lists with their annotations, and how to write them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from annotations.records import Record
from annotations.replays import ActionList
from annotations.segments import SEGMENTS


@dataclass(frozen=True)
class Options:
    layer_kind: str = SEGMENTS
    excel: bool = False
    colours: Mapping[str, str] = field(default_factory=dict)
    """The layer's labels, each with its colour, for a tool that imports them."""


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
