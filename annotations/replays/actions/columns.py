"""The columns in which actions are held."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays.packing import Columns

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


def own_ranges(length: int) -> Columns:
    """The range columns of rows that each stand for themselves."""
    edges = np.arange(length + 1, dtype=np.int32)
    return {"raw_start": edges[:-1], "raw_end": edges[1:]}
