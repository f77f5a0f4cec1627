"""A query's text as terms, each with its place, so that a mistake can be pointed at."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

MAX_CHARACTERS = 1000
MAX_VALUES = 40
MAX_DEPTH = 4

KEYBOARD = {
    **{wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "‐‑‒–—―−"), ord("-")),
    **dict.fromkeys(map(ord, "‘’‚"), ord("'")),
    **dict.fromkeys(map(ord, "„”«»「」"), ord("“")),
    ord("、"): ord(","),
}
"""What phones, word processors and East Asian keyboards put in place of a sign. One character
stands for one, so places in the query stay."""

_QUOTED = r""""(?:[^"]|"")*"|“[^“"]*[“"]|'[^\s'].*?'(?=[\s,:<>=≤≥)]|$)"""
_THOUSANDS = r"\d{1,2}[,\s]\d{3}(?![\d-])"
_NUMBERS = r"(?:\d,\d{3}|\d[\d:]*)\s*-\s*(?:\d,\d{3}|\d[\d:]*)(?!\d)|\d,\d{3}(?!\d)-?"
_SIGN = r"[<>]=?|[=≤≥]"
_FIELD = re.compile(rf"({_QUOTED}|[^\W\d][\w-]*):")
_OPPONENT = re.compile(r"vs\.(?=\S)", re.IGNORECASE)
_BOUND = re.compile(rf'\s*({_SIGN})\s*({_THOUSANDS}|[^\s,<>")]*)')
_NUMERIC_BOUND = re.compile(rf"\s*({_SIGN})\s*\d")
_STRAY_MINUS = re.compile(r"""[-!]+(?:[^\W\d]|["“'(])""")
_COMMA = re.compile(r"\s*,\s*")
_SPACE = re.compile(r"\s*")


def _value(ends: str) -> re.Pattern[str]:
    return re.compile(rf'{_QUOTED}|(?:{_NUMBERS})(?![^\s,)])|[^\s,<>≤≥"“{ends}]*')


def _word(ends: str) -> re.Pattern[str]:
    return re.compile(rf'{_QUOTED}|(?:(?!(?:{_SIGN})\s*\d)[^\s,"“{ends}])*')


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
    """As it was typed, without its quotes."""
    start: int
    end: int

    @property
    def plain(self) -> str:
        return self.text.translate(KEYBOARD).casefold()

    @property
    def is_quoted(self) -> bool:
        return self.end - self.start > len(self.text)


@dataclass(frozen=True)
class Alternative:
    """One of a term's alternatives, such as `made:Stargate<4:00`."""

    field: Lexeme | None
    """None for a plain word."""
    value: Lexeme
    sign: str = ""
    limit: Lexeme | None = None
    opponent: bool = False
    """It follows `vs.`."""

    @property
    def key(self) -> str:
        """Such as "race" or "vs.opening"."""
        return "vs." * self.opponent + (self.field.plain if self.field else "")


@dataclass(frozen=True)
class Term:
    """Alternatives or, in parentheses, more terms."""

    negated: bool
    choices: tuple[Alternative, ...]
    start: int
    end: int
    group: tuple["Term", ...] = ()
    opponent: bool = False
    """The group follows `vs.`."""

    @property
    def word(self) -> str:
        """Its text if it is one bare word, such as "or", and else empty."""
        if self.negated or len(self.choices) != 1:
            return ""
        (one,) = self.choices
        return "" if one.key or one.sign or one.value.is_quoted else one.value.plain

    @property
    def key(self) -> str:
        """The one field that it asks for, if any."""
        keys = {one.key if one.field else "" for one in self.choices}
        return keys.pop() if len(keys) == 1 and not self.negated else ""


OR, AND, NOT = ("or", "|", "||"), ("and", "&", "&&"), ("not", "no", "without")
_OF_THE_GAME = ("map", "patch", "after", "before", "length", "folder", "mode", "era")
VERSUS = ("vs", "vs.", "versus", "against")


def parse(query: str) -> list[Term]:
    if len(query) > MAX_CHARACTERS:
        message = f"A search may have at most {MAX_CHARACTERS:,} characters."
        raise QueryError(message, query[:MAX_CHARACTERS], MAX_CHARACTERS, MAX_CHARACTERS)
    if odd := re.search("[\0\ud800-\udfff]", query):
        readable = query.replace("\0", "?").encode(errors="replace").decode()
        raise QueryError("A search cannot hold this character.", readable, *odd.span())
    return _Parser(query).terms(0)


class _Parser:
    def __init__(self, query: str) -> None:
        self.query, self.text, self.at, self.values = query, query.translate(KEYBOARD), 0, 0

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def lexeme(self, start: int, end: int) -> Lexeme:
        text = self.query[start:end]
        if re.fullmatch(_QUOTED, self.text[start:end]):
            text = re.sub('(["＂])["＂]', r"\1", text[1:-1])
        return Lexeme(text, start, end)

    def terms(self, depth: int) -> list[Term]:
        terms: list[Term] = []
        while self.take(_SPACE) and self.text[self.at : self.at + 1] not in ("", ")" * bool(depth)):
            term = self.term(depth)
            # `race:zerg OR race:protoss` is `race:zerg,protoss`.
            if term.key and terms[1:] and terms[-1].word in OR and terms[-2].key == term.key:
                terms.pop()
                first = terms.pop()
                term = replace(term, choices=first.choices + term.choices, start=first.start)
            terms.append(term)
        return terms

    def term(self, depth: int) -> Term:
        start = self.at
        negated = bool(self.take(re.compile(r"[-!](?=\S)")))
        if opened := self.take(re.compile(r"(vs\.)?\(", re.IGNORECASE)):
            if depth == MAX_DEPTH:
                message = f"Parentheses may be at most {MAX_DEPTH} deep."
                raise QueryError(message, self.query, self.at - 1, self.at)
            group = tuple(self.terms(depth + 1))
            if not group or self.at == len(self.text):
                message = "This is never closed." if group else "Something is missing after this."
                raise QueryError(message, self.query, opened.end() - 1, opened.end())
            self.at += 1
            return Term(negated, (), start, self.at, group, bool(opened[1]))
        ends, choices = ")" * bool(depth), list[Alternative]()
        while not choices or self.take(_COMMA):
            one = self.alternative(choices[-1] if choices else None, ends)
            if one.sign and one.value.text:  # In `made:Stargate,Forge<4:00` the time is for both.
                choices = [
                    replace(old, sign=one.sign, limit=one.limit)
                    if old.field is one.field and not old.sign
                    else old
                    for old in choices
                ]
            choices.append(one)
            self.values += 1
            if self.values > MAX_VALUES:
                message = f"A search may name at most {MAX_VALUES} things."
                raise QueryError(message, self.query, start, self.at)
        if (after := self.text[self.at : self.at + 1].strip()) not in ("", ends):
            twice = after in "<>≤≥"
            message = "Give each limit a term of its own." if twice else "A space is missing here."
            raise QueryError(message, self.query, self.at, self.at + 1)
        return Term(negated, tuple(choices), start, self.at)

    def alternative(self, before: Alternative | None, ends: str) -> Alternative:
        """Reads one alternative. If it names no field, it has that of the one `before`."""
        start, opponent = self.at, bool(self.take(_OPPONENT))
        field = None
        if named := self.take(_FIELD):
            field = self.lexeme(*named.span(1))
        elif before and not opponent:
            field, opponent = before.field, before.opponent
        if _STRAY_MINUS.match(self.text, self.at):
            message = "Put the minus before the whole term, as in -race:zerg or -vs.zerg."
            raise QueryError(message, self.query, self.at, self.at + 1)
        found = self.take(_value(ends) if field else _word(ends))
        assert found
        value = self.lexeme(*found.span())
        if self.text.startswith(('"', "“"), self.at):
            inside = "Put the quotes around the whole name, and a space after them."
            message = inside if value.text else "This quote is never closed."
            raise QueryError(message, self.query, self.at, self.at + 1)
        bound = (field or _NUMERIC_BOUND.match(self.text, self.at)) and self.take(_BOUND)
        if not value.text.strip() and not (field and bound):
            where = f"after {field.text}:" if named and field else "here."
            raise QueryError(f"A value is missing {where}", self.query, start, self.at)
        if not bound:
            return Alternative(field, value, opponent=opponent)
        sign = {"≤": "<=", "≥": ">="}.get(bound[1], bound[1])
        return Alternative(field, value, sign, self.lexeme(*bound.span(2)), opponent)


def quoted(value: str) -> str:
    """A name as a query spells it."""
    plain = re.fullmatch(r"\w[\w.'-]*", value) and not _OPPONENT.match(value.translate(KEYBOARD))
    return value if plain else '"{}"'.format(re.sub('["＂]', r"\g<0>\g<0>", value))


def narrowed(query: str, *terms: str) -> str:
    """A query for those of its games that also meet these terms."""
    either = any(term.word in OR for term in parse(query))
    return " ".join(filter(None, [f"({query})" if either else query.strip(), *terms]))


def of_opponents(query: str) -> str:
    """A query for the opponents of the players that this one finds."""
    terms = parse(query)
    of_game = [term for key in _OF_THE_GAME for term in _setting(terms, key)]
    own = [term for term in terms if term not in of_game]
    text = " ".join(query[term.start : term.end] for term in own)
    is_turned = len(own) == 1 and own[0].opponent and not own[0].negated
    other = text[len("vs.(") : -1] if is_turned else text and f"vs.({text})"
    return narrowed(other, *(query[term.start : term.end] for term in of_game))


def _setting(terms: Sequence[Term], key: str) -> Iterator[Term]:
    """The terms for this field that must hold, whatever else the query says."""
    if not any(term.word in OR for term in terms):
        for before, term in zip([None, *terms], terms, strict=False):
            if term.key == key and not (before and before.word in NOT + VERSUS):
                yield term


def values_of(query: str, key: str) -> list[str]:
    """What a filter for this field shows as chosen."""
    return [one.value.text for term in _setting(parse(query), key) for one in term.choices]


def with_value(query: str, key: str, value: str) -> str:
    """The query after a filter for this field was set. An empty value clears it."""
    terms = parse(query)
    replaced = list(_setting(terms, key))
    kept = " ".join(query[term.start : term.end] for term in terms if term not in replaced)
    return narrowed(kept, f"{key}:{quoted(value)}") if value else kept
