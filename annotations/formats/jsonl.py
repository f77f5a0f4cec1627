"""Labelr's JSON Lines: an annotation a line, with its actions and all that is known of it."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from annotations.formats import fields
from annotations.formats.annotated import Annotated, Options
from annotations.formats.collecting import Collector
from annotations.formats.problems import Fault
from annotations.records import Record
from annotations.segments import EPISODES, SEGMENTS, TAG, as_spans

VERSION = 1


def line(value: object) -> str:
    """In ASCII, so that no reader can mistake the encoding and shift the offsets."""
    return json.dumps(value, separators=(",", ":"), check_circular=False) + "\n"


def check_version(values: dict[str, Any]) -> None:
    if (version := fields.whole(values.get("format_version") or 1, "format_version")) > VERSION:
        message = f"This is version {version} of the format. Upgrade Labelr to read it."
        raise Fault("newer_format", message)


def _spans(record: Record) -> list[dict[str, object]] | dict[str, object]:
    spans: list[dict[str, object]]
    if record.layer_kind == SEGMENTS:
        spans = [{"start": a, "end": b, "label": label} for a, b, label, _ in record.rows()]
    elif record.layer_kind == EPISODES:
        spans = [
            {"start_time": fields.seconds(a), "end_time": fields.seconds(b), "label": label}
            for a, b, label, _ in record.rows()
        ]
    else:
        spans = [{"label": label} for _, _, label, _ in record.rows()]
    for span, sure in zip(spans, record.confidences, strict=False):
        if sure is not None:
            span["confidence"] = sure
    return spans[0] if record.layer_kind == TAG else spans


def write(lists: Iterable[Annotated], options: Options) -> Iterator[str]:
    """The spans' key is the kind of layer."""
    for annotated in lists:
        shared: dict[str, object] = {"player_name": annotated.player_name}
        if options.layer_kind == SEGMENTS:
            times = annotated.actions.seconds().round(2).tolist()
            shared |= {"race": annotated.actions.race, "actions": annotated.texts, "times": times}
        for record in annotated.records:
            own = {**fields.write_origin(record), record.layer_kind: _spans(record)}
            yield line({"format_version": VERSION, **own, **shared})


def read(values: dict[str, Any], kind: str, where: str, collector: Collector) -> None:
    check_version(values)
    origin = fields.read_origin(values) | {"layer_kind": kind}
    given = [values[kind]] if kind == TAG else fields.as_list(values[kind], kind)
    spans = [fields.as_object(one, kind.removesuffix("s")) for one in given]
    if kind == SEGMENTS and not spans:
        raise Fault("gap", "There are no segments.")
    rows = [
        (
            *([fields.bound(span.get(name), name) for name in fields.BOUNDS[kind]] or (0, 1)),
            collector.label_id(span.get("label")),
        )
        for span in spans
    ]
    confidences = [fields.confidence(span.get("confidence")) for span in spans]
    collector.add(origin, as_spans(rows), lambda _: where, confidences)
