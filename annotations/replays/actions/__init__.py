"""One player's actions, raw and clean."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import packing
from annotations.replays.actions import wording
from annotations.replays.actions.columns import Actions, Selection, own_ranges
from annotations.replays.actions.rows import read_rows, to_rows
from annotations.replays.kinds import FASTER

READER_VERSION = 1


@dataclass(frozen=True, eq=False, repr=False)
class ActionList:
    """One player's actions in one replay. `len()` is that of the clean list."""

    raw: Actions
    clean: Actions
    strings: tuple[str, ...]
    """Names as a player says them ("Command Center"). The first is empty."""
    selections: tuple[Selection, ...]
    """The distinct selections. The first is empty."""
    race: str
    """"Terran", "Protoss" or "Zerg", in English; empty if unknown."""
    loops_per_second: float = FASTER
    start: tuple[float, float] | None = None
    """Where the player began on the map."""
    reader_version: int = READER_VERSION

    def __len__(self) -> int:
        return len(self.clean)

    def __repr__(self) -> str:
        return f"<ActionList of {len(self):,} clean and {len(self.raw):,} raw actions>"

    def seconds(self, raw: bool = False) -> NDArray[np.float64]:
        """What the in-game clock showed at each action."""
        return (self.raw if raw else self.clean).loop / np.float64(self.loops_per_second)

    @cached_property
    def list_hash(self) -> str:
        """Names the clean list, which segments point into: 16 hexadecimal digits."""
        clean = self.clean
        digest = hashlib.sha256(clean.loop.astype("<i4").tobytes())
        digest.update(clean.kind.tobytes() + clean.count.astype("<u2").tobytes())
        digest.update("\n".join([self.strings[i] for i in clean.name.tolist()]).encode())
        return digest.hexdigest()[:16]

    def texts(self, raw: bool = False) -> list[str]:
        """Each action as a player would say it."""
        lines, index = self.text_table(raw)
        return [lines[i] for i in index.tolist()]

    def text_table(self, raw: bool = False) -> tuple[list[str], NDArray[np.intp]]:
        """The same texts with few repeats, and each action's place among them."""
        return wording.text_table(self.raw if raw else self.clean, self.strings, self.selections)

    def rows(self, raw: bool = False) -> list[dict[str, Any]]:
        """Each action as JSON; docs/replays.md lists the keys."""
        table = self.raw if raw else self.clean
        return to_rows(table, self.strings, self.selections, self.seconds(raw), self.texts(raw))

    @classmethod
    def from_rows(
        cls,
        rows: Sequence[Any],
        race: str = "",
        loops_per_second: float | None = None,
        start: Sequence[float] | None = None,
    ) -> Self:
        """The list whose clean rows these are. Raises `ReplayError`, naming the faulty row.

        Only `kind`, and `loop` or `time`, are required. The clock is inferred if not given.
        """
        clean, strings, selections, rate, home = read_rows(rows, loops_per_second, start)
        # The raw actions are not given, so the clean ones stand in for them.
        raw = Actions.of(vars(clean) | own_ranges(len(clean)))
        return cls(raw, clean, strings, selections, race, rate, home)

    def to_bytes(self) -> bytes:
        header = {
            "strings": self.strings,
            "selections": self.selections,
            "race": self.race,
            "loops_per_second": self.loops_per_second,
            "start": self.start,
            "reader_version": self.reader_version,
        }
        raw = {key: value for key, value in vars(self.raw).items() if not key.startswith("raw_")}
        return packing.pack(header, {"raw": raw, "clean": vars(self.clean)})

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> Self:
        header, tables = packing.unpack(data)
        return cls(
            raw=Actions.of(tables["raw"] | own_ranges(len(tables["raw"]["loop"]))),
            clean=Actions.of(tables["clean"]),
            strings=tuple(header["strings"]),
            selections=tuple([tuple(map(tuple, units)) for units in header["selections"]]),
            race=header["race"],
            loops_per_second=header["loops_per_second"],
            start=header["start"] and tuple(header["start"]),
            reader_version=header["reader_version"],
        )
