"""/metrics, for Prometheus with a site admin's token."""

from django.http import HttpResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from rest_framework.request import Request
from rest_framework.views import APIView

from annotations.services.errors import Forbidden
from annotations.services.ops import metrics


class Metrics(APIView):
    schema = None

    def get(self, request: Request) -> HttpResponse:
        if not request.user.is_superuser:
            raise Forbidden("forbidden", "Only a site admin can read the metrics.")
        return HttpResponse(metrics.exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)
