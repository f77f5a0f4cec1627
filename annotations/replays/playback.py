"""The compiled playback of game events: who had what selected, and what each order repeats."""

import numpy as np
from numpy.typing import NDArray

from annotations.replays.compiling import kernel, step
from annotations.replays.decoding import layout as at
from annotations.replays.decoding.layout import Ints
from annotations.replays.kinds import Event

USERS, ACTIVE, MAX_SELECTED, UNIT_SLOTS = 32, 10, 1024, 1 << 13

# An action is a row of game-event columns, with an `Event` as its ID, and these.
TARGET_TYPE, SELECTION, STALE = range(at.GAME_COLUMNS, at.GAME_COLUMNS + 3)
# STALE is how many loops ago a selected unit died, or -1 if none that is selected lives.
ACTION_COLUMNS = STALE + 1
# A user's last order is such a row too, and remembers the subgroup that Tab made active.
SUBGROUP = STALE
# A change is (loop, tracker event id, tag, type). The state of a unit is:
UNIT_COLUMNS = 6
TAG, TYPE, BORN, DEAD, LINK, UNTRACKED_TAG = range(UNIT_COLUMNS)
# Traits of a type: it hatches, it stands still, it is used up by what it starts.
HATCHES, STANDS, MERGES = 1, 2, 4
# How many loops after its cause the game may report a change of selection.
_LAG = 16

_CAMERA, _SELECT, _SET, _ADD, _RECALL, _ORDER = (int(event) for event in list(Event)[:6])
_REPEAT, _UPDATE_POINT, _UPDATE_UNIT = (int(event) for event in list(Event)[-3:])


@step
def _type(tag: int, units: Ints, of_link: Ints) -> int:
    """The tracker's word, or else that of the link that the unit was last selected with."""
    slot = tag >> 18
    return int(units[slot, TYPE] if units[slot, TAG] == tag else of_link[units[slot, LINK]])


@step
def _dead(tag: int, units: Ints) -> bool:
    slot = tag >> 18
    return bool(units[slot, TAG] > tag or (units[slot, TAG] == tag and units[slot, DEAD] > 0))


@step
def _scramble(value: int) -> int:
    """Spread a number over 64 bits, so that no two sums of a few of them are alike."""
    for _ in range(3):
        value = (value + 0x14057B7EF767814F) * 0x5851F42D4C957F2D
        value ^= value >> 31 & 0x1FFFFFFFF
    return value


@step
def _copy(source: Ints, target: Ints, kind: int, pool: Ints, mask: int) -> None:
    """Copy a list (its length, then its tags) without what a mask removes."""
    kept, listed = 0, mask + 1
    end = listed + pool[mask] if kind > at.KEEP_ALL else 0
    for place in range(source[0]):
        while listed < end and pool[listed] < place:
            listed += 1
        if (listed < end and pool[listed] == place) == (kind == at.KEEP_LISTED):
            kept += 1
            target[kept] = source[place + 1]
    target[0] = kept


@step
def _add(target: Ints, tags: Ints, start: int) -> None:
    """Add the list at `start`, keeping the tags sorted and distinct."""
    for tag in tags[start + 1 : start + 1 + tags[start]]:
        place = target[0]
        while place and target[place] > tag:
            place -= 1
        if (place == 0 or target[place] != tag) and target[0] < MAX_SELECTED:
            for later in range(target[0], place, -1):
                target[later + 1] = target[later]
            target[place + 1] = tag
            target[0] += 1


@step
def _by_the_game(
    old: Ints, new: Ints, loop: int, begun: int, units: Ints, of_link: Ints, traits: Ints
) -> bool:
    """Whether units left the selection only by dying, hatching or becoming something else."""
    gone = added = untracked = 0
    i = j = 1
    while i <= old[0] or j <= new[0]:
        if i <= old[0] and j <= new[0] and old[i] == new[j]:
            i, j = i + 1, j + 1
        elif j > new[0] or (i <= old[0] and old[i] < new[j]):
            trait = traits[_type(old[i], units, of_link)]
            if units[old[i] >> 18, TAG] < 0:
                if trait & STANDS:
                    return False
                untracked += not trait & HATCHES
            elif not _dead(old[i], units) and not (trait & MERGES and loop - begun <= _LAG):
                return False
            gone, i = gone + 1, i + 1
        else:
            if loop - units[new[j] >> 18, BORN] > _LAG:
                return False
            added, j = added + 1, j + 1
    # Without a tracker, one unit that drops out has most likely died.
    return gone > 0 and (untracked == 0 or (untracked == 1 and added == 0))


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
) -> tuple[int, int]:
    """Fill `actions`, and `members` with (selection, type, number) for each distinct selection.

    Returns how many rows of each are filled, or -1 if there is no room. `groups` holds each
    user's eleven lists and a spare, `orders` each one's last order, and `seen_links` gets the
    tracker's type for each link.
    """
    count = filled = changed = selections = 0
    begun = -1000
    for event in events:
        loop, kind, user = event[at.LOOP], event[at.ID], event[at.USER]
        while changed < len(changes) and changes[changed, 0] < loop:
            when, what = changes[changed, 0], changes[changed, 1]
            tag, new_type = changes[changed, 2], changes[changed, 3]
            changed += 1
            unit = units[tag >> 18]
            if what in (at.BORN, at.BEGUN):
                unit[TAG], unit[TYPE], unit[BORN], unit[DEAD] = tag, new_type, when, 0
                begun = when if what == at.BEGUN else begun
            elif unit[TAG] == tag and what == at.DIED:
                unit[DEAD] = when + 1
            elif unit[TAG] == tag and not unit[DEAD]:
                unit[TYPE] = new_type

        action, last = actions[count], orders[user]
        shown, spare = groups[user, ACTIVE], groups[user, ACTIVE + 1]
        source, name = event, _CAMERA
        if kind == at.SELECTION and event[at.GROUP] <= ACTIVE:
            place = event[at.ADDED_TAGS] + 1
            end = place + pool[place - 1]
            for pair in range(pool[event[at.ADDED_LINKS]]):
                link = min(pool[event[at.ADDED_LINKS] + 1 + 2 * pair], len(of_link) - 1)
                number = min(pool[event[at.ADDED_LINKS] + 2 + 2 * pair], end - place)
                for tag in pool[place : place + number]:
                    unit = units[tag >> 18]
                    if unit[TAG] == tag and unit[BORN] + _LAG < loop and not unit[DEAD]:
                        seen_links[link] = unit[TYPE]
                    elif unit[TAG] < 0 and unit[UNTRACKED_TAG] != tag:
                        unit[UNTRACKED_TAG], unit[BORN] = tag, loop
                    unit[LINK] = link
                place += number
            group = groups[user, event[at.GROUP]]
            _copy(group, spare, at.KEEP_ALL, pool, 0)
            _copy(group, group, event[at.MASK_KIND], pool, event[at.MASK])
            _add(group, pool, event[at.ADDED_TAGS])
            if event[at.GROUP] != ACTIVE or group[0] == 0:
                continue
            same = spare[0] == group[0]
            for place in range(group[0] + 1):
                same = same and spare[place] == group[place]
            # The same units again: they have changed type, unless the player pressed Tab.
            tabbed = event[at.UPDATE] != last[SUBGROUP] and pool[event[at.ADDED_TAGS]] == 0
            last[SUBGROUP] = event[at.UPDATE]
            if (
                not tabbed
                if same
                else _by_the_game(spare, group, loop, begun, units, of_link, traits)
            ):
                continue
            name = _SELECT
        elif kind == at.CONTROL_GROUP and event[at.GROUP] < ACTIVE and event[at.UPDATE] <= 5:
            group, update = groups[user, event[at.GROUP]], event[at.UPDATE]
            if update == 2:
                _copy(group, shown, event[at.MASK_KIND], pool, event[at.MASK])
                name = _RECALL
            elif update == 3:
                group[0] = 0
                continue
            else:
                name = _ADD if update & 1 else _SET
                group[0] *= update & 1
                _copy(group, group, event[at.MASK_KIND], pool, event[at.MASK])
                _add(group, shown, 0)
                shown = group
        elif kind in (at.COMMAND, at.UPDATE_POINT, at.UPDATE_UNIT):
            for column in range(at.FLAGS if kind == at.COMMAND else at.TAG, at.GAME_COLUMNS):
                last[column] = event[column]
            if kind != at.COMMAND:  # The repeat that follows gives the order.
                last[at.AIM] = at.AT_POINT if kind == at.UPDATE_POINT else at.AT_UNIT
                last[at.ID] = _UPDATE_POINT if kind == at.UPDATE_POINT else _UPDATE_UNIT
                continue
            name, last[at.ID] = _ORDER + event[at.AIM], _REPEAT
        elif kind == at.REPEAT and last[at.FLAGS] >= 0:
            source, name, last[at.ID] = last, last[at.ID], _REPEAT
        elif kind != at.CAMERA or event[at.X] < 0:
            continue

        for column in range(at.GAME_COLUMNS):
            action[column] = source[column]
        action[at.LOOP], action[at.ID], action[at.USER] = loop, name, user
        action[TARGET_TYPE], action[STALE] = -1, 0
        tag = action[at.TAG]
        if name >= _ORDER and tag > 0 and units[tag >> 18, TAG] == tag:
            action[TARGET_TYPE] = units[tag >> 18, TYPE]
            if name < _REPEAT and 0 <= action[at.LINK] < len(seen_links):
                seen_links[action[at.LINK]] = action[TARGET_TYPE]
        count += 1
        if name == _CAMERA:
            action[SELECTION] = last[SELECTION]
            continue

        # The game reports a death a few loops late. By then the unit takes no orders.
        spare[0] = 0
        for tag in shown[1 : shown[0] + 1]:
            if not _dead(tag, units):
                spare[0] += 1
                spare[spare[0]] = tag
            else:
                died = units[tag >> 18, DEAD] - 1 if units[tag >> 18, TAG] == tag else 0
                action[STALE] = max(action[STALE], loop - died)
        if spare[0]:
            shown = spare
        elif shown[0]:
            action[STALE] = -1

        # Selections with the same numbers of the same types share an id, found by a hash.
        code = 1
        for tag in shown[1 : shown[0] + 1]:
            code += _scramble(_type(tag, units, of_link))
        place = (code >> 20) % len(hashes)
        while hashes[place, 1] >= 0 and hashes[place, 0] != code:
            place = (place + 1) % len(hashes)
        if hashes[place, 1] < 0:
            if 2 * selections >= len(hashes) or filled + shown[0] > len(members):
                return -1, -1
            hashes[place, 0], hashes[place, 1] = code, selections
            for tag in shown[1 : shown[0] + 1]:
                counts[_type(tag, units, of_link)] += 1
            for tag in shown[1 : shown[0] + 1]:
                sort = _type(tag, units, of_link)
                if counts[sort]:
                    members[filled, 0], members[filled, 1] = selections, sort
                    members[filled, 2], counts[sort] = counts[sort], 0
                    filled += 1
            selections += 1
        action[SELECTION] = hashes[place, 1]
        if name not in (_SET, _ADD):
            last[SELECTION] = action[SELECTION]
    return count, filled
