"""A project's annotations, gold and predictions as a file that is streamed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.utils.text import slugify

from annotations import formats
from annotations.formats.sheets import csv_lines
from annotations.formats.writing import CSV, in_chunks
from annotations.models import Project
from annotations.records import GOLD
from annotations.services.accounts import access
from annotations.services.errors import Forbidden, Refused
from annotations.services.transfer import export_tables
from annotations.services.transfer.export_source import (
    IMPORTED,
    PREDICTIONS,
    STORED,
    SUBMISSIONS,
    UNLABELLED,
    Source,
)

CONTENTS = (*STORED, PREDICTIONS, UNLABELLED)


@dataclass(frozen=True)
class Export:
    file_name: str
    media_type: str
    chunks: Iterator[bytes]


def format_names() -> list[str]:
    return [*formats.FORMATS, *export_tables.tables]


def export(
    *,
    project: Project,
    format: str,
    user: access.Visitor | None = None,
    include: Collection[str] = (),
    hide_names: bool = False,
    history: bool = False,
) -> Export:
    """By default, all stored work that `user` may have. Without a user, nothing is held back.

    With `history`, earlier rounds come too. Every refusal comes before the first byte.
    """
    if format not in format_names():
        raise Refused("invalid", f"The format must be one of {', '.join(format_names())}.")
    source = Source(project, user, hide_names, history)
    include = set(include or (STORED if source.admin else [SUBMISSIONS]))
    if not source.admin and (format in export_tables.tables or include & {GOLD, IMPORTED}):
        raise Forbidden("admins_only", "Annotators may export their own work and predictions.")
    title = "annotations" if format in ("csv", "jsonl", "conll") else format.removesuffix("-csv")
    stem = f"{slugify(project.name) or 'labelr'}-{title}"
    with_history = [name for name, one in formats.FORMATS.items() if one.has_history]
    if history and format not in with_history:
        message = f"Earlier rounds fit only into these formats: {', '.join(with_history)}."
        raise Refused("invalid", message)
    if format in export_tables.tables:
        rows = source.table(export_tables.tables[format]())
        return Export(f"{stem}.csv", CSV, in_chunks(csv_lines(rows)))
    chosen = formats.FORMATS[format]
    if UNLABELLED in include and not (chosen.for_a_tool and len(include) == 1):
        message = "Lists without labels are exported on their own, for doccano or Label Studio."
        raise Refused("invalid", message)
    source.ask_first(include)
    read = source.file_by_file if format == "doccano" else source.list_by_list
    chunks = formats.write(read(include, chosen.needs_actions), format)
    return Export(f"{stem}{chosen.suffix}", chosen.media_type, chunks)
