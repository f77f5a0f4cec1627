"""Leagues from a project's live model or the starter: for a game, a player or several files."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery

from annotations.models import Project, Replay, StoredList
from annotations.replays import LEAGUES, Game
from annotations.services.errors import Refused
from annotations.services.projects import projects
from models_ml.league.features import Features
from models_ml.league.history import Played, history
from models_ml.league.model import LeagueModel, starter
from models_ml.league.verdicts import Verdict, judge
from models_ml.models import ModelKind, ModelVersion
from models_ml.services import league_features, versions

KIND = ModelKind.LEAGUE.value
MAX_LISTED_GAMES = 100


def live(project: Project | None) -> ModelVersion | None:
    """None is the starter, which also serves where there is no project."""
    return versions.named(project, KIND)


def model_of(version: ModelVersion | None) -> tuple[LeagueModel, str]:
    """The model and its name. None is the starter."""
    model = versions.load(version, LeagueModel.from_bytes) if version else starter()
    return model, versions.name_of(version, KIND)


def judge_game(game: Game, version: ModelVersion | None) -> dict[int, Verdict]:
    return judge(game, *model_of(version))


def judge_stored(
    replay: Replay, version: ModelVersion | None, game: Game | None = None
) -> dict[int, Verdict]:
    """From stored features, and beside corrected leagues. A caller that has the game passes it."""
    game = game or Game.from_bytes(replay.data.content)
    by_number = {row.player: row for row in replay.lists.all()}
    lists = [by_number[player.number] for player in game.players]
    features = Features.from_bytes(b"".join(league_features.contents_of(lists)))
    return judge(game, *model_of(version), features, [row.league for row in lists])


def combine_games(
    games: Iterable[Game], player_name: str, version: ModelVersion | None
) -> dict[str, Any]:
    """Of the player with this name or handle; without one, of whoever is in most of the games."""
    parts = {game.sha256: [p for p in Played.all_in(game) if p.human] for game in games}.values()
    names = Counter(name for game in parts for name in {part.name for part in game})
    wanted = player_name.strip().casefold()
    if not wanted:
        commonest = names.most_common(2)
        if not commonest or (len(commonest) == 2 and commonest[0][1] == commonest[1][1]):
            raise _no_player("Name the player whose games these are.", names)
        wanted = commonest[0][0].casefold()
    matches = [
        [part for part in game if wanted in (part.name.casefold(), part.handle.casefold())]
        for game in parts
    ]
    if shared := next((found for found in matches if len(found) > 1), None):
        handles = " or ".join(part.handle for part in shared if part.handle) or "none is recorded"
        message = f"Two players of one game have that name. Give the handle instead: {handles}."
        raise Refused("ambiguous_player", message)
    if not any(matches):
        raise _no_player(f"Nobody in these games is called “{player_name[:60]}”.", names)
    result = history([found[0] for found in matches if found], *model_of(version))
    if absent := matches.count([]):
        result["warnings"].append(f"The player is not in {absent} of the {len(matches)} games.")
    return result


def _no_player(message: str, names: Counter[str]) -> Refused:
    listed = ", ".join(name for name, _ in names.most_common(8))
    return Refused("no_such_player", f"{message} The players include: {listed or 'nobody'}.")


def lists_of_player(stored_list: StoredList) -> QuerySet[StoredList]:
    """By the handle: names are shared and changed. Without one, this list stands alone."""
    lists = StoredList.objects.filter(project_id=stored_list.project_id)
    handle = stored_list.handle
    return lists.filter(handle=handle) if handle else lists.filter(id=stored_list.id)


def player_history(stored_list: StoredList) -> dict[str, Any]:
    """The newest games of this list's player in its project."""
    lists = lists_of_player(stored_list).select_related("replay")
    newest = lists.order_by(F("replay__played_at").desc(nulls_last=True), "-id")
    rows: Sequence[StoredList] = list(newest[:MAX_LISTED_GAMES])
    played = [
        Played(
            row.replay.sha256, row.list_hash, row.replay.played_at, row.replay.map_name,
            row.replay.mode, row.replay.standard, row.replay.loops, row.replay.loops_per_second,
            row.name, row.handle, row.race, row.human, row.result, row.league, content,
            row.replay_id, row.id,
        )
        for row, content in zip(rows, league_features.contents_of(rows), strict=True)
    ]  # fmt: skip
    return history(played, *model_of(live(stored_list.project))) | {"games_stored": lists.count()}


@transaction.atomic
def correct(*, stored_list: StoredList, league: str | None, all_games: bool = False) -> int:
    """Set the league that training learns from; None keeps the player out of it.

    Returns the number of lists changed. The file's own league is kept, for `restore`.
    """
    if league is not None and league not in LEAGUES:
        raise Refused("invalid", f"The league must be one of {', '.join(LEAGUES)}.")
    if not stored_list.human:
        raise Refused("computer", "A computer player has no league.")
    return _set(stored_list, LEAGUES.index(league) + 1 if league else None, all_games)


@transaction.atomic
def restore(*, stored_list: StoredList, all_games: bool = False) -> int:
    """Undo corrections: the league is again what each replay records."""
    return _set(stored_list, F("replay_league"), all_games)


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
