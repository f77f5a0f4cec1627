"""What a replay's row and its lists' rows say about the game, and keeping related rows in step."""

from collections import Counter
from collections.abc import Iterable, Sequence

from django.db.models import Count, Value
from django.db.models.functions import Concat, Left

from annotations.analysis.maps import map_key, map_names
from annotations.models import Project, Replay, StoredList
from annotations.replays import Game


def storable(text: str, length: int) -> str:
    """Text from a file, without what a database refuses: NUL, lone surrogates, excess length."""
    return text.replace("\0", "").encode(errors="replace").decode()[:length]


def of_replay(game: Game, file_name: str) -> dict[str, object]:
    words = [*(player.name for player in game.players), game.map_name, file_name]
    return {
        "version": game.version[:24],
        "build": game.build,
        "map_name": storable(game.map_name, 200),
        "map_in_file": storable(game.map_name, 200),
        "map_id": storable(map_key(game), 80),
        "map_in_english": game.map_name_english,
        "identity": game.identity,
        "mode": game.mode,
        "standard": game.standard,
        "scripted": game.scripted,
        "played_at": game.played_at,
        "loops": game.loops,
        "end_loop": game.end_loop,
        "loops_per_second": game.loops_per_second,
        "warnings": [storable(warning, 1000) for warning in game.warnings],
        "matchup": _matchup(game),
        "search_text": storable("\n".join(words).casefold(), Replay.SEARCHED_CHARACTERS),
    }


def _matchup(game: Game) -> str:
    """ "PvZ" for a duel, "2v2" for teams, and else the mode."""
    teams = [player.team for player in game.players]
    if game.mode in ("1v1", "computer", "archon") and len(teams) == 2:
        return "v".join(sorted(player.race[:1] or "?" for player in game.players))
    if game.mode == "team":
        return "v".join(map(str, sorted(map(teams.count, set(teams)), reverse=True)))
    return game.mode


def of_list(game: Game, number: int) -> dict[str, object]:
    player = game.player(number)
    others = [other for other in game.players if other is not player]
    return {
        "name": storable(player.name, 200),
        "folded_name": storable(player.name.casefold(), 200),
        "handle": storable(player.handle, 80),
        "race": storable(player.race, 16),
        "opponent_race": storable(others[0].race, 16) if len(others) == 1 else "",
        "human": player.human,
        "result": player.result,
        "replay_league": player.league,
        "mmr": player.mmr,
        "apm": player.apm,
    }


def highest_league(lists: Sequence[StoredList]) -> int | None:
    return max((row.league for row in lists if row.league), default=None)


def settle_map(replay: Replay) -> None:
    """Gives all games on a map one name. Call it under the project's lock, then save the replay."""
    others = Replay.objects.filter(project=replay.project_id).exclude(id=replay.id or 0).order_by()
    fields = ("map_id", "map_in_file", "map_in_english")
    own = (replay.map_id, replay.map_in_file, replay.map_in_english)
    alike = others.filter(**dict(zip(fields, own, strict=True))).values_list("map_name", flat=True)
    name = next(iter(alike[:1]), None)
    # Nearly always a game like this one is stored, and one more cannot change the outcome.
    if name is None or (replay.map_in_english and name != replay.map_in_file):
        stored = list(others.values_list(*fields, "map_name").annotate(Count("id")))
        games = Counter({own: 1})
        for row in stored:
            games[row[:3]] += row[4]
        names = map_names(games)
        for row in stored:
            if (name := names[row[:3]]) != row[3]:
                text = Concat("search_text", Value(f"\n{name.casefold()}"))
                others.filter(**dict(zip(fields, row[:3], strict=True))).update(
                    map_name=name, search_text=Left(text, Replay.SEARCHED_CHARACTERS)
                )
        name = names[own]
    if name != replay.map_name:
        longer = f"{replay.search_text}\n{name.casefold()}"
        replay.map_name, replay.search_text = name, longer[: Replay.SEARCHED_CHARACTERS]


def settle_twins(project: Project, identities: Iterable[str]) -> None:
    """Of the stored files of each game, the one whose annotation has gone furthest counts."""
    for identity in set(identities) - {""}:
        files = project.replays.filter(identity=identity)
        rows = list(files.values_list("id", "state", "twin_of"))
        if len(rows) > 1 or (rows and rows[0][2]):
            counted = max(rows, key=lambda row: (Replay.State.values.index(row[1]), -row[0]))[0]
            files.filter(id=counted).update(twin_of=None)
            files.exclude(id=counted).update(twin_of=counted)
