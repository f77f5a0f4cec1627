"""Who is in a project, and in which role."""

from django.contrib.auth.models import User
from django.db import transaction

from annotations.models import Annotation, Membership, Project
from annotations.services.annotation import drafts
from annotations.services.errors import Conflict, NotFound, Refused
from annotations.services.projects import projects


def membership_in(project: Project, user_id: int) -> Membership:
    if found := project.memberships.select_related("user").filter(user=user_id).first():
        return found
    raise NotFound("not_found", "That person is not in this project.")


def join(*, project: Project, user: User, role: str = Membership.Role.ANNOTATOR) -> Membership:
    """Add the person. Someone who is in already may gain a role this way, but never lose one."""
    membership, _ = project.memberships.get_or_create(user=user, defaults={"role": role})
    if role == Membership.Role.ADMIN != membership.role:
        membership.role = role
        membership.save()
    return membership


@transaction.atomic
def set_role(*, membership: Membership, role: str, shown: str = "") -> Membership:
    """`shown` is the role that the admin saw them in."""
    if role not in Membership.Role.values:
        raise Refused("invalid", "The role must be annotator or admin.")
    _catch_up(membership, (shown, role) if shown else ())
    if role != Membership.Role.ADMIN:
        _step_down(membership)
    membership.role = role
    membership.save()
    return membership


@transaction.atomic
def remove(*, membership: Membership, shown: str = "") -> None:
    """Take the person out. Their work stays, and the lists that they hold go back to the queue."""
    _catch_up(membership, (shown,) if shown else ())
    _step_down(membership)
    theirs = Annotation.objects.filter(layer__project=membership.project, author=membership.user)
    drafts.release(theirs)
    membership.delete()


def _catch_up(membership: Membership, expected: tuple[str, ...]) -> None:
    projects.lock(membership.project)
    membership.role = membership_in(membership.project, membership.user_id).role
    if expected and membership.role not in expected:
        message = f"{membership.user} has become an {membership.role} since your page was loaded."
        raise Conflict("stale_version", f"{message} Nothing was changed.")


def _step_down(leaving: Membership) -> None:
    if leaving.user.is_superuser:
        raise Conflict(
            "site_admin",
            f"{leaving.user} is a site admin, and so runs every project. To end that, run "
            f"`labelr user demote {leaving.user}` on the server.",
        )
    if leaving.role != Membership.Role.ADMIN:
        return
    others = leaving.project.memberships.filter(role=Membership.Role.ADMIN).exclude(id=leaving.id)
    if not (others.exists() or User.objects.filter(is_superuser=True).exists()):
        raise Refused("last_admin", "The project needs an admin. Make someone else one first.")
    # They may hold any of these links, and could come back through it.
    leaving.project.invitations.all().delete()
