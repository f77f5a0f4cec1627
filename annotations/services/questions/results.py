"""A search's players' games as plain rows, for the API, downloads and the command."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from django.db.models import F, Value
from django.db.models.functions import Coalesce, NullIf

from annotations.models import StoredList
from annotations.replays import league_name
from annotations.services.id_sets import among
from annotations.services.projects.tally import batches
from annotations.services.questions.search import Found, Reason

COLUMNS = (
    *("replay", "player", "name", "race", "opponent_race", "result", "league", "mmr", "apm"),
    *("opening", "map", "version", "played_at", "seconds", "file"),
)
_SOURCES: dict[str, Any] = {
    "list_id": "id",
    **{name: name for name in ("replay_id", "player", "name", "race", "result", "league", "mmr")},
    "opponent_race": NullIf("opponent_race", Value("")),
    "apm": Coalesce("player_facts__apm", "apm"),
    "opening": NullIf("player_facts__opening", Value("")),
    "replay": "replay__sha256",
    "map": "replay__map_name",
    "version": "replay__version",
    "played_at": "replay__played_at",
    "seconds": F("replay__loops") / F("replay__loops_per_second"),
    "file": "replay__file_name",
}


@dataclass(frozen=True)
class FoundGame:
    """One player's game that a search found."""

    list_id: int
    replay_id: int
    replay: Annotated[str, "The file's SHA-256."]
    player: Annotated[int, "The game's own player number."]
    name: str
    race: str
    opponent_race: str | None
    result: str
    league: str | None
    mmr: int | None
    apm: int | None
    opening: str | None
    map: str
    version: str
    played_at: datetime | None
    seconds: float
    file: str
    reasons: list[Reason]


@dataclass(frozen=True)
class ExampleGame:
    """One player's game to look at."""

    list_id: int
    replay_id: int
    name: str
    map: str
    result: str
    time: Annotated[float | None, "When to look, if at one time."]


def examples(times: Mapping[int, float | None]) -> dict[int, ExampleGame]:
    """An example for each of these lists, with its time to look at, in the same order."""
    fields = ("id", "replay", "name", "replay__map_name", "result")
    rows = StoredList.objects.filter(id__in=among(times)).values_list(*fields)
    found = {
        list_id: ExampleGame(list_id, replay_id, name, map_name, result, times[list_id])
        for list_id, replay_id, name, map_name, result in rows
    }
    return {list_id: found[list_id] for list_id in times if list_id in found}


def found_games(found: Found) -> Iterator[FoundGame]:
    for batch in batches(found.shown):
        rows = StoredList.objects.filter(id__in=batch).values_list(*_SOURCES.values())
        by_id = {row[0]: dict(zip(_SOURCES, row, strict=True)) for row in rows}
        reasons = found.reasons(batch)
        for one in filter(None, map(by_id.get, batch)):
            one |= {"league": league_name(one["league"]), "seconds": round(one["seconds"], 2)}
            yield FoundGame(**one, reasons=reasons[one["list_id"]])


def table(found: Found) -> Iterator[Sequence[object]]:
    yield (*COLUMNS, "why", "labels")
    for game in found_games(found):
        values = (getattr(game, column) for column in COLUMNS)
        yield (
            *(value.isoformat() if isinstance(value, datetime) else value for value in values),
            ", ".join(reason.text for reason in game.reasons),
            ", ".join(dict.fromkeys(reason.source for reason in game.reasons if reason.source)),
        )
