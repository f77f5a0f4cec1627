"""The names that a query may use, and how their spellings are told apart."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Protocol

from annotations.analysis.search.syntax import KEYBOARD
from annotations.replays import RACES
from annotations.replays.names.vocabulary import Role, research_loops, unit_facts

MATCHUPS = tuple(f"{own[0]}v{other[0]}" for own in RACES for other in RACES)
MOST_FOLDER_CHARACTERS = 255


@dataclass(frozen=True)
class LayerNames:
    is_tag: bool
    labels: Sequence[str]


class Vocabulary(Protocol):
    """The names that differ between collections of games. Each is asked for only if needed."""

    @property
    def layers(self) -> Mapping[str, LayerNames]: ...
    @property
    def maps(self) -> Sequence[str]: ...
    @property
    def openings(self) -> Sequence[str]: ...
    @property
    def made(self) -> Sequence[str]:
        """What was made in these games. Arcade maps have units of their own."""


@cache
def makeable() -> tuple[str, ...]:
    units = [name for name, facts in unit_facts().items() if facts.role >= Role.WORKER]
    return tuple(sorted({*units, *research_loops()}))


def buildings_named(path: Iterable[str], seen: Iterable[str]) -> list[str]:
    """The path's buildings, spelt as in the games. Raises ValueError for an unknown one."""
    names, spelt = [*filter(None, seen), *makeable()], []
    for name in path:
        if not (found := find_name(names, name)):
            hint = "".join(f" Did you mean {one}?" for one in get_close_matches(name, names, 1))
            raise ValueError(f"There is no building {name[:80]!r}.{hint}")
        spelt.append(found)
    return spelt


def folders_of(path: str) -> str:
    """What `folder:` finds a file by: the folders and zips that it is in, as "/pack/round 1/"."""
    *parents, _ = path.replace("\\", "/").casefold().split("/")
    names = (name.removesuffix(".zip") for name in parents if name)
    return "/".join(["", *names, ""])[-MOST_FOLDER_CHARACTERS:]


@lru_cache(maxsize=4096)
def loose(name: str) -> str:
    """The name without case, spaces and hyphens, so that "all in" is ALL-IN."""
    return "".join(letter for letter in name.translate(KEYBOARD).casefold() if letter not in " -_")


def find_name(names: Sequence[str], text: str) -> str | None:
    """The name that this text spells."""
    for fold in (str.casefold, loose):
        wanted = fold(text)
        if found := next((name for name in names if fold(name) == wanted), None):
            return found
    return None
