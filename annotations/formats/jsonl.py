"""Labelr's JSON Lines: an annotation a line, with its actions and all that is known of it."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from annotations.formats import fields
from annotations.formats.annotated import Annotated
from annotations.formats.collecting import Collector
from annotations.formats.problems import Fault

VERSION = 1


def line(value: object) -> str:
    """In ASCII, so that no reader can mistake the encoding and shift the offsets."""
    return json.dumps(value, separators=(",", ":"), check_circular=False) + "\n"


def check_version(values: dict[str, Any]) -> None:
    if (version := fields.whole(values.get("format_version") or 1, "format_version")) > VERSION:
        message = f"This is version {version} of the format. Upgrade Labelr to read it."
        raise Fault("newer_format", message)


def write(lists: Iterable[Annotated]) -> Iterator[str]:
    for annotated in lists:
        shared = {
            "player_name": annotated.player_name,
            "race": annotated.actions.race,
            "actions": annotated.texts,
            "times": annotated.actions.seconds().round(2).tolist(),
        }
        for record in annotated.records:
            segments = [
                {"start": start, "end": end, "label": label}
                if sure is None
                else {"start": start, "end": end, "label": label, "confidence": sure}
                for start, end, label, sure in record.rows()
            ]
            origin = fields.write_origin(record)
            yield line({"format_version": VERSION, **origin, "segments": segments, **shared})


def read(values: dict[str, Any], where: str, collector: Collector) -> None:
    check_version(values)
    origin = fields.read_origin(values)
    segments = [
        fields.as_object(s, "segment") for s in fields.as_list(values["segments"], "segments")
    ]
    if not segments:
        raise Fault("gap", "There are no segments.")
    rows = [
        (
            fields.whole(segment.get("start"), "start"),
            fields.whole(segment.get("end"), "end"),
            collector.label_id(segment.get("label")),
        )
        for segment in segments
    ]
    confidences = [fields.confidence(segment.get("confidence")) for segment in segments]
    collector.add(origin, np.array(rows, np.int32), lambda _: where, confidences)
