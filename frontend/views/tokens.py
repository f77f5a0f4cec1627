"""The page where people make and revoke their API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from annotations.models import Token
from annotations.services.accounts import tokens
from frontend.requests import explained, number, person


class TokenForm(forms.Form):
    name = forms.CharField(max_length=80)
    scope = forms.ChoiceField(choices=Token.Scope.choices)


@never_cache
def token_list(request: HttpRequest) -> HttpResponse:
    user, secret = person(request), None
    if "revoke" in request.POST:
        tokens.revoke(user=user, token_id=number(request.POST, "revoke"))
        messages.success(request, "The token is revoked.")
        return redirect("tokens")
    form = TokenForm(request.POST or None)
    if form.is_valid():
        with explained(request):
            _, secret = tokens.create(user=user, **form.cleaned_data)
            form = TokenForm()
    context = {"form": form, "secret": secret, "tokens": tokens.tokens_of(user)}
    return render(request, "tokens.html", context)


urlpatterns = [path("tokens/", token_list, name="tokens")]
