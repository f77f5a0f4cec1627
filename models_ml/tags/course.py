"""The course of a player's game, from the state: when things were begun, and what they had.

Stored models read these by name. Add more freely, but change none under its name.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from annotations.analysis import openings, state
from annotations.analysis.game import Analysis
from annotations.replays import RACES, Kind, Player, clock
from annotations.replays.names.vocabulary import Role, column, research_loops, unit_facts
from models_ml.classifiers import Inputs

NEVER = 1500
"""Seconds. Anything later, or never, counts as this."""
_ORDINALS = "first", "second", "third", "fourth"
_SORTS = {
    "town hall": Role.TOWN_HALL,
    "production building": Role.PRODUCTION,
    "tech building": Role.TECH,
    "gas building": Role.GAS,
}
_MINUTES, _EVERY = (3, 5, 8, 12), 20
_TIMED = "economy", "forces", "upgrades", "losses"


class Course(NamedTuple):
    traits: Inputs
    """With a column for each player. Those of `steps()` come first."""
    openings: tuple[str, ...]
    """Each player's, as a new project names it."""


@cache
def steps() -> dict[str, float]:
    """The things whose time is a trait, and how likely an opening is to be told by each."""
    main = Role.TOWN_HALL, Role.PRODUCTION, Role.TECH
    found = {"first proxy": 1.0} | {f"first {name}": 0.3 for name in research_loops()}
    sorts = [(name, role, True) for name, role in _SORTS.items()]
    for name, role, many in sorts + [(f.name, f.role, f.building) for f in unit_facts().values()]:
        for i, nth in enumerate(_ORDINALS[: 4 if many else 1] if role > Role.WORKER else ()):
            found[f"{nth} {name}"] = (1 if role in main else 0.3) * 0.6**i
    return found


@cache
def _columns() -> tuple[list[str], list[str]]:
    """Those of the state that are summed up, and those that are also taken at `_MINUTES`."""
    plain = [(name, t.name) for t in state.TOPICS for name in t.words if not name.endswith(":")]
    army = [f"has:{f.name}" for f in unit_facts().values() if f.role == Role.ARMY]
    summed = [name for name, _ in plain if not name.endswith(("_x", "_y"))]
    return summed + army, [name for name, topic in plain if topic in _TIMED]


@cache
def _names() -> tuple[str, ...]:
    summed, timed = _columns()
    return (
        *steps(),
        *(f"{who}/{race}" for who in ("race", "against") for race in RACES),
        "length/",
        *(f"{how}/{name}" for how in ("mean", "peak") for name in summed),
        *(f"{minute}/{name}" for minute in _MINUTES for name in timed),
        *(f"lead/{name}" for name in timed),
    )


def course(analysis: Analysis) -> Course:
    """For a game that `is_duel`."""
    game, (summed, timed) = analysis.game, _columns()
    seconds = game.seconds(game.end_loop)
    now = analysis.state_at(np.arange(0, seconds + 1, _EVERY))
    over, at = (np.array([now[name] for name in names], np.float32) for names in (summed, timed))
    races = np.array([[player.race == race for player in game.players] for race in RACES])
    values = [
        np.transpose([_times(analysis, player) for player in game.players]),
        *(races, races[:, ::-1], [[seconds] * 2], over.mean(axis=2), over.max(axis=2)),
        *(at.take(minute * 60 // _EVERY, axis=2, mode="clip") for minute in _MINUTES),
        (at - at[:, ::-1]).mean(axis=2),
    ]
    named = [
        openings.name_of(openings.DEFAULTS, player.race, own.steps, own.made) or ""
        for player, own in zip(game.players, analysis.summaries, strict=True)
    ]
    return Course(Inputs(_names(), np.vstack(values, dtype=np.float32)), tuple(named))


def _times(analysis: Analysis, player: Player) -> list[float]:
    made, summary = analysis.production, analysis.summaries[analysis.game.players.index(player)]
    built = (made.player == player.number) & ~made.cancelled & (made.kind == Kind.BUILD)
    role, seconds = (
        column(made.names, "role")[made.name],
        made.begun / analysis.game.loops_per_second,
    )
    times = dict(summary.made) | {"proxy": [step.time for step in summary.steps if step.proxy]}
    times |= {name: seconds[built & (role == sort)] for name, sort in _SORTS.items()}
    found = {
        f"{nth} {name}": time
        for name, begun in times.items()
        for nth, time in zip(_ORDINALS, begun, strict=False)
    }
    return [min(found.get(name, NEVER), NEVER) for name in steps()]


def words(first: str, second: str, threshold: float, below: bool) -> str:
    """That one trait, less a second if there is one, is below the threshold or is not."""
    how, slash, name = first.partition("/")
    if not slash:
        limit = f"the {second}" if second else clock(threshold)
        return f"{'the' if below else 'no'} {first} before {limit}"
    if how in ("race", "against"):
        return f"{'not ' * below}playing {'against ' * (how == 'against')}{name}"
    if how == "length":
        return f"a game {'shorter' if below else 'longer'} than {clock(threshold)}"
    when = {"mean": "on average", "peak": "at its peak", "lead": "less the enemy's, on average,"}
    amount = f"{'under' if below else 'over'} {float(f'{threshold:.2g}'):,g}"
    return f"{state.words(name)} {when.get(how, f'at {how}:00')} {amount}"
