"""The arrays of events that decoding fills, and the instructions that drive it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Bytes = NDArray[np.uint8]

# The game events that are kept, by their ids in the protocol.
COMMAND, SELECTION, CONTROL_GROUP, CAMERA = 27, 28, 29, 49
REPEAT, UPDATE_POINT, UPDATE_UNIT = 103, 104, 105
OLD_LEAVE, RESUME, LEAVE = 25, 43, 101

# Columns of a game event. An absent value is -1.
GAME_COLUMNS = 12
LOOP, ID, USER = 0, 1, 2
FLAGS, ABILITY, INDEX, AIM, TAG, LINK, OWNER, X, Y = range(3, GAME_COLUMNS)
# Selections and control groups use the same columns otherwise. The last three point into the pool.
GROUP, UPDATE, MASK_KIND, MASK, ADDED_LINKS, ADDED_TAGS = range(3, 9)

NO_AIM, AT_POINT, AT_UNIT, AT_DATA = range(4)
KEEP_ALL, DROP_MASKED, DROP_LISTED, KEEP_LISTED = range(4)
# A tag's top bit would need 8,192 units at once. Without it, every value fits 32 signed bits.
VALUE_MASK = 0x7FFFFFFF

# Tracker events. After LOOP and ID, column FIELDS + n holds the field that the protocol tags n.
STATS, BORN, DIED, NEW_OWNER, NEW_TYPE, UPGRADE, BEGUN, DONE, POSITIONS, SETUP = range(10)
FIELDS = 2
TRACKER_COLUMNS = FIELDS + 10
STATS_COLUMNS = 39

# An instruction is (operation, lowest value, bits, where the value goes, where to jump).
INT, BLOB, BITS, OPTIONAL, CHOICE, ARRAY, NEXT, JUMP, END = range(9)
DISCARD, TO_POOL = -1, -2

OK, CUT_OFF, CORRUPT, TOO_MANY = range(4)


@dataclass(frozen=True, eq=False)
class GameEvents:
    """What the users did. The pool holds lists, each as its length and then its values."""

    rows: Ints
    pool: Ints


@dataclass(frozen=True, eq=False)
class TrackerEvents:
    """What came of it. A name is an index into `names`; a STATS event's values are in `stats`."""

    rows: Ints
    stats: Ints
    places: Ints
    """The POSITIONS events' units: (row of the event, unit's index, x, y)."""
    names: list[str]
