"""What could be meant by the part of a query that is being typed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from annotations.analysis.search.syntax import quoted
from annotations.analysis.search.vocabulary import (
    FIELDS,
    FIXED,
    LAYER_OF,
    Vocabulary,
    among,
    loose,
    makeable,
)

MOST = 12
_PIECE = re.compile(r'(?:"[^"]*"?|[^\s"])+')
_TYPED = re.compile(
    r'-?(?P<whole>(?:(?P<field>"[^"]*"|[\w-]+):(?:(?:"[^"]*"|[^",])*,)*)?(?P<value>"[^"]*|[^",<>]*))'
)


@dataclass(frozen=True)
class Completion:
    """Text to put in place of the query's characters from `start` to its end."""

    text: str
    start: int
    about: Annotated[str, "What a field takes."] = ""


def completions(
    typed: str, vocabulary: Vocabulary, players: Callable[[str], Sequence[str]]
) -> list[Completion]:
    """`typed` is the query up to the cursor. `players` gives the names that begin so."""
    last = [piece for piece in _PIECE.finditer(typed) if piece.end() == len(typed)]
    found = _TYPED.fullmatch(typed, last[0].start() if last else len(typed))
    if not found:
        return []
    value, start = found["value"].lstrip('"'), found.start("value")
    field = (found["field"] or "").strip('"').casefold()

    def offers(field: str) -> list[str]:
        names = players(value) if field == "player" else _names(field, vocabulary)
        return [quoted(name) for name in _fitting(names, value)]

    if field == "sequence":
        before, arrow, value = value.rpartition(">")
        lead = f"{before}{arrow} " if arrow else ""
        labels = _fitting(_names(field, vocabulary), value)
        return [Completion(f'"{lead}{label}"', start) for label in labels[:MOST]]
    if field:
        return [Completion(text, start) for text in offers(field)[:MOST]]
    layers = {name: "a label of this layer" for name in vocabulary.layers if name != "episodes"}
    fields = [
        Completion(f"{quoted(name)}:", start, about)
        for name, about in (FIELDS | {k: v for k, v in layers.items() if k not in FIELDS}).items()
        if name.casefold().startswith(value.casefold())
    ]
    if not value:
        return fields
    named = ("race", "league", "made", "opening", "episode", "plan", "moment", "player", "map")
    terms = [Completion(f"{name}:{text}", start) for name in named for text in offers(name)[:4]]
    return [*fields, *terms][:MOST]


def _names(field: str, vocabulary: Vocabulary) -> Sequence[str]:
    match field:
        case "made":
            return makeable()
        case "map":
            return vocabulary.maps
        case "opening":
            return vocabulary.openings
        case "sequence":
            layers = [one for one in vocabulary.layers.values() if not one.is_tag]
            return list(dict.fromkeys(name for one in reversed(layers) for name in one.labels))
    if field in FIELDS and field not in LAYER_OF:
        return FIXED.get(field, ())
    layer = among(list(vocabulary.layers), LAYER_OF.get(field, field))
    return vocabulary.layers[layer].labels if layer else ()


def _fitting(names: Sequence[str], typed: str) -> list[str]:
    """Those that begin so, and then those with a later word that does."""
    wanted = loose(typed)
    begin = [name for name in names if loose(name).startswith(wanted)]
    later = [n for n in names if any(loose(w).startswith(wanted) for w in re.split("[ -]", n))]
    return list(dict.fromkeys([*begin, *later]))
