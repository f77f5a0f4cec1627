"""What the API's file downloads share, also with the pages that offer them."""

from collections.abc import Iterable
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from annotations.api.base import View


def download(chunks: Iterable[bytes], file_name: str, media_type: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, file_name)}
    return StreamingHttpResponse(chunks, content_type=media_type, headers=headers)


class DownloadView(View):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Only errors are JSON, so a client may well accept nothing but the file's type."""
        return super().perform_content_negotiation(request, force=True)
