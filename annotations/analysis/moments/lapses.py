"""Lapses in a player's own upkeep, as facts. The win chance says whether one mattered."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.losses import Mask, data_build
from annotations.analysis.phrases import lasting
from annotations.replays import Kind, Player
from annotations.replays.kinds import FASTER, NORMAL
from annotations.replays.names.vocabulary import Role, column, facts_of

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

_SECOND, _MINUTE = FASTER, 60 * FASTER
_MINED_A_LOOP = 40 / (60 * NORMAL)
_WORKERS_A_BASE, _FULL_WORKERS = 22, 60
_NEARLY_MAXED = 190
_BANK, _BANK_ALLOWED = 1000, 500
# What is still being made when the game ends leaves no trace, so production looks idle then.
_LONGEST_WORKER, _LONGEST_UNIT = 15 * _SECOND, 90 * _SECOND


class Lapse(NamedTuple):
    start: int
    end: int
    cost: float
    """An estimate, in minerals plus gas."""
    text: str
    clause: str


class _Upkeep:
    """One player's state at the economy's samples, while they played and had room for more."""

    def __init__(self, analysis: "Analysis", player: Player) -> None:
        self.game, self.number, self.state = analysis.game, player.number, analysis.sampled
        self.loops = self.state.loops
        self.ended = min(player.left or self.game.end_loop, self.game.end_loop)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.state.of(self.number, name)

    @property
    def income(self) -> NDArray[np.float64]:
        """A loop. The game states it by the minute of its own clock."""
        return self["income"] / (60 * self.game.loops_per_second)

    def stretches(self, holds: Mask, least: float) -> Iterator[tuple[slice, int, int, str]]:
        """Runs of samples at which something holds: the rows, first and last loop, and length."""
        holds = holds & (self["supply_used"] < _NEARLY_MAXED) & (self.loops <= self.ended)
        edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)
        for first, after in edges.tolist():
            start, end = int(self.loops[first]), int(self.loops[after - 1])
            if end - start >= least:
                yield slice(first, after), start, end, lasting(self.game.seconds(end - start))

    def unspent(self, rows: slice, loops: float) -> float:
        return float(min(self.income[rows].mean() * loops, self["bank"][rows].max()))

    def idle(self, begun: NDArray[Any], done: NDArray[Any]) -> Mask:
        """Whether none of these things is being made."""
        started = np.sort(begun).searchsorted(self.loops, "right")
        return np.asarray(started == np.sort(done).searchsorted(self.loops))


def blocks(analysis: "Analysis", player: Player) -> Iterator[Lapse]:
    own = _Upkeep(analysis, player)
    for rows, start, end, length in own.stretches(own["supply_blocked"], 14 * _SECOND):
        # The longest that one limit held says best where the player was stuck.
        limit = np.bincount(own["supply_cap"][rows].clip(0).astype(int)).argmax()
        text = f"Supply blocked at {limit} for {length}"
        yield Lapse(
            start,
            end,
            own.unspent(rows, end - start),
            text,
            f"had been supply blocked for {length}",
        )


def worker_pauses(analysis: "Analysis", player: Player) -> Iterator[Lapse]:
    own, made = _Upkeep(analysis, player), analysis.production
    workers = (made.player == player.number) & (column(made.names, "role") == Role.WORKER)[
        made.name
    ]
    idle = own.idle(made.begun[workers], made.done[workers])
    missing = np.minimum(_WORKERS_A_BASE * own["bases"], _FULL_WORKERS) - own["workers"]
    known = own.loops <= own.ended - _LONGEST_WORKER
    for rows, start, end, length in own.stretches(idle & (missing > 0) & known, _MINUTE):
        loops = own.loops[rows]
        absent = np.minimum((loops - start) // facts_of("Probe").build_loops, missing[rows])
        text = f"No new workers for {length}, with {own['workers'][rows.start]}"
        cost = float(np.trapezoid(absent, loops)) * _MINED_A_LOOP
        yield Lapse(start, end, cost, text, f"had made no workers for {length}")


def banks(analysis: "Analysis", player: Player) -> Iterator[Lapse]:
    own = _Upkeep(analysis, player)
    bank = own["bank"]
    high = (bank > _BANK) & (bank > own.income * _MINUTE / 2)
    for rows, start, end, length in own.stretches(high, _MINUTE):
        peak = rows.start + int(bank[rows].argmax())
        held = f"{own['minerals'][peak]:,} minerals and {own['gas'][peak]:,} gas"
        text = f"Money unspent for {length}, up to {held}"
        clause = f"had left up to {bank[peak]:,} unspent for {length}"
        yield Lapse(start, end, bank[rows].mean() - _BANK_ALLOWED, text, clause)


def idle_production(analysis: "Analysis", player: Player) -> Iterator[Lapse]:
    """A Warp Gate counts as busy while it cools down, and an egg that is killed as a unit."""
    own, made, tracker = _Upkeep(analysis, player), analysis.production, analysis.game.tracker
    assert tracker and analysis.losses
    units = (made.player == player.number) & (made.kind == Kind.TRAIN)
    takes = column(made.names, "build_loops", data_build(analysis.game))[made.name[units]]
    eggs = (column(made.names, "role") == Role.EGG)[tracker.morphs.type]
    laid = tracker.morphs.loop[eggs & (tracker.units.owner[tracker.morphs.unit] == player.number)]
    done = np.maximum(made.done[units], made.begun[units] + takes)
    idle = own.idle(np.append(made.begun[units], laid), np.append(done, laid + 160))
    idle &= ~own["supply_blocked"] & (own.loops <= own.ended - _LONGEST_UNIT)
    fighting = np.zeros(len(idle), np.bool_)
    for battle in analysis.battles:
        if battle.is_fight and player.number in analysis.losses.player[battle.rows]:
            fighting |= (battle.start <= own.loops) & (own.loops <= battle.end)
    for rows, start, end, length in own.stretches(idle & fighting, 15 * _SECOND):
        held = f"with up to {own['bank'][rows].max():,} in the bank"
        text = f"No unit in production for {length} of a fight, {held}"
        yield Lapse(
            start,
            end,
            own.unspent(rows, end - start),
            text,
            f"had made no units for {length} of a fight",
        )
