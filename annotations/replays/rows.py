"""Actions as JSON rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays.columns import Actions, Selection
from annotations.replays.kinds import Event, Kind, Side, UnitClass

KINDS, EVENTS, CLASSES, SIDES = (
    [member.name.lower() for member in vocabulary] for vocabulary in (Kind, Event, UnitClass, Side)
)


def to_rows(
    table: Actions,
    strings: Sequence[str],
    selections: Sequence[Selection],
    seconds: NDArray[np.float64],
    texts: list[str],
) -> list[dict[str, Any]]:
    selected = [dict(selection) for selection in selections]
    columns = {
        "loop": table.loop.tolist(),
        "time": seconds.round(2).tolist(),
        "kind": [KINDS[i] for i in table.kind.tolist()],
        "name": [strings[i] for i in table.name.tolist()],
        "count": table.count.tolist(),
        "text": texts,
        "event": [EVENTS[i] for i in table.event.tolist()],
        "selection": [selected[i] for i in table.selection.tolist()],
        "selection_class": [CLASSES[i] if i else None for i in table.selection_class.tolist()],
        "target": [strings[i] or None for i in table.target.tolist()],
        "target_class": [CLASSES[i] if i else None for i in table.target_class.tolist()],
        "side": [SIDES[i] if i else None for i in table.side.tolist()],
        "x": [x if x == x else None for x in table.x.tolist()],
        "y": [y if y == y else None for y in table.y.tolist()],
        "queued": table.queued.tolist(),
        "group": [group if group >= 0 else None for group in table.group.tolist()],
        "raw": list(map(list, zip(table.raw_start.tolist(), table.raw_end.tolist(), strict=True))),
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
