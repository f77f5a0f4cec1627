"""The form that segments take in a working copy (`Annotation.segments`) and in a pre-label."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from annotations.segments import Spans

Rows = list[dict[str, Any]]


def proposed(start: int, end: int, label: int, confidence: float | None) -> dict[str, Any]:
    sure = None if confidence is None else round(float(confidence), 4)
    row = {"start": int(start), "end": int(end), "label": label, "confidence": sure}
    return row | {"confirmed": False, "seen": False}


def confirmed(spans: Spans) -> Rows:
    """A person's own segments."""
    done = {"confirmed": True, "seen": True}
    return [proposed(start, end, label, None) | done for start, end, label in spans.tolist()]


def spans_of(rows: Sequence[dict[str, Any]]) -> Spans:
    triples = [(row["start"], row["end"], row["label"]) for row in rows]
    return np.array(triples, np.int32).reshape(-1, 3)
