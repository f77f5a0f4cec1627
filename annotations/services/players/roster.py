"""Everyone who played in a project. A person is a handle; without one, a game stands alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Case, Count, F, Max, Q, QuerySet, When, Window
from django.db.models.functions import RowNumber

from annotations.services.questions.view import ProjectView

ORDERS: dict[str, tuple[Any, str]] = {
    "games": ("-games", "-newest"),
    "played": (F("last_played").desc(nulls_last=True), "-newest"),
    "mmr": (F("best_mmr").desc(nulls_last=True), "-newest"),
}


@dataclass(frozen=True)
class Person:
    """The name, race and league are those of the newest game."""

    list_id: int
    name: str
    race: str
    league: int | None
    last_played: datetime | None
    best_mmr: int | None
    games: int
    wins: int
    losses: int


def totals(view: ProjectView, name: str, order: str) -> QuerySet[Any]:
    """A row for each person who ever had `name` in theirs. Give a page of them to `people`."""
    lists = view.lists().filter(human=True)
    if wanted := name.strip():
        named = Q(folded_name__contains=wanted.casefold()) | Q(handle=wanted.upper())
        handles = lists.filter(named).exclude(handle="").values("handle")
        lists = lists.filter(named | Q(handle__in=handles))
    rows = lists.values("handle", alone=Case(When(handle="", then="id"))).annotate(
        games=Count("id"),
        wins=Count("id", filter=Q(result="win")),
        losses=Count("id", filter=Q(result="loss")),
        best_mmr=Max("mmr"),
        newest=Max("id"),
    )
    if order == "played":
        rows = rows.annotate(last_played=Max("replay__played_at"))
    return rows.order_by(*ORDERS[order])


def people(view: ProjectView, rows: Sequence[Mapping[str, Any]]) -> list[Person]:
    handles = [row["handle"] for row in rows if row["handle"]]
    newest_first = [F("replay__played_at").desc(nulls_last=True), F("id").desc()]
    named = view.lists().filter(handle__in=handles)
    named = named.annotate(place=Window(RowNumber(), "handle", newest_first)).filter(place=1)
    alone = view.lists().filter(id__in=[row["alone"] for row in rows if row["alone"]])
    fields = ("handle", "id", "name", "race", "league", "replay__played_at")
    newest: dict[str | int, tuple[int, str, str, int | None, datetime | None]] = {
        row[0] or row[1]: row[1:] for lists in (named, alone) for row in lists.values_list(*fields)
    }
    return [
        Person(*newest[key], row["best_mmr"], row["games"], row["wins"], row["losses"])
        for row in rows
        if (key := row["handle"] or row["alone"]) in newest
    ]
