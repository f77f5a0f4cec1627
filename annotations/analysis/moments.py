"""Moments: measured facts that cost a player something, each with an estimate in resources."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import fights
from annotations.analysis.economy import quantities
from annotations.analysis.losses import Mask, data_build
from annotations.replays import Game, Kind, Player, Stats, Tracker
from annotations.replays.kinds import FASTER, NORMAL
from annotations.replays.names.vocabulary import Role, column, facts_of

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

MomentKind = Literal[
    "supply-block", "no-workers", "unspent-bank", "workers-lost", "lost-fight", "idle-production"
]  # fmt: skip

KINDS: dict[MomentKind, str] = {
    "supply-block": "No free supply, below 190, for at least 14 s. "
    "The cost is the income of that time, up to what was in the bank.",
    "no-workers": "No new worker for a minute or more, with fewer than 22 a base and 60 in all. "
    "The cost is what the missing workers would have mined in that time, made one after another.",
    "unspent-bank": "Over 1,000 in the bank, and over half a minute's income, for a minute or "
    "more, below 190 supply. The cost is the mean bank beyond 500.",
    "workers-lost": "At least three workers killed, with no pause over 15 s. "
    "The cost is their price and a minute's mining for each.",
    "lost-fight": "A fight in which a side lost at least 1.5 times as much as its opponents, "
    "and at least 400 more. The cost is the difference.",
    "idle-production": "No unit in production for at least 15 s of a fight, with free supply. "
    "The cost is the income of that time, up to what was in the bank.",
}
"""What each kind is, and how its cost is estimated. Lengths of time are real time on Faster."""

MIN_COST = 100
_SECOND, _MINUTE = FASTER, 60 * FASTER
_MINED_A_LOOP = 40 / (60 * NORMAL)
_WORKERS_A_BASE, _FULL_WORKERS = 22, 60
_NEARLY_MAXED = 190
_BANK, _BANK_ALLOWED = 1000, 500
_RAID_GAP, _RAID_DEATHS = 15 * _SECOND, 3
_BADLY_SHARE, _BADLY_VALUE = 1.5, 400
_IDLE = 15 * _SECOND
# What is still being made when the game ends leaves no trace, so production looks idle then.
_LONGEST_UNIT = 90 * _SECOND
_LAST_UPKEEP, _LAST_LOSSES, _HOPELESS_SHARE = _MINUTE, 30 * _SECOND, 0.5


class Moment(TypedDict):
    player: int
    kind: MomentKind
    start: float
    end: float
    cost: Annotated[int, "An estimate, in minerals plus gas."]
    text: str
    x: Annotated[float | None, "Where it happened, if it has a place."]
    y: float | None


@dataclass(frozen=True)
class _Side:
    """One player's game."""

    analysis: "Analysis"
    game: Game
    tracker: Tracker
    player: Player
    stats: Stats
    ended: int
    decided: int
    """The loop from which this player's game was lost, or else `ended`."""

    @property
    def bank(self) -> NDArray[np.int32]:
        return self.stats.minerals + self.stats.gas

    @property
    def income(self) -> NDArray[np.float64]:
        """A loop. The game states it by the minute of its own clock."""
        minute = 60 * self.game.loops_per_second
        return (self.stats.mineral_income + self.stats.gas_income) / minute

    def stretches(self, holds: Mask, least: float) -> list[slice]:
        """Runs of samples at which something holds, while the game was still open."""
        loops = self.stats.loop
        holds = holds & (loops <= min(self.decided, self.ended - _LAST_UPKEEP))
        edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)
        long = loops[edges[:, 1] - 1] - loops[edges[:, 0]] >= least
        return [slice(first, after) for first, after in edges[long].tolist()]

    def bounds(self, rows: slice) -> tuple[int, int]:
        return int(self.stats.loop[rows.start]), int(self.stats.loop[rows.stop - 1])

    def unspent(self, rows: slice, loops: float) -> float:
        return float(min(self.income[rows].mean() * loops, self.bank[rows].max()))

    def open_at(self, loop: float) -> bool:
        return loop <= min(self.decided, self.ended - _LAST_LOSSES * (self.player.result != "win"))

    def lasting(self, start: int, end: int) -> str:
        """Not as "2:05", which beside a moment's time reads as another time."""
        seconds = round(self.game.seconds(end - start))
        return f"{seconds} s" if seconds < 120 else f"{round(seconds / 60, 1):g} minutes"

    def moment(
        self,
        kind: MomentKind,
        start: int,
        end: int,
        cost: float,
        text: str,
        spot: tuple[float, float] | tuple[None, None] = (None, None),
    ) -> Moment:
        return Moment(
            player=self.player.number,
            kind=kind,
            start=round(self.game.seconds(start), 1),
            end=round(self.game.seconds(end), 1),
            cost=round(cost),
            text=text,
            x=spot[0],
            y=spot[1],
        )


def moments(analysis: "Analysis") -> list[Moment]:
    """All players' moments, the costliest first. None come from the end of a lost game."""
    game, found = analysis.game, list[Moment]()
    for player in game.players if game.mode not in ("arcade", "coop") else ():
        stats = analysis.samples.get(player.number)
        if game.tracker and stats:
            ended = min(player.left or game.end_loop, game.end_loop)
            decided = min(ended, _decided(analysis, player, stats))
            side = _Side(analysis, game, game.tracker, player, stats, ended, decided)
            for find in (_blocks, _worker_pauses, _banks, _raids, _lost_fights, _idle_production):
                found += find(side)
    found = [moment for moment in found if moment["cost"] >= MIN_COST]
    return sorted(found, key=lambda moment: (-moment["cost"], moment["start"], moment["player"]))


def _decided(analysis: "Analysis", player: Player, stats: Stats) -> int:
    """From when on the player's team had under half the supply of the strongest other team."""
    game = analysis.game
    supply: dict[int, NDArray[np.float64]] = {}
    for other in game.players:
        if theirs := analysis.samples.get(other.number):
            used = np.interp(stats.loop, theirs.loop, theirs.supply_used)
            supply[other.team] = supply.get(other.team, 0) + used
    own = supply.pop(player.team)
    if player.result == "win" or not supply:
        return game.end_loop
    hopeful = np.flatnonzero(own >= _HOPELESS_SHARE * np.max(list(supply.values()), axis=0))
    return int(np.append(stats.loop, game.end_loop)[hopeful.max(initial=-1) + 1])


def _blocks(side: _Side) -> Iterator[Moment]:
    stats = side.stats
    for rows in side.stretches(
        quantities(stats)["supply_blocked"] & (stats.supply_used < _NEARLY_MAXED), 14 * _SECOND
    ):
        start, end = side.bounds(rows)
        # The longest that one limit held says best where the player was stuck.
        limit = np.bincount(stats.supply_made[rows].clip(0).astype(int)).argmax()
        text = f"Supply blocked at {limit} for {side.lasting(start, end)}"
        yield side.moment("supply-block", start, end, side.unspent(rows, end - start), text)


def _worker_pauses(side: _Side) -> Iterator[Moment]:
    stats, made = side.stats, side.analysis.production
    own = (made.player == side.player.number) & (column(made.names, "role") == Role.WORKER)[
        made.name
    ]
    begun, done = made.begun[own], np.sort(made.done[own])
    busy = begun.searchsorted(stats.loop, "right") > done.searchsorted(stats.loop)
    bases = side.analysis.bases.mining(side.player.number, stats.loop)
    missing = np.minimum(_WORKERS_A_BASE * bases, _FULL_WORKERS) - stats.workers
    build_loops = facts_of("Probe").build_loops
    for rows in side.stretches(
        ~busy & (missing > 0) & (stats.supply_used < _NEARLY_MAXED), _MINUTE
    ):
        start, end = side.bounds(rows)
        loops = stats.loop[rows]
        absent = np.minimum((loops - start) // build_loops, missing[rows])
        cost = float(np.trapezoid(absent, loops)) * _MINED_A_LOOP
        had = stats.workers[rows.start]
        text = f"No new workers for {side.lasting(start, end)}, with only {had}"
        yield side.moment("no-workers", start, end, cost, text)


def _banks(side: _Side) -> Iterator[Moment]:
    bank = side.bank
    high = (bank > _BANK) & (bank > side.income * _MINUTE / 2)
    for rows in side.stretches(high & (side.stats.supply_used < _NEARLY_MAXED), _MINUTE):
        start, end = side.bounds(rows)
        peak = rows.start + int(bank[rows].argmax())
        held = f"{side.stats.minerals[peak]:,} minerals and {side.stats.gas[peak]:,} gas"
        text = f"Money unspent for {side.lasting(start, end)}, up to {held}"
        yield side.moment("unspent-bank", start, end, bank[rows].mean() - _BANK_ALLOWED, text)


def _raids(side: _Side) -> Iterator[Moment]:
    lost, number = side.analysis.losses, side.player.number
    assert lost
    own = np.flatnonzero((lost.player == number) & (lost.role == Role.WORKER))
    for start, end in fights.runs(lost.loop[own], _RAID_GAP, _RAID_DEATHS):
        if side.open_at(start):
            rows = own[slice(*lost.loop[own].searchsorted([start, end + 1]))]
            spot = fights.focus(lost, rows)
            text = f"Lost {len(rows)} workers {side.analysis.bases.place(*spot, start)}"
            cost = lost.value[rows].sum() + len(rows) * _MINED_A_LOOP * _MINUTE
            yield side.moment("workers-lost", start, end, cost, text, spot)


def _loops(game: Game, fight: fights.Fight) -> tuple[int, int]:
    return round(fight["start"] * game.loops_per_second), round(
        fight["end"] * game.loops_per_second
    )


def _lost_fights(side: _Side) -> Iterator[Moment]:
    """Allies share the cost as they shared the losses. A raid on workers is its own moment."""
    game, team = side.game, side.player.team
    allies = {player.number for player in game.players if player.team == team}
    for fight in side.analysis.fights:
        own = next(part for part in fight["players"] if part["player"] == side.player.number)
        ours = sum(part["value_lost"] for part in fight["players"] if part["player"] in allies)
        theirs = sum(part["value_lost"] for part in fight["players"]) - ours
        start, end = _loops(game, fight)
        badly = ours >= max(_BADLY_SHARE * theirs, theirs + _BADLY_VALUE)
        raid = 2 * own["workers_lost"] * facts_of("Probe").value >= own["value_lost"]
        if badly and not raid and fight["ahead"] not in (None, team) and side.open_at(start):
            text = f"Lost a fight {fight['place']}: {ours:,} resources against {theirs:,}"
            cost = (ours - theirs) * own["value_lost"] / ours
            found = side.moment("lost-fight", start, end, cost, text, (fight["x"], fight["y"]))
            yield found | {"start": fight["start"], "end": fight["end"]}


def _idle_production(side: _Side) -> Iterator[Moment]:
    """A Warp Gate counts as busy while it cools down, and an egg that is killed as a unit."""
    game, stats, made, number = side.game, side.stats, side.analysis.production, side.player.number
    own = (made.player == number) & (made.kind == Kind.TRAIN)
    takes = column(made.names, "build_loops", data_build(game))[made.name[own]]
    morphs = side.tracker.morphs
    eggs = (column(made.names, "role") == Role.EGG)[morphs.type]
    laid = morphs.loop[eggs & (side.tracker.units.owner[morphs.unit] == number)]
    begun = np.sort(np.concatenate([made.begun[own], laid]))
    done = np.sort(
        np.concatenate([np.maximum(made.done[own], made.begun[own] + takes), laid + 160])
    )
    idle = begun.searchsorted(stats.loop, "right") == done.searchsorted(stats.loop)
    idle &= ~quantities(stats)["supply_blocked"] & (stats.supply_used < _NEARLY_MAXED)
    idle &= stats.loop <= side.ended - _LONGEST_UNIT
    times = (stats.loop / game.loops_per_second).round(1)
    for fight in side.analysis.fights:
        quiet = idle & (fight["start"] <= times) & (times <= fight["end"])
        took_part = any(part["player"] == number and part["lost"] for part in fight["players"])
        for rows in side.stretches(quiet, _IDLE) if took_part and quiet.any() else ():
            start, end = side.bounds(rows)
            text = (
                f"No unit in production for {side.lasting(start, end)} of a fight, "
                f"with up to {side.bank[rows].max():,} in the bank"
            )
            yield side.moment("idle-production", start, end, side.unspent(rows, end - start), text)
