"""Action lists as people and programs read them: sentences, and JSON rows."""

from functools import lru_cache
from typing import Any

import numpy as np

from annotations.replays.actions import ActionList, Selection
from annotations.replays.kinds import Event, Kind, Side, UnitClass

KINDS, EVENTS, CLASSES, SIDES = (
    [member.name.lower() for member in vocabulary] for vocabulary in (Kind, Event, UnitClass, Side)
)
_MAKING = {Kind.TRAIN, Kind.BUILD, Kind.UPGRADE, Kind.RESEARCH}
_FIXED = {Kind.RIGHT_CLICK: "Right click", Kind.UNKNOWN: "Unknown ability"}


def clock(seconds: float) -> str:
    """A time as the game shows it: 4:07, or 1:02:03."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def describe(selection: Selection) -> str:
    """A selection in words: "Marine ×12, Medivac ×2"."""
    return ", ".join([_times(name, count) for name, count in selection])


def _times(name: str, count: int) -> str:
    return f"{name} ×{count}" if count > 1 else name


@lru_cache(maxsize=8192)
def _order(kind: int, name: str, count: int, target: str, side: int, queued: bool) -> str:
    if kind in _MAKING:
        verb = "Upgrade to" if kind == Kind.UPGRADE and "Level" not in name else KINDS[kind].title()
        text = _times(f"{verb} {name}".strip(), count)
    else:
        text = _times(_FIXED.get(Kind(kind)) or name or KINDS[kind].title(), count)
        if target:
            whose = f"{SIDES[side]} " if side in (Side.ENEMY, Side.ALLY) else ""
            text += f"; target: {whose}{target}"
    return f"{text} (queued)" if queued else text


def texts(actions: ActionList, raw: bool) -> list[str]:
    table, strings = actions.raw if raw else actions.clean, actions.strings
    told = set(table.selection[np.isin(table.kind, [Kind.SELECT, Kind.HOTKEY_ASSIGN])].tolist())
    described = {index: describe(actions.selections[index]) or "nothing" for index in told}
    columns = "kind event name count selection target side queued group".split()  # noqa: SIM905
    camera, select, assign = int(Kind.CAMERA), int(Kind.SELECT), int(Kind.HOTKEY_ASSIGN)
    lines = []
    for kind, event, name, count, selection, target, side, queued, group in zip(
        *(getattr(table, column).tolist() for column in columns), strict=True
    ):
        if kind == camera:
            line = "Move camera"
        elif kind == select:
            units = described[selection]
            line = f"Select {units}" if group < 0 else f"Hotkey {group}: {units}"
        elif kind == assign:
            verb, link = ("Add to", "; now") if event == Event.GROUP_ADD else ("Set", ":")
            line = f"{verb} hotkey{f' {group}' if group >= 0 else ''}{link} {described[selection]}"
        else:
            line = _order(kind, strings[name], count, strings[target], side, queued)
        lines.append(line)
    return lines


def to_rows(actions: ActionList, raw: bool) -> list[dict[str, Any]]:
    table, strings = actions.raw if raw else actions.clean, actions.strings
    selections = [dict(selection) for selection in actions.selections]
    columns = {
        "loop": table.loop.tolist(),
        "time": actions.seconds(raw).round(2).tolist(),
        "kind": [KINDS[i] for i in table.kind.tolist()],
        "name": [strings[i] for i in table.name.tolist()],
        "count": table.count.tolist(),
        "text": texts(actions, raw),
        "event": [EVENTS[i] for i in table.event.tolist()],
        "selection": [selections[i] for i in table.selection.tolist()],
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
