"""The moments in which a player lost a battle, or several in a row."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import fights
from annotations.analysis.battles import Battle, worths
from annotations.analysis.moments.kinds import MIN_COST, Setback
from annotations.analysis.phrases import counted, listed
from annotations.replays import Player
from annotations.replays.kinds import FASTER
from annotations.replays.names.vocabulary import Role

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

_JOINED_LOOPS, _LONGEST_LOOPS = 30 * FASTER, 120 * FASTER
_LEAST_SWING = 0.004


def defeats(analysis: "Analysis", player: Player) -> Iterator[Setback]:
    lost, chance, swings = analysis.losses, analysis.chance, analysis.swings.get(player.number)
    assert lost
    allies = [other.number for other in analysis.game.players if other.team == player.team]
    net = np.where(np.isin(lost.player, allies), 1, -1) * worths(lost)
    runs: list[list[int]] = []
    for number, battle in enumerate(analysis.battles):
        if player.number not in lost.player[battle.rows]:
            continue
        if swings is None:
            ahead = fights.team_ahead(analysis, lost, battle.rows)
            runs += [[number]] * (battle.is_fight and ahead not in (None, player.team))
        elif swings[number].sum() < -_LEAST_SWING and (
            battle.is_fight or net[battle.rows].sum() >= MIN_COST
        ):
            before = [analysis.battles[one] for one in runs[-1]] if runs else []
            soon = before and battle.start <= max(one.end for one in before) + _JOINED_LOOPS
            if soon and battle.end <= before[0].start + _LONGEST_LOOPS:
                runs[-1].append(number)
            else:
                runs.append([number])
    for run in runs:
        battles = [analysis.battles[number] for number in run]
        start = analysis.game.seconds(battles[0].start)
        end = analysis.game.seconds(max(battle.end for battle in battles))
        swing = None
        if chance and swings is not None:
            # It runs from sample to sample, as the chance does.
            start, end = chance.time[
                [chance.before(start - 0.1), chance.after(end + 0.05)]
            ].tolist()
            swing = min(-float(swings[run].sum()), -chance.swing(player.number, start, end))
        yield _described(analysis, player, battles, net, (start, end), swing)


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
    own, ours, theirs = (
        rows[lost.player[rows] == player.number],
        rows[net[rows] > 0],
        rows[net[rows] < 0],
    )
    workers, buildings = own[lost.role[own] == Role.WORKER], own[lost.building[own]]
    army = np.setdiff1d(own, [*workers, *buildings])
    chief = max((army, workers, buildings), key=lambda some: net[some].sum())
    # The place is that of the battle in which most of those were lost.
    main = max(battles, key=lambda battle: net[np.intersect1d(battle.rows, chief)].sum())
    where = analysis.bases.place(main.place.real, main.place.imag, main.start)
    if not np.isin(chief, main.rows).all():
        where += " and elsewhere"
    what = fights.chief_losses(tracker.strings, lost, own)
    traded = f"{lost.value[ours].sum():,} resources against {lost.value[theirs].sum():,}"
    kind = (
        "lost-fight" if chief is army else "workers-lost" if chief is workers else "buildings-lost"
    )
    many = sum(battle.is_fight for battle in battles)
    if chief is army and many:
        verb = "lost" if net[rows].sum() > net[ours].sum() / 8 else "traded badly in"
        clause = f"{verb} {counted(many, 'fight')} {where}"
        text = f"{clause}: {traded}, including {what}"
    else:
        if chief is not army and (many or len(chief) == len(own)):
            what = listed(_counts(tracker.strings, analysis, chief, own))
        clause = f"lost {what} {where}"
        text = f"{clause}: {traded} in all" if many and len(chief) < len(rows) else clause
    cost = max(net[rows].sum(), 0) * net[own].sum() / net[ours].sum()
    return Setback(kind, *times, swing, cost, text[0].upper() + text[1:], clause, main.place)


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
