"""What is known for each build: which ability, and which unit type, a link stands for.

A replay names both by their place in the game's catalogue, which shifts with most patches.
builds.csv describes each known catalogue by one of sc2reader's: in `LotV/53644 62:-8 183=X`,
the links from 62 on are 8 lower than in that pack, and link 183 is X. A shift of `?` marks
links that are not known.
"""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from annotations.replays.names.vocabulary import table


@dataclass(frozen=True)
class Pack:
    """The catalogues of the builds from `first` to `last`, as builds.csv describes them."""

    expansion: str
    first: int
    last: int
    abilities: str
    units: str

    def covers(self, expansion: str, build: int) -> bool:
        return expansion == self.expansion and self.first <= build <= self.last


@cache
def known_packs() -> tuple[Pack, ...]:
    return tuple(
        Pack(row["expansion"], int(row["first"]), int(row["last"]), row["abilities"], row["units"])
        for row in table("builds")
    )


def by_nearness(packs: tuple[Pack, ...], expansion: str, build: int) -> list[Pack]:
    """The build's own pack first, if it has one."""

    def distance(pack: Pack) -> tuple[bool, int]:
        return pack.expansion != expansion, max(pack.first - build, build - pack.last, 0)

    return sorted(packs, key=distance)


@cache
def catalogue(description: str, kind: str) -> dict[int, str]:
    """Ids by link. `kind` is "abilities" or "units"."""
    source, *changes = description.split()
    shifts = [change.split(":") for change in reversed(changes) if ":" in change]
    text = files("sc2reader.data").joinpath(f"{source}_{kind}.csv").read_text("utf-8")
    ids = {}
    for number, key in filter(None, csv.reader(text.splitlines())):
        shift = next((by for start, by in shifts if int(number) >= int(start)), "0")
        if shift != "?":
            ids[int(number) + int(shift)] = key
    additions = (change.split("=") for change in changes if "=" in change)
    return ids | {int(link): key for link, key in additions}
