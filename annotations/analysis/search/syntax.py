"""A query's text as terms, each with its place, so that a mistake can be pointed at."""

import re
from dataclasses import dataclass

MAX_CHARACTERS = 1000
MAX_VALUES = 40

_QUOTED = r'"(?:[^"]|"")*"|“[^”"]*[”"]'
_FIELD = re.compile(rf"({_QUOTED}|[^\W\d][\w-]*)(?::|(?=[<>]=?\d))")
_VALUE = re.compile(rf'{_QUOTED}|[^\s,<>"“]*')
_WORD = re.compile(rf'{_QUOTED}|[^\s,"“]*')
_BOUND = re.compile(r'\s*([<>]=?)\s*([^\s,<>"]*)')
_COMMA = re.compile(r"\s*,\s*")
_SPACE = re.compile(r"\s*")


class QueryError(ValueError):
    """A mistake in a query, at the characters from `start` up to `end`."""

    def __init__(self, message: str, query: str, start: int, end: int) -> None:
        super().__init__(message, query, start, end)
        self.message, self.query, self.start, self.end = message, query, start, end

    def __str__(self) -> str:
        marks = " " * self.start + "^" * max(self.end - self.start, 1)
        return f"{self.message}\n  {self.query}\n  {marks}"


@dataclass(frozen=True)
class Lexeme:
    text: str
    """Without its quotes."""
    start: int
    end: int


@dataclass(frozen=True)
class Alternative:
    """One of a term's alternatives, such as `made:Stargate<4:00`."""

    field: Lexeme | None
    """None for a plain word."""
    value: Lexeme
    sign: str = ""
    limit: Lexeme | None = None


@dataclass(frozen=True)
class Term:
    negated: bool
    choices: tuple[Alternative, ...]
    start: int
    end: int


def parse(query: str) -> list[Term]:
    if len(query) > MAX_CHARACTERS:
        message = f"A search may have at most {MAX_CHARACTERS:,} characters."
        raise QueryError(message, query[:MAX_CHARACTERS], MAX_CHARACTERS, MAX_CHARACTERS)
    if odd := re.search("[\0\ud800-\udfff]", query):
        readable = query.replace("\0", "?").encode(errors="replace").decode()
        raise QueryError("This is no character.", readable, *odd.span())
    terms: list[Term] = []
    at = _skip(_SPACE, query, 0)
    while at < len(query):
        terms.append(term := _term(query, at))
        if sum(len(one.choices) for one in terms) > MAX_VALUES:
            raise QueryError(f"A search may name at most {MAX_VALUES} things.", query, at, term.end)
        at = _skip(_SPACE, query, term.end)
    return terms


def _skip(pattern: re.Pattern[str], query: str, at: int) -> int:
    found = pattern.match(query, at)
    return found.end() if found else at


def _token(query: str, start: int, end: int) -> Lexeme:
    text = query[start:end]
    if text.startswith(('"', "“")):
        text = text[1:-1].replace('""', '"')
    return Lexeme(text, start, end)


def _term(query: str, start: int) -> Term:
    negated = query[start] == "-" and bool(query[start + 1 : start + 2].strip())
    at, field = start + negated, None
    choices: list[Alternative] = []
    while True:
        # `mmr>3000` needs no colon, but in `made:Forge,Stargate<4:00` that is no field.
        if (named := _FIELD.match(query, at)) and (not field or named[0].endswith(":")):
            field, at = _token(query, *named.span(1)), named.end()
        value = _token(query, at, at := _skip(_VALUE if field else _WORD, query, at))
        if query.startswith(('"', "“"), at):
            inside = "Put the quotes around the whole name, and a space after them."
            message = inside if value.text else "This quote is never closed."
            raise QueryError(message, query, at, at + 1)
        bound = _BOUND.match(query, at) if field else None
        if not value.text.strip() and not bound:
            where = f"after {field.text}:" if named and field else "here."
            first = named.start() if named else value.start
            raise QueryError(f"A value is missing {where}", query, first, at)
        if bound:
            at, limit = bound.end(), _token(query, *bound.span(2))
            # In `made:Stargate,Forge<4:00` the time is for both.
            choices = [
                Alternative(field, one.value, bound[1], limit)
                if one.field is field and value.text and not one.sign
                else one
                for one in choices
            ]
            choices.append(Alternative(field, value, bound[1], limit))
        else:
            choices.append(Alternative(field, value))
        if at == (at := _skip(_COMMA, query, at)):
            break
    if query[at : at + 1].strip():
        twice = query[at] in "<>"
        message = "Give each limit a term of its own." if twice else "A space is missing here."
        raise QueryError(message, query, at, at + 1)
    return Term(negated, tuple(choices), start, at)


def quoted(value: str) -> str:
    """A name as a query spells it."""
    plain = re.fullmatch(r"\w[\w.'-]*", value)
    return value if plain else '"{}"'.format(value.replace('"', '""'))


def _sets(term: Term, field: str) -> bool:
    names = {one.field and one.field.text.casefold() for one in term.choices}
    return not term.negated and names == {field}


def values_of(query: str, field: str) -> list[str]:
    """What a filter for this field shows as chosen."""
    return [one.value.text for term in parse(query) if _sets(term, field) for one in term.choices]


def with_value(query: str, field: str, value: str) -> str:
    """The query after a filter for this field was set. An empty value clears it."""
    kept = [query[term.start : term.end] for term in parse(query) if not _sets(term, field)]
    return " ".join([*kept, f"{quoted(field)}:{quoted(value)}"] if value else kept)
