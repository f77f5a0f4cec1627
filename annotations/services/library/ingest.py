"""Stores a replay in a project: its file, its facts and its action lists, once."""

import hashlib
import random
from dataclasses import dataclass
from pathlib import PureWindowsPath

from django.db import IntegrityError, transaction

from annotations.models import ListData, Project, Replay, ReplayData, StoredList
from annotations.replays import Game, Player, ReplayError, read_replay
from annotations.services import hooks
from annotations.services.errors import Refused
from annotations.services.library import files

# The queue leaves out lists shorter than this: someone who left at once.
MIN_QUEUED_ACTIONS = 5


@dataclass(frozen=True)
class Stored:
    replay: Replay
    created: bool


def store_replay(*, project: Project, name: str, data: bytes) -> Stored:
    sha256 = hashlib.sha256(data).hexdigest()
    known = project.replays.filter(sha256=sha256)
    if replay := known.first():
        files.keep(sha256, data)
        return Stored(replay, created=False)
    try:
        game = read_replay(data)
    except ReplayError as error:
        raise Refused(error.code, error.message) from None

    # All the work comes before the transaction, which holds SQLite's only write lock.
    savers = [hook(game) for hook in hooks.on_import]
    replay = _replay_row(project, name, game)
    lists = [_list_row(replay, player) for player in game.players]
    game_bytes = game.to_bytes()
    list_bytes = [player.actions.to_bytes() for player in game.players]
    files.keep(sha256, data)
    try:
        with transaction.atomic():
            replay.save()
            ReplayData.objects.create(replay=replay, content=game_bytes)
            StoredList.objects.bulk_create(lists)
            ListData.objects.bulk_create(
                ListData(stored_list=row, content=content)
                for row, content in zip(lists, list_bytes, strict=True)
            )
            for save in savers:
                save(lists)
    except IntegrityError:
        if rival := known.first():
            return Stored(rival, created=False)
        raise
    # Another project may have deleted its copy of this replay meanwhile; see `files.release`.
    files.keep(sha256, data)
    return Stored(replay, created=True)


def storable(text: str, length: int) -> str:
    """Text from a file, without what a database refuses: NUL, lone surrogates, excess length."""
    return text.replace("\0", "").encode(errors="replace").decode()[:length]


def _replay_row(project: Project, name: str, game: Game) -> Replay:
    file_name = storable(PureWindowsPath(name).name, 255)
    words = [*(player.name for player in game.players), game.map_name, file_name]
    return Replay(
        project=project,
        sha256=game.sha256,
        file_name=file_name,
        version=game.version[:24],
        build=game.build,
        map_name=storable(game.map_name, 200),
        mode=game.mode,
        standard=game.standard,
        scripted=game.scripted,
        played_at=game.played_at,
        loops=game.loops,
        loops_per_second=game.loops_per_second,
        warnings=[storable(warning, 1000) for warning in game.warnings],
        matchup=_matchup(game),
        league=max((player.league for player in game.players if player.league), default=None),
        search_text=storable("\n".join(words).casefold(), Replay.SEARCHED_CHARACTERS),
    )


def _matchup(game: Game) -> str:
    """ "PvZ" for a duel, "2v2" for teams, and else the mode."""
    teams = [player.team for player in game.players]
    if game.mode in ("1v1", "computer", "archon") and len(teams) == 2:
        return "v".join(sorted(player.race[:1] or "?" for player in game.players))
    if game.mode == "team":
        return "v".join(map(str, sorted(map(teams.count, set(teams)), reverse=True)))
    return game.mode


def _list_row(replay: Replay, player: Player) -> StoredList:
    draws = random.Random(f"{replay.sha256}/{player.number}")
    return StoredList(
        project=replay.project,
        replay=replay,
        player=player.number,
        name=storable(player.name, 200),
        handle=storable(player.handle, 80),
        race=storable(player.race, 16),
        human=player.human,
        result=player.result,
        replay_league=player.league,
        league=player.league,
        length=len(player.actions),
        raw_length=len(player.actions.raw),
        list_hash=player.actions.list_hash,
        reader_version=player.actions.reader_version,
        overlap_draw=int(draws.random() * 100),
        blind_draw=int(draws.random() * 100),
        queued=replay.standard and len(player.actions) >= MIN_QUEUED_ACTIONS,
    )
