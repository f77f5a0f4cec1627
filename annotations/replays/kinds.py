"""The small vocabularies that the columns of an action list use. Stored lists hold these values."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

RACES = ("Protoss", "Terran", "Zerg")
LEAGUES = ("Bronze", "Silver", "Gold", "Platinum", "Diamond", "Master", "Grandmaster")
# Loops in a real second, from Slower to Faster. Game time runs at the speed called Normal.
SPEEDS = (9.6, 12.8, 16.0, 19.2, 22.4)
NORMAL, FASTER = SPEEDS[2], SPEEDS[4]
WIDEST_MAP = 256


class Kind(IntEnum):
    """What an action does. In JSON it is the member's name in lower case."""

    SELECT = 0  # by mouse, or by recalling a control group (then `group` is set)
    HOTKEY_ASSIGN = 1  # set, or add to, a control group
    CAMERA = 2  # raw lists only
    RIGHT_CLICK = 3
    TRAIN = 4  # train, warp in, morph a larva or a unit
    BUILD = 5  # place a building or an add-on
    UPGRADE = 6  # a weapon, armour or shield level; a building into a better one
    RESEARCH = 7  # any other technology
    ABILITY = 8  # spells, siege, burrow, repair, cancel; also "Gather" and "Return Cargo"
    ATTACK = 9
    MOVE = 10  # named "Move", "Patrol", "Stop", "Hold Position", "Lift Off" or "Land"
    RALLY = 11
    UNKNOWN = 12  # an order whose ability has no sure name


class Event(IntEnum):
    """The replay event behind an action. The league paper counts these."""

    CAMERA = 0
    SELECTION = 1
    GROUP_SET = 2
    GROUP_ADD = 3
    GROUP_RECALL = 4
    COMMAND = 5  # sc2reader's BasicCommandEvent
    COMMAND_POINT = 6  # TargetPointCommandEvent
    COMMAND_UNIT = 7  # TargetUnitCommandEvent
    COMMAND_DATA = 8  # DataCommandEvent
    REPEAT = 9  # the last order again (from build 34784)
    UPDATE_POINT = 10  # the last order on a new point (from build 34784)
    UPDATE_UNIT = 11  # the last order on a new unit (from build 34784)


class UnitClass(IntEnum):
    """The sort of thing that a unit, a target or a selection is."""

    NONE = 0  # nothing is selected, or the target is no unit
    UNKNOWN = 1
    WORKER = 2  # MULEs too
    ARMY = 3  # any other unit that moves, Overlords and Queens too
    BUILDING = 4  # landed or rooted
    TOWN_HALL = 5  # a landed Command Center, Nexus, Hatchery or a better one
    FLYING_BUILDING = 6  # lifted or uprooted, so a right click moves it
    LARVA = 7
    EGG = 8  # cocoons too
    MINERAL = 9
    GAS = 10  # a Refinery, Extractor or Assimilator
    GEYSER = 11  # with nothing built on it
    OTHER = 12  # rocks, towers, critters


class Side(IntEnum):
    """Whose the target is, or what a select picks, seen from the player who acts."""

    NONE = 0  # the target is no unit, or the replay does not say
    OWN = 1
    ALLY = 2
    ENEMY = 3
    NEUTRAL = 4


MAKING = (Kind.TRAIN, Kind.BUILD, Kind.UPGRADE, Kind.RESEARCH)
LANDED = (UnitClass.BUILDING, UnitClass.TOWN_HALL, UnitClass.GAS)
RALLYING = (*LANDED, UnitClass.LARVA, UnitClass.EGG)
"""What a right click cannot move."""
_RALLIES = np.array([sort in RALLYING for sort in UnitClass])
GATHER = "Gather"
RETURN_CARGO = "Return Cargo"


def main_class(sizes: NDArray[Any]) -> NDArray[np.uint8]:
    """The class of each selection, from a row with its number of units in each class.

    It is the commonest class of those that move or of those that do not, whichever are more.
    """
    mostly_rallying = 2 * sizes[:, _RALLIES].sum(axis=1) > sizes.sum(axis=1)
    return np.asarray((sizes * (mostly_rallying[:, None] == _RALLIES)).argmax(axis=1), np.uint8)


def league_name(league: int | None) -> str | None:
    """The name of a league as replays number it, from 1."""
    return LEAGUES[league - 1] if league else None
