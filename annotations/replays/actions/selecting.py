"""The steps of playback that keep lists of selected units, and what is known of each unit.

A list is an array that holds its length and then its unit tags, in rising order.
"""

import numpy as np
from numpy.typing import NDArray

from annotations.replays.compiling import step
from annotations.replays.decode import layout as at
from annotations.replays.decode.layout import Ints

MAX_SELECTED = 1024
# A tag's high bits are its unit's slot, which a later unit reuses.
UNIT_SLOTS, UNIT_COLUMNS = 1 << 13, 7
TAG, TYPE, OWNER, BORN, DIED, LINK, UNTRACKED_TAG = range(UNIT_COLUMNS)
# Traits of a type: it hatches, it stands still, it is used up by what it starts, units board it.
HATCHES, STANDS, MERGES, CARRIES = 1, 2, 4, 8
# How many loops after its cause the game may report a change of selection.
LAG = 16


@step
def track(change: Ints, units: Ints) -> None:
    """Apply a change from the tracker: (loop, event id, tag, type, owner)."""
    loop, event, tag, new_type = change[0], change[1], change[2], change[3]
    unit = units[tag >> 18]
    if event in (at.BORN, at.BEGUN):
        unit[TAG], unit[TYPE], unit[BORN], unit[DIED] = tag, new_type, loop, -1
        unit[OWNER] = change[4]
    elif unit[TAG] == tag and event == at.NEW_OWNER:
        unit[OWNER] = change[4]
    elif unit[TAG] == tag and event == at.DIED:
        unit[DIED] = loop
    elif unit[TAG] == tag and unit[DIED] < 0:
        unit[TYPE] = new_type


@step
def note_links(event: Ints, pool: Ints, units: Ints, seen_links: Ints) -> None:
    """Remember the links that a selection event gives its units, and the types they stand for."""
    loop, links, place = event[at.LOOP], event[at.ADDED_LINKS], event[at.ADDED_TAGS] + 1
    end = place + pool[place - 1]
    for pair in range(pool[links]):
        link = min(pool[links + 1 + 2 * pair], len(seen_links) - 1)
        number = min(pool[links + 2 + 2 * pair], end - place)
        for tag in pool[place : place + number]:
            unit = units[tag >> 18]
            if unit[TAG] == tag and unit[BORN] + LAG < loop and unit[DIED] < 0:
                seen_links[link] = unit[TYPE]
            elif unit[TAG] < 0 and unit[UNTRACKED_TAG] != tag:
                unit[UNTRACKED_TAG], unit[BORN] = tag, loop
            unit[LINK] = link
        place += number


@step
def _type(tag: int, units: Ints, of_link: Ints) -> int:
    """The tracker's type, or else that of the link that the unit was last selected with."""
    slot = tag >> 18
    return int(units[slot, TYPE] if units[slot, TAG] == tag else of_link[units[slot, LINK]])


@step
def _died(tag: int, units: Ints) -> int:
    """The loop by which a unit had died, or -1."""
    slot = tag >> 18
    if units[slot, TAG] == tag:
        return int(units[slot, DIED])
    return int(units[slot, BORN]) if units[slot, TAG] > tag else -1


@step
def owner(tags: Ints, units: Ints) -> int:
    """The player who controls all of these units; -1 if they differ or the tracker does not say."""
    found = -1
    for tag in tags[1 : tags[0] + 1]:
        slot = tag >> 18
        if units[slot, TAG] != tag or 0 <= found != units[slot, OWNER]:
            return -1
        found = units[slot, OWNER]
    return found


@step
def copy(source: Ints, target: Ints, mask_kind: int, pool: Ints, mask: int) -> None:
    """Copy a list without what a mask removes."""
    kept, listed = 0, mask + 1
    end = listed + pool[mask] if mask_kind > at.KEEP_ALL else 0
    for place in range(source[0]):
        while listed < end and pool[listed] < place:
            listed += 1
        if (listed < end and pool[listed] == place) == (mask_kind == at.KEEP_LISTED):
            kept += 1
            target[kept] = source[place + 1]
    target[0] = kept


@step
def add(target: Ints, tags: Ints, start: int) -> int:
    """Add the tags that are listed at `start`. Returns how many steps that took."""
    steps = 0
    for tag in tags[start + 1 : start + 1 + tags[start]]:
        place = target[0]
        while place and target[place] > tag:
            place -= 1
        steps += 1 + target[0] - place
        if (place == 0 or target[place] != tag) and target[0] < MAX_SELECTED:
            for later in range(target[0], place, -1):
                target[later + 1] = target[later]
            target[place + 1] = tag
            target[0] += 1
    return steps


@step
def same(old: Ints, new: Ints) -> bool:
    place = 0
    while place <= old[0] and old[place] == new[place]:
        place += 1
    return bool(place > old[0])


@step
def by_the_game(
    old: Ints, new: Ints, loop: int, begun: int, units: Ints, of_link: Ints, traits: Ints
) -> bool:
    """Whether units left the selection only by dying, hatching or becoming something else.

    `begun` is when a building or an Archon was last begun.
    """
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
            elif _died(old[i], units) < 0 and not (trait & MERGES and loop - begun <= LAG):
                return False
            gone, i = gone + 1, i + 1
        else:
            if loop - units[new[j] >> 18, BORN] > LAG:
                return False
            added, j = added + 1, j + 1
    # Without a tracker, one unit that drops out has most likely died.
    return gone > 0 and (untracked == 0 or (untracked == 1 and added == 0))


@step
def copy_living(source: Ints, target: Ints, loop: int, units: Ints) -> int:
    """Copy a list without its dead. Returns how many loops ago the first of those died."""
    target[0] = longest = 0
    for tag in source[1 : source[0] + 1]:
        died = _died(tag, units)
        if died < 0:
            target[0] += 1
            target[target[0]] = tag
        else:
            longest = max(longest, loop - died)
    return longest


@step
def find(tags: Ints, units: Ints, of_link: Ints, hashes: NDArray[np.int64]) -> int:
    """The row of a hash table, of (hash, id), for lists with these numbers of each type."""
    code = 1
    for tag in tags[1 : tags[0] + 1]:
        # Scrambled well, so that no two sums of a few types are alike.
        value = _type(tag, units, of_link)
        for _ in range(3):
            value = (value + 0x14057B7EF767814F) * 0x5851F42D4C957F2D
            value ^= value >> 31 & 0x1FFFFFFFF
        code += value
    row = (code >> 20) % len(hashes)
    while hashes[row, 1] >= 0 and hashes[row, 0] != code:
        row = (row + 1) % len(hashes)
    hashes[row, 0] = code
    return row


@step
def count_types(
    tags: Ints, selection: int, units: Ints, of_link: Ints, counts: Ints, members: Ints
) -> int:
    """Write (selection, type, number) rows into `members`, and return how many."""
    for tag in tags[1 : tags[0] + 1]:
        counts[_type(tag, units, of_link)] += 1
    filled = 0
    for tag in tags[1 : tags[0] + 1]:
        sort = _type(tag, units, of_link)
        if counts[sort]:
            members[filled, 0], members[filled, 1] = selection, sort
            members[filled, 2], counts[sort] = counts[sort], 0
            filled += 1
    return filled
