"""What is computed from a replay has a version, and a job rebuilds it after an upgrade.

Stored action lists, people's work and admins' corrections are not derived, and are never touched.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotations.analysis.game import Analysis
from annotations.models import Job, Project, Replay, ReplayData
from annotations.replays import GAME_VERSION, Game, ReplayError, read_replay
from annotations.services import hooks, jobs
from annotations.services.annotation import tally
from annotations.services.errors import NotFound
from annotations.services.library import columns, files
from annotations.services.library.lists import game_of
from annotations.services.projects import projects

log = logging.getLogger(__name__)

TASK = "annotations.rebuild"
REST_AFTER_FAILURE = timedelta(minutes=30)
NOT_REREAD = (
    "This game's file is missing, or no longer reads as it did, so some of its facts may be out "
    "of date. If it is missing, upload it again."
)


def version() -> str:
    parts = {"game": GAME_VERSION, **hooks.versions}
    return " ".join(f"{name}:{number}" for name, number in sorted(parts.items()))


def savers(game: Game) -> list[hooks.SaveWithLists]:
    analysis = Analysis(game)
    return [hook(analysis) for hook in hooks.on_import]


def outdated(project: Project) -> QuerySet[Replay]:
    # Not `exclude`, which no index serves.
    other = Q(project=project, derived__lt=version()) | Q(project=project, derived__gt=version())
    return Replay.objects.filter(other).order_by()


def is_waiting(replay: Replay) -> bool:
    return replay.derived != version()


@dataclass(frozen=True)
class Waiting:
    """How far a project's rebuild has come."""

    left: int
    total: int

    @property
    def done(self) -> int:
        return self.total - self.left


def waiting(project: Project) -> Waiting | None:
    """None if all is current. Otherwise this also sees to it that the job is queued."""
    if not (left := outdated(project).count()):
        return None
    queue_once(project, TASK, "Rebuild the games' facts")
    return Waiting(left, project.replays.count())


def queue_once(project: Project, task: str, title: str) -> None:
    """Unless it is under way, or has just failed or been cancelled."""
    stopped = Q(state__in=(Job.State.FAILED, Job.State.CANCELLED))
    stopped &= Q(finished_at__gt=timezone.now() - REST_AFTER_FAILURE)
    under_way = Q(state__in=jobs.UNFINISHED)
    if not project.jobs.filter(under_way | stopped, task=task).exists():
        jobs.enqueue(task=task, queue="analysis", title=title, project=project, payload={}, key="1")


def queue_outdated() -> None:
    """For a worker that starts."""
    for project in Project.objects.all():
        waiting(project)


def run(job: Job) -> dict[str, object]:
    assert job.project is not None
    return {"rebuilt": rebuild(job.project, partial(jobs.report, job))}


def rebuild(project: Project, progress: Callable[[float], object] = lambda _: None) -> int:
    """Newest first, each replay in its own transaction. Returns their number."""
    ids = sorted(outdated(project).values_list("id", flat=True), reverse=True)
    fault = None
    for done, replay_id in enumerate(ids):
        progress(done / len(ids))
        replay = Replay.objects.filter(id=replay_id).select_related("project").first()
        try:
            if replay and is_waiting(replay):
                renew(replay)
        except (ArithmeticError, LookupError, ValueError) as error:
            # One odd game must not keep all older ones waiting.
            log.exception("A replay's facts could not be rebuilt", extra={"replay": replay_id})
            fault = error
    if fault:
        raise fault
    return len(ids)


def renew(replay: Replay) -> None:
    """Reads the kept file again, and replaces all that was derived from it."""
    try:
        game = _reread(game_of(replay))
    except ReplayData.DoesNotExist:
        return  # It was deleted meanwhile.
    to_save, content = savers(game), game.to_bytes()
    values = columns.of_replay(game, replay.file_name) | {"derived": version()}
    with transaction.atomic():
        projects.lock(replay.project)
        if not ReplayData.objects.filter(replay=replay).update(content=content):
            return
        by_number = {row.player: row for row in replay.lists.all()}
        lists = [by_number[player.number] for player in game.players]
        for row in lists:
            facts = columns.of_list(game, row.player)
            if row.league == row.replay_league:
                facts["league"] = facts["replay_league"]
            replay.lists.filter(id=row.id).update(**facts)
            vars(row).update(facts)
        identities = {replay.identity, game.identity}
        vars(replay).update(values, league=columns.highest_league(lists))
        columns.settle_map(replay)
        replay.save(update_fields=[*values, "league"])
        columns.settle_twins(replay.project, identities)
        tally.requeue(replay.project.replays.filter(identity__in=identities - {""}))
        for save in to_save:
            save(lists)


def _reread(stored: Game) -> Game:
    """The game as it reads today, with the players and action lists that it was stored with."""
    try:
        fresh = read_replay(files.read(stored.sha256))
    except (NotFound, ReplayError):
        fresh = None
    if fresh is None or _roster(fresh) != _roster(stored):
        return replace(stored, warnings=tuple(dict.fromkeys([*stored.warnings, NOT_REREAD])))
    pairs = list(zip(fresh.players, stored.players, strict=True))
    players = tuple(replace(new, actions=old.actions) for new, old in pairs)
    same_lists = all(new.actions.list_hash == old.actions.list_hash for new, old in pairs)
    # Lists whose names were unsure when they were stored stay unfit for training.
    standard = fresh.standard and (stored.standard or same_lists)
    return replace(fresh, players=players, standard=standard)


def _roster(game: Game) -> list[object]:
    return [game.sha256, *(player.number for player in game.players)]
