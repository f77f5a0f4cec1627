"""What a player usually does in each matchup: openings, plans, and when episodes first begin."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annotations.analysis.search.syntax import quoted
from annotations.services.players.career import Career, OwnGame
from annotations.services.players.findings import ENOUGH, WinLoss, record_of

LAYERS = ("plan", "episodes")
_MOST_OPENINGS = 4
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


def harmless(career: Career) -> bool:
    """Whether showing labels unasked can spoil nothing: no work is blind, and none is done."""
    layers = [career.view.all_layers[name] for name in LAYERS if name in career.view.all_layers]
    return not any(layer.blind_percent or layer.submissions.exists() for layer in layers)


def by_matchup(career: Career, labelled: bool) -> list[Tendencies]:
    """The commonest matchup first. Plans and episodes need `labelled`, and pass the gate."""
    groups: dict[str, list[OwnGame]] = defaultdict(list)
    for game in career.current:
        if game.matchup:
            groups[game.matchup].append(game)
    ids = [game.id for games in groups.values() for game in games]
    few = [game.id for games in groups.values() if len(games) <= _FEW_GAMES for game in games]
    firsts: dict[str, Mapping[int, Mapping[str, float]]] = {name: {} for name in LAYERS}
    for name in LAYERS:
        if labelled and ids and name in career.view.all_layers:
            firsts[name] = career.view.labels(name).firsts(ids)
            if few:
                career.view.labels(name).show(few)

    found = []
    for matchup, games in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])):
        query = career.search(f"matchup:{matchup}", current=True)
        openings = Counter(game.opening for game in games if game.opening)
        plans, episodes = ([firsts[n][g.id] for g in games if g.id in firsts[n]] for n in LAYERS)
        found.append(
            Tendencies(
                record_of(matchup, query, games),
                len(games),
                [
                    Usual(name, f"{query} opening:{quoted(name)}", count, len(games))
                    for name, count in openings.most_common(_MOST_OPENINGS)
                ],
                sorted(_usual(f"{query} plan", plans), key=lambda one: -one.games),
                sorted(_usual(f"{query} episode", episodes), key=lambda one: one.times[0]),
            )
        )
    return found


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
