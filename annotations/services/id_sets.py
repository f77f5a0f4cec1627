"""Any number of rows by their ids: in a query, and in a form that must name what it showed."""

import json
import re
from collections.abc import Iterable
from itertools import groupby

from django.db import connection
from django.db.models.expressions import RawSQL

from annotations.services.errors import Refused

MOST = 1_000_000


def among(ids: Iterable[int]) -> RawSQL:
    """For `id__in`. It is one parameter, where a list may pass the database's limit."""
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(list(ids))])
    return RawSQL("SELECT unnest(%s::bigint[])", [list(ids)])


def written(ids: Iterable[int]) -> str:
    """Such as "1-50,53"."""
    runs = groupby(enumerate(sorted(ids)), lambda pair: pair[1] - pair[0])
    ends = ((run[0][1], run[-1][1]) for run in (list(pairs) for _, pairs in runs))
    return ",".join(f"{first}-{last}" if last > first else str(first) for first, last in ends)


def parsed(text: str) -> list[int]:
    """Undoes `written`."""
    ids: list[int] = []
    for part in filter(None, text.split(",")):
        ends = re.fullmatch(r"([0-9]{1,15})(?:-([0-9]{1,15}))?", part)
        run = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else None
        if not run or len(ids) + len(run) > MOST:
            raise Refused("invalid", "This form does not say what it showed. Reload the page.")
        ids += run
    return ids
