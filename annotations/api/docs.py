"""The OpenAPI schema, and a page to browse it that loads nothing from another host."""

from functools import cache

from django.http import HttpResponse
from django.views.generic import TemplateView
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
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


page = TemplateView.as_view(template_name="api_docs.html")
