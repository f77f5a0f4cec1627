"""What could be meant by the part of a query that is being typed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from annotations.analysis import minutes
from annotations.analysis.search.syntax import KEYBOARD, quoted
from annotations.analysis.search.terms import FIELDS, LAYER_OF, field_named
from annotations.analysis.search.vocabulary import Vocabulary, find_name, loose

MOST = 12
TIMES = tuple(f"{minute}:00" for minute in (2, 3, 4, 5, 6, 8, 10, 15))
_PIECE = re.compile(r'(?:"[^"]*"?|[^\s"])+')
_FIELD = r'[-(]*(?:vs\.)?(?:(?P<field>"[^"]*"|[\w-]+):(?:(?:"[^"]*"|[^",])*,)*)?'
_TYPED = re.compile(rf'{_FIELD}(?P<value>"[^"]*|[^",<>]*)')
_CHOSEN = re.compile(rf'{_FIELD}(?P<value>"[^"]*"|[^\s",<>]+) ')


@dataclass(frozen=True)
class Completion:
    """Text to put in place of the query's characters from `start` to its end."""

    text: str
    start: int
    about: Annotated[str, "What a field takes, or what a term means."] = ""


def completions(
    typed: str, vocabulary: Vocabulary, players: Callable[[str], Sequence[str]]
) -> list[Completion]:
    """Completes the query `typed` up to the cursor. `players` finds names by their start."""
    text = typed.translate(KEYBOARD).replace("“", '"')
    pieces = list(_PIECE.finditer(text))
    chosen = pieces and _CHOSEN.fullmatch(text, pieces[-1].start())
    if times := chosen and _times(typed, chosen, vocabulary):
        return times
    last = [piece for piece in pieces if piece.end() == len(text)]
    found = _TYPED.fullmatch(text, last[0].start() if last else len(text))
    if not found:
        return []
    start, field = found.start("value"), (found["field"] or "").strip('"').casefold()
    value = typed[start + found["value"].startswith('"') :]

    def offers(name: str, value: str = value) -> list[str]:
        known = field_named(vocabulary, name)
        names = players(value) if name == "player" else known.names(vocabulary) if known else ()
        return _fitting(names, value)

    if field == "sequence":
        before, arrow, value = value.rpartition(">")
        lead = f"{before}{arrow} " if arrow else ""
        return [Completion(f'"{lead}{label}"', start) for label in offers(field, value)[:MOST]]
    if field:
        return [Completion(quoted(name), start) for name in offers(field)[:MOST]]
    starts = {f"{name}:": one.about for name, one in FIELDS.items()}
    starts["vs."] = "before any term: of the opponent"
    starts |= {f"{name}@6:00<": "at a whole minute" for name in minutes.QUANTITIES}
    layers = (name for name in vocabulary.layers if name not in LAYER_OF.values())
    starts |= {f"{quoted(name)}:": "a label of this layer" for name in layers}
    fields = [
        Completion(begun, start, about)
        for begun, about in starts.items()
        if begun.lstrip('"').casefold().startswith(value.casefold())
    ]
    if not value:
        return fields
    named = ("race", "league", "made", "opening", "episode", "plan", "moment", "player", "map")
    terms = [Completion(f"{key}:{quoted(one)}", start) for key in named for one in offers(key)[:4]]
    return [*fields, *terms][:MOST]


def _times(typed: str, chosen: re.Match[str], vocabulary: Vocabulary) -> list[Completion]:
    """The time limits to offer after a unit, a moment or an episode was chosen."""
    name = (chosen["field"] or "").strip('"').casefold()
    field, layer = field_named(vocabulary, name), vocabulary.layers.get(LAYER_OF.get(name, name))
    if not field or field.takes != "name and time" or (layer and layer.is_tag):
        return []
    if not find_name(field.names(vocabulary), chosen["value"].strip('"')):
        return []
    start, end = chosen.span("value")
    return [Completion(f"{typed[start:end]}<{time}", start, f"before {time}") for time in TIMES]


def _fitting(names: Sequence[str], typed: str) -> list[str]:
    """The names that begin with `typed`, and then those with a later word that does."""
    wanted = loose(typed)
    begin = [name for name in names if loose(name).startswith(wanted)]
    later = [n for n in names if any(loose(w).startswith(wanted) for w in re.split("[ -]", n))]
    return list(dict.fromkeys([*begin, *later]))
