"""A project's members, their invitations and their password resets."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotations.models import Project
from annotations.services import access
from annotations.services.accounts import accounts, members
from annotations.services.errors import Refused
from frontend import one_time
from frontend.requests import number


@never_cache
def member_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project, status = access.project_for(request.user, project_id, admin=True), 200
    if request.method == "POST":
        try:
            _change(request, project)
        except Refused as refusal:
            messages.error(request, refusal.message)
            status = refusal.status
        else:
            still_admin = access.is_admin(request.user, project)
            return redirect("members", project.id) if still_admin else redirect("home")
    context = {
        "project": project,
        "memberships": project.memberships.select_related("user").order_by("user__username"),
        "invitations": accounts.open_invitations().filter(project=project),
        "link": _new_link(request, project),
        "nonce": one_time.new_nonce(),
        "local": split_domain_port(request.get_host())[0] in ("localhost", "127.0.0.1", "[::1]"),
    }
    return render(request, "projects/members.html", context, status=status)


def _change(request: HttpRequest, project: Project) -> None:
    action, role = request.POST.get("action"), request.POST.get("role", "")
    if action == "invite":
        nonce = one_time.nonce_of(request)
        accounts.invite(project=project, role=role, token=_token(request, nonce, role))
        one_time.show_next(request, nonce=nonce, role=role)
        return
    if action == "withdraw":
        accounts.withdraw(project=project, invitation_id=number(request.POST, "invitation"))
        messages.success(request, "The invitation is withdrawn.")
        return
    membership = members.membership_in(project, number(request.POST, "user"))
    shown = request.POST.get("shown", "")
    if action == "reset":
        accounts.reset_path_by(request.user, membership.user)  # Refuses now, if at all.
        one_time.show_next(request, user=str(membership.user_id))
    elif action == "remove":
        members.remove(membership=membership, shown=shown)
        messages.success(request, f"Removed {membership.user}. Their work stays.")
    else:
        members.set_role(membership=membership, role=role, shown=shown)
        messages.success(request, f"{membership.user} is now an {role}.")


def _token(request: HttpRequest, nonce: str, role: str) -> str:
    return one_time.secret(request, nonce, f"invitation.{role}")[:32]


def _new_link(request: HttpRequest, project: Project) -> dict[str, str] | None:
    """The link that the last form made, and what it is for."""
    if not (made := one_time.to_show(request)):
        return None
    if "user" in made:
        user = members.membership_in(project, int(made["user"])).user
        about = f"Send this link to {user}. It works once, for 3 days, to set a new password, "
        about += "which also revokes their API tokens."
        link = accounts.reset_path_by(request.user, user)
    else:
        role, days = made["role"], accounts.INVITATION_DAYS
        about = f"Send this link to one new {role}. It works once, for {days} days."
        link = reverse("join", args=[_token(request, made["nonce"], role)])
    return {"about": about, "url": request.build_absolute_uri(link)}
