"""The moments in which a player lost a battle, or several in a row."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import fights
from annotations.analysis.battles import REACH_CELLS, Battle, worths
from annotations.analysis.moments.kinds import MIN_COST, MINOR_COST, Setback
from annotations.analysis.phrases import counted, listed
from annotations.replays import Player
from annotations.replays.kinds import FASTER
from annotations.replays.names.vocabulary import Role

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

_JOINED_LOOPS, _LONGEST_LOOPS = 30 * FASTER, 120 * FASTER
_LEAST_SWING = 0.004
_AFTERMATH = 3
"""Samples for which a moment goes on while the chance falls, as when income follows workers."""


def defeats(analysis: "Analysis", player: Player, least: float = 0) -> Iterator[Setback]:
    """With a win chance, those whose swing is at least `least`. Without, the lost fights."""
    game, lost, chance = analysis.game, analysis.losses, analysis.chance
    assert lost
    allies = [other.number for other in game.players if other.team == player.team]
    net = np.where(np.isin(lost.player, allies), 1, -1) * worths(lost)
    if chance is None:
        for battle in analysis.battles:
            ahead = fights.team_ahead(analysis, lost, battle.rows) if battle.is_fight else None
            if ahead not in (None, player.team) and player.number in lost.player[battle.rows]:
                times = game.seconds(battle.start), game.seconds(battle.end)
                yield _described(analysis, player, [battle], net, times, None)
        return

    costs, runs = -analysis.swings[player.number].sum(axis=1), list[dict[Battle, float]]()
    for number in np.flatnonzero(costs > _LEAST_SWING).tolist():
        battle = analysis.battles[number]
        matters = battle.is_fight or net[battle.rows].sum() >= MIN_COST
        if matters and player.number in lost.player[battle.rows]:
            if not (runs and _follows(battle, list(runs[-1]))):
                runs.append({})
            runs[-1][battle] = float(costs[number])
    own = chance.of(player.number)
    for run in runs:
        # It runs from sample to sample, as the chance does.
        first = chance.before(game.seconds(min(battle.start for battle in run)) - 0.1)
        last = chance.after(game.seconds(max(battle.end for battle in run)) + 0.05)
        if (swing := min(sum(run.values()), float(own[first] - own[last]))) >= least:
            last += int(own[last:][: _AFTERMATH + 1].argmin())
            start, end = chance.time[[first, last]].tolist()
            yield _described(analysis, player, list(run), net, (start, end), swing)


def _follows(battle: Battle, before: list[Battle]) -> bool:
    soon = battle.start <= max(one.end for one in before) + _JOINED_LOOPS
    return soon and battle.end <= before[0].start + _LONGEST_LOOPS


def _described(
    analysis: "Analysis",
    player: Player,
    battles: list[Battle],
    net: NDArray[np.int64],
    times: tuple[float, float],
    swing: float | None,
) -> Setback:
    lost, tracker = analysis.losses, analysis.game.tracker
    assert lost and tracker
    rows = np.concatenate([battle.rows for battle in battles])
    ours, theirs = rows[net[rows] > 0], rows[net[rows] < 0]
    own = rows[lost.player[rows] == player.number]
    is_worker, is_building = lost.role[own] == Role.WORKER, lost.building[own]
    army, workers, buildings = own[~is_worker & ~is_building], own[is_worker], own[is_building]
    chief = max((army, workers, buildings), key=lambda some: net[some].sum())
    # The place is that of the battle in which most of those were lost.
    worth = np.bincount(chief, net[chief], len(net))
    main = max(battles, key=lambda battle: worth[battle.rows].sum())
    where = analysis.bases.place(main.place.real, main.place.imag, main.start)
    away = [one for one in battles if abs(one.place - main.place) > REACH_CELLS]
    if any(one.is_fight for one in away) or worth[main.rows].sum() < 0.75 * worth.sum():
        where += " and elsewhere"
    what = fights.chief_losses(tracker.strings, lost, own)
    paid, won = lost.value[ours].sum(), lost.value[theirs].sum()
    traded = f"{paid:,} resources {f'against {won:,}' if won else 'for nothing'}"
    kind = (
        "lost-fight" if chief is army else "workers-lost" if chief is workers else "buildings-lost"
    )
    many = sum(battle.is_fight for battle in battles)
    if chief is army and many:
        fought = f"{counted(many, 'fight')} {where}"
        verb = "lost" if won <= fights.AHEAD_SHARE * paid else "lost ground in"
        text = f"{verb} {fought}: {traded}, including {what}"
        counts, values = (
            np.bincount(lost.name[army]),
            np.bincount(lost.name[army], lost.value[army]),
        )
        most = np.argsort(-values, kind="stable")[: 1 + (values.max() < 0.6 * values.sum())]
        clause = (
            f"lost {listed([counted(counts[n], tracker.strings[n]) for n in most])} in {fought}"
        )
    else:
        if chief is not army and (many or len(chief) == len(own)):
            what = listed(_counts(tracker.strings, analysis, chief, own))
        clause = f"lost {what} {where}"
        text = f"{clause}; in all, {traded}" if many and len(chief) < len(rows) else clause
    cost = max(net[rows].sum(), 0) * net[own].sum() / net[ours].sum()
    text, minor = text[0].upper() + text[1:], net[ours].sum() < MINOR_COST
    return Setback(kind, *times, swing, cost, text, clause, main.place, minor)


def _counts(
    names: tuple[str, ...], analysis: "Analysis", chief: NDArray[np.intp], own: NDArray[np.intp]
) -> list[str]:
    """The workers or buildings that a moment is about, and any town halls."""
    lost = analysis.losses
    assert lost
    halls, rest = own[lost.role[own] == Role.TOWN_HALL], chief[lost.role[chief] != Role.TOWN_HALL]

    def by_name(rows: NDArray[np.intp]) -> list[str]:
        kinds, counts = np.unique(lost.name[rows], return_counts=True)
        return [counted(n, names[k]) for k, n in zip(kinds.tolist(), counts.tolist(), strict=True)]

    if lost.role[chief[0]] == Role.WORKER:
        return [counted(len(chief), "worker"), *by_name(halls)]
    others = by_name(rest)
    if others[2:]:
        others = [counted(len(rest), "other building" if len(halls) else "building")]
    return by_name(halls) + others
