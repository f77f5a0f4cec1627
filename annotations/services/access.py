"""Who may reach what. Outside a project, its things do not seem to exist."""

from typing import TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from annotations.models import Membership, Project, Replay, StoredList
from annotations.services.errors import Forbidden, NotFound

Visitor = User | AnonymousUser
Thing = TypeVar("Thing", Project, Replay, StoredList)


def projects_of(user: Visitor, admin: bool = False) -> QuerySet[Project]:
    """The projects that the user is in, or with `admin`, runs. A site admin runs them all."""
    if user.is_superuser:
        return Project.objects.all()
    memberships = Membership.objects.filter(user_id=user.pk or 0)
    if admin:
        memberships = memberships.filter(role=Membership.Role.ADMIN)
    return Project.objects.filter(id__in=memberships.values("project_id"))


def admin_of(user: Visitor) -> list[int]:
    """The ids of the projects that the user runs."""
    return list(projects_of(user, admin=True).values_list("id", flat=True))


def is_admin(user: Visitor, project: Project) -> bool:
    return user.is_superuser or projects_of(user, admin=True).filter(id=project.id).exists()


def require_admin(user: Visitor, project: Project) -> None:
    if not is_admin(user, project):
        raise Forbidden("admins_only", "Only the project's admins may do this.")


def require_site_admin(user: Visitor) -> None:
    if not user.is_superuser:
        raise Forbidden("admins_only", "Only a site admin may do this.")


def project_for(user: Visitor, project_id: int, admin: bool = False) -> Project:
    return _allowed(user, projects_of(user).filter(id=project_id).first(), "project", admin)


def project_named(user: Visitor, name: str, admin: bool = False) -> Project:
    """Addresses name a project by its id, so that is taken too."""
    found = projects_of(user).filter(name=name).first()
    if found is None and name.isdecimal() and len(name) < 18:
        return project_for(user, int(name), admin)
    return _allowed(user, found, "project", admin)


def replay_for(user: Visitor, replay_id: int, admin: bool = False) -> Replay:
    found = Replay.objects.filter(id=replay_id, project__in=projects_of(user))
    return _allowed(user, found.select_related("project").first(), "replay", admin)


def list_for(user: Visitor, list_id: int, admin: bool = False) -> StoredList:
    found = StoredList.objects.filter(id=list_id, project__in=projects_of(user))
    return _allowed(user, found.select_related("project", "replay").first(), "list", admin)


def _allowed(user: Visitor, found: Thing | None, what: str, admin: bool) -> Thing:
    if found is None:
        where = "it" if what == "project" else "its project"
        raise NotFound("not_found", f"There is no such {what}, or you are not in {where}.")
    if admin:
        require_admin(user, found if isinstance(found, Project) else found.project)
    return found


def people(project: Project) -> QuerySet[User]:
    """Everyone who can work in the project: its members, and the site's admins."""
    inside = Q(id__in=project.memberships.values("user")) | Q(is_superuser=True)
    return User.objects.filter(inside, is_active=True).order_by("username")
