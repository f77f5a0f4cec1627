"""Label Studio's JSON: an array of tasks, each a text with its annotations and predictions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from annotations.formats import fields, texts
from annotations.formats.annotated import Annotated, Options
from annotations.formats.collecting import Collector
from annotations.formats.jsonl import line
from annotations.formats.problems import Fault, quoted
from annotations.records import GOLD, MACHINE, UNKNOWN, Record


def _result(annotated: Annotated, record: Record) -> list[dict[str, Any]]:
    return [
        {
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": start, "end": end, "labels": [label]},
        }
        for start, end, label in texts.character_spans(annotated, record)
    ]


def write(lists: Iterable[Annotated], options: Options) -> Iterator[str]:
    """The tool refuses authors who are not its users, so only the note names them. An
    annotation's `id` is its place there, and comes back as `import_id`."""
    yield "[\n"
    for count, annotated in enumerate(lists):
        task: dict[str, Any] = {"annotations": [], "predictions": []}
        for number, record in enumerate(annotated.records, 1):
            result = {"result": _result(annotated, record)}
            if record.kind == MACHINE:
                task["predictions"].append({"model_version": record.annotator, **result})
            else:
                gold = record.kind == GOLD
                task["annotations"].append({"id": number, "ground_truth": gold, **result})
        data = {"text": "\n".join(annotated.texts), texts.NOTE: texts.note(annotated)}
        yield ("," if count else "") + line({"data": data, **task})
    yield "]\n"


def _marked(annotation: dict[str, Any]) -> Iterator[list[object]]:
    for item in fields.as_list(annotation.get("result") or [], "result"):
        if fields.as_object(item, "result's item").get("type", "labels") == "labels":
            value = fields.as_object(item.get("value"), "result's value")
            labels = fields.as_list(value.get("labels"), "labels")
            if len(labels) != 1:
                place = f"The region from character {quoted(value.get('start'))}"
                raise Fault("invalid", f"{place} has {len(labels)} labels; a segment has one.")
            yield [value.get("start"), value.get("end"), labels[0]]


def _origin(annotation: dict[str, Any], noted: bool) -> dict[str, Any]:
    """Work is its last editor's. Who edits someone else's has seen it."""
    author, editor = annotation.get("completed_by"), annotation.get("updated_by")
    if author is None:
        raise Fault("invalid", "An annotation has no completed_by, so its author is unknown.")
    number, name = _user(author)
    origin: dict[str, Any] = {"name": name}
    if editor is not None and _user(editor)[0] != number:
        origin = {"name": _user(editor)[1], "after_sighting": True, "started_from": UNKNOWN}
    if not noted and annotation.get("ground_truth") is True:
        origin["kind"] = GOLD
    return origin


def _user(user: object) -> tuple[object, str]:
    """The tool's number for a user, and a name for them here."""
    if isinstance(user, dict):
        return user.get("id"), str(user.get("email") or f"label-studio-{user.get('id')}")
    if isinstance(user, str) and not user.isdecimal():
        return user, user
    number = fields.whole(user, "user's number", 10**9)
    return number, f"label-studio-{number}"


def read(task: dict[str, Any], where: str, collector: Collector) -> None:
    data = fields.as_object(task["data"], "task's data")
    text = texts.Text(data.get("text"))
    returned = texts.Returned(text, data.get(texts.NOTE), where, collector)
    annotations = [
        (spans, one)
        for item in fields.as_list(task.get("annotations") or [], "annotations")
        if not (one := fields.as_object(item, "annotation")).get("was_cancelled")
        if len(spans := text.spans(_marked(one), collector))
    ]
    # Two people may have made the same segments, so everyone's own are matched first.
    rest = [
        (spans, one)
        for spans, one in annotations
        if not returned.add_unchanged(spans, one.get("import_id") or 0)
    ]
    rest.sort(key=lambda pair: str(pair[1].get("updated_at") or ""))
    new = [(a, _origin(b, returned.noted)) for a, b in rest if not returned.add_unchanged(a)]
    # One user may have made or edited several, which become their revisions.
    made, revisions = Counter(origin["name"] for _, origin in new), Counter[str]()
    for spans, origin in new:
        revisions[name := origin["name"]] += 1
        returned.add_new(spans, **origin, revision=revisions[name] if made[name] > 1 else None)
    # The tool's own exports give only the ids of predictions.
    for one in fields.as_list(task.get("predictions") or [], "predictions"):
        if isinstance(one, dict) and len(spans := text.spans(_marked(one), collector)):
            source = str(one.get("model_version") or MACHINE)[:40]
            if not returned.add_unchanged(spans, returned.number_of(source)):
                returned.add_new(spans, source, kind=MACHINE)
