"""Stores a replay in a project: its file, its facts and its action lists, once."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import PureWindowsPath

from django.db import IntegrityError, transaction

from annotations.analysis.search.vocabulary import folders_of
from annotations.models import ListData, Project, Replay, ReplayData, StoredList
from annotations.replays import Game, Player, ReplayError, read_replay
from annotations.services.errors import Refused
from annotations.services.library import columns, derived, files, leagues
from annotations.services.projects import projects, tally


@dataclass(frozen=True)
class Stored:
    replay: Replay
    created: bool
    twin: bool = False
    """The file was someone else's of the game that `replay` holds, and was not kept."""


def store_replay(*, project: Project, name: str, data: bytes) -> Stored:
    sha256 = hashlib.sha256(data).hexdigest()
    if replay := project.replays.filter(sha256=sha256).first():
        if files.keep(sha256, data):
            derived.renew(replay)
        return Stored(replay, created=False)
    try:
        game = read_replay(data)
    except ReplayError as error:
        raise Refused(error.code, error.message) from None
    if known := _known(project, game):
        return known

    # All the work comes before the transaction, which holds SQLite's only write lock.
    savers = derived.savers(game)
    file_name = columns.storable(PureWindowsPath(name).name, 255)
    replay = Replay(
        project=project,
        sha256=sha256,
        file_name=file_name,
        folders=columns.storable(folders_of(name), 255),
        derived=derived.version(),
        **columns.of_replay(game, file_name),
    )
    lists = [_list_row(replay, game, player) for player in game.players]
    game_bytes = game.to_bytes()
    list_bytes = [player.actions.to_bytes() for player in game.players]
    files.keep(sha256, data)
    try:
        with transaction.atomic():
            projects.lock(project)
            if known := _known(project, game):
                transaction.on_commit(partial(files.release, sha256))
                return known
            leagues.apply_corrections(project, lists)
            replay.league = columns.highest_league(lists)
            columns.settle_map(replay)
            replay.save()
            ReplayData.objects.create(replay=replay, content=game_bytes)
            StoredList.objects.bulk_create(lists)
            ListData.objects.bulk_create(
                ListData(stored_list=row, content=content)
                for row, content in zip(lists, list_bytes, strict=True)
            )
            tally.create_tasks(list(project.layers.all()), lists)
            for save in savers:
                save(lists)
    except IntegrityError:  # The project was deleted meanwhile.
        files.release(sha256)
        raise
    # Another project may have deleted its copy of this replay meanwhile; see `files.release`.
    files.keep(sha256, data)
    return Stored(replay, created=True)


def _known(project: Project, game: Game) -> Stored | None:
    """The same file, as a rival import may just have stored it, or else the twin that counts."""
    files_of_game = project.replays.filter(identity=game.identity)
    if not files_of_game.exists():  # Nearly always so, and quicker than asking for rows.
        return None
    same = files_of_game.filter(sha256=game.sha256).first()
    found = same or files_of_game.filter(twin_of=None).first()
    return Stored(found, created=False, twin=same is None) if found else None


def _list_row(replay: Replay, game: Game, player: Player) -> StoredList:
    return StoredList(
        project=replay.project,
        replay=replay,
        player=player.number,
        **columns.of_list(game, player.number),
        league=player.league,
        length=len(player.actions),
        raw_length=len(player.actions.raw),
        list_hash=player.actions.list_hash,
        reader_version=player.actions.reader_version,
    )
