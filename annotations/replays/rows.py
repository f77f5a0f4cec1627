"""Action lists as people and programs read them: sentences, and JSON rows."""

from functools import lru_cache
from typing import Any

import numpy as np

from annotations.replays.actions import ActionList, Selection
from annotations.replays.kinds import Event, Kind, Side, UnitClass
from annotations.replays.naming.vocabulary import morphed_from

KINDS, EVENTS, CLASSES, SIDES = (
    [member.name.lower() for member in vocabulary] for vocabulary in (Kind, Event, UnitClass, Side)
)
_MAKING = {Kind.TRAIN, Kind.BUILD, Kind.UPGRADE, Kind.RESEARCH}
_WHOSE = ["" if side in (Side.NONE, Side.OWN) else f"{SIDES[side]} " for side in Side]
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


def _order(kind: int, name: str) -> str:
    if kind not in _MAKING:
        return _FIXED.get(Kind(kind)) or name or KINDS[kind].title()
    verb = "Upgrade to" if kind == Kind.UPGRADE and "Level" not in name else KINDS[kind].title()
    return f"{verb} {name}".strip()


@lru_cache(maxsize=8192)
def _given(kind: int, name: str, count: int, target: str, side: int, queued: bool) -> str:
    text = _times(_order(kind, name), count)
    if target and kind not in _MAKING:
        text += f"; target: {'' if side == Side.NEUTRAL else _WHOSE[side]}{target}"
    # Players hold Shift to warp in several units, but none of them waits for another.
    return f"{text} (queued)" if queued and kind != Kind.TRAIN else text


def _overpressed(name: str, count: int, selection: Selection) -> str | None:
    """The words for a morph that was pressed more often than there were units to morph."""
    sources = morphed_from().get(name, frozenset())
    able = [(unit, number) for unit, number in selection if unit in sources]
    total = sum(number for _, number in able)
    if not 0 < total < count:
        return None
    units = able[0][0] if total == 1 else f"{able[0][0]}s".replace("Larvas", "Larvae")
    return f"Train {name} ({count} presses for {total} {units})"


def texts(actions: ActionList, raw: bool) -> list[str]:
    table, strings = actions.raw if raw else actions.clean, actions.strings
    told = set(table.selection[np.isin(table.kind, [Kind.SELECT, Kind.HOTKEY_ASSIGN])].tolist())
    described = {index: describe(actions.selections[index]) or "nothing" for index in told}
    columns = "kind", "event", "name", "count", "selection", "target", "side", "queued", "group"
    # Plain numbers compare several times faster than members of an enum.
    camera, select, assign, train = map(
        int, (Kind.CAMERA, Kind.SELECT, Kind.HOTKEY_ASSIGN, Kind.TRAIN)
    )
    lines = []
    for kind, event, name, count, selection, target, side, queued, group in zip(
        *(getattr(table, column).tolist() for column in columns), strict=True
    ):
        if kind == camera:
            line = "Move camera"
        elif kind == select:
            units = _WHOSE[side] + described[selection]
            line = f"Select {units}" if group < 0 else f"Hotkey {group}: {units}"
        elif kind == assign:
            verb, link = ("Add to", "; now") if event == Event.GROUP_ADD else ("Set", ":")
            units = _WHOSE[side] + described[selection]
            line = f"{verb} hotkey{f' {group}' if group >= 0 else ''}{link} {units}"
        else:
            line = _given(kind, strings[name], count, strings[target], side, queued)
            if kind == train and count > 1:
                line = _overpressed(strings[name], count, actions.selections[selection]) or line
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
