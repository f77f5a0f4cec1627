"""What our CRF may know of each action, as a table of small integers.

Stored models read these columns by name. Add columns freely, but change none under its name.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import ActionList
from annotations.replays.names import vocabulary
from models_ml.segmenter import rules, situation

RACE_CODES = {"Terran": 1, "Protoss": 2, "Zerg": 3}
LEVELS = 256
"""An amount or a category is below this. The top value of an amount means "none"."""

# "order" is the order that an action serves, "piece" its segment under the rules, and "last" and
# "next" are the orders on either side of its own.
NAMES = (
    "name", "target", "selected", "last_name", "last_selected", "next_name", "next_selected",
    "piece_name",
)  # fmt: skip
CATEGORIES = (
    "label", "opens", "rule", "race", "kind", "event", "group", "order_kind", "queued", "side",
    "target_class", "selection_class", "last_label", "last_class", "next_label", "next_class",
    "same_name", "same_selection", "same_target", "label_before", "label_before_2", "label_after",
    "label_after_2", "names_worker", "names_role",
)  # fmt: skip
_WAITS = tuple(f"{when} {label}" for when in ("since", "until") for label in rules.LABELS)
AMOUNTS = (
    "time", "pause", "pause_after", "count", "selection_size", "selection_types", "from_home",
    "last_from_home", "from_last", "since_last", "until_next", "piece_offset", "piece_length",
    "piece_seconds", "piece_pause", "piece_pause_after", "piece_from_home",
    *_WAITS, *situation.WORDS,
)  # fmt: skip
COLUMNS = (*NAMES, *CATEGORIES, *AMOUNTS)
COLUMN = {name: index for index, name in enumerate(COLUMNS)}

WORDS = situation.WORDS | {
    column: words
    for words, columns in {
        "what is made or cast": ("name", "piece_name", "names_worker", "names_role"),
        "the kind of order": ("rule", "kind", "event", "order_kind", "queued"),
        "the target": ("target", "side", "target_class"),
        "what is selected": ("selected", "selection_class", "selection_types", "group"),
        "how many are selected": ("selection_size",),
        "the race": ("race",),
        "the game time": ("time",),
        "the distance from home": ("from_home", "piece_from_home"),
    }.items()
    for column in columns
}
"""Columns in a player's words. Those not named are about the orders before and after."""

# Steps are finest where values are small, and fall on the round numbers that guides use.
_PAUSE_SCALE = ((0, 10, 60, 360, 1400), (0, 40, 90, 150, LEVELS - 2))
_CLOCK_SCALE = ((0, 900, 3120), (0, 180, LEVELS - 2))


@dataclass(frozen=True, eq=False)
class Attributes:
    """One row an action, and one column for each of `COLUMNS`. `NAMES` index `strings`."""

    values: NDArray[np.uint16]
    strings: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.values)

    def rows(self, start: int, end: int) -> Self:
        return type(self)(self.values[start:end], self.strings)

    def encoded(self, vocabulary: Mapping[str, int]) -> NDArray[np.uint16]:
        """The values, with names numbered by `vocabulary`; 0 for a name that it lacks."""
        lookup = np.array([vocabulary.get(name, 0) for name in self.strings], np.uint16)
        values = self.values.copy()
        values[:, : len(NAMES)] = lookup[values[:, : len(NAMES)]]
        return values


def describe(actions: ActionList, player: situation.InGame | None = None) -> Attributes:
    values = np.empty((len(COLUMNS), len(actions)), np.uint16)
    index = {name: i for i, name in enumerate(actions.strings)}
    if len(actions):
        main_types = [units[0][0] if units else "" for units in actions.selections]
        codes = np.array([index.setdefault(name, len(index)) for name in main_types])
        codes = np.where(codes < 2**16, codes, 0).astype(np.uint16)  # No game has so many names.
        reading = rules.read(actions)
        for name, column in _columns(actions, reading, codes).items():
            values[COLUMN[name]] = column
        for name, column in situation.situation(player).items():
            values[COLUMN[name]] = column[reading.order] if np.ndim(column) else column
    return Attributes(np.ascontiguousarray(values.T), tuple(index))


def _columns(
    actions: ActionList, reading: rules.Reading, main_types: NDArray[np.uint16]
) -> dict[str, Any]:
    clean, seconds = actions.clean, actions.seconds()
    order, label, end = reading.order, reading.label, len(actions) - 1
    orders = np.flatnonzero(order == np.arange(end + 1))
    rank = np.searchsorted(orders, order)
    last, following = orders.take(rank - 1, mode="clip"), orders.take(rank + 1, mode="clip")
    starts = np.flatnonzero(reading.opens)
    piece = np.cumsum(reading.opens) - 1
    first, final = starts[piece], np.append(starts[1:] - 1, end)[piece]

    selected = main_types[clean.selection]
    place = clean.x + 1j * clean.y
    from_home = _cells(place - complex(*(actions.start or (np.nan, np.nan))))
    pause = _scaled(np.diff(seconds, prepend=0, append=np.inf), _PAUSE_SCALE)
    labels = np.concatenate([[len(rules.LABELS)] * 2, label[starts], [len(rules.LABELS)] * 2])
    workers = np.array([name in rules.WORKERS for name in actions.strings])
    types = np.array([len(units) for units in actions.selections])
    return {
        "name": clean.name[order],
        "target": clean.target[order],
        "selected": selected[order],
        "last_name": clean.name[last],
        "last_selected": selected[last],
        "next_name": clean.name[following],
        "next_selected": selected[following],
        "piece_name": clean.name[order[first]],
        "label": label,
        "opens": reading.opens,
        "rule": reading.rule,
        "race": RACE_CODES.get(actions.race, 0),
        "kind": clean.kind,
        "event": clean.event,
        "group": clean.group[first] + 1,
        "order_kind": clean.kind[order],
        "queued": clean.queued[order],
        "side": clean.side[order],
        "target_class": clean.target_class[order],
        "selection_class": clean.selection_class[order],
        "last_label": label[last],
        "last_class": clean.selection_class[last],
        "next_label": label[following],
        "next_class": clean.selection_class[following],
        "names_worker": workers[clean.name[order]],
        "names_role": vocabulary.column(actions.strings, "role", 0)[clean.name[order]],
        "same_name": clean.name[order] == clean.name[last],
        "same_selection": clean.selection[order] == clean.selection[last],
        "same_target": clean.target[order] == clean.target[last],
        "label_before": labels[piece + 1],
        "label_before_2": labels[piece],
        "label_after": labels[piece + 3],
        "label_after_2": labels[piece + 4],
        "time": _scaled(seconds[order], _CLOCK_SCALE),
        "pause": pause[:-1],
        "pause_after": pause[1:],
        "count": _capped(clean.count[order]),
        "selection_size": _capped(clean.selection_size[order]),
        "selection_types": _capped(types[clean.selection[order]]),
        "from_home": from_home[order],
        "last_from_home": from_home[last],
        "from_last": _cells(place[order] - place[last]),
        "since_last": _scaled(seconds[order] - seconds[last], _PAUSE_SCALE),
        "until_next": _scaled(seconds[following] - seconds[order], _PAUSE_SCALE),
        "piece_offset": _capped(np.arange(end + 1) - first),
        "piece_length": _capped(final - first),
        "piece_seconds": _scaled(seconds[final] - seconds[first], _PAUSE_SCALE),
        "piece_pause": pause[first],
        "piece_pause_after": pause[final + 1],
        "piece_from_home": from_home[order[final]],
        **_waits(label[starts], seconds[starts], seconds[final[starts]], piece),
    }


def _waits(
    label: NDArray[np.int32],
    begins: NDArray[np.float64],
    ends: NDArray[np.float64],
    piece: NDArray[np.intp],
) -> dict[str, NDArray[np.uint16]]:
    """The time from each piece to the nearest other one of each label, back and ahead."""
    match = label == np.arange(len(rules.LABELS))[:, None]
    waits = np.full((2, *match.shape), np.inf)
    latest = np.maximum.accumulate(np.where(match, ends, -np.inf), axis=1)
    soonest = np.minimum.accumulate(np.where(match, begins, np.inf)[:, ::-1], axis=1)[:, ::-1]
    waits[0, :, 1:] = begins[1:] - latest[:, :-1]
    waits[1, :, :-1] = soonest[:, 1:] - ends[:-1]
    rows = _scaled(waits.reshape(-1, len(label)), _PAUSE_SCALE).take(piece, axis=1)
    return dict(zip(_WAITS, rows, strict=True))


def _scaled(seconds: NDArray[np.float64], scale: tuple[tuple[int, ...], ...]) -> NDArray[np.uint16]:
    return np.ceil(np.interp(seconds, scale[0], scale[1], right=LEVELS - 1)).astype(np.uint16)


def _cells(offset: NDArray[Any]) -> NDArray[np.uint16]:
    distance: NDArray[np.uint16] = np.fmin(np.ceil(np.abs(offset)), LEVELS - 1).astype(np.uint16)
    return distance


def _capped(numbers: NDArray[Any]) -> NDArray[Any]:
    capped: NDArray[Any] = np.minimum(numbers, LEVELS - 2)
    return capped
