"""The compiled playback of game events: who had what selected, and what each order repeats."""

import numpy as np
from numpy.typing import NDArray

from annotations.replays.actions import selecting
from annotations.replays.compiling import borrowed, kernel
from annotations.replays.decode import layout as at
from annotations.replays.decode.layout import Ints
from annotations.replays.kinds import Event

USERS = 32
# Each user has ten control groups, the active selection, and a list to work in.
ACTIVE, SPARE, LISTS = 10, 11, 12
# An action is a row of game-event columns, with an `Event` as its ID, and five more. STALE is how
# many loops ago a selected unit died, or -1 if none that is selected lives. TABBED is 1 for a
# select that only moves to another subgroup. A select's OWNER is that of its units. TAGS is where
# the units of an order or of a select by mouse are listed in `listed`, or -1.
ACTION_COLUMNS = at.GAME_COLUMNS + 5
TARGET_TYPE, SELECTION, STALE, TABBED, TAGS = range(at.GAME_COLUMNS, ACTION_COLUMNS)
# A user's last order is such a row, with more again: the active subgroup, the loop in which they
# last took units from other groups ("stole" them) for a hotkey, the loop by which the game will
# have put their selection back, and 1 while the selection is on its way into a transport.
_SUBGROUP, _STOLE, _RESELECT_BY, _BOARDING, USER_COLUMNS = range(ACTION_COLUMNS, ACTION_COLUMNS + 5)
_RESELECT_LAG = 2
# Units handled, over all events. It bounds the time that a crafted file can take.
_MAX_STEPS = 200_000_000
_RECALL_UPDATE, _DELETE_UPDATE, _STEAL_UPDATE, _LAST_UPDATE = 2, 3, 4, 5

# Kernels take plain numbers.
_CAMERA, _SELECT, _ORDER = int(Event.CAMERA), int(Event.SELECTION), int(Event.COMMAND)
_SET, _ADD, _RECALL = int(Event.GROUP_SET), int(Event.GROUP_ADD), int(Event.GROUP_RECALL)
_REPEAT, _AT_POINT, _AT_UNIT = int(Event.REPEAT), int(Event.UPDATE_POINT), int(Event.UPDATE_UNIT)


@kernel
def play(
    events: Ints,
    pool: Ints,
    changes: Ints,
    of_link: Ints,
    traits: Ints,
    groups: Ints,
    orders: Ints,
    units: Ints,
    seen_links: Ints,
    actions: Ints,
    hashes: NDArray[np.int64],
    counts: Ints,
    members: Ints,
    listed: Ints,
) -> tuple[int, int, int]:
    """Fill `actions`, and `members` with (selection, type, number) for each distinct selection.

    Returns how much of each and of `listed` is filled, or -1 past a limit. `groups` holds each
    user's lists, `orders` each one's last order, and `seen_links` gets the tracker's type for each
    link. `units`, `hashes` and `counts` are room to work in.
    """
    events, pool, changes = borrowed(events), borrowed(pool), borrowed(changes)
    of_link, traits, groups = borrowed(of_link), borrowed(traits), borrowed(groups)
    orders, units, seen_links = borrowed(orders), borrowed(units), borrowed(seen_links)
    actions, hashes, counts = borrowed(actions), borrowed(hashes), borrowed(counts)
    members, listed = borrowed(members), borrowed(listed)
    count = filled = changed = selections = steps = used = 0
    begun = -1000
    for event in events:
        loop, kind, user = event[at.LOOP], event[at.ID], event[at.USER]
        while changed < len(changes) and changes[changed, 0] < loop:
            selecting.track(changes[changed], units)
            begun = changes[changed, 0] if changes[changed, 1] == at.BEGUN else begun
            changed += 1
        if steps > _MAX_STEPS:
            return -1, -1, -1

        action, last = actions[count], orders[user]
        shown, spare = groups[user, ACTIVE], groups[user, SPARE]
        source, name, update, tabbed = event, _CAMERA, event[at.UPDATE], False
        if kind == at.SELECTION and event[at.GROUP] <= ACTIVE:
            selecting.note_links(event, pool, units, seen_links)
            group = groups[user, event[at.GROUP]]
            selecting.copy(group, spare, at.KEEP_ALL, pool, 0)
            selecting.copy(group, group, event[at.MASK_KIND], pool, event[at.MASK])
            steps += spare[0] + selecting.add(group, pool, event[at.ADDED_TAGS])
            if event[at.GROUP] != ACTIVE or group[0] == 0:
                continue
            subgroup, last[_SUBGROUP], name = last[_SUBGROUP], update, _SELECT
            adds = pool[event[at.ADDED_TAGS]] > 0
            if selecting.same(spare, group):
                tabbed = update != subgroup and not adds
                if not tabbed:  # The same units again, because they have changed type.
                    continue
            elif last[_BOARDING] == 1 and not adds and 2 * group[0] >= spare[0]:
                continue  # A few at a time, they leave the selection as they board.
            elif selecting.by_the_game(spare, group, loop, begun, units, of_link, traits):
                continue
        elif kind == at.CONTROL_GROUP and event[at.GROUP] < ACTIVE and update <= _LAST_UPDATE:
            group = groups[user, event[at.GROUP]]
            steps += group[0]
            if update == _DELETE_UPDATE:
                group[0] = 0
                continue
            if update == _RECALL_UPDATE:
                selecting.copy(group, shown, event[at.MASK_KIND], pool, event[at.MASK])
                name = _RECALL
            else:  # 0 and 4 set, 1 and 5 add. What 4 and 5 take from other groups is reported.
                name = _ADD if update & 1 else _SET
                group[0] *= update & 1
                selecting.copy(group, group, event[at.MASK_KIND], pool, event[at.MASK])
                steps += selecting.add(group, shown, 0)
                shown = group
        elif kind in (at.COMMAND, at.UPDATE_POINT, at.UPDATE_UNIT):
            for column in range(at.FLAGS if kind == at.COMMAND else at.TAG, at.GAME_COLUMNS):
                last[column] = event[column]
            if kind != at.COMMAND:  # The repeat that follows gives the order.
                last[at.AIM] = at.AT_POINT if kind == at.UPDATE_POINT else at.AT_UNIT
                last[at.ID] = _AT_POINT if kind == at.UPDATE_POINT else _AT_UNIT
                continue
            name, last[at.ID] = _ORDER + event[at.AIM], _REPEAT
        elif kind == at.REPEAT and last[at.FLAGS] >= 0:
            source, name, last[at.ID] = last, last[at.ID], _REPEAT
        elif kind != at.CAMERA or event[at.X] < 0:
            continue

        if name in (_SET, _ADD) and update >= _STEAL_UPDATE:
            last[_STOLE] = loop
        elif (_SELECT <= name <= _RECALL and loop == last[_STOLE]) or (
            name == _SELECT and loop <= last[_RESELECT_BY]
        ):
            # To steal, the game itself recalls and sets each other group, then reselects.
            last[_RESELECT_BY] = -1 if name == _SELECT else loop + _RESELECT_LAG
            continue

        count += 1
        for column in range(at.GAME_COLUMNS):
            action[column] = source[column]
        action[at.LOOP], action[at.ID], action[at.USER] = loop, name, user
        action[TARGET_TYPE], action[SELECTION], action[STALE] = -1, last[SELECTION], 0
        action[TABBED], action[TAGS] = tabbed, -1
        if name == _CAMERA:
            continue
        if name not in (_SET, _ADD) and not tabbed:
            last[_BOARDING] = 0
        tag = action[at.TAG]
        if name < _ORDER:
            action[at.OWNER] = selecting.owner(shown, units)
        elif tag > 0 and units[tag >> 18, selecting.TAG] == tag:
            action[TARGET_TYPE] = units[tag >> 18, selecting.TYPE]
            if name < _REPEAT and 0 <= action[at.LINK] < len(seen_links):
                seen_links[action[at.LINK]] = action[TARGET_TYPE]
            if action[at.ABILITY] < 0 and traits[action[TARGET_TYPE]] & selecting.CARRIES:
                last[_BOARDING] = action[at.OWNER] == selecting.owner(shown, units)

        # The game reports a death a few loops late. By then the unit takes no orders.
        steps += 3 * shown[0]
        action[STALE] = selecting.copy_living(shown, spare, loop, units)
        if spare[0]:
            shown = spare
        elif shown[0]:
            action[STALE] = -1
        if (name == _SELECT or name >= _ORDER) and used + shown[0] < len(listed):
            if last[TAGS] < 0 or not selecting.same(listed[last[TAGS] :], shown):
                last[TAGS] = used
                selecting.copy(shown, listed[used:], at.KEEP_ALL, pool, 0)
                used += shown[0] + 1
            action[TAGS] = last[TAGS]
        row = selecting.find(shown, units, of_link, hashes)
        if hashes[row, 1] < 0:
            if 2 * selections >= len(hashes) or filled + shown[0] > len(members):
                return -1, -1, -1
            hashes[row, 1], room = selections, members[filled:]
            filled += selecting.count_types(shown, selections, units, of_link, counts, room)
            selections += 1
        action[SELECTION] = hashes[row, 1]
        if name not in (_SET, _ADD):
            last[SELECTION] = action[SELECTION]
    return count, filled, used
