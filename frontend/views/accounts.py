"""Logging in and out, joining by invitation, and passwords."""

from typing import Any

from django import forms
from django.contrib.auth import authenticate, login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache

from annotations.services.accounts import accounts, tokens
from annotations.services.errors import Conflict, NotFound

TEMPLATE = "accounts/form.html"
BACKEND = "django.contrib.auth.backends.ModelBackend"


class JoinForm(UserCreationForm):  # type: ignore[type-arg]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["username"].help_text = "Letters, digits and @ . + - _ only."
        self.fields["password2"].help_text = ""


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    try:
        return _join(request, token)
    except NotFound:
        if request.method == "POST" and _has_just_joined(request, token):
            return redirect("home")
        raise


def _has_just_joined(request: HttpRequest, token: str) -> bool:
    """Of a double click, the browser shows only the second answer, and may lack the login."""
    if "username" not in request.POST:
        return bool(request.session.get("joined") == token)
    name = User.normalize_username(request.POST["username"].strip())
    if user := authenticate(request, username=name, password=request.POST.get("password1")):
        login(request, user)
    return user is not None


def _join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = accounts.invitation_for(token)
    # Someone who is logged in joins as themselves, but the first admin is always a new account.
    known = request.user if isinstance(request.user, User) and invitation.project else None
    form = None if known else JoinForm(request.POST or None)
    if request.method == "POST":
        if known:
            project = accounts.accept(invitation=invitation, user=known)
            request.session["joined"] = token
            return redirect("library", project.id)
        if form and form.is_valid():
            user = form.save(commit=False)
            try:
                project = accounts.accept(invitation=invitation, user=user)
            except Conflict as taken:
                form.add_error("username", taken.message)
            else:
                login(request, user, BACKEND)
                return redirect("library", project.id)
        accounts.invitation_for(token)  # The name may have gone to the first of two clicks.
    if invitation.project:
        words = {
            "heading": f"Join {invitation.project.name}",
            "intro": f"You are invited as an {invitation.role}.",
            "button": f"Join as {known}" if known else "Create account",
            "offer_login": not known,
        }
    else:
        words = {
            "heading": "Welcome to Labelr",
            "intro": "Create the first account. It administers this site and invites the others.",
            "button": "Create account",
        }
    return render(request, TEMPLATE, {"form": form, **words})


class Login(views.LoginView):
    template_name = TEMPLATE
    extra_context = {
        "heading": "Log in",
        "button": "Log in",
        "hint": "No account, or lost your password? An admin can send you a link. On a new "
        "install, open the link that “labelr serve” printed.",
    }


class ChangeForm(PasswordChangeForm):
    revoke_tokens = forms.BooleanField(
        required=False,
        initial=True,
        label="Revoke my API tokens",
        help_text="Anyone who knew the old password may have made one.",
    )

    @transaction.atomic
    def save(self, commit: bool = True) -> Any:
        if self.cleaned_data["revoke_tokens"]:
            tokens.tokens_of(self.user).delete()
        return super().save(commit)


class ResetForm(SetPasswordForm):  # type: ignore[type-arg]
    @transaction.atomic
    def save(self, commit: bool = True) -> Any:
        tokens.tokens_of(self.user).delete()
        return super().save(commit)


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):  # type: ignore[type-arg]
    template_name = TEMPLATE
    form_class = ChangeForm
    success_url = reverse_lazy("projects")
    success_message = "Your password is changed."
    extra_context = {"heading": "Change your password", "button": "Change password"}


class ResetPassword(views.PasswordResetConfirmView):
    template_name = TEMPLATE
    form_class = ResetForm
    token_generator = accounts.reset_tokens
    success_url = reverse_lazy("home")
    post_reset_login = True
    post_reset_login_backend = BACKEND
    extra_context = {
        "heading": "Choose a password",
        "button": "Set password",
        "hint": "This ends the account's other logins, and revokes its API tokens.",
    }


logout = login_not_required(views.LogoutView.as_view())
