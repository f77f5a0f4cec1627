"""Label Studio's JSON: an array of tasks, each a text with its annotations and predictions."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotations.formats import fields, texts
from annotations.formats.annotated import Annotated
from annotations.formats.collecting import Collector
from annotations.formats.jsonl import line
from annotations.formats.problems import Fault, quoted
from annotations.records import GOLD, MACHINE, SUBMISSION, Record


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


def write(lists: Iterable[Annotated]) -> Iterator[str]:
    """People are numbered from 1, in the order in which they first appear."""
    numbers: dict[str, int] = {}
    yield "[\n"
    for count, annotated in enumerate(lists):
        task: dict[str, Any] = {"annotations": [], "predictions": []}
        users: list[object] = []
        for record in annotated.records:
            result = {"result": _result(annotated, record)}
            if record.kind == MACHINE:
                users.append(record.annotator)
                task["predictions"].append({"model_version": record.annotator, **result})
            else:
                users.append(numbers.setdefault(record.annotator, len(numbers) + 1))
                gold = record.kind == GOLD
                task["annotations"].append(
                    {"completed_by": users[-1], "ground_truth": gold, **result}
                )
        data = {"text": "\n".join(annotated.texts), texts.NOTE: texts.note(annotated, users)}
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


def _author(annotation: dict[str, Any]) -> tuple[object, str]:
    """The tool's number for the author, and a name for them here."""
    author = annotation.get("completed_by")
    if isinstance(author, dict):
        number = author.get("id")
        return number, str(author.get("email") or f"label-studio-{number}")
    if author is None:
        raise Fault("invalid", "An annotation has no completed_by, so its author is unknown.")
    return author, f"label-studio-{author}" if str(author).isdecimal() else str(author)


def read(task: dict[str, Any], where: str, collector: Collector) -> None:
    data = fields.as_object(task["data"], "task's data")
    returned = texts.Returned(data.get("text"), data.get(texts.NOTE), where, collector)
    annotations = [
        (spans, one)
        for item in fields.as_list(task.get("annotations") or [], "annotations")
        if not (one := fields.as_object(item, "annotation")).get("was_cancelled")
        if len(spans := returned.spans(_marked(one)))
    ]
    # Two people may have made the same segments, so everyone's own are matched first.
    rest = [
        (spans, one)
        for spans, one in annotations
        if not returned.add_unchanged(spans, one.get("completed_by"))
    ]
    for spans, one in [(spans, one) for spans, one in rest if not returned.add_unchanged(spans)]:
        gold = not returned.noted and one.get("ground_truth") is True
        returned.add_new(spans, *_author(one), kind=GOLD if gold else SUBMISSION)
    # The tool's own exports give only the ids of predictions.
    for one in fields.as_list(task.get("predictions") or [], "predictions"):
        if isinstance(one, dict) and len(spans := returned.spans(_marked(one))):
            source = str(one.get("model_version") or MACHINE)[:40]
            if not returned.add_unchanged(spans, source):
                returned.add_new(spans, None, source, MACHINE)
