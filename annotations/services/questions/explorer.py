"""The opening explorer: what the players whom a search finds built next, and how it went."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from django.db.models import Count, QuerySet

from annotations.analysis import openings
from annotations.analysis.openings import BesideMedian, Builds, NextStep
from annotations.analysis.search.vocabulary import buildings_named
from annotations.models import PlayerFacts, PlayerMeasures, StoredList
from annotations.services.errors import Conflict, Refused
from annotations.services.library import definitions, facts
from annotations.services.questions.results import ExampleGame, examples
from annotations.services.questions.search import Search
from annotations.services.questions.view import Waiting, has

EXAMPLES = 6


@dataclass(frozen=True)
class Pairing:
    matchup: Annotated[str, "The player's race first, such as ZvT."]
    era: Annotated[int, "The starting workers."]
    games: int


@dataclass(frozen=True)
class NamedOpening:
    name: Annotated[str | None, "Null for the games that no definition fits."]
    games: int
    share: float
    win_rate: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Exploration:
    """The explorer's answer, from 1v1 games between people."""

    pairings: Annotated[list[Pairing], "What the search finds, the commonest first."]
    matchup: str | None
    era: int | None
    path: list[str]
    games: Annotated[int, "Those that began with the path."]
    next: list[NextStep]
    openings: list[NamedOpening]
    examples: list[ExampleGame]
    labels: Annotated[list[str], "Whose labels the search counted."]
    waiting: Waiting


def _found(search: Search) -> QuerySet[PlayerFacts]:
    view = search.view
    rows = PlayerFacts.objects.filter(project=view.project)
    if search.query.strip() or view.rebuilding:
        return rows.filter(has(view.current(search.lists()), "stored_list_id", "id"))
    twins = StoredList.objects.filter(replay__twin_of__gt=0)
    return rows.filter(~has(twins, "stored_list_id", "id"))


def _builds(search: Search, records: Sequence[bytes | memoryview]) -> Builds:
    table = np.frombuffer(b"".join(records), facts.STEPS)
    known = search.view.project.fact_names.filter(text__startswith=facts.STEP).order_by("id")
    names = {0: ""} | dict(known.values_list("id", "text"))
    return Builds(
        words=[text.removeprefix(facts.STEP) for text in names.values()],
        names=np.searchsorted(list(names), table["names"]),
        times=table["times"].astype(float),
        won=table["won"].astype(float),
        people=table["person"],
    )


def explore(
    search: Search, matchup: str = "", era: int | None = None, path: Sequence[str] = ()
) -> Exploration:
    """What was built after `path`. The match-up and era are by default the commonest."""
    found = _found(search)
    counts = found.filter(matchup__gt="").values_list("matchup", "era").annotate(games=Count("*"))
    pairings = sorted((Pairing(*row) for row in counts), key=lambda p: (-p.games, p.matchup))
    fitting = (p for p in pairings if matchup in ("", p.matchup) and era in (None, p.era))
    chosen = next(fitting, None)
    games = found.filter(matchup=chosen.matchup, era=chosen.era) if chosen else found.none()
    rows = list(games.values_list("pk", "opening", "steps"))
    builds = _builds(search, [row[2] for row in rows])
    try:
        path = buildings_named(path, builds.words)
    except ValueError as error:
        raise Refused("invalid", f"path: {error} Repeat `path` for each building.") from None
    here = openings.following(builds, path) if path else np.arange(len(rows))
    by_name = defaultdict(list)
    for place in here.tolist():
        by_name[rows[place][1]].append(place)
    named = [
        NamedOpening(
            name or None,
            len(places),
            len(places) / len(here),
            *openings.win_rate(builds.won[places], builds.people[places]),
        )
        for name, places in by_name.items()
    ]
    newest = sorted(here.tolist(), key=lambda place: rows[place][0])[-EXAMPLES:][::-1]
    times = {rows[p][0]: round(builds.times[p, len(path) - 1], 1) if path else None for p in newest}
    search.record_sightings(list(times))
    return Exploration(
        pairings=pairings,
        matchup=chosen.matchup if chosen else matchup or None,
        era=chosen.era if chosen else era,
        path=path,
        games=len(here),
        next=openings.next_steps(builds, path),
        openings=sorted(named, key=lambda one: (one.name is None, -one.games, one.name)),
        examples=list(examples(times).values()),
        labels=search.view.label_sources(),
        waiting=search.view.waiting,
    )


@dataclass(frozen=True)
class BuildBeside:
    """One player's first buildings, and a group's in the same match-up and era."""

    opening: str | None
    matchup: str
    era: int
    games: Annotated[int, "Of the group, without this game."]
    steps: list[BesideMedian]


def beside(stored_list: StoredList, group: Search) -> BuildBeside:
    current = group.view.current(StoredList.objects.filter(id=stored_list.id))
    if not (own := PlayerFacts.objects.filter(stored_list__in=current).first()):
        raise Conflict("not_indexed", "This game waits to be read again. Try again in a while.")
    if not own.matchup:
        raise Refused("not_1v1", "Builds are compared only in 1v1 games between people.")
    same_game = list(stored_list.replay.lists.values_list("id", flat=True))
    rows = _found(group).filter(matchup=own.matchup, era=own.era).exclude(pk__in=same_game)
    builds = _builds(group, list(rows.values_list("steps", flat=True)))
    steps, _ = definitions.unpack_build(PlayerMeasures.objects.get(pk=own.pk).build)
    return BuildBeside(
        opening=own.opening or None,
        matchup=own.matchup,
        era=own.era,
        games=len(builds.names),
        steps=openings.beside_median(steps, builds),
    )


def table(result: Exploration) -> Iterator[Sequence[object]]:
    columns = ("name", "games", "share", "time", "early", "late", "win_rate", "low", "high")
    about = (result.matchup, result.era, " > ".join(result.path))
    yield ("matchup", "era", "path", "kind", *columns, "labels")
    for kind, rows in (("next", map(dict, result.next)), ("opening", map(vars, result.openings))):
        for row in rows:
            yield (*about, kind, *map(row.get, columns), "; ".join(result.labels))
