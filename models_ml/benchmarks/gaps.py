"""One player's game beside the benchmarks: the next level's band, and the largest gaps in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple, TypedDict

import numpy as np

from annotations.analysis.game import Analysis
from annotations.replays import Game, Player, clock
from models_ml.benchmarks import plays
from models_ml.benchmarks.model import (
    ENOUGH_PLAYERS,
    KNOTS,
    LATEST,
    LEVEL,
    STARTING_WORKERS,
    Floats,
    starter,
)
from models_ml.benchmarks.plays import CURVES, MINUTES, PLANS, TECHS, Plays
from models_ml.league.verdicts import Verdict, judge
from models_ml.tags import model as tags

SHOWN = CURVES[:5]
EXPERT = 5500
"""From this MMR, an unusual opening is a choice."""
OPENING_SECONDS = 360
MOST_GAPS = 3
WITHHELD = "withheld"
"""For a plan that the reader may not learn. The benchmarks are then the same for every plan."""
LEAST = {"workers": 4, "bases": 1, "army": 500, "upgrades": 2, "tech": 30}
"""The smallest gap that is worth naming."""
_AMOUNTS = {
    "workers": "{:.0f} workers",
    "bases": "{:.0f} bases",
    "army": "an army worth {:,.0f}",
    "upgrades": "{:.0f} upgrades",
}
_MARKS = (4, 6, 8, 10)
_LAST_SECONDS, _HEAVY_SWING = 60, 0.15
_ECONOMIC_LOSSES = "workers-lost", "buildings-lost"
_LOSSES = {"workers": "workers_lost", "bases": "town_halls_lost", "army": "army_value_lost"}


class Band(TypedDict):
    low: Annotated[list[float], "The 10th percentile."]
    typical: Annotated[list[float], "The median."]
    high: Annotated[list[float], "The 90th percentile."]


class Gap(TypedDict):
    time: float
    text: str


class PlayerBenchmarks(TypedDict):
    """What players a level up have, with this matchup, opening and plan."""

    level: Annotated[str, "Who they are, in words."]
    note: Annotated[str | None, "Where there is too little to go by."]
    mmr: Annotated[int | None, "The player's own level."]
    estimated: Annotated[bool, "Whether `mmr` is an estimate, as the replay records none."]
    time: list[float]
    measures: Annotated[dict[str, Band], "Of workers, bases, supply, army and upgrades."]
    gaps: Annotated[list[Gap], "Up to three, the largest first."]


class Row(NamedTuple):
    """`low`, `typical` and `high` are at the player's own level, and `target` is a level up.

    For a key building or upgrade they are times, and `time` is NaN.
    """

    measure: str
    time: float
    value: float
    low: float
    typical: float
    high: float
    target: float


@dataclass(frozen=True, eq=False)
class _Standing:
    play: Plays
    mmr: int
    macro: bool
    """Whether the player is known to have wanted a large economy."""
    curves: Floats
    """As (levels, `CURVES`, `MINUTES`, shares): at the player's own level, and at the next."""
    techs: Floats


def _standing(
    analysis: Analysis, player: Player, verdict: Verdict | None, known: str = ""
) -> _Standing | str:
    """Or why there is none."""
    if reason := plays.why_none(analysis):
        return reason
    if (workers := analysis.game.starting_workers) != STARTING_WORKERS:
        return (
            f"There are too few rated games with {workers} starting workers to go by, and no "
            f"timing carries over from those with {STARTING_WORKERS}."
        )
    mmr = player.mmr
    if not mmr:
        league = (verdict or analysis.part(judge)[player.number]).league
        if not (league and league["mmr"]):
            return "The replay records no MMR, and there is too little play to estimate one."
        mmr = league["mmr"]["estimate"]
    content, plan = (
        analysis.part(plays.measure, player),
        0 if known == WITHHELD else plan_of(analysis, player, known),
    )
    given = Plays.from_bytes(2 * content), [plan, plan], np.array([mmr, mmr + LEVEL])
    found = starter().at_minutes(*given), starter().tech_times(*given)
    macro = PLANS[plan] == "MACRO" and known != WITHHELD
    return _Standing(Plays.from_bytes(content), mmr, macro, *found)


def plan_of(analysis: Analysis, player: Player, known: str = "") -> int:
    """An index into `PLANS`: from the analysis's labels, else `known`, else the starter's."""
    layer = analysis.labels.get("plan")
    labelled = layer.players.get(player.number) if layer else None
    names = [span.label for span in labelled.segments()] if labelled is not None else []
    if not (names := [name for name in (*names, known) if name in PLANS]):
        found = tags.starter().predict(analysis).get(player.number)
        names = [span.label for span in found.segments()] if found is not None else [PLANS[0]]
    return PLANS.index(names[0])


def rows(game: Game | Analysis, player: Player) -> list[Row]:
    """Each measure at each minute that the game lasted, then the key buildings and upgrades."""
    own = _standing(Analysis.of(game), player, None)
    if isinstance(own, str):
        return []
    values, times = own.play.curves[0].tolist(), own.play.techs[0].tolist()
    usual, better = own.curves.tolist()
    found = [
        Row._make([name, 60.0 * minute, round(values[c][m], 1), *usual[c][m], better[c][m][1]])
        for c, name in enumerate(SHOWN)
        for m, minute in enumerate(MINUTES.tolist())
        if not np.isnan(values[c][m])
    ]
    for tech, time, usual, better in zip(TECHS, times, *own.techs.round(1).tolist(), strict=True):
        if not np.isnan([time, usual[1]]).any():
            value = round(time, 1) if np.isfinite(time) else np.nan
            found.append(Row._make([tech.name, np.nan, value, *usual, better[1]]))
    return found


def of_player(
    analysis: Analysis, player: Player, verdict: Verdict | None = None, plan: str = ""
) -> PlayerBenchmarks:
    """`verdict` gives the MMR where the replay has none. By default it is the starter's.

    A caller that has a model's `plan` at hand spares the work of finding it.
    """
    own = _standing(analysis, player, verdict, plan)
    if isinstance(own, str):
        return PlayerBenchmarks(
            level="", note=own, mmr=player.mmr, estimated=False, time=[], measures={}, gaps=[]
        )
    lasted = ~np.isnan(own.play.curves[0, 0])
    known = lasted & ~np.isnan(own.curves[1, 0, :, 1])
    common = starter().opened[own.play.opening[0]] >= ENOUGH_PLAYERS
    level = f"{better_players(own.mmr)} {'with this opening' if common else 'in this matchup'}"
    notes = ["Too few rated games have this opening, so the matchup stands in."] * (not common)
    notes += ["The plan is blind for you, so macro games stand in."] * (plan == WITHHELD)
    if known.sum() < lasted.sum():
        notes.append(f"After {clock(60 * known.sum())} there are too few games like it to go by.")
    until = _undamaged(analysis, player, _ECONOMIC_LOSSES)
    if until < analysis.game.seconds(analysis.game.end_loop) - _LAST_SECONDS:
        notes.append(f"Gaps after the heavy losses at {clock(until)} are left out.")
    return PlayerBenchmarks(
        level=level,
        note=" ".join(notes) or None,
        mmr=own.mmr,
        estimated=not player.mmr,
        time=(60.0 * MINUTES[known]).tolist(),
        measures={
            name: Band(low=low, typical=typical, high=high)
            for name, band in zip(SHOWN, own.curves[1], strict=False)
            for low, typical, high in [band[known].T.tolist()]
        },
        gaps=_largest(analysis, player, own, level),
    )


def better_players(mmr: float) -> str:
    if mmr + LEVEL < KNOTS[0]:
        return f"Players of about {KNOTS[0]:,} MMR"
    return f"Players {LEVEL} MMR above you" if mmr + LEVEL <= KNOTS[-1] else "The best players"


def _undamaged(analysis: Analysis, player: Player, kinds: tuple[str, ...]) -> float:
    """Until when a game shows how the player plays, and not a heavy loss of these kinds."""
    times = [analysis.game.seconds(analysis.game.end_loop) - _LAST_SECONDS]
    for moment in analysis.moments:
        battle = moment["player"] == player.number and moment["kind"] in kinds
        if battle and (moment["swing"] or 0) >= _HEAVY_SWING:
            times.append(moment["start"])
    return min(times)


class _Found(NamedTuple):
    cost: float
    """The win chance that goes with it."""
    measure: str
    time: float
    had: str
    theirs: str


def _largest(analysis: Analysis, player: Player, own: _Standing, level: str) -> list[Gap]:
    """One for each measure, and one for the tech."""
    largest: dict[str, Gap] = {}
    until = _undamaged(analysis, player, _ECONOMIC_LOSSES)
    fought = _undamaged(analysis, player, ("lost-fight",))
    for one in sorted((*_behind(analysis, player, own, until), *_late(own, until)), reverse=True):
        if one.measure == "army" and one.time > fought:
            continue
        if one.time > OPENING_SECONDS or own.mmr < EXPERT:
            text = f"{one.had}. {level} have {one.theirs}."
            largest.setdefault(one.measure, Gap(time=one.time, text=text))
    return list(largest.values())[:MOST_GAPS]


def _behind(analysis: Analysis, player: Player, own: _Standing, until: float) -> Iterator[_Found]:
    """Each gap when it first opened, at the cost that it grew to. One from losses is a moment."""
    marks = [
        m for m in _MARKS if 60 * m <= until and (60 * m > OPENING_SECONDS or own.mmr < EXPERT)
    ]
    state = analysis.state_at(60 * np.array(marks))
    for name in _AMOUNTS if own.macro else ("army", "upgrades"):
        curve, found = CURVES.index(name), []
        lost = state.of(player.number, _LOSSES[name]) if name in _LOSSES else np.zeros(len(marks))
        for minute, loss in zip(marks, lost, strict=True):
            value = own.play.curves[0, curve, minute - 1]
            low, typical, _ = own.curves[1, curve, minute - 1]
            if typical - value - loss / 2 >= max(LEAST[name], (typical - low) / 2):
                cost = (typical - value) * starter().worth[curve, minute - 1]
                had = f"At {minute}:00 you had {_amount(name, value)}"
                theirs = f"{round(typical, -2 * (name == 'army')):,.0f}"
                found.append(_Found(cost, name, 60.0 * minute, had, theirs))
        if found:
            yield found[0]._replace(cost=max(one.cost for one in found))


def _amount(name: str, value: float) -> str:
    """Such as "35 workers"."""
    if not value:
        return f"no {name}"
    return _AMOUNTS[name].format(value).removesuffix("s" * bool(value == 1))


def _late(own: _Standing, until: float) -> Iterator[_Found]:
    end = float(own.play.seconds[0])
    for place, (tech, time) in enumerate(zip(TECHS, own.play.techs[0].tolist(), strict=True)):
        _, typical, slow = own.techs[1, place]
        late = min(time, until) - typical
        wanted = own.macro or tech.serves
        # Where one in ten goes without it, being late may be a choice.
        if wanted and late >= (2 * LEAST["tech"] if np.isnan(slow) else LEAST["tech"]):
            if time < (typical + slow) / 2:
                continue
            had = f"Your {tech.name} finished at {clock(time)}" if time < end else ""
            had = had or f"At {clock(end)} you still had no {tech.name}"
            cost = -min(late, LATEST) * starter().tech_worth[place]
            name = "bases" if tech.economic else "tech"
            theirs = f"it by {clock(round(typical, -1))}"
            yield _Found(cost, name, float(round(typical)), had, theirs)
