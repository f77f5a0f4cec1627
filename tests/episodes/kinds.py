"""Rule-labelled kinds of episode, of the sorts that a coach or a researcher might mark.

The rules read a game's tracker events, actions and positions, and never the state that the
learner reads. Every third kind is `HELD_OUT`: no feature or setting may be chosen by its score.
"""

from functools import cached_property

import numpy as np

from annotations.analysis.positions import estimate
from annotations.replays import Kind
from annotations.replays.names.vocabulary import Role, column, research_loops
from annotations.segments import Segmentation, as_spans
from models_ml.episodes.training import EpisodeExample

LOOPS = 22.4


class Side:
    """One player's duel, second by second."""

    def __init__(self, game, player, positions):
        self.game, self.player, self.positions = game, player, positions
        self.tracker, self.units = game.tracker, game.tracker.units
        self.time = np.arange(int(np.ceil(game.end_loop / LOOPS)))
        self.mine = self.units.owner == player.number
        self.name = np.array(self.tracker.strings)[self.units.type]
        self.role, self.value = self.fact("role"), self.fact("value")
        self.born_at = self.units.x + 1j * self.units.y
        self.died_at = self.units.died_x + 1j * self.units.died_y
        self.start = self.born_at[self.mine & (self.role == Role.TOWN_HALL)][0]
        self.raw = player.actions.raw

    @classmethod
    def both(cls, game):
        positions = estimate(game)
        first, second = (cls(game, player, positions) for player in game.players)
        first.enemy, second.enemy = second, first
        return first, second

    def fact(self, name):
        return column(self.tracker.strings, name)[self.units.type]

    def during(self, starts, ends):
        """From and to these loops."""
        starts, ends = (np.rint(np.asarray(loops) / LOOPS)[:, None] for loops in (starts, ends))
        return ((starts <= self.time) & (self.time < ends)).any(axis=0)

    def around(self, loops, before, after):
        return self.during(loops - before * LOOPS, loops + after * LOOPS)

    def begun(self, chosen):
        return self.units.begun[self.mine & chosen & (self.units.begun > 0)]

    def building(self, chosen):
        """While one of these is under construction."""
        units, rows = self.units, self.mine & chosen & (self.units.begun > 0)
        gone = np.where(units.died >= 0, units.died, self.game.end_loop)
        return self.during(units.begun[rows], np.where(units.done >= 0, units.done, gone)[rows])

    def alive(self, weight):
        units, rows = self.units, self.mine & (self.units.done >= 0) & (weight > 0)
        loop = self.time[:, None] * LOOPS
        there = (units.done[rows] <= loop) & ((units.died[rows] < 0) | (units.died[rows] > loop))
        return there @ weight[rows].astype(float)

    def killed(self, chosen):
        """Which of the player's units the enemy killed."""
        return self.mine & chosen & (self.units.killer == self.enemy.player.number)

    def stat(self, name):
        stats = self.tracker.stats
        own = stats.player == self.player.number
        last = np.searchsorted(stats.loop[own], self.time * LOOPS, "right") - 1
        return getattr(stats, name)[own][last.clip(0)].astype(float)

    def count(self, loops, before, after):
        """The events from `before` seconds ago until `after` seconds on."""
        edges = np.searchsorted(
            np.sort(loops), (self.time + np.array([[-before], [after]])) * LOOPS
        )
        return edges[1] - edges[0]

    def places(self, chosen):
        """By second and unit, as x + yj; NaN where it does not live."""
        points = self.positions.sample(self.time * LOOPS, np.flatnonzero(self.mine & chosen))
        return points[..., 0] + 1j * points[..., 1]

    def to_halls(self, places):
        """From each second's places to the nearest town hall that the player then had."""
        halls = self.places(self.role == Role.TOWN_HALL)
        return np.fmin.reduce([np.abs(places - hall[:, None]) for hall in halls.T])

    @cached_property
    def soldier(self):
        return (self.role == Role.ARMY) & (self.name != "Queen")

    @cached_property
    def army(self):
        return self.places(self.soldier)

    def army_value(self, where):
        return (where & np.isfinite(self.army)) @ self.value[self.mine & self.soldier]

    @cached_property
    def advance(self):
        """How far the army's centre is on the way from home (0) to the enemy's start (1)."""
        total = np.nan_to_num(self.army) @ self.value[self.mine & self.soldier]
        value = self.army_value(True)
        centre = np.where(value > 0, total / np.maximum(value, 1), self.start)
        home, away = np.abs(centre - self.start), np.abs(centre - self.enemy.start)
        return home / (home + away)

    @cached_property
    def camera(self):
        moves = (self.raw.kind == Kind.CAMERA) & np.isfinite(self.raw.x)
        places = np.append(self.start, self.raw.x[moves] + 1j * self.raw.y[moves])
        return places[np.searchsorted(self.raw.loop[moves], self.time * LOOPS, "right")]


def runs(marks):
    return np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2)


def marked(analysis, kinds):
    """Both players' examples, with every one of these kinds."""
    game, found = analysis.game, []
    for side in Side.both(game):
        spans = [
            (round(start * LOOPS), min(round(end * LOOPS), game.end_loop), code)
            for code, kind in enumerate(kinds.values())
            for start, end in runs(kind(side)).tolist()
        ]
        truth = Segmentation(tuple(kinds), as_spans(sorted(spans)))
        found.append(EpisodeExample.of(analysis, side.player.number, truth))
    return found


def tidy(marks, shortest=5, pause=0):
    """Joined over pauses, and then without the short ones, as a person would mark them."""
    marks, edges = marks.copy(), runs(marks)
    for end, start in zip(edges[:-1, 1], edges[1:, 0], strict=True):
        marks[end:start] = start - end <= pause
    for start, end in runs(marks):
        marks[start:end] = end - start >= shortest
    return marks


def expanding(s):
    return s.around(s.begun(s.role == Role.TOWN_HALL), 10, 20)


def teching(s):
    return s.building(s.role == Role.TECH)


def adding_production(s):
    return s.around(s.begun(s.role == Role.PRODUCTION), 0, 25)


def upgrading(s):
    upgrades, times = s.tracker.upgrades, research_loops()
    own = (upgrades.player == s.player.number) & (upgrades.loop > 0)
    names = [s.tracker.strings[name] for name in upgrades.name[own]]
    took = np.array([times.get(name, 0) * (" Level " in name) for name in names])
    return s.during(upgrades.loop[own] - took, upgrades.loop[own])


def worker_pause(s):
    born = np.sort(s.begun(s.role == Role.WORKER))
    long = np.diff(born) > 40 * LOOPS
    return s.during(born[:-1][long], born[1:][long])


def army_wave(s):
    return tidy(s.count(s.begun(s.role == Role.ARMY), 10, 10) >= 8, 8, 5)


def supply_blocked(s):
    made = s.stat("supply_made")
    return tidy((s.stat("supply_used") >= made) & (made < 200), 10)


def floating(s):
    return tidy(s.stat("minerals") > 800, 15)


def saturated(s):
    halls = s.alive(s.role == Role.TOWN_HALL)
    return tidy(s.stat("workers") >= 20 * np.maximum(halls, 1), 15)


def gas_heavy(s):
    return tidy((s.stat("gas") > 2 * s.stat("minerals")) & (s.stat("gas") > 300), 10, 8)


def worker_lead(s):
    return tidy(s.stat("workers") - s.enemy.stat("workers") >= 8, 10)


def income_falling(s):
    income = s.stat("mineral_income")
    return tidy(income < 0.75 * income.take(s.time - 30, mode="clip"), 10, 8)


def army_lead(s):
    own = s.stat("army_value")
    return tidy((own > 1.5 * s.enemy.stat("army_value")) & (own > 1000), 10)


def air_army(s):
    value = s.value * (s.role == Role.ARMY)
    return tidy(s.alive(value * s.fact("flying")) > 0.3 * np.maximum(s.alive(value), 500), 10)


def mass_basic_units(s):
    return tidy(s.alive(np.isin(s.name, ["Marine", "Zergling", "Zealot"])) >= 20, 10)


def tanks_out(s):
    return s.alive(s.name == "Siege Tank") >= 2


def bad_trade(s):
    lost, won = (one.stat("army_lost") for one in (s, s.enemy))
    lost, won = (
        one.take(s.time + 15, mode="clip") - one.take(s.time - 15, mode="clip")
        for one in (lost, won)
    )
    return tidy(lost - won > 400, 8, 8)


def losing_workers(s):
    return tidy(s.count(s.units.died[s.killed(s.role == Role.WORKER)], 10, 10) >= 3)


def across_the_map(s):
    return tidy((s.advance > 0.55) & (s.army_value(True) >= 500), 8, 5)


def retreat(s):
    back = s.advance.take(s.time - 5, mode="clip") - s.advance.take(s.time + 5, mode="clip")
    return tidy((back > 0.1) & (s.army_value(True) >= 500), 5, 3)


def invaded(s):
    return tidy(s.enemy.army_value(s.to_halls(s.enemy.army) < 20) >= 300, 5, 5)


def drop(s):
    transports = s.places(np.isin(s.name, ["Medivac", "Warp Prism"]))
    return tidy((np.abs(transports - s.enemy.start) < 40).any(axis=1), 5, 5)


def worker_abroad(s):
    return tidy((np.abs(s.places(s.role == Role.WORKER) - s.enemy.start) < 35).any(axis=1), 5, 5)


def army_at_home(s):
    whole = s.army_value(True)
    return tidy((s.army_value(s.to_halls(s.army) < 25) > 0.9 * whole) & (whole >= 1000), 15, 5)


def watching_the_enemy(s):
    return tidy(np.abs(s.camera - s.enemy.start) < np.abs(s.camera - s.start), 5, 3)


def burst_of_actions(s):
    return tidy(s.count(s.raw.loop[s.raw.kind != Kind.CAMERA], 5, 5) >= 50, 5, 3)


def away_from_home(s):
    return tidy(s.to_halls(s.camera[:, None])[:, 0] > 25, 15)


def attack_orders(s):
    return tidy(s.count(s.raw.loop[s.raw.kind == Kind.ATTACK], 5, 5) >= 4, 5, 5)


def expanding_behind(s):
    return s.building(s.role == Role.TOWN_HALL) & (
        s.stat("army_value") < s.enemy.stat("army_value")
    )


def floating_in_a_fight(s):
    dead = np.concatenate([one.units.died[one.killed(one.soldier)] for one in (s, s.enemy)])
    return tidy((s.count(dead, 8, 8) >= 3) & (s.stat("minerals") > 500))


def attacking_while_teching(s):
    return tidy(across_the_map(s) & upgrading(s))


def greedy(s):
    return tidy((s.alive(s.role == Role.TOWN_HALL) >= 2) & (s.stat("army_value") < 600), 10)


def fortifying_early(s):
    return s.building(s.role == Role.DEFENCE) & (s.time < 360)


SORTS = {
    "making": (expanding, teching, adding_production, upgrading, worker_pause, army_wave),
    "economy": (supply_blocked, floating, saturated, gas_heavy, worker_lead, income_falling),
    "armies": (army_lead, air_army, mass_basic_units, tanks_out, bad_trade, losing_workers),
    "place": (across_the_map, retreat, invaded, drop, worker_abroad, army_at_home),
    "attention": (watching_the_enemy, burst_of_actions, away_from_home, attack_orders),
    "two at once": (
        expanding_behind, floating_in_a_fight, attacking_while_teching, greedy, fortifying_early,
    ),
}  # fmt: skip
KINDS = {kind.__name__: kind for sort in SORTS.values() for kind in sort}
HELD_OUT = tuple(KINDS)[2::3]


def nydus(s):
    return s.around(s.begun(s.name == "Nydus Worm"), 0, 40)


def base_trade(s):
    own, other = (
        one.count(one.units.died[one.killed(one.fact("building") & (one.role > Role.ARMY))], 30, 30)
        for one in (s, s.enemy)
    )
    return tidy((own >= 2) & (other >= 2), 10, 10)


def cannon_rush(s):
    near = np.abs(s.born_at - s.enemy.start) < 45
    return s.building((s.name == "Photon Cannon") & near) & (s.time < 300)


def dark_templar_raid(s):
    return tidy((s.enemy.to_halls(s.places(s.name == "Dark Templar")) < 20).any(axis=1), 5, 10)


def worker_pull(s):
    there = np.abs(s.places(s.role == Role.WORKER) - s.enemy.start) < 50
    return tidy(there.sum(axis=1) >= 6, 5, 10)


def mutalisk_flock(s):
    return s.alive(s.name == "Mutalisk") >= 8


RARE = {
    kind.__name__: kind
    for kind in (nydus, base_trade, cannon_rush, dark_templar_raid, worker_pull, mutalisk_flock)
}
"""Each is in about a tenth of games, or fewer."""
