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
_TURNING_SWING, _THROWN_SWING, _RECOVERED = 0.1, 0.2, 0.45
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
    before, when = _before(analysis, loser, winner, turn), f"By {clock(turn.end)}"
    if turn.place is not None:
        when = "Then" if clock(turn.start) in before else f"At {clock(turn.start)}"
    if own[-1] >= _BEHIND:
        outcome = f"and {went} at {end} with a win chance of {own[-1]:.0%}"
    elif chance.after(turn.end) >= len(own) - 3:
        outcome = f"and {went}" if turn.place is None else "which ended the game"
    else:
        outcome = _sequel(analysis, loser, turn)
    return f"{before} {when} {name} {_clause(turn, loser, winner)}, {outcome}.".lstrip()


def _clause(setback: Setback, loser: Player, winner: Player) -> str:
    whose = f" {name_of(loser)}’s "
    return setback.clause.replace(whose, " their " if loser.name != winner.name else whose)


def _sequel(analysis: "Analysis", loser: Player, turn: Setback) -> str:
    """What came of the turn, in a game that went on."""
    state, row = analysis.sampled, analysis.game.players.index(loser)
    if turn.kind == "behind-in-workers":
        after = state.seconds >= turn.end - 0.05
        behind, killed = (
            -np.subtract(*state[name][[row, 1 - row]])[after]
            for name in ("workers", "workers_killed")
        )
        # Only as far as the gap came from making workers, and not from losing them.
        outbuilt = behind * (killed - killed[0] <= 0)
        if outbuilt.max() >= 1.5 * behind[0]:
            return f"and {outbuilt.max()} by {clock(state.seconds[after][outbuilt.argmax()])}"
    blows = [one.start for one in analysis.part(setbacks, loser) if one.kind == "lost-fight"]
    if max(blows, default=0) >= turn.end + _LONG_SECONDS:
        return f"but held out until a lost fight at {clock(max(blows))}"
    return "and never recovered"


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


def _before(analysis: "Analysis", loser: Player, winner: Player, turn: Setback) -> str:
    """How the game stood until it turned."""
    chance = analysis.chance
    assert chance
    own, time = chance.of(loser.number)[: chance.before(turn.start) + 1], clock(turn.start)
    if turn.start < _SHORTEST_SECONDS:
        return ""
    for one in analysis.part(setbacks, loser):
        led = chance.at(loser.number, one.start) >= _CLEARLY_AHEAD
        if (
            led
            and one.end <= turn.start
            and (one.swing or 0) >= _THROWN_SWING
            and own[-1] < _CLEARLY_AHEAD
        ):
            how = "when they" if one.place is not None else f"but by {clock(one.end)}"
            clause = _clause(one, loser, winner)
            return f"{name_of(loser)} led until {clock(one.start)}, {how} {clause}."
    if own[-1] >= _AHEAD and own[-_STEADY:].mean() >= _AHEAD:
        return f"{name_of(loser)} was ahead until {time}."
    if own[-1] < _OPEN:
        since = clock(chance.time[np.flatnonzero(own >= _OPEN).max(initial=0)])
        how = "had the edge" if own[-1] >= _BEHIND else "was ahead"
        return f"{name_of(winner)} {how} from {since}."
    if np.count_nonzero(own >= _CLEARLY_AHEAD) >= _STEADY:
        best = clock(chance.time[own.argmax()])
        return f"{name_of(loser)} led at {best}, but it was even again by {time}."
    if np.count_nonzero(own <= _BEHIND) >= 2 * _STEADY and own[-_STEADY:].min() >= _OPEN:
        return f"{name_of(loser)} came back from behind, and it was even at {time}."
    if own[-2 * _STEADY :].mean() < _OPEN:
        return f"{name_of(winner)} already had the edge before {time}."
    late = turn.start >= max(_LATE_SHARE * chance.time[-1], _LONG_SECONDS)
    return f"A close game, even until {time}." if late else f"Even until {time}."
