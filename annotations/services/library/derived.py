"""What is computed from a replay has a version, and a job rebuilds it after an upgrade.

Stored action lists, people's work and admins' corrections are not derived, and are never touched.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import Q, QuerySet

from annotations.analysis.game import Analysis
from annotations.models import Project, Replay, ReplayData, StoredList
from annotations.replays import GAME_VERSION, Game, ReplayError, read_replay
from annotations.services import hooks
from annotations.services.errors import NotFound
from annotations.services.library import columns, facts, files
from annotations.services.lists import game_of
from annotations.services.projects import projects, tally
from annotations.services.stages import SaveWithLists, Stage, remind, skip_game_on_error

NOT_REREAD = (
    "This game's file is missing, or no longer reads as it did, so some of its facts may be out "
    "of date. If it is missing, upload it again."
)
OTHER_PLAYERS = (
    "Labelr now finds other players in this game than when it was imported, but stored action "
    "lists never change. To have it read rightly, delete the game and upload it again."
)
NOT_REBUILT = "Labelr could not analyse this game, so searches and tables leave it out."
_GAME = f"game:{GAME_VERSION}"


def stages() -> list[Stage]:
    """The stages that follow the reading of a game, in order. `upkeep` indexes its labels later."""
    return [facts.STAGE, *hooks.stages]


def _mark(stage: Stage) -> str:
    return f"{stage.name}:{stage.version}"


def version() -> str:
    return " ".join(sorted([_GAME, *map(_mark, stages())]))


def _given_up() -> str:
    """The mark of a failed rebuild. It holds the version, so that the next release tries again."""
    return f"failed {version()}"


def savers(game: Game, done: Sequence[str] = ()) -> list[SaveWithLists]:
    analysis = Analysis(game)
    return [stage.prepare(analysis) for stage in stages() if _mark(stage) not in done]


def outdated(project: Project) -> QuerySet[Replay]:
    # Not `exclude` alone, which no index serves.
    other = Q(project=project, derived__lt=version()) | Q(project=project, derived__gt=version())
    return Replay.objects.filter(other).exclude(derived=_given_up()).order_by()


def failed(project: Project) -> QuerySet[Replay]:
    """The replays that could not be rebuilt. They have no facts."""
    return Replay.objects.filter(project=project, derived=_given_up()).order_by()


def is_waiting(replay: Replay) -> bool:
    return replay.derived not in (version(), _given_up())


@dataclass(frozen=True)
class Rebuild:
    """How far a project's rebuild has come."""

    left: int
    total: int

    @property
    def done(self) -> int:
        return self.total - self.left


def waiting(project: Project) -> Rebuild | None:
    """The progress of the project's rebuild, whose job this queues. None if all is current."""
    if not (left := outdated(project).count()):
        return None
    remind(project)
    return Rebuild(left, project.replays.count())


def queue_outdated() -> None:
    """Queues the rebuild of each project that needs one."""
    for project in Project.objects.all():
        waiting(project)


def rebuild(project: Project, progress: Callable[[float], object] = lambda _: None) -> int:
    """Rebuilds the outdated replays, newest first, each in its own transaction. Counts them."""
    ids = sorted(outdated(project).values_list("id", flat=True), reverse=True)
    for done, replay_id in enumerate(ids):
        progress(done / len(ids))
        replay = Replay.objects.filter(id=replay_id).select_related("project").first()
        if not (replay and is_waiting(replay)):
            continue
        with skip_game_on_error(replay_id):
            renew(replay, [] if replay.derived.startswith("failed") else replay.derived.split())
            continue
        with transaction.atomic():
            projects.lock(project)
            facts.forget(list(StoredList.objects.filter(replay=replay_id)))
            warnings = list(dict.fromkeys([*replay.warnings, NOT_REBUILT]))
            Replay.objects.filter(id=replay_id).update(derived=_given_up(), warnings=warnings)
    return len(ids)


def renew(replay: Replay, done: Sequence[str] = ()) -> None:
    """Runs the stages whose marks are not `done`. A new reading of the file outdates them all."""
    reread = _GAME not in done
    try:
        game = _reread(game_of(replay)) if reread else game_of(replay)
    except ReplayData.DoesNotExist:
        return  # It was deleted meanwhile.
    to_save, content = savers(game, () if reread else done), game.to_bytes() if reread else None
    with transaction.atomic():
        projects.lock(replay.project)
        if not Replay.objects.filter(id=replay.id).update(derived=version()):
            return
        by_number = {row.player: row for row in replay.lists.all()}
        lists = [by_number[player.number] for player in game.players]
        if content:
            ReplayData.objects.filter(replay=replay).update(content=content)
            _store_reading(replay, game, lists)
        for save in to_save:
            save(lists)
    replay.derived = version()


def _store_reading(replay: Replay, game: Game, lists: Sequence[StoredList]) -> None:
    for row in lists:
        values = columns.of_list(game, row.player)
        if row.league == row.replay_league:
            values["league"] = values["replay_league"]
        replay.lists.filter(id=row.id).update(**values)
        vars(row).update(values)
    identities = {replay.identity, game.identity}
    values = columns.of_replay(game, replay.file_name)
    vars(replay).update(values, league=columns.highest_league(lists))
    columns.settle_map(replay)
    replay.save(update_fields=[*values, "league"])
    columns.settle_twins(replay.project, identities)
    tally.requeue(replay.project.replays.filter(identity__in=identities - {""}))


def _reread(stored: Game) -> Game:
    """The game as it reads today, with the players and action lists that it was stored with."""
    try:
        fresh = read_replay(files.read(stored.sha256))
    except (NotFound, ReplayError):
        fresh = None
    if fresh is None or _roster(fresh) != _roster(stored):
        why = OTHER_PLAYERS if fresh and fresh.sha256 == stored.sha256 else NOT_REREAD
        return replace(stored, warnings=tuple(dict.fromkeys([*stored.warnings, why])))
    pairs = list(zip(fresh.players, stored.players, strict=True))
    players = tuple(replace(new, actions=old.actions) for new, old in pairs)
    same_lists = all(new.actions.list_hash == old.actions.list_hash for new, old in pairs)
    # Lists whose names were unsure when they were stored stay unfit for training.
    standard = fresh.standard and (stored.standard or same_lists)
    return replace(fresh, players=players, standard=standard)


def _roster(game: Game) -> list[object]:
    return [game.sha256, *(player.number for player in game.players)]
