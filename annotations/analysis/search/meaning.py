"""How a query's terms and plain words add up to one question."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from typing import NoReturn

from annotations.analysis.minutes import QUANTITIES
from annotations.analysis.search import conditions as c
from annotations.analysis.search import terms as t
from annotations.analysis.search.syntax import (
    AND,
    NOT,
    OR,
    VERSUS,
    Alternative,
    Lexeme,
    QueryError,
    Term,
    parse,
    quoted,
)
from annotations.analysis.search.terms import FIELDS, Asked, Clause, either
from annotations.analysis.search.vocabulary import MATCHUPS, Vocabulary, find_name, loose, makeable
from annotations.replays import LEAGUES, RACES

_LONGEST_NAME_WORDS = 5
_NAMED_BY_WORDS = ("opening", "plan", "episode")
_STATE = re.compile(r"[a-z_]+@\d")
_SIGN_OF = {"before": "<", "by": "<=", "after": ">"}
_NICKNAMES = {
    "stim": "Stimpack", "rax": "Barracks", "tank": "Siege Tank", "bc": "Battlecruiser",
    "dt": "Dark Templar", "robo": "Robotics Facility", "twilight": "Twilight Council",
    "cannon": "Photon Cannon", "pool": "Spawning Pool", "hatch": "Hatchery", "ling": "Zergling",
    "bane": "Baneling", "muta": "Mutalisk", "hydra": "Hydralisk", "nydus": "Nydus Network",
}  # fmt: skip


def meaning(query: str, vocabulary: Vocabulary) -> tuple[c.Condition, list[str]]:
    """The query's condition, and each part that must hold in words. Raises `QueryError`."""
    clauses = _Reader(query, vocabulary).clauses(parse(query))
    if max(map(_opponent_depth, (one.condition for one in clauses)), default=0) > 2:
        raise QueryError("This asks for an opponent's opponent's opponent.", query, 0, len(query))
    return c.AllOf(tuple(one.condition for one in clauses)), [one.words for one in clauses]


def _opponent_depth(condition: c.Condition) -> int:
    """How deeply the condition's `Opponent`s are nested."""
    match condition:
        case c.AllOf(parts) | c.AnyOf(parts):
            return max(map(_opponent_depth, parts), default=0)
        case c.Not(part) | c.Opponent(part):
            return _opponent_depth(part) + isinstance(condition, c.Opponent)
    return 0


@cache
def _common_words() -> dict[str, tuple[str, str]]:
    """The field and value that a plain word stands for in any collection of games."""
    named = {"made": makeable(), "league": LEAGUES, "race": RACES, "matchup": MATCHUPS}
    words = {loose(name): (field, name) for field, names in named.items() for name in names}
    words |= dict.fromkeys(("win", "won", "victory"), ("result", "win"))
    words |= dict.fromkeys(("loss", "lose", "lost", "defeat"), ("result", "loss"))
    return words | {"gm": ("league", "Grandmaster"), "1v1": ("mode", "1v1")}


def _common(text: str) -> tuple[str, str] | None:
    word = loose(text) if all(map(loose, text.split())) else ""
    spellings = word, word.removesuffix("s"), word.removesuffix("es")
    return next(filter(None, map(_common_words().get, spellings)), None)


def _phrases(terms: Sequence[Term]) -> Iterator[tuple[int, Alternative]]:
    """Each run of leading plain words as one value, with its length, the longest first."""
    words: list[Alternative] = []
    for term in terms[:_LONGEST_NAME_WORDS]:
        one = term.choices[0] if len(term.choices) == 1 else None
        if not one or one.field or (words and (term.negated or one.opponent or words[-1].sign)):
            break
        words.append(one)
    for count in range(len(words), 0, -1):
        first, last = words[0], words[count - 1]
        text = " ".join(one.value.text for one in words[:count])
        value = Lexeme(text, first.value.start, last.value.end)
        yield count, replace(last, value=value, opponent=first.opponent)


def _whole(clauses: Sequence[Clause]) -> Clause:
    if len(clauses) == 1:
        return clauses[0]
    words = " and ".join(map(_bracketed, clauses))
    return Clause(c.AllOf(tuple(one.condition for one in clauses)), words)


def _bracketed(clause: Clause) -> str:
    return f"({clause.words})" if re.search(" (and|or) ", clause.words) else clause.words


def _negation(clause: Clause) -> Clause:
    test = clause.condition
    return Clause(
        test.part if isinstance(test, c.Not) else c.Not(test), f"not {_bracketed(clause)}"
    )


def _of_opponent(clause: Clause) -> Clause:
    return Clause(c.Opponent(clause.condition), f"the opponent {_bracketed(clause)}")


class _Reader:
    def __init__(self, query: str, vocabulary: Vocabulary) -> None:
        self.query, self.vocabulary = query, vocabulary

    def fail(self, message: str, place: Lexeme | Term) -> NoReturn:
        raise QueryError(message, self.query, place.start, place.end)

    def clauses(self, terms: Sequence[Term]) -> list[Clause]:
        """Reads the terms as clauses that must all hold."""
        rest, ors = list(terms), list[Term]()
        sides: list[list[Clause | Lexeme]] = [[]]
        while rest:
            if rest[0].word in OR:
                ors.append(rest.pop(0))
                sides.append([])
            elif rest[0].word in AND:
                del rest[0]
            else:
                sides[-1] += self.next(rest)
        found = [self.with_names(side) for side in sides]
        if not ors:
            return found[0]
        if not all(found):
            self.fail("Put something on both sides of this.", ors[0])
        if any(side[1:] for side in found):
            advice = "Say with parentheses what this joins: a (b OR c), or (a b) OR c."
            self.fail(advice, ors[0])
        return [either([Clause(one.condition, _bracketed(one)) for (one,) in found])]

    def with_names(self, parts: Sequence[Clause | Lexeme]) -> list[Clause]:
        """The clauses, and one more that looks for all the leftover words in names."""
        clauses = [part for part in parts if isinstance(part, Clause)]
        if not (words := [part for part in parts if isinstance(part, Lexeme)]):
            return clauses
        condition, text = t.in_names(words)
        known = {key: name for key, (_, name) in _common_words().items()}
        known |= {field: f"{field}:…" for field in FIELDS}
        near = (
            get_close_matches(word.plain, known, 1, 0.85) for word in words if len(word.text) > 2
        )
        hints = [f" (did you mean {known[key]}?)" for keys in near for key in keys]
        return [*clauses, Clause(condition, text + "".join(hints[:1]))]

    def next(self, rest: list[Term]) -> Sequence[Clause | Lexeme]:
        """Takes the first term from `rest`, or as many as make one name."""
        first = rest[0]
        count, choice = self.phrase(rest)
        del rest[:count]
        if count == 1:
            self.check_stray(first, rest)
        if count == 1 and first.word in NOT + VERSUS:
            if not rest or rest[0].word in OR + AND:
                self.fail("Something is missing after this.", first)
            after = _whole(self.with_names(self.next(rest)))
            return [_negation(after) if first.word in NOT else _of_opponent(after)]
        if first.group:
            inner = self.clauses(first.group) or self.fail("These parentheses are empty.", first)
            clause = _of_opponent(_whole(inner)) if first.opponent else _whole(inner)
        elif choice is None:
            clause = either([self.alternative(one) for one in first.choices])
        elif first.negated or choice.key or choice.sign or not self.is_name(choice.value):
            clause = self.alternative(choice, rest)
        else:
            return [choice.value]
        return [_negation(clause) if first.negated else clause]

    def check_stray(self, term: Term, rest: Sequence[Term]) -> None:
        """Refuses a word that is meant to qualify a term, and would be looked for in names."""
        after = self.phrase(rest)[1] if rest else None
        thing = after and not after.field and self.thing(after.value.text)
        if re.match(r"\d+:\d\d", term.word):
            self.fail("Put < before a time for “before”, or > for “after”.", term)
        if term.word == "-" and after and (thing or after.field):
            self.fail("To leave something out, write - with no space after it.", term)
        timed = rest[1:] and rest[0].word in _SIGN_OF and re.match(r"\d+:\d\d", rest[1].word)
        if timed and term.word and not self.thing(term.word):
            asked = Asked(self.query, self.vocabulary, term.choices[0])
            asked.name(makeable(), "unit, building or upgrade")
        if thing and term.word in ("early", "fast", "late"):
            self.fail("Say how early or late, as in: stargate before 4:00.", term)
        if thing and thing[0] == "made" and term.word.isdigit():
            self.fail("A search finds whether and when a thing was made, not how many.", term)

    def phrase(self, terms: Sequence[Term]) -> tuple[int, Alternative | None]:
        """The first words that name one thing or map, such as Dark Templar, and their number."""
        for count, one in _phrases(terms):
            text = f" {one.value.plain} "
            in_map = (text in f" {name.casefold()} " for name in self.vocabulary.maps)
            if count == 1 or self.thing(one.value.text) or any(in_map):
                return count, one
        return 1, terms[0].choices[0] if len(terms[0].choices) == 1 else None

    def thing(self, text: str) -> tuple[str, str] | None:
        """The field and value that a plain word stands for."""
        spelt_out = (_NICKNAMES.get(word.removesuffix("s"), word) for word in text.lower().split())
        for spelling in dict.fromkeys((text, " ".join(spelt_out))):
            if found := _common(spelling):
                return found
            for field in _NAMED_BY_WORDS:
                if name := find_name(FIELDS[field].names(self.vocabulary), spelling):
                    return field, name
        return None

    def is_name(self, word: Lexeme) -> bool:
        """Whether the word can only be part of a name. Refuses one that is a mistyped term."""
        if self.thing(word.text) or (_STATE.match(word.plain) and not word.is_quoted):
            return False
        found = re.search(r"\b([a-z]+)(:|!?=)(?=\S)", word.plain)
        if found and found[1] in FIELDS:
            around = word.is_quoted and found[2] == ":"
            advice = f"Write this as {found[1]}:VALUE, or as -{found[1]}:VALUE to leave it out."
            self.fail(
                "Put quotes only around a name, not around terms." if around else advice, word
            )
        return True

    def alternative(self, choice: Alternative, rest: list[Term] | None = None) -> Clause:
        """Reads one alternative. A time in words, as in `before 4:00`, is taken from `rest`."""
        if choice.opponent:
            return _of_opponent(self.alternative(replace(choice, opponent=False), rest))
        asked, value = Asked(self.query, self.vocabulary, choice), choice.value
        if choice.field:
            name = choice.field
        elif _STATE.match(value.plain) and not value.is_quoted:
            return t.state(asked)
        elif choice.sign and value.plain in FIELDS:  # `mmr>3000` needs no colon.
            name, value = value, replace(value, text="")
        elif thing := self.thing(value.text):
            name, value = (replace(value, text=text) for text in thing)
        elif choice.sign and value.plain in QUANTITIES:
            self.fail(f"Say when, as in {value.plain}@6:00{choice.sign}…", value)
        elif not choice.sign and self.is_name(value):
            return t.in_names([value])
        else:
            asked.name([*makeable(), "mmr", "apm", "length"], "unit, building, upgrade or number")
            self.fail("This takes no limit.", value)
        if not (field := t.field_named(self.vocabulary, name.plain)):
            known = asked.name([*dict.fromkeys([*FIELDS, *self.vocabulary.layers])], "field", name)
            self.fail(f"Write this field as {known}.", name)
        choice = replace(choice, field=name, value=value)
        if field.takes == "name and time" and rest and not choice.sign:
            choice = self.with_time(choice, rest)
        if field.takes != "number" and not value.text:
            self.fail(f"Name something before the {choice.sign}.", name)
        if field.takes == "name" and choice.limit:
            hint = ' Put a sequence in quotes: "A > B".' * (name.plain in ("sequence", "build"))
            self.fail(f"{name.plain}: takes no {choice.sign}.{hint}", choice.limit)
        return field.read(replace(asked, choice=choice))

    def with_time(self, choice: Alternative, rest: list[Term]) -> Alternative:
        if rest[0].word not in _SIGN_OF or not (rest[1:] and rest[1].word[:1].isdigit()):
            return choice
        sign, limit = rest.pop(0), rest.pop(0)
        return replace(choice, sign=_SIGN_OF[sign.word], limit=limit.choices[0].value)


def renamed(query: str, field: str, names: Mapping[str, str], labels: Sequence[str] = ()) -> str:
    """The query that asks the same once these openings, or labels of a layer, have new names.

    `sequence:` names no layer, so it changes only if all its steps are among the layer's `labels`.
    """
    old_names = list(names)
    fields = {field, *(alias for alias, layer in t.LAYER_OF.items() if layer == field)}
    as_words = old_names if fields & {*_NAMED_BY_WORDS} else []

    def edits(terms: Sequence[Term]) -> Iterator[tuple[Lexeme, str]]:
        rest = list(terms)
        while rest:
            yield from edits(rest[0].group)
            runs = (run for run in _phrases(rest) if find_name(as_words, run[1].value.text))
            count, phrase = next(runs, (1, None))
            for one in [phrase] if phrase else rest[0].choices:
                text, key = one.value.text, one.field and one.field.plain
                parts = [text] if find_name(old_names, text) else re.split(r"(\s*>+\s*)", text)
                own = key == "sequence" and all(find_name(labels, step) for step in parts[::2])
                if own or key in fields:
                    new = "".join(names.get(find_name(old_names, s) or "", s) for s in parts)
                    yield from [(one.value, quoted(new))] * (new != text)
                elif not (key or _common(text)) and (old := find_name(as_words, text)):
                    yield one.value, f"{field}:{quoted(names[old])}"
            del rest[:count]

    with suppress(QueryError):
        for place, text in reversed(list(edits(parse(query)))):
            query = query[: place.start] + text + query[place.end :]
    return query
