"""The page where people make and revoke their API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotations.models import Token
from annotations.services.accounts import tokens
from annotations.services.errors import Refused
from frontend import one_time
from frontend.requests import number, person


class TokenForm(forms.Form):
    name = forms.CharField(max_length=80)
    scope = forms.ChoiceField(choices=Token.Scope.choices)


@never_cache
def token_list(request: HttpRequest) -> HttpResponse:
    user, status = person(request), 200
    form = TokenForm(request.POST if "name" in request.POST else None)
    try:
        if "revoke" in request.POST:
            tokens.revoke(user=user, token_id=number(request.POST, "revoke"))
            messages.success(request, "The token is revoked.")
            return redirect("tokens")
        if form.is_valid():
            # A form that comes back changed, after Back, is for another token.
            nonce = f"{one_time.nonce_of(request)}/{form.cleaned_data}"
            secret = one_time.secret(request, nonce, "token")
            tokens.create(user=user, secret=secret, **form.cleaned_data)
            one_time.show_next(request, nonce=nonce)
            return redirect("tokens")
    except Refused as refusal:
        messages.error(request, refusal.message)
        status = refusal.status
    made = one_time.to_show(request)
    context = {
        "form": form,
        "nonce": one_time.new_nonce(),
        "secret": made and one_time.secret(request, made["nonce"], "token"),
        "tokens": tokens.tokens_of(user),
        "predict_url": request.build_absolute_uri(reverse("api:predict")),
    }
    return render(request, "tokens.html", context, status=status)
