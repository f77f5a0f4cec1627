"""The kinds of moment. A new one is declared here, and searches, tables and pages follow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from annotations.analysis.moments import lapses
from annotations.analysis.moments.lapses import Lapse
from annotations.replays import Player

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

MIN_SWING, MIN_COST, MINOR_COST = 0.03, 100, 400


class Gap(NamedTuple):
    """A column of the state in which a player can fall behind."""

    column: str
    least: float
    """The gap must have grown by this much."""
    price: float
    words: str
    lost: str = ""
    """The column of its losses. A gap that they opened is a battle's."""


class MomentKind(NamedTuple):
    one: str
    many: str
    method: str
    """What it is, and how its cost is estimated. Lengths of time are real time on Faster."""
    factors: tuple[str, ...] = ()
    """Those of the win chance whose fall it can explain. Without any, it is part of a battle."""
    find: Callable[["Analysis", Player], Iterator[Lapse]] | Gap | None = None
    """None for those that come from battles."""


def _behind(factors: tuple[str, ...], gap: Gap, cost: str) -> MomentKind:
    method = f"The win chance fell outside battles, most of all as the gap in {gap.words} grew."
    one, many = f"fall behind in {gap.words}", f"Falls behind in {gap.words}"
    return MomentKind(one, many, f"{method} The cost is {cost}.", factors, gap)


KINDS = {
    "supply-block": MomentKind(
        "supply block",
        "Supply blocks",
        "No free supply, below 190, for at least 14 s. "
        "The cost is the income of that time, up to what was in the bank.",
        ("workers", "spending", "army"),
        lapses.blocks,
    ),
    "no-workers": MomentKind(
        "worker production gap",
        "Worker production gaps",
        "No new worker for a minute or more, with fewer than 22 a base and 60 in all. "
        "The cost is what the missing workers would have mined in that time.",
        ("workers",),
        lapses.worker_pauses,
    ),
    "unspent-bank": MomentKind(
        "unspent bank",
        "Unspent banks",
        "Over 1,000 in the bank, and over half a minute's income, for a minute or more, below "
        "190 supply. The cost is the mean bank beyond 500.",
        ("spending", "army"),
        lapses.banks,
    ),
    "idle-production": MomentKind(
        "production gap in a fight",
        "Production gaps in fights",
        "No unit in production for at least 15 s of a fight, with free supply. "
        "The cost is the income of that time, up to what was in the bank.",
        (),
        lapses.idle_production,
    ),
    "workers-lost": MomentKind(
        "worker loss",
        "Worker losses",
        "A lost battle whose losses were mostly workers. "
        "The cost is what was lost beyond the opponent's, with a minute's mining for each worker.",
    ),
    "buildings-lost": MomentKind(
        "loss of buildings",
        "Losses of buildings",
        "A lost battle whose losses were mostly buildings. The cost is as for workers.",
    ),
    "lost-fight": MomentKind(
        "badly lost fight",
        "Badly lost fights",
        "Any other lost battle. Those within 30 s of each other are one moment. "
        "The cost is as for workers.",
    ),
    "behind-in-workers": _behind(
        ("workers",), Gap("workers", 4, 50, "workers", "workers_lost"), "their price"
    ),
    "behind-in-bases": _behind(
        ("bases", "workers"), Gap("bases", 1, 400, "bases", "town_halls_lost"), "their price"
    ),
    "behind-in-income": _behind(
        ("workers", "bases"), Gap("income", 250, 1, "income"), "a minute of its growth"
    ),
    "behind-in-army": _behind(
        ("army", "spending"),
        Gap("army_value", 400, 1, "army value", "army_value_lost"),
        "its growth",
    ),
    "behind-in-upgrades": _behind(("tech",), Gap("upgrades", 2, 250, "upgrades"), "250 for each"),
}
"""Of the gaps that one factor can explain, the first that grew is named."""


@dataclass(frozen=True)
class Setback:
    """A moment, before its player and rank are settled."""

    kind: str
    start: float
    end: float
    swing: float | None
    cost: float
    text: str
    clause: str
    """What the player did, for the verdict: "was 22 workers behind"."""
    place: complex | None = None
    minor: bool = False
    """Whether too little was lost for a game to turn on it, whatever the win chance did."""
