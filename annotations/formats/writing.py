"""The formats that annotations are written in, each as a stream of bytes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from annotations.formats import by_action, doccano, jsonl, label_studio, spans_csv
from annotations.formats.annotated import Annotated, Options

CHUNK = 1 << 16
CSV = "text/csv; charset=utf-8"


@dataclass(frozen=True)
class Described:
    title: str
    about: str


@dataclass(frozen=True)
class Format(Described):
    """All that pages, the API and the command line know of a format."""

    writer: Callable[[Iterable[Annotated], Options], Iterator[str] | Iterator[bytes]]
    suffix: str = ".csv"
    media_type: str = CSV
    stem: str = "annotations"
    """The end of its file's name."""
    needs_actions: bool = True
    any_layer: bool = False
    """Whether it can hold episodes and tags."""
    for_a_tool: bool = False
    """Whether it can hold lists without labels, to be annotated there."""
    has_history: bool = False
    """Whether it shows which round each annotation is of."""
    by_annotator: bool = False
    """Whether it has a file for each annotator, and so must be given their lists in a row."""


FORMATS = {
    "csv": Format(
        "CSV",
        "A row for each segment, episode or tag. Can be re-imported.",
        spans_csv.write,
        needs_actions=False,
        any_layer=True,
        has_history=True,
    ),
    "actions-csv": Format(
        "CSV of actions",
        "A row for each action, with its time, text and label.",
        by_action.write_csv,
        stem="actions",
        has_history=True,
    ),
    "jsonl": Format(
        "JSON Lines",
        "One annotation per line, with its comments. Can be re-imported.",
        jsonl.write,
        ".jsonl",
        "application/jsonl",
        any_layer=True,
        has_history=True,
    ),
    "conll": Format(
        "CoNLL columns",
        "One action per line with a B- or I- tag, for CRF tools. Only the newest submissions.",
        by_action.write_conll,
        ".conll",
        "text/plain; charset=utf-8",
    ),
    "doccano": Format(
        "doccano",
        "A zip with a file for each annotator. Can be re-imported.",
        doccano.write,
        ".zip",
        "application/zip",
        stem="doccano",
        for_a_tool=True,
        by_annotator=True,
    ),
    "label-studio": Format(
        "Label Studio",
        "Tasks with annotations and predictions. Can be re-imported.",
        label_studio.write,
        ".json",
        "application/json",
        stem="label-studio",
        for_a_tool=True,
    ),
}
TABLES = {
    "league-csv": Described("League features", "The league paper's features of every player."),
}
"""CSV with a row for each list, for admins. Other apps give the rows, by `export_tables`."""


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
