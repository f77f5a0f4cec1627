"""An admin's corrections of the league that a replay records for a player."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery

from annotations.models import Project, Replay, StoredList
from annotations.replays import LEAGUES
from annotations.services.errors import Refused
from annotations.services.projects import projects


def lists_of_player(stored_list: StoredList) -> QuerySet[StoredList]:
    """By the handle: names are shared and changed. Without one, this list stands alone."""
    lists = StoredList.objects.filter(project_id=stored_list.project_id)
    handle = stored_list.handle
    return lists.filter(handle=handle) if handle else lists.filter(id=stored_list.id)


@transaction.atomic
def correct(*, stored_list: StoredList, league: str | None, all_games: bool = False) -> int:
    """Set the league that training learns from; None keeps the player out of it.

    `all_games` also covers those that are imported later. Returns the number of lists changed.
    The file's own league is kept, for `restore`.
    """
    if league is not None and league not in LEAGUES:
        raise Refused("invalid", f"The league must be one of {', '.join(LEAGUES)}.")
    if not stored_list.human:
        raise Refused("computer", "A computer player has no league.")
    number = LEAGUES.index(league) + 1 if league else None
    changed = _set(stored_list, number, all_games)
    if all_games and stored_list.handle:
        corrections = stored_list.project.league_corrections
        corrections.update_or_create(handle=stored_list.handle, defaults={"league": number})
    return changed


@transaction.atomic
def restore(*, stored_list: StoredList, all_games: bool = False) -> int:
    """Undo corrections: the league is again what each replay records."""
    changed = _set(stored_list, F("replay_league"), all_games)
    if all_games:
        stored_list.project.league_corrections.filter(handle=stored_list.handle).delete()
    return changed


def apply_corrections(project: Project, new: Sequence[StoredList]) -> None:
    """To lists that are about to be stored, under the project's lock."""
    found = project.league_corrections.filter(handle__in=[row.handle for row in new])
    leagues = dict(found.values_list("handle", "league"))
    for row in new:
        row.league = leagues.get(row.handle, row.league)


def _set(stored_list: StoredList, league: int | F | None, all_games: bool) -> int:
    projects.lock(stored_list.project)
    lists = lists_of_player(stored_list)
    lists = lists if all_games else lists.filter(id=stored_list.id)
    changed = lists.update(league=league)
    ranked = StoredList.objects.filter(replay=OuterRef("id"), league__isnull=False)
    highest = Subquery(ranked.order_by("-league").values("league")[:1])
    Replay.objects.filter(id__in=lists.values("replay_id")).update(league=highest)
    stored_list.refresh_from_db(fields=["league"])
    return changed
