"""The verdict on a 1v1: when it turned, and why, in one or two sentences."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from annotations.analysis.bases import name_of
from annotations.analysis.chance import Chance
from annotations.analysis.moments import KINDS, Setback, setbacks
from annotations.analysis.phrases import counted, listed
from annotations.analysis.summary import first_steps
from annotations.replays import Player, clock

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

_AHEAD, _CLEARLY_AHEAD = 0.6, 0.72
_OPEN, _BEHIND = 1 - _AHEAD, 1 - _CLEARLY_AHEAD
_TURNING_SWING, _THROWN_SWING, _RECOVERED, _HOPELESS = 0.1, 0.2, 0.45, 0.12
_STEADY = 5
"""Samples for which a lead must have stood."""
_SHORTEST_SECONDS, _LATE_SHARE, _LONG_SECONDS = 60, 0.75, 420
_OPENING_SECONDS, _PROXY_SECONDS, _CHEESE_SECONDS = 120, 200, 390
_BRIEF_SECONDS, _LONGEST_TURN_SECONDS = 75, 330
_POOL_SECONDS, _STOPPED_INCOME, _LONG_SENTENCE = 25, 120, 70
_BLOCKS = ("Assimilator", "Refinery", "Extractor", "Engineering Bay")
"""What is built near the enemy to hinder them, and not to attack."""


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
    return _Defeat(analysis, chance, loser, winner, f"{went} at {end}").told()


def _surprise(analysis: "Analysis", player: Player, until: float) -> str:
    """A worker rush, proxy buildings begun by this time, or a very early pool, as a clause."""
    state, steps = analysis.sampled, analysis.part(first_steps, player)
    mined = state.of(player.number, "income")[(state.seconds > 20) & (state.seconds < 45)]
    fought = state.of(player.number, "value_killed")[state.seconds < _OPENING_SECONDS].any()
    if fought and mined.min(initial=_STOPPED_INCOME) < _STOPPED_INCOME:
        return "rushed with workers"
    far = [s.name for s in steps if s.proxy and s.time <= until and s.name not in _BLOCKS]
    if far:
        return f"proxied {listed([counted(n, name) for name, n in Counter(far).most_common(2)])}"
    early = any(step.name == "Spawning Pool" and step.time < _POOL_SECONDS for step in steps)
    return "opened with a very early Spawning Pool" if early else ""


class _Defeat:
    """A game that was lost from behind, as the loser's setbacks tell it."""

    def __init__(
        self, analysis: "Analysis", chance: Chance, loser: Player, winner: Player, went: str
    ) -> None:
        self.analysis, self.chance, self.loser, self.winner = analysis, chance, loser, winner
        self.name, self.went = name_of(loser), went
        padded = np.pad(chance.of(loser.number), _STEADY // 2, "edge")
        self.own = np.median(sliding_window_view(padded, _STEADY), axis=1)
        """The loser's chance, without the spikes of a fight that is still going on."""
        self.setbacks = [
            one
            for one in analysis.part(setbacks, loser)
            if not one.minor and one.end - one.start <= _LONGEST_TURN_SECONDS
        ]
        """Those that a game can turn on, the greatest swing first."""

    def told(self) -> str:
        if (turn := self._turn()) is None:
            since = self._open_until(len(self.own))
            ahead = f"{name_of(self.winner)} pulled ahead from {clock(since)}"
            cheese = self._cheese(since, since)
            return f"{cheese} {ahead}." if cheese else f"{ahead}, with no one setback to blame."
        before = self._cheese(turn.start, turn.end) or self._before(turn)
        if turn.place is None:
            when = f"By {clock(turn.end)}"
        elif turn.end - turn.start > _BRIEF_SECONDS:
            when = f"From {clock(turn.start)} to {clock(turn.end)}"
            when = f"By {clock(turn.end)}" if clock(turn.start) in before else when
        else:
            when = "Then" if clock(turn.start) in before else f"At {clock(turn.start)}"
        had = "had " * (turn.place is not None and when.startswith("By"))
        sequel = self._sequel(turn, briefly=len(before) > _LONG_SENTENCE)
        return f"{before} {when} {self.name} {had}{self._clause(turn)}, {sequel}.".lstrip()

    def _clause(self, setback: Setback) -> str:
        whose = f" {self.name}’s "
        namesakes = self.loser.name == self.winner.name
        return setback.clause.replace(whose, whose if namesakes else " their ")

    def _open_until(self, stop: int) -> float:
        """The last time before this sample at which the game was open for the loser."""
        return float(self.chance.time[np.flatnonzero(self.own[:stop] >= _OPEN).max(initial=0)])

    def _turn(self) -> Setback | None:
        """The greatest setback from when there was a chance, and if possible one that lasted.

        Without any, it is the costliest from before the mop-up.
        """
        stood = {one: self.own[self.chance.before(one.start)] for one in self.setbacks}
        best_after = {one: self.own[self.chance.after(one.end) :].max() for one in self.setbacks}
        heavy = [s for s in stood if stood[s] >= _BEHIND and (s.swing or 0) >= _TURNING_SWING]
        for one in heavy:
            if best_after[one] < min(stood[one] - (one.swing or 0) / 3, _RECOVERED):
                return one
        # A lapse, such as a supply block, is blamed only on that strong evidence.
        late = [
            one for one in stood if best_after[one] < 0.5 and not callable(KINDS[one.kind].find)
        ]
        if never_ahead_again := [one for one in late if one in heavy]:
            return never_ahead_again[0]
        small = [one for one in self.analysis.part(setbacks, self.loser) if one.place is not None]
        hopeful = [one for one in late if stood[one] >= _HOPELESS]
        return max(hopeful or late or small, key=lambda one: one.cost, default=None)

    def _cheese(self, start: float, end: float) -> str:
        """Who opened with a surprise, if the game turned soon after, between these times."""
        for player in (self.winner, self.loser) if end <= _CHEESE_SECONDS else ():
            if what := _surprise(self.analysis, player, min(_PROXY_SECONDS, start + 60)):
                return f"{name_of(player)} {what}{', in vain' * (player is self.loser)}."
        return ""

    def _before(self, turn: Setback) -> str:
        """How the game stood until it turned."""
        stop, time = self.chance.before(turn.start) + 1, clock(turn.start)
        own, other = self.own[:stop], name_of(self.winner)
        if turn.start < _OPENING_SECONDS:
            even = turn.start >= _SHORTEST_SECONDS and _OPEN <= own[-1] <= _CLEARLY_AHEAD
            return f"Even until {time}." if even else ""
        for one in self.setbacks if own[-1] < _CLEARLY_AHEAD else ():
            earlier = _OPENING_SECONDS <= one.start < one.end <= turn.start
            led = earlier and own[self.chance.before(one.start)] >= _CLEARLY_AHEAD
            if led and (one.swing or 0) >= _THROWN_SWING:
                how = "then" if one.place is not None else f"by {clock(one.end)}"
                return f"{self.name} led at {clock(one.start)}, but {how} {self._clause(one)}."
        if own[-1] >= _AHEAD and own[-_STEADY:].mean() >= _AHEAD:
            since = self.chance.time[np.flatnonzero(own <= 0.5).max(initial=0)]
            start = f" from {clock(since)}" if since > _OPENING_SECONDS else ""
            return f"{self.name} was ahead{start} until {time}."
        if own[-1] < _OPEN:
            how = "had the edge" if own[-1] >= _BEHIND else "was ahead"
            return f"{other} {how} from {clock(self._open_until(stop))}."
        if np.count_nonzero(own >= _CLEARLY_AHEAD) >= _STEADY:
            best = clock(self.chance.time[own.argmax()])
            return f"{self.name} led at {best}, but it was even again by {time}."
        if np.count_nonzero(own <= _BEHIND) >= _STEADY:
            worst = clock(self.chance.time[own.argmin()])
            return f"{other} led at {worst}, but it was even again by {time}."
        if own[-2 * _STEADY :].mean() < _OPEN:
            return f"{other} already had the edge before {time}."
        late = turn.start >= max(_LATE_SHARE * self.chance.time[-1], _LONG_SECONDS)
        return f"A close game, even until {time}." if late else f"Even until {time}."

    def _sequel(self, turn: Setback, briefly: bool) -> str:
        """What came of the turn."""
        blows = [one for one in self.setbacks if one.place is not None and one is not turn]
        if turn.place is None and not briefly:
            for one in blows:
                soon = turn.start <= one.start <= turn.end + _BRIEF_SECONDS
                if soon and (one.swing or 0) >= _TURNING_SWING:
                    return f"and {'had' if one.end <= turn.end else 'then'} {self._clause(one)}"
        if self.own[-1] >= _BEHIND:
            return f"and {self.went} with a win chance of {self.own[-1]:.0%}"
        if self.chance.after(turn.end) >= len(self.own) - 3:
            return f"and {self.went.split()[0]}" if turn.place is None else "which ended the game"
        if turn.kind == "behind-in-workers" and (grown := self._workers_later(turn)):
            return grown
        last = max((one.start for one in blows if one.kind == "lost-fight"), default=0)
        if last >= turn.end + _LONG_SECONDS:
            return f"but held out until a lost fight at {clock(last)}"
        return "and never recovered"

    def _workers_later(self, turn: Setback) -> str:
        """How a gap in workers went on, as far as it came from making them and not from losses."""
        state, row = self.analysis.sampled, self.analysis.game.players.index(self.loser)
        after = state.seconds >= turn.end - 0.05
        behind, killed = (
            (state[name][1 - row] - state[name][row])[after]
            for name in ("workers", "workers_killed")
        )
        times = state.seconds[after]
        level = np.flatnonzero(behind[: behind.argmax()] <= 0).max(initial=0)
        outbuilt = behind * (killed <= killed[level]) * (times >= times[level])
        worst, by = outbuilt.max(), clock(times[outbuilt.argmax()])
        if level and worst >= behind[0]:
            return f"level at {clock(times[level])}, and {worst} behind by {by}"
        return f"and {worst} by {by}" if worst >= 1.5 * behind[0] else ""
