"""Leagues from a project's live model or the starter: for a game, a player or several files."""

from collections import Counter
from collections.abc import Iterable, Sequence

from django.db.models import F

from annotations.analysis.game import Analysis
from annotations.models import Project, Replay, StoredList
from annotations.replays import Game
from annotations.services.errors import Refused
from annotations.services.library.leagues import lists_of_player
from models_ml.league.features import PlayerFeatures
from models_ml.league.history import Played, PlayerHistory, history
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


def judge_game(analysis: Analysis, version: ModelVersion | None) -> dict[int, Verdict]:
    return judge(analysis, *model_of(version))


def judge_stored(
    replay: Replay, version: ModelVersion | None, game: Game | None = None
) -> dict[int, Verdict]:
    """From stored features, and beside corrected leagues. A caller that has the game passes it."""
    game = game or Game.from_bytes(replay.data.content)
    by_number = {row.player: row for row in replay.lists.all()}
    lists = [by_number[player.number] for player in game.players]
    features = PlayerFeatures.from_bytes(b"".join(league_features.contents_of(lists)))
    return judge(game, *model_of(version), features, [row.league for row in lists])


def combine_games(
    games: Iterable[Game], player_name: str, version: ModelVersion | None
) -> PlayerHistory:
    """Of the player with this name or handle; without one, of whoever is in most of the games.

    A player is their handle, so their games under another name count too.
    """
    parts = {game.identity: [p for p in Played.all_in(game) if p.human] for game in games}.values()
    everyone = [part for game in parts for part in game]
    names = Counter(part.name for part in everyone)
    wanted = player_name.strip().casefold()
    if wanted:
        chosen = {_who(p) for p in everyone if wanted in (p.name.casefold(), p.handle.casefold())}
    else:
        commonest = Counter(who for game in parts for who in set(map(_who, game))).most_common(2)
        if not commonest or (len(commonest) == 2 and commonest[0][1] == commonest[1][1]):
            raise _no_player("Name the player whose games these are.", names)
        chosen = {commonest[0][0]}
    # An anonymised game has only the name.
    chosen |= {part.name.casefold() for part in everyone if _who(part) in chosen}
    matches = [[part for part in game if _who(part) in chosen] for game in parts]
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


def _who(part: Played) -> str:
    return (part.handle or part.name).casefold()


def _no_player(message: str, names: Counter[str]) -> Refused:
    listed = ", ".join(name for name, _ in names.most_common(8))
    return Refused("no_such_player", f"{message} The players include: {listed or 'nobody'}.")


def player_history(stored_list: StoredList) -> PlayerHistory:
    """The newest games of this list's player in its project."""
    lists = lists_of_player(stored_list).select_related("replay")
    lists = lists.filter(replay__twin_of=None) if stored_list.handle else lists
    newest = lists.order_by(F("replay__played_at").desc(nulls_last=True), "-id")
    rows: Sequence[StoredList] = list(newest[:MAX_LISTED_GAMES])
    played = [
        Played(
            row.replay.sha256, row.list_hash, row.replay.played_at, row.replay.map_name,
            row.replay.mode, row.replay.standard, row.replay.loops, row.replay.loops_per_second,
            row.name, row.handle, row.race, row.human, row.result, row.league, row.mmr, row.apm,
            content, row.replay_id, row.id,
        )
        for row, content in zip(rows, league_features.contents_of(rows), strict=True)
    ]  # fmt: skip
    found = history(played, *model_of(live(stored_list.project)))
    found["games_stored"] = lists.count()
    return found
