"""doccano's sequence labelling: a zip with one `<user>.jsonl` for each annotator."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from annotations.formats import fields, texts
from annotations.formats.annotated import Annotated
from annotations.formats.collecting import Collector
from annotations.formats.jsonl import line
from annotations.formats.problems import Fault, quoted
from annotations.records import GOLD, MACHINE, SUBMISSION

UNLABELLED = "(unlabelled)"


def _user(annotated: Annotated) -> str:
    """No account's name has brackets, so these files are never taken for a person's."""
    if not annotated.records:
        return UNLABELLED
    [record] = annotated.records
    name = re.sub(r"[^\w.@+-]", "-", record.annotator)
    return {SUBMISSION: name, GOLD: f"({GOLD})", MACHINE: f"({MACHINE} {name})"}[record.kind]


class _Pipe(io.RawIOBase):
    """Takes what a zip file writes, and holds it until it is drained."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        data, self._parts = b"".join(self._parts), []
        return data


def write(lists: Iterable[Annotated]) -> Iterator[bytes]:
    """Each of `lists` holds one record or none, and those of one file come in a row."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for user, own in groupby(lists, _user):
            with archive.open(f"{user}.jsonl", "w", force_zip64=True) as member:
                for one in own:
                    marked = [span for r in one.records for span in texts.character_spans(one, r)]
                    sent = texts.note(one, [user] * len(one.records))
                    document = {"text": "\n".join(one.texts), "label": marked, texts.NOTE: sent}
                    member.write(line(document).encode())
                    yield pipe.drain()
    yield pipe.drain()


def _marked(item: object) -> list[object]:
    if isinstance(item, dict):
        return [item.get("start_offset"), item.get("end_offset"), item.get("label")]
    if not (isinstance(item, list) and len(item) == 3):
        raise Fault("invalid", f"A label must be [start, end, name], not {quoted(item)}.")
    return item


def read(values: dict[str, Any], user: str, where: str, collector: Collector) -> None:
    # Projects with relations call them entities.
    key = next((key for key in ("label", "labels", "entities") if key in values), None)
    if key is None:
        raise Fault("invalid", "There is a text, but no label beside it.")
    # A user's file holds every text of the project, also those that they never opened.
    if not (marked := fields.as_list(values[key] or [], key)):
        return
    meta = values["meta"] if isinstance(values.get("meta"), dict) else {}
    returned = texts.Returned(values["text"], (meta | values).get(texts.NOTE), where, collector)
    spans = returned.spans(map(_marked, marked))
    if returned.add_unchanged(spans):
        return
    if user == f"({GOLD})":
        returned.add_new(spans, user, GOLD, GOLD)
    elif machine := re.fullmatch(rf"\({MACHINE} (.+)\)", user):
        returned.add_new(spans, user, re.sub(r"-(\d+)$", r":\1", machine[1]), MACHINE)
    else:
        returned.add_new(spans, user, user)
