"""The formats that annotations are written in, each as a stream of bytes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from annotations.formats import by_action, doccano, jsonl, label_studio, spans_csv
from annotations.formats.annotated import Annotated, Options

CHUNK = 1 << 16
CSV = "text/csv; charset=utf-8"


@dataclass(frozen=True)
class Format:
    writer: Callable[[Iterable[Annotated], Options], Iterator[str] | Iterator[bytes]]
    suffix: str
    media_type: str
    needs_actions: bool = True
    any_layer: bool = False
    """Whether it can hold episodes and tags."""
    for_a_tool: bool = False
    """Whether it can hold lists without labels, to be annotated there."""
    has_history: bool = False
    """Whether it can tell a person's several annotations of one list apart."""


FORMATS = {
    "csv": Format(spans_csv.write, ".csv", CSV, False, any_layer=True, has_history=True),
    "actions-csv": Format(by_action.write_csv, ".csv", CSV, has_history=True),
    "jsonl": Format(jsonl.write, ".jsonl", "application/jsonl", any_layer=True, has_history=True),
    "conll": Format(by_action.write_conll, ".conll", "text/plain; charset=utf-8"),
    "doccano": Format(doccano.write, ".zip", "application/zip", for_a_tool=True),
    "label-studio": Format(label_studio.write, ".json", "application/json", for_a_tool=True),
}


def in_chunks(parts: Iterable[str] | Iterable[bytes]) -> Iterator[bytes]:
    """The parts as UTF-8, joined into pieces that are worth a write each."""
    chunk = bytearray()
    for part in parts:
        chunk += part.encode() if isinstance(part, str) else part
        if len(chunk) >= CHUNK:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def write(
    lists: Iterable[Annotated], format: str, options: Options | None = None
) -> Iterator[bytes]:
    """Holds one list at a time."""
    return in_chunks(FORMATS[format].writer(lists, options or Options()))
