"""What a player usually does in each matchup, and what has beaten them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annotations.analysis.search.syntax import quoted
from annotations.services.players.career import Career, Opponent, OwnGame
from annotations.services.players.findings import ENOUGH, WinLoss, record_of

LAYERS = ("plan", "episodes")
Firsts = Mapping[int, Mapping[str, float]]
_MOST_BEATEN = 5
# In so few games, counts give each game's labels away.
_FEW_GAMES = 50


@dataclass(frozen=True)
class Usual:
    name: str
    query: str
    games: int
    out_of: int
    times: Sequence[float] = ()
    """For an episode: the median of when it first began and, from enough games, its quartiles."""


@dataclass(frozen=True)
class Tendencies:
    record: WinLoss
    games: int
    openings: list[Usual]
    plans: list[Usual]
    episodes: list[Usual]
    beaten_by: list[WinLoss]
    """The opponents' openings and plans that have at least an even record against the player."""


def may_show_labels(career: Career) -> bool:
    """Whether labels may be shown unasked: no work on them is blind, and none is submitted."""
    layers = [career.view.all_layers[name] for name in LAYERS]
    return not any(layer.blind_percent or layer.submissions.exists() for layer in layers)


def _first_times(career: Career, layer: str, ids: Sequence[int]) -> Firsts:
    """By list, when each label first began. It records no sighting."""
    return career.view.labels(layer).firsts(ids) if ids else {}


def record_sightings(career: Career, layer: str, ids: Sequence[int]) -> None:
    if ids:
        career.view.labels(layer).record_sightings(ids)


def plans_in(career: Career) -> dict[int, str]:
    """The plan of each of the main games that has one, by list id."""
    ids = [game.id for game in career.main]
    record_sightings(career, "plan", ids if len(ids) <= _FEW_GAMES else [])
    return {pk: plan for pk, own in _first_times(career, "plan", ids).items() for plan in own}


def by_matchup(
    career: Career, opponents: Mapping[int, Opponent], labelled: bool
) -> list[Tendencies]:
    """The player's tendencies, the commonest matchup first. `labelled` adds plans and episodes."""
    groups: dict[str, list[OwnGame]] = defaultdict(list)
    for game in career.main:
        if game.matchup and game.id in opponents:
            groups[game.matchup].append(game)
    ids = [game.id for games in groups.values() for game in games if labelled]
    few = [
        g.id for games in groups.values() if labelled and len(games) <= _FEW_GAMES for g in games
    ]
    plans = _first_times(career, "plan", [*ids, *(opponents[pk].id for pk in ids)])
    episodes = _first_times(career, "episodes", ids)
    record_sightings(career, "plan", [*few, *(opponents[pk].id for pk in few)])
    record_sightings(career, "episodes", few)

    found = []
    for matchup, games in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])):
        query = career.search(f"matchup:{matchup}", main=True)
        openings = Counter(game.opening for game in games if game.opening)
        planned, begun = ([own[g.id] for g in games if g.id in own] for own in (plans, episodes))
        faced = [("opening", opponents[game.id].opening, game) for game in games]
        faced += [("plan", plan, g) for g in games for plan in plans.get(opponents[g.id].id, ())]
        found.append(
            Tendencies(
                record_of(matchup, query, games),
                len(games),
                [
                    Usual(name, f"{query} opening:{quoted(name)}", count, len(games))
                    for name, count in openings.most_common()
                ],
                sorted(_usual(f"{query} plan", planned), key=lambda one: -one.games),
                sorted(_usual(f"{query} episode", begun), key=lambda one: one.times[0]),
                _beaten_by(query, faced),
            )
        )
    return found


def _beaten_by(query: str, faced: Iterable[tuple[str, str | None, OwnGame]]) -> list[WinLoss]:
    """The opponents' openings and plans that win at least half, the best record first."""
    results: dict[tuple[str, str], list[str]] = defaultdict(list)
    for field, name, game in faced:
        results[field, name or ""].append(game.result)
    found = [
        WinLoss(name, f"{query} vs.{field}:{quoted(name)}", own.count("loss"), own.count("win"))
        for (field, name), own in results.items()
        if name and "loss" in own
    ]
    return sorted((one for one in found if one.lead >= 0), key=lambda one: -one.lead)[:_MOST_BEATEN]


def _usual(field: str, games: Sequence[Mapping[str, float]]) -> list[Usual]:
    times = defaultdict(list)
    for firsts in games:
        for label, time in firsts.items():
            times[label].append(time)
    return [
        Usual(
            label,
            f"{field}:{quoted(label)}",
            len(began),
            len(games),
            np.percentile(began, [50, 25, 75] if len(began) >= ENOUGH else [50]).tolist(),
        )
        for label, began in times.items()
    ]
