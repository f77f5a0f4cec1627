"""The verdict on a 1v1: when it turned, and why, in one or two sentences."""

from typing import TYPE_CHECKING

import numpy as np

from annotations.analysis.bases import name_of
from annotations.analysis.chance import Chance
from annotations.analysis.moments import Setback, setbacks
from annotations.replays import Player, clock

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

_AHEAD, _CLEARLY_AHEAD = 0.6, 0.72
_OPEN, _BEHIND = 1 - _AHEAD, 1 - _CLEARLY_AHEAD
_TURNING_SWING, _RECOVERED = 0.1, 0.45
_STEADY = 5
"""Samples for which a lead must have stood."""
_SHORTEST_SECONDS, _LATE_SHARE, _LONG_SECONDS = 60, 0.75, 420


def verdict(analysis: "Analysis") -> str | None:
    game, chance = analysis.game, analysis.chance
    if chance is None:
        return None
    end = clock(game.seconds(game.end_loop))
    loser, winner = sorted(game.players, key=lambda p: (p.result != "loss", p.result == "win"))
    if loser.result != "loss" and winner.result != "win":
        leader = max(game.players, key=lambda player: chance.of(player.number)[-1])
        last = chance.of(leader.number)[-1]
        stood = f"{name_of(leader)} ahead" if last >= _AHEAD else "neither side ahead"
        how = "as a tie" if loser.result == "tie" else "without a recorded result"
        return f"The game ended {how} at {end}, with {stood}."

    name, own = name_of(loser), chance.of(loser.number)
    lost = analysis.losses
    assert lost
    razed = lost.building & (lost.player == loser.number) & (lost.loop == game.end_loop)
    went = "lost" if razed.any() else "left"
    if game.seconds(game.end_loop) < _SHORTEST_SECONDS:
        return f"{name} {went} at {end}, before anything had happened."
    if own[-1] >= _AHEAD:
        return f"{name} {went} at {end} while ahead, with a win chance of {own[-1]:.0%}."
    if own[-1] >= _OPEN:
        return f"A close game: {name} {went} at {end} while it was still open."
    turn = _turn(analysis, loser, chance)
    if turn is None:
        since = clock(chance.time[np.flatnonzero(own >= _OPEN).max(initial=0)])
        return f"{name_of(winner)} pulled ahead from {since}, with no one setback to blame."
    first, last = chance.before(turn.start), chance.after(turn.end)
    before, when = _before(loser, winner, chance, first), f"By {clock(turn.end)}"
    if turn.place is not None:
        when = "Then" if clock(turn.start) in before else f"At {clock(turn.start)}"
    if own[-1] >= _BEHIND:
        outcome = f"and {went} at {end} with a win chance of {own[-1]:.0%}"
    elif last >= len(own) - 3:
        outcome = f"and {went}" if turn.place is None else "which ended the game"
    else:
        outcome = "and never recovered"
    return f"{before} {when} {name} {turn.clause}, {outcome}.".lstrip()


def _turn(analysis: "Analysis", loser: Player, chance: Chance) -> Setback | None:
    """The loser's greatest setback that lasted, and if possible one while the game was open."""
    own, lasting = chance.of(loser.number), []
    for one in analysis.part(setbacks, loser):
        first, last = chance.before(one.start), chance.after(one.end)
        if own[last:].max() < min(own[first], _RECOVERED):
            if own[first] >= _OPEN and (one.swing or 0) >= _TURNING_SWING:
                return one
            lasting.append(one)
    return next(iter(lasting), None)


def _before(loser: Player, winner: Player, chance: Chance, turn: int) -> str:
    """How the game stood until the sample at which it turned."""
    own, time = chance.of(loser.number)[: turn + 1], clock(chance.time[turn])
    if chance.time[turn] < _SHORTEST_SECONDS:
        return ""
    if own[-1] >= _AHEAD and own[-_STEADY:].mean() >= _AHEAD:
        return f"{name_of(loser)} was ahead until {time}."
    if own[-1] < _OPEN:
        since = clock(chance.time[np.flatnonzero(own >= _OPEN).max(initial=0)])
        how = "had the edge" if own[-1] >= _BEHIND else "was ahead"
        return f"{name_of(winner)} {how} from {since}."
    if np.count_nonzero(own >= _CLEARLY_AHEAD) >= _STEADY:
        best = clock(chance.time[own.argmax()])
        return f"{name_of(loser)} led at {best}, but it was even again by {time}."
    if np.count_nonzero(own <= _BEHIND) >= _STEADY:
        return f"{name_of(loser)} came back from behind, and it was even at {time}."
    late = chance.time[turn] >= max(_LATE_SHARE * chance.time[-1], _LONG_SECONDS)
    return f"A close game, even until {time}." if late else f"Even until {time}."
