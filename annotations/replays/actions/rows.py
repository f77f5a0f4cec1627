"""Actions as JSON rows, and an action list from such rows, which may come from anyone."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays.actions.columns import DTYPES, Actions, Selection
from annotations.replays.errors import ReplayError
from annotations.replays.kinds import FASTER, SPEEDS, Event, Kind, Side, UnitClass, main_class
from annotations.replays.names.vocabulary import classes_by_name

KINDS, EVENTS, CLASSES, SIDES = (
    [member.name.lower() for member in vocabulary] for vocabulary in (Kind, Event, UnitClass, Side)
)
MAX_ROWS = 100_000
MAX_NAMES = 10_000
MAX_NAME_LENGTH = MAX_SELECTED_TYPES = 100
_MAX_LOOP = 2**31 - 1
_MAX_COUNT = 2**16 - 1
_MAP_EDGE = 1024
_USUAL_EVENT: dict[int, Event] = {
    Kind.SELECT: Event.SELECTION,
    Kind.HOTKEY_ASSIGN: Event.GROUP_SET,
    Kind.CAMERA: Event.CAMERA,
}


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


def read_rows(
    rows: Sequence[Any], rate: float | None, start: Sequence[float] | None
) -> tuple[Actions, tuple[str, ...], tuple[Selection, ...], float, tuple[float, float] | None]:
    """The actions with their strings and selections, the clock's rate and the start, checked."""
    if not isinstance(rows, list | tuple):
        raise ReplayError("bad_actions", "The actions must be a list.")
    if len(rows) > MAX_ROWS:
        raise ReplayError("too_large", f"An action list may hold at most {MAX_ROWS:,} actions.")
    strings: dict[str, int] = {"": 0}
    selections: dict[Selection, int] = {(): 0}
    columns: dict[str, list[Any]] = {key: [] for key in DTYPES}
    active: Selection = ()
    place = "The action list"
    try:
        rate = _infer_clock(rows) if rate is None else _number(rate, "loops_per_second", 1, 100)
        home = _point(start)
        for index, row in enumerate(rows):
            place = f"Action {index}"
            values = _read_row(row, index, rate, active, strings)
            if values["kind"] != Kind.HOTKEY_ASSIGN:
                active = values["selection"]
            values["selection"] = selections.setdefault(values["selection"], len(selections))
            if index and values["loop"] < columns["loop"][-1]:
                raise ValueError("it is earlier than the action before it")
            for key, value in values.items():
                columns[key].append(value)
    except ValueError as error:
        raise ReplayError("bad_actions", f"{place}: {error}.") from None
    return Actions.of(columns), tuple(strings), tuple(selections), rate, home


def _read_row(
    row: Any, index: int, rate: float, active: Selection, strings: dict[str, int]
) -> dict[str, Any]:
    """A row's columns. What it leaves out follows from its names and the `active` selection."""
    if not isinstance(row, Mapping):
        raise ValueError("it must be an object")
    row = {key: value for key, value in row.items() if value is not None}
    if "loop" in row:
        loop = _whole(row["loop"], "loop", 0, _MAX_LOOP)
    elif "time" in row:
        loop = round(_number(row["time"], "time", 0, _MAX_LOOP // 100) * rate)
    else:
        raise ValueError("it needs a loop or a time")
    kind = _choice(row.get("kind"), "kind", KINDS)
    name, target = _name(row.get("name", ""), "name"), _name(row.get("target", ""), "target")
    count = _whole(row.get("count", 1), "count", 0, _MAX_COUNT)
    if "selection" in row:
        selection = _selection(row["selection"])
    elif kind == Kind.SELECT or (kind == Kind.HOTKEY_ASSIGN and name):
        selection = ((name, count),) if name and count else ()
    else:
        selection = active
    if kind == Kind.RIGHT_CLICK:
        target = target or name
    classes = {
        key: _choice(row[key], key, CLASSES) if key in row else _class_of(units)
        for key, units in (("selection_class", selection), ("target_class", ((target, 1),)))
    }
    neutral = classes["target_class"] in (UnitClass.MINERAL, UnitClass.GEYSER)
    if len(strings) > MAX_NAMES:
        raise ValueError(f"the list has more than {MAX_NAMES:,} different names")
    usual_event = EVENTS[_USUAL_EVENT.get(kind, Event.COMMAND)]
    raw = _pair(row.get("raw", (index, index + 1)), "raw")
    queued = row.get("queued", False)
    if not isinstance(queued, bool):
        raise ValueError("queued must be true or false")
    return {
        "loop": loop,
        "kind": kind,
        "event": _choice(row.get("event", usual_event), "event", EVENTS),
        "name": strings.setdefault(name, len(strings)),
        "count": count,
        "selection": selection,
        "selection_size": min(sum(number for _, number in selection), _MAX_COUNT),
        "target": strings.setdefault(target, len(strings)),
        **classes,
        "side": _choice(row.get("side", "neutral" if neutral else "none"), "side", SIDES),
        "x": _number(row["x"], "x", -_MAP_EDGE, _MAP_EDGE) if "x" in row else nan,
        "y": _number(row["y"], "y", -_MAP_EDGE, _MAP_EDGE) if "y" in row else nan,
        "queued": queued,
        "group": _whole(row["group"], "group", 0, 9) if "group" in row else -1,
        "raw_start": (raw_start := _whole(raw[0], "raw", 0, _MAX_LOOP)),
        "raw_end": _whole(raw[1], "raw", raw_start, _MAX_LOOP),
    }


@lru_cache(maxsize=256)
def _class_of(units: Selection) -> int:
    sizes = np.zeros((1, len(UnitClass)), np.int64)
    for name, number in units:
        if name:
            sizes[0, classes_by_name().get(name, UnitClass.UNKNOWN)] += number
    return int(main_class(sizes)[0])


def _infer_clock(rows: Sequence[Any]) -> float:
    """The clock that the last row's loop and time fit best."""
    last = rows[-1] if rows and isinstance(rows[-1], Mapping) else {}
    if not last.get("loop") or not last.get("time"):
        return FASTER
    loop, time = (_number(last[key], key, 0, _MAX_LOOP) for key in ("loop", "time"))
    return min(SPEEDS, key=lambda rate: abs(loop - time * rate))


def _number(value: Any, key: str, low: int, high: int) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise ValueError(f"{key} must be a number from {low} to {high}")
    return float(value)


def _whole(value: Any, key: str, low: int, high: int) -> int:
    if not _number(value, key, low, high).is_integer():
        raise ValueError(f"{key} must be a whole number")
    return int(value)


def _choice(value: Any, key: str, choices: list[str]) -> int:
    if value not in choices:
        raise ValueError(f"{key} must be one of {', '.join(choices)}")
    return choices.index(value)


def _name(value: Any, key: str) -> str:
    if not isinstance(value, str) or len(value) > MAX_NAME_LENGTH or not value.isprintable():
        raise ValueError(f"{key} must be one line of text of at most {MAX_NAME_LENGTH} characters")
    return value


def _selection(value: Any) -> Selection:
    if not isinstance(value, Mapping):
        raise ValueError('selection must be an object such as {"Marine": 12}')
    if len(value) > MAX_SELECTED_TYPES:
        raise ValueError(f"a selection may hold at most {MAX_SELECTED_TYPES} types")
    units = [
        (_name(name, "a selected type"), _whole(number, "a selected number", 1, _MAX_COUNT))
        for name, number in value.items()
    ]
    return tuple(sorted(units, key=lambda unit: (-unit[1], unit[0])))


def _pair(value: Any, key: str) -> Sequence[Any]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"{key} must be a pair of numbers")
    return value


def _point(value: Any) -> tuple[float, float] | None:
    if value is None:
        return None
    x, y = (_number(part, "start", -_MAP_EDGE, _MAP_EDGE) for part in _pair(value, "start"))
    return x, y
