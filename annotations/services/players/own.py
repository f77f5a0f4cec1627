"""Which player a member is, and whether the project annotates. These choose the home page."""

from collections import Counter

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count

from annotations.models import Annotation, Project, StoredList, Submission
from annotations.models.notes import OwnHandle
from annotations.services.errors import Refused
from annotations.services.projects import projects

_FEWEST_GAMES = 3
_NEWEST_LISTS = 200


def handle_of(user: User, project: Project) -> str | None:
    """The member's own handle: empty if they are none of the players, None until they answer."""
    answers = OwnHandle.objects.filter(project=project, user=user)
    return answers.values_list("handle", flat=True).first()


def list_of(project: Project, handle: str | None) -> StoredList | None:
    """The last added of a handle's lists."""
    # Asked for the last id, SQLite would walk through the whole project instead of the handle's.
    ids = project.lists.filter(handle=handle).order_by().values_list("id", flat=True)
    return project.lists.filter(id=max(ids)).first() if handle and ids else None


def candidates(user: User, project: Project) -> list[StoredList]:
    """Until the member has answered, a list of each player who is in most of the games."""
    if handle_of(user, project) is not None:
        return []
    # Whoever is in most games is in some of the newest, which spares a count of everyone.
    newest = project.lists.order_by("-id").values_list("handle", flat=True)[:_NEWEST_LISTS]
    frequent = [handle for handle, _ in Counter(filter(None, newest)).most_common(2)]
    lists = project.lists.filter(handle__in=frequent).order_by("handle")
    counts = lists.values_list("handle").annotate(games=Count("id"))
    least = max(_FEWEST_GAMES, project.replays.count() // 2 + 1)
    found = (list_of(project, handle) for handle, games in counts if games >= least)
    return [row for row in found if row]


@transaction.atomic
def answer(*, user: User, project: Project, handle: str) -> None:
    """Stores which player the member is. An empty handle says that they are none of them."""
    projects.lock(project)
    if handle and not (handle.isprintable() and list_of(project, handle)):
        raise Refused("no_such_player", "This project has no game of that player.")
    OwnHandle.objects.update_or_create(project=project, user=user, defaults={"handle": handle})


def annotates(project: Project) -> bool:
    """Whether it asks for blind work, or anybody has opened, been given or imported any work."""
    return (
        project.layers.filter(blind_percent__gt=0).exists()
        or Annotation.objects.filter(layer__project=project).exists()
        or Submission.objects.filter(layer__project=project).exists()
    )
