"""The OpenAPI schema, and a page to browse it that loads nothing from another host."""

from functools import cache

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework.request import Request
from rest_framework.views import APIView


@cache
def document() -> bytes:
    content: bytes = OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True))
    return content


class SchemaView(APIView):
    schema = None
    prediction_scope = True

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(document(), content_type="application/json")


page = SpectacularSwaggerSplitView.as_view(url_name="api:schema", template_name="api_docs.html")

urlpatterns = [
    path("schema/", SchemaView.as_view(), name="schema"),
    path("docs/", login_required(page), name="docs"),
]
