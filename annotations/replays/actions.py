"""One player's actions, raw and clean, as columns."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import packing

READER_VERSION = 1
FASTER = 22.4

# Unit types with their numbers, the most numerous first: (("Marine", 12), ("Medivac", 2)).
Selection = tuple[tuple[str, int], ...]

DTYPES: dict[str, type[np.generic]] = {
    "loop": np.int32,
    "kind": np.uint8,
    "event": np.uint8,
    "name": np.uint16,
    "count": np.uint16,
    "selection": np.int32,
    "selection_class": np.uint8,
    "selection_size": np.uint16,
    "target": np.uint16,
    "target_class": np.uint8,
    "side": np.uint8,
    "x": np.float32,
    "y": np.float32,
    "queued": np.bool_,
    "group": np.int8,
    "raw_start": np.int32,
    "raw_end": np.int32,
}


@dataclass(frozen=True, eq=False)
class Actions:
    """Columns of equal length, with one row an action."""

    loop: NDArray[np.int32]
    kind: NDArray[np.uint8]
    """A `Kind`."""
    event: NDArray[np.uint8]
    """An `Event`."""
    name: NDArray[np.uint16]
    """Index into `strings`: what is made, cast, selected (the main type) or right-clicked."""
    count: NDArray[np.uint16]
    """How often the order was given, not what came of it; for a select or a hotkey, its units."""
    selection: NDArray[np.int32]
    """Index into `selections`: what is selected after the action. For a hotkey, the group."""
    selection_class: NDArray[np.uint8]
    """A `UnitClass`. For a mixed selection, see `main_class`."""
    selection_size: NDArray[np.uint16]
    target: NDArray[np.uint16]
    """Index into `strings`: the target unit's type at that moment, or 0."""
    target_class: NDArray[np.uint8]
    """A `UnitClass`."""
    side: NDArray[np.uint8]
    """A `Side`: of the target, or for a select or a hotkey, of its units."""
    x: NDArray[np.float32]
    """Map position of the target or the camera, from the bottom left; NaN without one."""
    y: NDArray[np.float32]
    queued: NDArray[np.bool_]
    group: NDArray[np.int8]
    """The control group that is set, added to or recalled, or -1."""
    raw_start: NDArray[np.int32]
    """The raw rows `raw_start:raw_end` are those that this row stands for."""
    raw_end: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.loop)

    @classmethod
    def of(cls, columns: Mapping[str, Any]) -> Self:
        """Make each column an array of its proper type."""
        typed: dict[str, Any] = {key: np.asarray(columns[key], DTYPES[key]) for key in DTYPES}
        return cls(**typed)


@dataclass(frozen=True, eq=False)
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
        from annotations.replays.rows import texts

        return texts(self, raw)

    def rows(self, raw: bool = False) -> list[dict[str, Any]]:
        """Each action as JSON; docs/replays.md lists the keys."""
        from annotations.replays.rows import to_rows

        return to_rows(self, raw)

    @classmethod
    def from_rows(
        cls,
        rows: Sequence[Any],
        race: str = "",
        loops_per_second: float | None = None,
        start: Sequence[float] | None = None,
    ) -> "ActionList":
        """The list whose clean rows these are. Raises `ReplayError`, naming the faulty row.

        Only `kind`, and `loop` or `time`, are required. The clock is inferred if not given.
        """
        from annotations.replays.from_rows import from_rows

        return from_rows(rows, race, loops_per_second, start)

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


def own_ranges(length: int) -> packing.Columns:
    """The range columns of rows that each stand for themselves."""
    edges = np.arange(length + 1, dtype=np.int32)
    return {"raw_start": edges[:-1], "raw_end": edges[1:]}
