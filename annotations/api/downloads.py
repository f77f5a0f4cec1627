"""What the API's file downloads share, also with the pages that offer them."""

from collections.abc import Iterable
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotations.formats.sheets import csv_lines
from annotations.formats.writing import CSV, in_chunks


def download(chunks: Iterable[bytes], file_name: str, media_type: str) -> StreamingHttpResponse:
    """The first chunk is made now, so that what stops it is answered as an error."""
    rest = iter(chunks)
    chunks = chain([next(rest, b"")], rest)
    headers = {"Content-Disposition": content_disposition_header(True, file_name)}
    return StreamingHttpResponse(chunks, content_type=media_type, headers=headers)


def csv_download(
    rows: Iterable[Iterable[object]], stem: str, excel: bool = True
) -> StreamingHttpResponse:
    return download(in_chunks(csv_lines(rows, excel)), f"{stem}.csv", CSV)
