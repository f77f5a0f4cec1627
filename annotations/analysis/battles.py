"""Which losses belong together: those that are near each other in time and on the map."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.chance import Chance, Floats
from annotations.analysis.losses import Losses
from annotations.replays.names.vocabulary import Role

Rows = NDArray[np.intp]

REACH_CELLS = 30
GAP_SECONDS, BUILDING_GAP_SECONDS = 8, 20
FIGHT_DEATHS, FIGHT_VALUE = 5, 700
_FOCUS_CELLS, _FOCUS_SAMPLE = 12, 200
_MINUTE_OF_MINING, _BUILT_MEANWHILE, _EVEN_SHARE = 56, 80, 0.3


@dataclass(frozen=True, eq=False)
class Battle:
    """Losses within 30 cells of one place, with no long pause. A large one is a fight."""

    rows: Rows
    """Of the game's `Losses`, in order."""
    start: int
    end: int
    place: complex
    is_fight: bool


def battles(lost: Losses | None, loops_per_second: float) -> list[Battle]:
    """In order of start. Each loss is in one."""
    if lost is None or not len(lost.loop):
        return []
    # A building takes long to kill.
    gaps = np.where(lost.building, BUILDING_GAP_SECONDS, GAP_SECONDS) * loops_per_second
    spots, found = lost.x + 1j * lost.y, []
    waiting = list(_runs(np.arange(len(spots)), lost.loop, gaps))
    while waiting:
        rows = waiting.pop()
        place = focus(spots[rows], lost.value[rows])
        near = abs(spots[rows] - place) <= REACH_CELLS
        if near.all():
            start, end = lost.loop[rows[[0, -1]]].tolist()
            found.append(Battle(rows, start, end, place, _is_fight(lost, rows)))
        else:
            waiting += [*_runs(rows[near], lost.loop, gaps), *_runs(rows[~near], lost.loop, gaps)]
    return sorted(found, key=lambda battle: battle.rows[0])


def _runs(rows: Rows, loops: NDArray[np.int32], gaps: NDArray[np.float64]) -> Iterator[Rows]:
    starts = [0, *(np.flatnonzero(np.diff(loops[rows]) > gaps[rows[1:]]) + 1).tolist()]
    return (rows[a:b] for a, b in zip(starts, [*starts[1:], len(rows)], strict=True))


def _is_fight(lost: Losses, rows: Rows) -> bool:
    large = len(rows) >= FIGHT_DEATHS or lost.value[rows].sum() >= FIGHT_VALUE
    return bool(large or Role.TOWN_HALL in lost.role[rows].tolist())


def focus(spots: NDArray[np.complex128], values: NDArray[np.int64]) -> complex:
    """The middle of the spot where most value was lost. A mean could lie between two fronts."""
    if len(spots) == 1:
        return complex(spots[0])
    near = abs(spots[:: len(spots) // _FOCUS_SAMPLE + 1, None] - spots) <= _FOCUS_CELLS
    weights = near[(near @ values).argmax()] * values
    middle = complex(weights @ spots / weights.sum())
    return complex(round(middle.real, 1), round(middle.imag, 1))


def swings(found: list[Battle], lost: Losses, chance: Chance, player: int, rate: float) -> Floats:
    """What each battle gained the player at each step of the chance, as (battles, samples).

    A step goes to the battles in which the side that it went against lost most, as far as those
    losses are large beside what is built meanwhile.
    """
    battle = np.zeros(len(lost.loop), np.intp)
    for number, one in enumerate(found):
        battle[one.rows] = number
    step = chance.time.searchsorted(lost.loop / rate).clip(max=len(chance.time) - 1)
    rises, worth = np.diff(chance.of(player), prepend=0.5), worths(lost)
    net, whole = np.zeros((2, len(found), len(rises)))
    np.add.at(net, (battle, step), np.where(lost.player == player, -worth, worth))
    np.add.at(whole, (battle, step), worth)
    claims = (net * np.sign(rises)).clip(0) + _EVEN_SHARE * whole
    return np.asarray(rises * claims / (claims.sum(axis=0) + _BUILT_MEANWHILE))


def worths(lost: Losses) -> NDArray[np.int64]:
    """Each loss's value. A worker's includes a minute's mining."""
    return np.where(lost.role == Role.WORKER, lost.value + _MINUTE_OF_MINING, lost.value)
