"""Numbers the unit types of one game, as the tracker and the build's pack name them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from annotations.replays.decode.layout import Ints
from annotations.replays.kinds import UnitClass
from annotations.replays.names import vocabulary
from annotations.replays.names.packs import catalogue
from annotations.replays.names.vocabulary import UNKNOWN_UNIT

UNKNOWN = 0
LINKS = 4096
# The units of Wings of Liberty have lower links than this, and patches seldom move them.
SETTLED_LINKS = 170

_Type = tuple[str, UnitClass]


@dataclass(frozen=True, eq=False)
class UnitTypes:
    """A type is a name with a class, since a lifted Barracks is still called a Barracks."""

    names: list[str]
    """In alphabetical order."""
    name_of: Ints
    class_of: NDArray[np.uint8]
    of_tracker_name: Ints
    of_link: Ints

    @classmethod
    def of(cls, tracker_names: list[str], pack_units: str, known: bool) -> "UnitTypes":
        """Of a pack that is not the build's own, only the settled links are believed."""
        pack_numbers, of_link = _number_pack(pack_units)
        numbers, of_link = dict(pack_numbers), of_link.copy()
        if not known:
            of_link[SETTLED_LINKS:] = UNKNOWN
        tracked = [numbers.setdefault(vocabulary.unit(key), len(numbers)) for key in tracker_names]
        names = sorted({name for name, _ in numbers})
        places = {name: place for place, name in enumerate(names)}
        return cls(
            names,
            np.array([places[name] for name, _ in numbers], np.int32),
            np.array([unit_class for _, unit_class in numbers], np.uint8),
            np.array(tracked, np.int32),
            of_link,
        )

    def believed_links(self, seen: Ints) -> Ints:
        """The type for each link: what the game showed (-1 if nothing), or else the pack's.

        Where the game contradicts the pack on over an eighth of the links, the pack is ignored.
        """
        of_link = self.of_link.copy()
        for part in (slice(0, SETTLED_LINKS), slice(SETTLED_LINKS, LINKS)):
            both = (seen[part] >= 0) & (of_link[part] != UNKNOWN)
            differ = self.name_of[seen[part][both]] != self.name_of[of_link[part][both]]
            if differ.sum() > both.sum() / 8:
                of_link[part] = UNKNOWN
        return np.where(seen >= 0, seen, of_link)

    def named(self, *names: str) -> NDArray[np.bool_]:
        """For each type, whether it has one of these names."""
        return np.array([name in names for name in self.names])[self.name_of]


@cache
def _number_pack(description: str) -> tuple[dict[_Type, int], Ints]:
    numbers = {(UNKNOWN_UNIT, UnitClass.UNKNOWN): UNKNOWN}
    of_link = np.full(LINKS, UNKNOWN, np.int32)
    for link, key in catalogue(description, "units").items():
        if 0 <= link < LINKS and (unit := vocabulary.listed_unit(key)):
            of_link[link] = numbers.setdefault(unit, len(numbers))
    return numbers, of_link
