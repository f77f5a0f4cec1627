"""A layer's annotations, gold and predictions as a file that is streamed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils.text import slugify

from annotations import formats
from annotations.formats.sheets import csv_lines
from annotations.formats.writing import CSV, TABLES, in_chunks
from annotations.models import Project, StoredList
from annotations.models.layers import ACTIONS
from annotations.records import GOLD
from annotations.segments import SEGMENTS
from annotations.services.errors import Forbidden, Refused
from annotations.services.id_sets import among
from annotations.services.projects import layers
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView
from annotations.services.transfer import export_tables
from annotations.services.transfer.export_source import (
    BEST,
    IMPORTED,
    PREDICTIONS,
    STORED,
    SUBMISSIONS,
    UNLABELLED,
    Source,
)

CONTENTS = (*STORED, PREDICTIONS, BEST, UNLABELLED)


@dataclass(frozen=True)
class Export:
    file_name: str
    media_type: str
    chunks: Iterator[bytes]
    notes: Sequence[str] = ()
    """Whose labels its search counted, and what that search lacked."""


def format_names(layer_kind: str = SEGMENTS) -> list[str]:
    if layer_kind != SEGMENTS:
        return [name for name, one in formats.FORMATS.items() if one.any_layer]
    return [*formats.FORMATS, *TABLES]


def export(
    *,
    project: Project,
    format: str,
    layer: str = "",
    user: User | None = None,
    search: str = "",
    include: Collection[str] = (),
    hide_names: bool = False,
    history: bool = False,
    excel: bool = False,
) -> Export:
    """By default, all stored work that `user` may have. Without a user, nothing is held back.

    With `history`, earlier rounds come too. Every refusal comes before the first byte.
    """
    found, chosen = layers.named(project, layer), formats.FORMATS.get(format)
    if format not in (names := format_names(found.kind)):
        raise Refused("invalid", f"For {found.name}, the format must be one of {', '.join(names)}.")
    # The note that goes to another tool tells revisions apart too.
    counted = bool(chosen and (chosen.has_history or chosen.for_a_tool))
    source = Source(found, user, hide_names, history, counted)
    include = set(include or (STORED if source.admin else [SUBMISSIONS]))
    if not source.admin and (not chosen or include & {GOLD, IMPORTED}):
        raise Forbidden("admins_only", "Annotators may export their own work and predictions.")
    title = chosen.stem if chosen else format.removesuffix("-csv")
    own = found.name != ACTIONS and chosen
    stem = f"{slugify(project.name) or 'labelr'}-{f'{found.name}-' if own else ''}{title}"
    if history and not (chosen and chosen.has_history):
        fitting = ", ".join(name for name, one in formats.FORMATS.items() if one.has_history)
        raise Refused("invalid", f"Earlier rounds fit only into these formats: {fitting}.")
    notes = []
    if search.strip():
        view = ProjectView(project, user)
        source.only(_found(Search(view, search)))
        notes = [*(f"The search counted {words}." for words in view.label_sources()), *view.notes()]
        # A download has nowhere else to say it.
        earlier = sorted({name for one in view.used.values() for name in one.model.earlier()})
        stem += f"-partly-found-by-{slugify(' '.join(earlier))}" if earlier else ""
    if not chosen:
        rows = source.table(export_tables.tables[format]())
        return Export(f"{stem}.csv", CSV, in_chunks(csv_lines(rows, excel)), notes)
    if UNLABELLED in include and not (chosen.for_a_tool and len(include) == 1):
        message = "Lists without labels are exported on their own, for doccano or Label Studio."
        raise Refused("invalid", message)
    if BEST in include and (len(include) > 1 or history or chosen.by_annotator):
        message = "The best labels are one set for each list, so they are exported on their own,"
        raise Refused("invalid", f"{message} without earlier rounds, and not for doccano.")
    source.pass_gate(include)
    read = source.file_by_file if chosen.by_annotator else source.list_by_list
    colours = {label.name: label.colour for label in source.labels.active}
    lists = read(include, chosen.needs_actions and found.kind == SEGMENTS)
    chunks = formats.write(lists, format, formats.Options(found.kind, excel, colours))
    return Export(f"{stem}{chosen.suffix}", chosen.media_type, chunks, notes)


def _found(search: Search) -> list[int]:
    """The lists that it finds, and the same players' in twins, which may hold work too."""
    ids = search.found(complete=True).ids
    games = set(StoredList.objects.filter(id__in=among(ids)).values_list("replay", "player"))
    twins = search.view.project.lists.filter(replay__twin_of__gt=0)
    rows = twins.values_list("id", "replay__twin_of", "player")
    return ids + [row[0] for row in rows if row[1:] in games]
