"""Accounts, and the one-time links that create them or reset their passwords."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from annotations.models import Invitation, Membership, Project, Vouch
from annotations.services import access
from annotations.services.accounts import members, tokens
from annotations.services.errors import Conflict, Forbidden, NotFound, Refused
from annotations.services.projects import projects
from annotations.services.validation import validate

INVITATION_DAYS = 7


def create_user(*, name: str, password: str | None, site_admin: bool = False) -> User:
    """Without a password, the account can use tokens but cannot log in."""
    user = User(username=User.normalize_username(name), is_superuser=site_admin)
    user.set_password(password)
    return save_new(user)


@transaction.atomic
def save_new(user: User) -> User:
    # No constraint keeps "Ada" from "ada", so those who take a name queue up at one fixed row.
    ContentType.objects.select_for_update(no_key=True).filter(model="user").first()
    check_new_name(user.username)
    user.save()
    return user


def check_new_name(name: str) -> None:
    validate(User(username=name), "username")
    # Not `iexact`, with which SQLite tells "Zoë" from "ZOË". An import does not.
    for taken in User.objects.values_list("username", flat=True):
        if taken.casefold() == name.casefold():
            raise Conflict("name_taken", f"There is already an account named {taken!r}.")


def user_named(name: str) -> User:
    if user := User.objects.filter(username=name).first():
        return user
    raise NotFound("not_found", f"There is no account named {name!r}. See `labelr user add`.")


def vouch_for(user: User) -> None:
    Vouch.objects.get_or_create(user=user)


def may_be_a_strangers(user: User) -> bool:
    """A project's admin can make an account of any name, and enter those of their members."""
    can_be_entered = user.has_usable_password() or tokens.tokens_of(user).exists()
    return can_be_entered and not (user.is_superuser or Vouch.objects.filter(user=user).exists())


@transaction.atomic
def demote(*, user: User) -> None:
    """Ends someone's time as a site admin. They keep their roles in their own projects."""
    admins = list(User.objects.select_for_update().filter(is_superuser=True).order_by("pk"))
    if user not in admins:
        raise Refused("invalid", f"{user} is not a site admin.")
    if not any(each.has_usable_password() for each in admins if each != user):
        message = (
            "The site needs an admin who can log in. First run `labelr user add NAME --admin`."
        )
        raise Refused("last_admin", message)
    User.objects.filter(pk=user.pk).update(is_superuser=False)
    # They may hold any of these links, and could come back through it.
    Invitation.objects.all().delete()


def _admin_can_log_in() -> bool:
    return any(user.has_usable_password() for user in User.objects.filter(is_superuser=True))


@transaction.atomic
def first_admin_path() -> str | None:
    """A fresh link that creates the site's admin, or None once there is one who can log in."""
    if _admin_can_log_in():
        return None
    return invite(project=None, role=Membership.Role.ADMIN)


def invite(*, project: Project | None, role: str, token: str = "") -> str:
    """A new invitation's path. Only the token's hash is kept, so it is shown just once.

    Given a `token` that it has had before, it makes no second invitation.
    """
    if role not in Membership.Role.values:
        raise Refused("invalid", "The role must be annotator or admin.")
    token = token or secrets.token_urlsafe(24)
    expires_at = timezone.now() + timedelta(days=INVITATION_DAYS)
    Invitation.objects.get_or_create(
        {"expires_at": expires_at}, project=project, role=role, token_hash=_hash(token)
    )
    return reverse("join", args=[token])


def withdraw(*, project: Project, invitation_id: int) -> None:
    if not project.invitations.filter(id=invitation_id).delete()[0]:
        raise NotFound("not_found", "That invitation has been used or withdrawn.")


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def invitation_for(token: str) -> Invitation:
    invitation = open_invitations().filter(token_hash=_hash(token)).first()
    if invitation is None or (invitation.project is None and _admin_can_log_in()):
        message = "This link has been used, withdrawn or has expired. Ask an admin for a new one."
        raise NotFound("link_spent", message)
    return invitation


@transaction.atomic
def accept(*, invitation: Invitation, user: User) -> Project:
    """Spend the invitation on an account, which is saved if it is new."""
    spent, _ = Invitation.objects.filter(id=invitation.id).delete()
    if not spent:
        raise NotFound("link_spent", "Someone has just used this link. Ask for a new one.")
    if invitation.project is None:
        Invitation.objects.filter(project=None).delete()
        user.is_superuser = True
    if user.pk is None:
        save_new(user)
    project = invitation.project or projects.named()
    members.join(project=project, user=user, role=invitation.role)
    return project


class _ResetTokens(PasswordResetTokenGenerator):
    """A link ends when the account's roles, its projects' admins or the site's change.

    Otherwise its maker could keep it back until it opens more than they may have.
    """

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        around = Membership.objects.filter(project__in=user.memberships.values("project"))
        roles = around.filter(Q(user=user) | Q(role=Membership.Role.ADMIN))
        site_admins = User.objects.filter(is_superuser=True).order_by("pk").values_list("pk")
        state = [*roles.values_list("id", "role"), *site_admins]
        return f"{super()._make_hash_value(user, timestamp)}{state}"


reset_tokens = _ResetTokens()


def reset_path(user: User) -> str:
    """A link that sets the account's password, once."""
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password-reset", args=[uid, reset_tokens.make_token(user)])


def reset_path_by(admin: access.Visitor, user: User) -> str:
    """The same, for an admin who would gain nothing by taking over the account."""
    beyond = user.memberships.exclude(project__in=access.projects_of(admin, admin=True))
    if not admin.is_superuser and (user.is_superuser or beyond.exists()):
        raise Forbidden("admins_only", "Only a site admin can reset this person's password.")
    if not admin.is_superuser and admin != user:
        Vouch.objects.filter(user=user).delete()
    return reset_path(user)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
