"""doccano's sequence labelling: a zip with one `<user>.jsonl` for each annotator."""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from annotations.formats import fields, texts
from annotations.formats.annotated import Annotated, Options
from annotations.formats.collecting import Collector
from annotations.formats.jsonl import line
from annotations.formats.problems import Fault, quoted
from annotations.records import GOLD, MACHINE, SUBMISSION
from annotations.segments import Spans

UNLABELLED, LABELS = "(unlabelled)", "label_config.json"
SHARED = (
    "In a project with shared annotations, doccano does not say who did the work. Unpack the file, "
    "and name it after its annotator, or (gold).jsonl if it is what the team agreed on."
)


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


def write(lists: Iterable[Annotated], options: Options) -> Iterator[bytes]:
    """The lists of one file come in a row. Each revision of someone's work is a text."""
    pipe = _Pipe()
    single = (
        replace(one, records=own) for one in lists for own in [[r] for r in one.records] or [[]]
    )
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for user, own in groupby(single, _user):
            with archive.open(f"{user}.jsonl", "w", force_zip64=True) as member:
                for one in own:
                    marked = [span for r in one.records for span in texts.character_spans(one, r)]
                    sent = texts.note(one, user)
                    document = {"text": "\n".join(one.texts), "label": marked, texts.NOTE: sent}
                    member.write(line(document).encode())
                    yield pipe.drain()
        if archive.filelist and options.colours:
            labels = [{"text": a, "backgroundColor": b} for a, b in options.colours.items()]
            archive.writestr(LABELS, json.dumps(labels))
    yield pipe.drain()


def _marked(item: object) -> list[object]:
    if isinstance(item, dict):
        return [item.get("start_offset"), item.get("end_offset"), item.get("label")]
    if not (isinstance(item, list) and len(item) == 3):
        raise Fault("invalid", f"A label must be [start, end, name], not {quoted(item)}.")
    return item


class Users:
    """The files of doccano's users. Each holds every text, with that user's labels alone.

    Only whoever imported a file has its labels, and the export does not say who that was. So
    changed work waits until all has been read.
    """

    def __init__(self, collector: Collector, whole_project: bool) -> None:
        self._collector, self._whole_project = collector, whole_project
        self._changed: list[tuple[texts.Returned, Spans, str, str]] = []
        # By the file that went out: who has some of its labels unchanged, or a text without any.
        self._importers: dict[str, set[str]] = defaultdict(set)
        self._others: dict[str, set[str]] = defaultdict(set)
        self._users: set[str] = set()

    def read(self, values: dict[str, Any], user: str, where: str) -> None:
        # Projects with relations call them entities.
        key = next((key for key in ("label", "labels", "entities") if key in values), None)
        if key is None:
            raise Fault("invalid", "There is a text, but no label beside it.")
        meta = values["meta"] if isinstance(values.get("meta"), dict) else {}
        note = (meta | values).get(texts.NOTE)
        sent = note.get("annotations") if isinstance(note, dict) else None
        first = sent[0] if isinstance(sent, list) and sent else None
        file = str(first.get("user"))[:200] if isinstance(first, dict) else ""
        self._users.add(user)
        if not (marked := fields.as_list(values[key] or [], key)):
            self._others[file].add(user)
            return
        text = texts.Text(values["text"])
        returned = texts.Returned(text, note, where, self._collector)
        spans = text.spans(map(_marked, marked), self._collector)
        if returned.add_unchanged(spans):
            self._importers[file].add(user)
        else:
            self._changed.append((returned, spans, user, file))
            self._collector.check_count(len(self._changed))

    def _saw(self, user: str, file: str) -> bool | None:
        if self._importers[file] or user in self._others[file]:
            return user in self._importers[file]
        return (self._whole_project and self._users - self._others[file] == {user}) or None

    def finish(self) -> None:
        for returned, spans, user, file in self._changed:
            with self._collector.problems.at(returned.where):
                if user == "all" and len(self._users) == 1:
                    raise Fault("shared_annotations", SHARED)
                if user == f"({GOLD})":
                    returned.add_new(spans, user, kind=GOLD, annotator=GOLD)
                elif machine := re.fullmatch(rf"\({MACHINE} (.+)\)", user):
                    source = re.sub(r"-(\d+)$", r":\1", machine[1])
                    returned.add_new(spans, user, kind=MACHINE, annotator=source)
                else:
                    returned.add_new(spans, user, self._saw(user, file))
