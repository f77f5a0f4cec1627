"""Everyone who played in a project. A person is a handle; without one, a game stands alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Case, Count, F, Max, Q, QuerySet, When, Window
from django.db.models.functions import RowNumber

from annotations.models import StoredList
from annotations.services.questions.view import ProjectView

ORDERS = {"games": None, "played": "replay__played_at", "mmr": "mmr"}
"""The column whose highest value ranks a person."""
Key = str | int
"""A handle, or the id of a list without one."""
_ALONE = Case(When(handle="", then="id"))


@dataclass(frozen=True)
class Person:
    """The name and league are those of the newest game, and the race is the most played."""

    list_id: int
    handle: str
    name: str
    race: str
    league: int | None
    last_played: datetime | None
    best_mmr: int | None
    best_race: str
    """Each race has its own MMR."""
    games: int
    wins: int
    losses: int


class Roster:
    """The people who ever had `name` in theirs, for a paginator."""

    def __init__(self, view: ProjectView, name: str, order: str) -> None:
        lists = self._everyone = view.lists().filter(human=True)
        if wanted := name.strip():
            named = Q(folded_name__contains=wanted.casefold()) | Q(handle=wanted.upper())
            handles = lists.filter(named).exclude(handle="").values("handle")
            lists = lists.filter(named | Q(handle__in=handles))
        self._lists, self._order = lists, order

    def __len__(self) -> int:
        counts = self._lists.aggregate(
            handles=Count("handle", distinct=True, filter=~Q(handle="")),
            alone=Count("id", filter=Q(handle="")),
        )
        return sum(counts.values())

    def __getitem__(self, part: slice) -> list[Person]:
        keys = self._keys(part.stop)[part]
        handles = self._everyone.filter(handle__in=[key for key in keys if isinstance(key, str)])
        alone = self._everyone.filter(id__in=[key for key in keys if isinstance(key, int)])
        people = {key: person for lists in (handles, alone) for key, person in _people(lists)}
        return [people[key] for key in keys if key in people]

    def _keys(self, count: int) -> list[Key]:
        """The first people in the order."""
        if column := ORDERS[self._order]:
            # A person's best row comes first, so no sum over everyone is needed.
            best_first = self._lists.order_by(F(column).desc(nulls_last=True), "-id")
            rows = best_first.values_list("handle", "id")
        else:
            people = self._lists.values("handle", alone=_ALONE).annotate(
                games=Count("id"), newest=Max("id")
            )
            rows = people.order_by("-games", "-newest").values_list("handle", "newest")[:count]
        found: dict[Key, None] = {}
        for handle, list_id in rows.iterator():
            found[handle or list_id] = None
            if len(found) == count:
                break
        return list(found)


def _people(lists: QuerySet[StoredList]) -> Iterator[tuple[Key, Person]]:
    by_race = lists.values("handle", "race", alone=_ALONE).annotate(
        games=Count("id"),
        wins=Count("id", filter=Q(result="win")),
        losses=Count("id", filter=Q(result="loss")),
        best_mmr=Max("mmr"),
    )
    races: dict[Key, list[Any]] = {}
    for row in by_race.order_by("-games", "race"):
        races.setdefault(row["handle"] or row["alone"], []).append(row)
    newest_first = [F("replay__played_at").desc(nulls_last=True), F("id").desc()]
    newest = lists.annotate(place=Window(RowNumber(), [F("handle"), _ALONE], newest_first))
    fields = ("handle", "id", "name", "league", "replay__played_at")
    for handle, list_id, name, league, played_at in newest.filter(place=1).values_list(*fields):
        if rows := races.get(handle or list_id):
            best = max(rows, key=lambda row: row["best_mmr"] or 0)
            totals = (sum(row[key] for row in rows) for key in ("games", "wins", "losses"))
            facts = rows[0]["race"], league, played_at, best["best_mmr"] or None, best["race"]
            yield handle or list_id, Person(list_id, handle, name, *facts, *totals)
