"""What the API's file downloads share, also with the pages that offer them."""

from collections.abc import Iterable
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header


def download(chunks: Iterable[bytes], file_name: str, media_type: str) -> StreamingHttpResponse:
    """The first chunk is made now, so that what stops it is answered as an error."""
    rest = iter(chunks)
    chunks = chain([next(rest, b"")], rest)
    headers = {"Content-Disposition": content_disposition_header(True, file_name)}
    return StreamingHttpResponse(chunks, content_type=media_type, headers=headers)
