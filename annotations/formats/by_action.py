"""Formats with a line for each action: CSV for analysis, and CoNLL columns for CRF tools."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

from annotations.formats.annotated import Annotated, Options
from annotations.formats.sheets import cells, csv_lines
from annotations.formats.spans_csv import OPTIONAL, WHOSE, origin_cells
from annotations.replays import CLASSES, KINDS, SIDES

ACTION_COLUMNS = ("action", "time", "action_kind", "name", "text")


def write_csv(lists: Iterable[Annotated], options: Options) -> Iterator[str]:
    columns = (*WHOSE, *ACTION_COLUMNS, "segment", "label", *OPTIONAL, "confidence")
    yield from csv_lines([(*columns, "player_name")], options.excel)
    cell = lru_cache(maxsize=20_000)(partial(cells, excel=options.excel))
    for annotated in lists:
        actions, player = annotated.actions, cell(annotated.player_name)
        described = zip(
            actions.seconds().tolist(),
            actions.clean.kind.tolist(),
            actions.clean.name.tolist(),
            annotated.texts,
            strict=True,
        )
        shared = [
            f"{i},{time:.2f},{KINDS[kind]},{cell(actions.strings[name])},{cell(text)}"
            for i, (time, kind, name, text) in enumerate(described)
        ]
        for record in annotated.records:
            whose, origin = origin_cells(record, options.excel)
            ends = [f",,,{origin},,{player}\r\n"] * len(shared)
            for segment, (start, end, label, sure) in enumerate(record.rows()):
                ending = f",{segment},{cell(label)},{origin},{'' if sure is None else sure}"
                ends[start:end] = [f"{ending},{player}\r\n"] * (end - start)
            yield "".join([f"{whose},{a}{b}" for a, b in zip(shared, ends, strict=True)])


@lru_cache(maxsize=20_000)
def _token(text: str) -> str:
    """CRF tools split at any space, and need every column filled."""
    return "_".join(text.split()) or "_"


def write_conll(lists: Iterable[Annotated], options: Options) -> Iterator[str]:
    for annotated in lists:
        actions, clean = annotated.actions, annotated.actions.clean
        names = [_token(name) for name in actions.strings]
        columns = (
            map(_token, annotated.texts),
            [KINDS[i] for i in clean.kind.tolist()],
            [names[i] for i in clean.name.tolist()],
            [CLASSES[i] if i else "_" for i in clean.selection_class.tolist()],
            [names[i] for i in clean.target.tolist()],
            [SIDES[i] if i else "_" for i in clean.side.tolist()],
            [f"{time:.2f}" for time in actions.seconds().tolist()],
        )
        shared = list(map("\t".join, zip(*columns, strict=True)))
        for record in annotated.records:
            tags = ["O"] * len(shared)
            for start, end, label, _ in record.rows():
                tags[start:end] = [
                    f"B-{_token(label)}",
                    *[f"I-{_token(label)}"] * (end - start - 1),
                ]
            whose = (
                f"{record.replay[:12]}/{record.player}\t{record.kind}/{_token(record.annotator)}"
            )
            yield (
                "".join([f"{a}\t{whose}\t{b}\n" for a, b in zip(shared, tags, strict=True)]) + "\n"
            )
