"""The few tests of one player's game to which every query comes down."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Named = Literal[
    "race", "opponent_race", "result", "league", "name", "handle", "map", "mode", "opening", "era",
    "folder", "human",
]  # fmt: skip
Measured = Literal["mmr", "apm", "seconds", "played_at"]


@dataclass(frozen=True)
class Is:
    """The column has this value. A `name` is case-folded, and "" is no league.

    A `folder` is a part of what `folders_of` gives, and `human` is "yes" or "no".
    """

    column: Named
    value: str


@dataclass(frozen=True)
class Between:
    """`low <= column < high`. An unknown value is between nothing."""

    column: Measured
    low: float | datetime | None
    high: float | datetime | None


@dataclass(frozen=True)
class Starts:
    column: Literal["version", "replay"]
    text: str


@dataclass(frozen=True)
class Mentions:
    """The case-folded text is part of the player's name, of any player's, or of `any` name of
    the game: its players', map's and file's."""

    names: Literal["own", "players", "any"]
    text: str


@dataclass(frozen=True)
class Happened:
    """At least one such thing began, at or after `since` and before `until`."""

    kind: Literal["made", "moment", "label"]
    name: str
    layer: str = ""
    since: float | None = None
    until: float | None = None


@dataclass(frozen=True)
class Follows:
    """In order of their starts, a layer's labels have each of these runs, one after another."""

    layer: str
    runs: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Begins:
    """The player's first buildings were these, as `Step.words` has them."""

    steps: tuple[str, ...]


@dataclass(frozen=True)
class Had:
    """At this minute, `low <= quantity < high`. A game that was over by then had nothing."""

    quantity: str
    minute: int
    low: float | None
    high: float | None


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Not:
    part: "Condition"


@dataclass(frozen=True)
class Opponent:
    """The player had only one opponent, and this holds for them."""

    part: "Condition"


Test = Is | Between | Starts | Mentions | Happened | Follows | Begins | Had
Condition = Test | AllOf | AnyOf | Not | Opponent


def tests_in(
    condition: Condition, negated: bool = True, opponent: bool = False
) -> Iterator[tuple[Test, bool]]:
    """Each test, and whether it is of the opponent.

    Without `negated`, only those that can be the reason for a match.
    """
    match condition:
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from tests_in(part, negated, opponent)
        case Not(part):
            if negated:
                yield from tests_in(part, negated, opponent)
        case Opponent(part):
            yield from tests_in(part, negated, not opponent)
        case _:
            yield condition, opponent


def find_runs(labels: str, runs: list[str]) -> int:
    """Where the first run starts, if all occur in order; else -1. A character is a label."""
    first, at = labels.find(runs[0]), 0
    for run in runs:
        if (at := labels.find(run, at)) < 0:
            return -1
        at += len(run)
    return first
