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
LEAST = {"workers": 4, "bases": 1, "army": 500, "upgrades": 2, "tech": 30}
"""The smallest gap that is worth naming."""
_AMOUNTS = {
    "workers": "{:.0f} workers",
    "bases": "{:.0f} bases",
    "army": "an army worth {:,.0f}",
    "upgrades": "{:.0f} upgrades",
}
_MARKS = (4, 6, 8, 10)
_LAST_SECONDS = 60
"""The end of a game shows who lost it, and not how they play."""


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
    plan: int
    mmr: int
    curves: Floats
    """As (levels, `CURVES`, `MINUTES`, shares): at the player's own level, and at the next."""
    techs: Floats


def _standing(analysis: Analysis, player: Player, verdict: Verdict | None) -> _Standing | str:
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
        league = (verdict or judge(analysis)[player.number]).league
        if not (league and league["mmr"]):
            return "The replay records no MMR, and there is too little play to estimate one."
        mmr = league["mmr"]["estimate"]
    content, plan = analysis.part(plays.measure, player), plan_of(analysis, player)
    given = Plays.from_bytes(2 * content), [plan, plan], np.array([mmr, mmr + LEVEL])
    found = starter().at_minutes(*given), starter().tech_times(*given)
    return _Standing(Plays.from_bytes(content), plan, mmr, *found)


def plan_of(analysis: Analysis, player: Player) -> int:
    """An index into `PLANS`: by the analysis's labels where they name one, else by the starter."""
    layer = analysis.labels.get("plan")
    labelled = layer.players.get(player.number) if layer else None
    names = [span.label for span in labelled.segments()] if labelled is not None else []
    if not names or names[0] not in PLANS:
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
        Row(name, 60.0 * minute, round(values[c][m], 1), *usual[c][m], better[c][m][1])
        for c, name in enumerate(SHOWN)
        for m, minute in enumerate(MINUTES.tolist())
        if not np.isnan(values[c][m])
    ]
    for tech, time, usual, better in zip(TECHS, times, *own.techs.round(1).tolist(), strict=True):
        if not np.isnan([time, usual[1]]).any():
            value = round(time, 1) if np.isfinite(time) else np.nan
            found.append(Row(tech.name, np.nan, value, *usual, better[1]))
    return found


def of_player(
    analysis: Analysis, player: Player, verdict: Verdict | None = None
) -> PlayerBenchmarks:
    """`verdict` gives the MMR where the replay has none. By default it is the starter's."""
    own = _standing(analysis, player, verdict)
    if isinstance(own, str):
        return PlayerBenchmarks(
            level="", note=own, mmr=player.mmr, estimated=False, time=[], measures={}, gaps=[]
        )
    lasted = ~np.isnan(own.play.curves[0, 0])
    known = lasted & ~np.isnan(own.curves[1, 0, :, 1])
    common = starter().opened[own.play.opening[0]] >= ENOUGH_PLAYERS
    level = f"{better_players(own.mmr)} {'with this opening' if common else 'in this matchup'}"
    notes = ["Too few rated games have this opening, so the matchup stands in."] * (not common)
    if known.sum() < lasted.sum():
        notes.append(f"After {clock(60 * known.sum())} there are too few games like it to go by.")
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
        gaps=_largest(own, level),
    )


def better_players(mmr: float) -> str:
    if mmr + LEVEL < KNOTS[0]:
        return f"Players of about {KNOTS[0]:,} MMR"
    return f"Players {LEVEL} MMR above you" if mmr + LEVEL <= KNOTS[-1] else "The best players"


def _largest(own: _Standing, level: str) -> list[Gap]:
    """By the win chance that goes with each: one for each measure, and one for the tech."""
    largest: dict[str, tuple[float, str]] = {}
    for _, name, time, had, theirs in sorted((*_behind(own), *_late(own)), reverse=True):
        if name not in largest and (time > OPENING_SECONDS or own.mmr < EXPERT):
            largest[name] = time, f"{had}. {level} have {theirs}."
    return [Gap(time=time, text=text) for time, text in largest.values()][:MOST_GAPS]


_Found = Iterator[tuple[float, str, float, str, str]]
"""Each gap's cost, measure and time, and the words for the player and for the better ones."""


def _behind(own: _Standing) -> _Found:
    economic = PLANS[own.plan] == "MACRO"
    for name in _AMOUNTS if economic else ("army", "upgrades"):
        curve = CURVES.index(name)
        for minute in _MARKS:
            value = own.play.curves[0, curve, minute - 1]
            low, typical, _ = own.curves[1, curve, minute - 1]
            early = 60 * minute <= own.play.seconds[0] - _LAST_SECONDS
            if early and typical - value >= max(LEAST[name], (typical - low) / 2):
                cost = (typical - value) * starter().worth[curve, minute - 1]
                had = f"At {minute}:00 you had {amount(name, value)}"
                theirs = f"{round(typical, -2 * (name == 'army')):,.0f}"
                yield cost, name, 60.0 * minute, had, theirs


def amount(name: str, value: float) -> str:
    """Such as "35 workers"."""
    if not value:
        return f"no {name}"
    return _AMOUNTS[name].format(value).removesuffix("s" * bool(value == 1))


def _late(own: _Standing) -> _Found:
    end = float(own.play.seconds[0])
    for place, (tech, time) in enumerate(zip(TECHS, own.play.techs[0].tolist(), strict=True)):
        _, typical, slow = own.techs[1, place]
        late = min(time, end - _LAST_SECONDS) - typical
        wanted = PLANS[own.plan] == "MACRO" or not tech.economic
        # Where one in ten goes without it, being late may be a choice.
        if wanted and late >= (2 * LEAST["tech"] if np.isnan(slow) else LEAST["tech"]):
            if time < (typical + slow) / 2:
                continue
            had = f"Your {tech.name} finished at {clock(time)}" if time < end else ""
            had = had or f"At {clock(end)} you still had no {tech.name}"
            cost = -min(late, LATEST) * starter().tech_worth[place]
            name = "bases" if tech.economic else "tech"
            yield cost, name, float(round(typical)), had, f"it by {clock(round(typical, -1))}"
