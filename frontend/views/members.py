"""A project's members, their invitations and their password resets."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from annotations.models import Project
from annotations.services.accounts import access, accounts, members
from frontend.requests import explained, number


@never_cache
def member_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    link = None
    if request.method == "POST":
        with explained(request):
            link = _change(request, project)
            if link is None:
                still_admin = access.is_admin(request.user, project)
                return redirect("members", project.id) if still_admin else redirect("home")
    context = {
        "project": project,
        "memberships": project.memberships.select_related("user").order_by("user__username"),
        "invitations": accounts.open_invitations().filter(project=project),
        "link": link and {"about": link[0], "url": request.build_absolute_uri(link[1])},
        "local": split_domain_port(request.get_host())[0] in ("localhost", "127.0.0.1", "[::1]"),
    }
    return render(request, "projects/members.html", context)


def _change(request: HttpRequest, project: Project) -> tuple[str, str] | None:
    """Do what the form asks. If that makes a link, return what it is for and its path."""
    action, role = request.POST.get("action"), request.POST.get("role", "")
    if action == "invite":
        about = (
            f"Send this link to one new {role}. It works once, for {accounts.INVITATION_DAYS} days."
        )
        return about, accounts.invite(project=project, role=role)
    if action == "withdraw":
        accounts.withdraw(project=project, invitation_id=number(request.POST, "invitation"))
        return None
    membership = members.membership_in(project, number(request.POST, "user"))
    if action == "reset":
        about = f"Send this link to {membership.user}. It works once, for 3 days, to set a new"
        about += " password, which also revokes their API tokens."
        return about, accounts.reset_path_by(request.user, membership.user)
    if action == "remove":
        members.remove(membership=membership)
        messages.success(request, f"Removed {membership.user}. Their work stays.")
    else:
        members.set_role(membership=membership, role=role)
        messages.success(request, f"{membership.user} is now an {role}.")
    return None


urlpatterns = [path("projects/<int:project_id>/settings/members/", member_list, name="members")]
