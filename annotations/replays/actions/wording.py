"""Actions, selections and times as a player would say them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from annotations.replays.actions.columns import Actions, Selection
from annotations.replays.kinds import Event, Kind, Side
from annotations.replays.names.vocabulary import morphed_from

_VERBS: dict[int, str] = {
    Kind.TRAIN: "Train",
    Kind.BUILD: "Build",
    Kind.UPGRADE: "Upgrade",
    Kind.RESEARCH: "Research",
}
_FIXED: dict[int, str] = {
    Kind.CAMERA: "Move camera",
    Kind.RIGHT_CLICK: "Right click",
    Kind.UNKNOWN: "Unknown ability",
}
_WHOSE: dict[int, str] = {Side.ALLY: "ally ", Side.ENEMY: "enemy ", Side.NEUTRAL: "neutral "}
HALF_A_LOOP = 0.5 / 22.4


def clock(seconds: float) -> str:
    """A time as the game shows it: 4:07, or 1:02:03."""
    # A time such as 5:03 is stored as the nearest loop, which may lie just before it.
    minutes, second = divmod(int(seconds + HALF_A_LOOP), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def describe(selection: Selection) -> str:
    """A selection in words: "Marine ×12, Medivac ×2"."""
    return ", ".join([_times(name, count) for name, count in selection])


def text_table(
    actions: Actions, strings: Sequence[str], selections: Sequence[Selection]
) -> tuple[list[str], NDArray[np.intp]]:
    """Lines, and each action's place among them. Actions that are alike are worded once."""
    picks = actions.kind <= Kind.HOTKEY_ASSIGN
    morphs = (actions.kind == Kind.TRAIN) | (actions.kind == Kind.UPGRADE)
    tells_selection = picks | (morphs & (actions.count > 1))
    columns = (
        actions.kind, actions.event == Event.GROUP_ADD, actions.group, actions.name, actions.count,
        actions.selection * tells_selection, actions.target, actions.side, actions.queued,
    )  # fmt: skip
    places: dict[tuple[int, ...], int] = {}
    rows = zip(*(column.tolist() for column in columns), strict=True)
    index = np.array([places.setdefault(row, len(places)) for row in rows], np.intp)
    lines = [
        _pick(kind, adds, group, selections[units], side)
        if kind <= Kind.HOTKEY_ASSIGN
        else _order(kind, strings[name], count, selections[units], strings[target], side, queued)
        for kind, adds, group, name, count, units, target, side, queued in places
    ]
    return lines, index


def _pick(kind: int, adds: int, group: int, selection: Selection, side: int) -> str:
    units = _WHOSE.get(side, "") + (describe(selection) or "nothing")
    if kind == Kind.SELECT:
        return f"Select {units}" if group < 0 else f"Hotkey {group}: {units}"
    hotkey = "hotkey" if group < 0 else f"hotkey {group}"
    return f"Add to {hotkey}; now {units}" if adds else f"Set {hotkey}: {units}"


def _order(
    kind: int, name: str, count: int, selection: Selection, target: str, side: int, queued: int
) -> str:
    if kind == Kind.TRAIN:
        # Players hold Shift to warp in several units, but none of them waits for another.
        return _training(name, count, selection)
    if kind in _VERBS:
        text = _making(kind, name, count, selection)
    else:
        text = _times(_FIXED.get(kind) or name or Kind(kind).name.title(), count)
        if target:
            text += f"; target: {'' if side == Side.NEUTRAL else _WHOSE.get(side, '')}{target}"
    return f"{text} (queued)" if queued else text


def _making(kind: int, name: str, count: int, selection: Selection) -> str:
    """A technology comes once and a building turns once, however often the key is pressed."""
    turns = kind == Kind.UPGRADE and "Level" not in name
    text = f"{'Upgrade to' if turns else _VERBS[kind]} {name}".strip()
    most = sum(number for _, number in selection) if turns else 1
    if kind != Kind.BUILD and 0 < most < count:
        return f"{text} ({count} presses)"
    return _times(text, count)


def _training(name: str, count: int, selection: Selection) -> str:
    """A key that is held past the last larva, or other unit to morph, must not read as units."""
    able = [(unit, number) for unit, number in selection if unit in morphed_from().get(name, ())]
    total = sum(number for _, number in able)
    if not 0 < total < count:
        return _times(f"Train {name}".strip(), count)
    unit = able[0][0]
    units = unit if total == 1 else "Larvae" if unit == "Larva" else f"{unit}s"
    return f"Train {name} ({count} presses for {total} {units})"


def _times(name: str, count: int) -> str:
    return f"{name} ×{count}" if count > 1 else name
