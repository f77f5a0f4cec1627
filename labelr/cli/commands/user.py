"""`labelr user`: accounts, from the server's own command line."""

import sys

import click

from labelr import boot
from labelr.cli import terminal


@click.group("user")
def command() -> None:
    """Add an account, reset its password, or demote a site admin."""


@command.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="An admin of the site, or with --project, of that one.")
@click.option("--project", help="The project to join; created if it is new.  [default: default]")
@click.option("--no-password", is_flag=True, help="An account for tokens, which cannot log in.")
@click.option("--existing", "known", is_flag=True, help="Confirm that you know who owns NAME.")
def add(name: str, admin: bool, project: str | None, no_password: bool, known: bool) -> None:
    """Create an account and add it to a project.

    It asks for a password. With --project, an existing account is added to that project unchanged.
    That needs --existing if a project's admin may have made the account, or set its password.

    \b
      labelr user add alice --admin
      labelr user add bot --project study --no-password
    """
    boot.start()
    from django.contrib.auth.models import User
    from django.db import transaction

    from annotations.models import Project
    from annotations.services.accounts import accounts, members
    from annotations.services.projects import projects

    existing = User.objects.filter(username=name).first() if project else None
    if known and not existing:
        raise click.UsageError("--existing needs --project, and the name of an account.")
    if existing and not known and accounts.may_be_a_strangers(existing):
        inside = ", ".join(existing.memberships.values_list("project__name", flat=True)) or "none"
        raise click.ClickException(
            f"There is an account {name} already (its projects: {inside}), and a project's admin "
            "may have made it or set its password. If you know who holds it, add --existing. "
            "If not, choose another name."
        )
    password = None
    if existing is None:
        accounts.check_new_name(name)
        if not no_password:
            typed = terminal.is_terminal(sys.stdin)  # Windows reads hidden input from no pipe.
            password = click.prompt(
                "Password", hide_input=typed, confirmation_prompt=True, value_proc=_strong, err=True
            )
    projects_before = list(Project.objects.values_list("name", flat=True))
    with transaction.atomic():
        target = projects.named(project or projects.DEFAULT, create=True)
        user = existing or accounts.create_user(
            name=name, password=password, site_admin=admin and not project
        )
        if known or not existing:
            accounts.vouch_for(user)
        role = members.join(project=target, user=user, role="admin" if admin else "annotator").role
    where = "the site" if user.is_superuser else f"the project {target.name}"
    if project and target.name not in projects_before:  # It may be a typo.
        others = f" The others are: {', '.join(projects_before)}." if projects_before else ""
        click.echo(f"Made a new project, {target.name!r}.{others}", err=True)
    if existing:
        click.echo(f"The account {name} exists already, and keeps its password.", err=True)
    click.echo(f"{user.username} is an {'admin' if user.is_superuser else role} of {where}.")


def _strong(password: str) -> str:
    from django.contrib.auth.password_validation import validate_password
    from django.core.exceptions import ValidationError

    try:
        validate_password(password)
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from None
    return password


@command.command()
@click.argument("name")
def reset(name: str) -> None:
    """Print a one-time link that sets a new password.

    Using it revokes the account's API tokens.
    """
    boot.start()
    from django.conf import settings

    from annotations.services.accounts import accounts

    path, origin = accounts.reset_path(accounts.user_named(name)), settings.PUBLIC_URL
    if not origin and settings.ADDRESS_FILE.exists():
        origin = settings.ADDRESS_FILE.read_text(encoding="utf-8")
    if not origin:
        click.echo(
            "Start `labelr serve`, and open this after the address that it prints:", err=True
        )
    click.echo(origin + path)


@command.command()
@click.argument("name")
def demote(name: str) -> None:
    """Make a site admin an ordinary user.

    They keep their roles in their own projects. Open invitations and password links are revoked,
    because that person may hold any of them.
    """
    boot.start()
    from annotations.services.accounts import accounts

    user = accounts.user_named(name)
    accounts.demote(user=user)
    roles = user.memberships.values_list("role", "project__name")
    kept = "".join(f" They are still an {role} of {project}." for role, project in roles)
    click.echo(f"{name} is no longer a site admin.{kept}")
