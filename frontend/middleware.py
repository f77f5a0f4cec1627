"""Shows a service's refusal as a page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from annotations.services.annotation import gate
from annotations.services.errors import as_refusal


class RefusalMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (refusal := as_refusal(error)):
            return None
        page = "would_void.html" if refusal.code == gate.WOULD_VOID else "refused.html"
        return render(request, page, {"error": refusal}, status=refusal.status)
