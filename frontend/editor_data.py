"""A working copy and an action list, in the compact form that the editor's modules read."""

from typing import Any

import numpy as np
import orjson
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from numpy.typing import NDArray

from annotations.api.draft_shapes import PastSubmissionSerializer, WorkingCopySerializer
from annotations.replays import ActionList, Kind, describe
from annotations.services.annotation.adjudication import Adjudication
from annotations.services.annotation.patches import Marked
from frontend.requests import layer_url
from models_ml.reports import model_title

ROLES = ["order", "select", "hotkey"]
# For these the name says little: what matters is who was sent, and at what sort of thing.
AIMED = [Kind.RIGHT_CLICK, Kind.ATTACK, Kind.MOVE, Kind.RALLY]


def script_text(data: dict[str, Any]) -> SafeString:
    """JSON for a script element. Django's `json_script` would need each array as a list."""
    text = orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY)
    # Only "<" can end the element, and JSON has none outside strings.
    return mark_safe(text.replace(b"<", rb"\u003c").decode())


def copy_data(opened: Adjudication) -> dict[str, Any]:
    """A working copy with what stands beside it. See `CopyData` in static/editor/view/copy.js."""
    annotation = opened.annotation
    layer, task = annotation.layer, annotation.task
    return {
        "annotation": WorkingCopySerializer(annotation).data,
        "layer": {"id": layer.id, "name": layer.name, "kind": layer.kind},
        "title": f"{task.stored_list.name}’s {layer.name}",
        "source": _source_title(annotation.started_from),
        "player": task.stored_list.player,
        "length": task.length,
        "segments": segment_columns(Marked.read(annotation)),
        "sides": PastSubmissionSerializer(opened.sides, many=True).data,
        "disputes": [one._asdict() | {"id": one.id} for one in opened.disputes],
        "urls": {
            "annotation": reverse("api:annotation", args=[annotation.id]),
            "labels": layer_url("api:labels", layer.project_id, layer),
            "guide": layer_url("guide-text", layer.project_id, layer),
        },
    }


def _source_title(source: str) -> str:
    return f"the {source}" if source in ("rules", "starter") else model_title(source)


def action_columns(actions: ActionList) -> dict[str, Any]:
    """See `Columns` in static/editor/state/actions.js."""
    clean = actions.clean
    texts, text = actions.text_table()
    role = (clean.kind == Kind.SELECT) + 2 * (clean.kind == Kind.HOTKEY_ASSIGN)
    # Only an order shows its selection apart from its text.
    used, selection = np.unique(clean.selection * (role == 0), return_inverse=True)
    return {
        "loops_per_second": actions.loops_per_second,
        "loop": clean.loop,
        "text": text,
        "texts": texts,
        "selection": selection,
        "selections": [describe(actions.selections[index]) for index in used.tolist()],
        "likeness": _likeness(actions),
        "role": role,
        "roles": ROLES,
        "raw": clean.raw_end - clean.raw_start,
        "x": np.nan_to_num(clean.x, nan=-1).round().astype(int),
        "y": np.nan_to_num(clean.y, nan=-1).round().astype(int),
    }


def segment_columns(content: Marked) -> dict[str, NDArray[Any]]:
    """A working copy's segments, at a quarter of their size as objects. NaN is written as null."""
    columns = dict(zip(("start", "end", "label"), content.spans.T.astype(int, "C"), strict=True))
    flags = {key: content.marks[key].astype(int) for key in ("confirmed", "seen")}
    return columns | flags | {"confidence": content.marks["confidence"].copy()}


def _likeness(actions: ActionList) -> NDArray[np.intp]:
    clean = actions.clean
    types: dict[str, int] = {}
    main = [
        types.setdefault(units[0][0] if units else "", len(types)) for units in actions.selections
    ]
    aimed = np.isin(clean.kind, AIMED)
    parts = (
        clean.kind,
        np.where(clean.kind == Kind.RIGHT_CLICK, 0, clean.name),
        aimed * np.array(main)[clean.selection],
        aimed * clean.side,
        aimed * clean.target_class,
    )
    codes = np.ravel_multi_index(parts, [int(part.max()) + 1 for part in parts])
    return np.unique(codes, return_inverse=True)[1]
