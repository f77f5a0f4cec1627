"""All players' actions in one table, with their selections and targets but no ability's name."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotations.replays.actions import playback, selecting
from annotations.replays.actions.columns import Selection
from annotations.replays.decode import layout as at
from annotations.replays.decode.layout import Ints
from annotations.replays.errors import ReplayError
from annotations.replays.kinds import LANDED, Event, UnitClass, main_class
from annotations.replays.names.choosing import Command, Use
from annotations.replays.names.unit_types import LINKS, UNKNOWN, UnitTypes
from annotations.replays.names.vocabulary import Role, unit_facts
from annotations.replays.tracker import Tracker

QUEUED, AUTOCAST, HELD_KEY = 0x2, 0x40, 0x20000
CELL, CAMERA_CELL = 4096, 256
_MAX_SELECTIONS, _MAX_MEMBERS = 100_000, 1_000_000
_MAX_LOOKUPS, _MAX_LISTED = 100, 2_000_000
# A right click does not load a town hall. Before Legacy of the Void, any Overlord could carry.
_TRANSPORTS = (
    "Overlord",
    *(name for name, facts in unit_facts().items() if facts.cargo and facts.role != Role.TOWN_HALL),
)


@dataclass(frozen=True, eq=False)
class Timeline:
    rows: Ints
    """With the columns of `playback`."""
    types: UnitTypes
    selections: list[Selection]
    selection_class: NDArray[np.uint8]
    selection_size: NDArray[np.uint16]
    listed: Ints
    """Lists of unit tags, each as its length and then its tags."""

    def uses(self, until: int = at.VALUE_MASK) -> dict[Command, list[Use]]:
        """With what selected, and how aimed, each command was given before a loop."""
        event = self.rows[:, at.ID]
        rows = self.rows[(event >= Event.COMMAND) & (event <= Event.COMMAND_DATA)]
        rows = rows[(rows[:, at.ABILITY] >= 0) & (rows[:, at.LOOP] < until)]
        aims = np.where(rows[:, at.FLAGS] & AUTOCAST, -1, rows[:, at.AIM])
        columns = command_keys(rows).tolist(), rows[:, playback.SELECTION].tolist(), aims.tolist()
        selected = {i: frozenset(dict(self.selections[i])) for i in set(columns[1])}
        uses = defaultdict(list)
        for (key, selection, aim), times in Counter(zip(*columns, strict=True)).items():
            uses[command_of(key)].append((selected[selection], None if aim < 0 else aim, times))
        return uses


def command_of(key: int) -> Command:
    return key >> 8, key & 255


def command_keys(rows: Ints) -> NDArray[np.int64]:
    """Each order's link and index as one number; negative for a right click."""
    return rows[:, at.ABILITY].astype(np.int64) << 8 | rows[:, at.INDEX] & 255


def follow(
    events: at.GameEvents,
    users: list[int],
    types: UnitTypes,
    changes: Ints,
    tracker: Tracker | None,
) -> Timeline:
    """Play back the events of these users."""
    playing = np.zeros(playback.USERS, np.bool_)
    playing[users] = True
    rows = events.rows.compress(playing[events.rows[:, at.USER]], axis=0)
    traits = np.zeros(len(types.class_of), np.int32)
    traits[types.class_of == UnitClass.EGG] = selecting.HATCHES
    traits[np.isin(types.class_of, LANDED)] = selecting.STANDS
    traits[types.named("Drone", "High Templar", "Dark Templar")] = selecting.MERGES
    traits[types.named(*_TRANSPORTS)] |= selecting.CARRIES
    units = np.full((selecting.UNIT_SLOTS, selecting.UNIT_COLUMNS), -1, np.int32)
    seen_links = np.full(LINKS, -1, np.int32)
    actions = np.empty((len(rows) + 1, playback.ACTION_COLUMNS), np.int32)
    members = np.empty((_MAX_MEMBERS, 3), np.int32)
    listed = np.empty(_MAX_LISTED, np.int32)
    count, filled, used = playback.play(
        rows,
        events.pool,
        changes,
        types.of_link,
        traits,
        np.zeros((max(users, default=0) + 1, playback.LISTS, selecting.MAX_SELECTED + 1), np.int32),
        np.full((playback.USERS, playback.USER_COLUMNS), -1, np.int32),
        units,
        seen_links,
        actions,
        np.full((2 * min(len(rows), _MAX_SELECTIONS) + 1, 2), -1, np.int64),
        np.zeros(len(traits), np.int32),
        members,
        listed,
    )
    if count < 0:
        raise ReplayError("too_large", "This replay selects far more units than any real game.")
    actions = actions[:count]
    _type_hidden_targets(actions, types, seen_links, tracker)
    # The last selection is empty, for the camera moves that come before any other.
    total = int(actions[:, playback.SELECTION].max(initial=-1)) + 2
    return Timeline(actions, types, *_selections(members[:filled], types, total), listed[:used])


def _type_hidden_targets(
    actions: Ints, types: UnitTypes, seen_links: Ints, tracker: Tracker | None
) -> None:
    """A target in fog has only a link and a position."""
    aimed = (actions[:, at.ID] >= Event.COMMAND) & (actions[:, at.AIM] == at.AT_UNIT)
    hidden = np.flatnonzero(aimed & (actions[:, playback.TARGET_TYPE] < 0))
    of_link = types.believed_links(seen_links)
    links = actions[hidden, at.LINK].clip(0, LINKS - 1)
    unknown, first = np.unique(links[of_link[links] == UNKNOWN], return_index=True)
    if tracker:
        # What fog shows does not move, so it is what the tracker saw appear in that cell.
        units, examples = tracker.units, actions[hidden[of_link[links] == UNKNOWN][first]]
        for link, action in zip(unknown[:_MAX_LOOKUPS], examples, strict=False):
            here = (units.x == action[at.X] // CELL) & (units.y == action[at.Y] // CELL)
            here &= (units.owner == action[at.OWNER]) & (units.begun <= action[at.LOOP])
            for unit in np.flatnonzero(here)[-1:]:
                same = types.named(tracker.strings[units.type[unit]])
                of_link[link] = (same & (types.class_of == units.unit_class[unit])).argmax()
    actions[hidden, playback.TARGET_TYPE] = of_link[links]


def _selections(
    members: Ints, types: UnitTypes, total: int
) -> tuple[list[Selection], NDArray[np.uint8], NDArray[np.uint16]]:
    selection, sort, number = members.T.astype(np.int64)
    classes = len(UnitClass)
    sizes = np.bincount(selection * classes + types.class_of[sort], number, total * classes)
    sizes = sizes.reshape(total, classes)

    keys, merged = np.unique(selection << 16 | types.name_of[sort], return_inverse=True)
    numbers = np.bincount(merged, number).astype(np.int64)
    order = np.lexsort((-numbers, keys >> 16))
    names = [types.names[name] for name in (keys[order] & 0xFFFF).tolist()]
    pairs = tuple(zip(names, numbers[order].tolist(), strict=True))
    edges = np.searchsorted(keys >> 16, np.arange(total + 1)).tolist()
    return (
        [pairs[edges[i] : edges[i + 1]] for i in range(total)],
        main_class(sizes),
        sizes.sum(axis=1).astype(np.uint16),
    )
