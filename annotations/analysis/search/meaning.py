"""What each term of a query asks of a player's game."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Literal, NoReturn

from annotations.analysis.search.conditions import (
    AllOf,
    AnyOf,
    Between,
    Condition,
    Follows,
    Happened,
    Is,
    Measured,
    Mentions,
    Named,
    Not,
    Starts,
)
from annotations.analysis.search.syntax import Alternative, Lexeme, QueryError, Term, parse, quoted
from annotations.analysis.search.vocabulary import (
    FIELDS,
    FIXED,
    LAYER_OF,
    NO_LEAGUE,
    RACES,
    Vocabulary,
    among,
    loose,
    makeable,
)
from annotations.replays import LEAGUES

_COLUMNS: dict[str, Named] = {
    "race": "race", "vs": "opponent_race", "result": "result", "mode": "mode", "era": "era",
}  # fmt: skip
_NUMBERS: dict[str, Measured] = {"mmr": "mmr", "apm": "apm", "length": "seconds"}
_LONGEST_NAME_WORDS = 5
_MOST_IN_SEQUENCE = 12


def meaning(query: str, vocabulary: Vocabulary) -> Condition:
    """Raises `QueryError`."""
    return _Reader(query, vocabulary).condition()


def _words(words: Sequence[str]) -> Condition:
    """The games that have all these in their names. Where one names a player, only that side."""
    words = [word.casefold() for word in words]

    def in_game(word: str) -> Condition:
        by_hash = [Starts("replay", word)] if re.fullmatch("[0-9a-f]{8,64}", word) else []
        return AnyOf((Mentions("any", word), *by_hash))

    nobody = Not(AnyOf(tuple(Mentions("players", word) for word in words)))
    side = AnyOf((*(Mentions("own", word) for word in words), nobody))
    return AllOf((*map(in_game, words), side))


class _Reader:
    def __init__(self, query: str, vocabulary: Vocabulary) -> None:
        self.query, self.vocabulary = query, vocabulary

    def fail(self, message: str, token: Lexeme) -> NoReturn:
        raise QueryError(message, self.query, token.start, token.end)

    def condition(self) -> Condition:
        parts: list[Condition] = []
        words: list[str] = []
        terms = parse(self.query)
        while terms:
            run = _leading_words(terms)
            # Dark Templar needs no quotes, and no `made:`.
            while run and not (thing := self.thing(" ".join(run))):
                run.pop()
            if run and thing:
                parts.append(AnyOf((thing, _words(run))))
            elif _leading_words(terms):
                words.append(terms[0].choices[0].value.text)
            else:
                either = AnyOf(tuple(map(self.choice, terms[0].choices)))
                parts.append(Not(either) if terms[0].negated else either)
            del terms[: len(run) or 1]
        return AllOf((*parts, _words(words)) if words else tuple(parts))

    def thing(self, text: str) -> Condition | None:
        """What a plain word means besides part of a name."""
        if league := among(LEAGUES, text):
            return Is("league", league)
        if race := among(RACES, text):
            return Is("race", race)
        if matchup := among(FIXED["matchup"], text):
            return _matchup(matchup)
        if made := among(makeable(), text):
            return Happened("made", made)
        opening = among(self.vocabulary.openings, text)
        return Is("opening", opening) if opening else None

    def choice(self, choice: Alternative) -> Condition:
        value = choice.value
        if choice.field is None:
            thing, words = self.thing(value.text), _words([value.text])
            return AnyOf((thing, words)) if thing else words
        field = choice.field.text.casefold()
        if field in _NUMBERS:
            return self.number(field, choice)
        if not value.text:
            self.fail(f"Name something before the {choice.sign}.", choice.field)
        if field == "made":
            name = among(makeable(), value.text) or among(self.vocabulary.made, value.text)
            what = "unit, building or upgrade"
            return self.timed("made", name or self.name(makeable(), value, what), choice)
        if field == "moment":
            return self.timed("moment", self.name(FIXED[field], value, field), choice)
        if field in LAYER_OF or field not in FIELDS:
            return self.of_layer(self.layer(choice.field), choice)
        if choice.limit:
            hint = ' Put a sequence in quotes: "A > B".' if field == "sequence" else ""
            self.fail(f"{field}: takes no {choice.sign}.{hint}", choice.limit)
        return self.simple(field, value)

    def simple(self, field: str, value: Lexeme) -> Condition:
        text = value.text
        match field:
            case "player":
                return AnyOf((Is("name", text.casefold()), Is("handle", text.upper())))
            case "folder":
                return Is("folder", text.casefold().strip("/").removesuffix(".zip"))
            case "matchup":
                return _matchup(self.name(FIXED[field], value, "matchup"))
            case "league":
                ends = [among(LEAGUES, end) for end in text.split("-")]
                if len(ends) == 2 and ends[0] and ends[1]:
                    low, high = sorted((LEAGUES.index(ends[0]), LEAGUES.index(ends[1])))
                    return AnyOf(tuple(Is("league", name) for name in LEAGUES[low : high + 1]))
                league = self.name(FIXED[field], value, field)
                return Is("league", "" if league == NO_LEAGUE else league)
            case "map":
                maps = self.vocabulary.maps
                named = [name for name in maps if name.casefold() == text.casefold()]
                named = named or [name for name in maps if text.casefold() in name.casefold()]
                return AnyOf(tuple(Is("map", name) for name in named))
            case "patch":
                if not re.fullmatch(r"[0-9]+(\.[0-9]+){0,3}", text):
                    self.fail("Write a patch as 5.0 or 5.0.14.", value)
                return Starts("version", text)
            case "replay":
                if not re.fullmatch("[0-9a-f]{1,64}", text.casefold()):
                    self.fail("Write a file's SHA-256, or its start.", value)
                return Starts("replay", text.casefold())
            case "after":
                return Between("played_at", self.date(value), None)
            case "before":
                return Between("played_at", None, self.date(value))
            case "opening":
                return Is("opening", self.name(self.vocabulary.openings, value, field))
            case "sequence":
                layers = [name for name, one in self.vocabulary.layers.items() if not one.is_tag]
                return self.sequence(layers, value)
        if field in ("race", "vs"):
            initial = next((race for race in RACES if race[0] == text.upper()), None)
            return Is(_COLUMNS[field], initial or self.name(RACES, value, "race"))
        return Is(_COLUMNS[field], self.name(FIXED[field], value, field))

    def name(self, names: Sequence[str], token: Lexeme, what: str) -> str:
        if found := among(names, token.text):
            return found
        wanted, known = loose(token.text), {loose(name): name for name in names}
        near = [name for key, name in known.items() if wanted and key.startswith(wanted)]
        near = near or [known[key] for key in get_close_matches(wanted, known, 3, 0.7)]
        if near:
            hint = f" Did you mean {' or '.join(map(quoted, near[:3]))}?"
        else:
            hint = f" There are: {', '.join(names)}." if 0 < len(names) <= 30 else ""
        self.fail(f"There is no {what} “{token.text}”.{hint}", token)

    def layer(self, field: Lexeme) -> str:
        layers = list(self.vocabulary.layers)
        wanted = LAYER_OF.get(field.text.casefold(), field.text)
        if found := among(layers, wanted):
            return found
        if wanted in LAYER_OF.values():
            self.fail(f"These games have no layer named {wanted}.", field)
        known = self.name(list(dict.fromkeys([*FIELDS, *layers])), field, "field")
        self.fail(f"Write this field as {known}.", field)

    def of_layer(self, layer: str, choice: Alternative) -> Condition:
        names, value = self.vocabulary.layers[layer], choice.value
        in_order = ">" in value.text and not among(names.labels, value.text)
        if choice.limit and (names.is_tag or in_order):
            self.fail(f"A {'tag' if names.is_tag else 'sequence'} takes no time.", choice.limit)
        if in_order and not names.is_tag:
            return self.sequence([layer], value)
        return self.timed("label", self.name(names.labels, value, f"{layer} label"), choice, layer)

    def sequence(self, layers: Sequence[str], value: Lexeme) -> Condition:
        """In whichever of the layers have all of its labels."""
        runs = [[step.strip() for step in run.split(">")] for run in value.text.split(">>")]
        steps = [step for run in runs for step in run]
        if not all(steps) or len(steps) > _MOST_IN_SEQUENCE:
            self.fail(f'Write up to {_MOST_IN_SEQUENCE} labels as "SCOUT > DEFEND".', value)
        labels = {layer: self.vocabulary.layers[layer].labels for layer in layers}
        every = list(dict.fromkeys(name for names in labels.values() for name in names))
        for step in steps:
            at = self.query.find(step, value.start, value.end)
            self.name(every, Lexeme(step, at, at + len(step)) if at >= 0 else value, "label")
        found = tuple(
            Follows(layer, tuple(tuple(among(names, s) or "" for s in run) for run in runs))
            for layer, names in labels.items()
            if all(among(names, step) for step in steps)
        )
        if not found:
            self.fail("A sequence's labels must all be of one layer.", value)
        return AnyOf(found)

    def timed(
        self,
        kind: Literal["made", "moment", "label"],
        name: str,
        choice: Alternative,
        layer: str = "",
    ) -> Condition:
        if not choice.limit:
            return Happened(kind, name, layer)
        return Happened(kind, name, layer, *_limits(choice.sign, self.time(choice.limit)))

    def number(self, field: str, choice: Alternative) -> Condition:
        read: Callable[[Lexeme], float] = self.time if field == "length" else self.whole
        value, column = choice.value, _NUMBERS[field]
        if choice.limit:
            if value.text:
                self.fail(f"Write either a range, or {field}:{choice.sign}…", value)
            return Between(column, *_limits(choice.sign, read(choice.limit)))
        first, dash, last = value.text.partition("-")
        low, high = (
            read(Lexeme(end, value.start, value.end)) if end or not (first or last) else None
            for end in (first, last if dash else first)
        )
        if low is not None and high is not None and low > high:
            self.fail("Write the lower end first.", value)
        return Between(column, low, None if high is None else high + 1)

    def whole(self, token: Lexeme) -> float:
        if not re.fullmatch("[0-9]{1,6}", token.text):
            self.fail("Write a whole number, a range such as 3000-3500, or >3000.", token)
        return int(token.text)

    def time(self, token: Lexeme) -> float:
        if not re.fullmatch("[0-9]{1,3}(:[0-5][0-9]){1,2}", token.text):
            self.fail("Write a time as the game's clock shows it, such as 4:30.", token)
        return float(sum(int(n) * 60**i for i, n in enumerate(reversed(token.text.split(":")))))

    def date(self, token: Lexeme) -> datetime:
        for form in ("%Y-%m-%d", "%Y-%m", "%Y"):
            with suppress(ValueError):
                return datetime.strptime(token.text, form).replace(tzinfo=UTC)
        self.fail("Write a date as 2023-01-31.", token)


def _leading_words(terms: Sequence[Term]) -> list[str]:
    words = []
    for term in terms[:_LONGEST_NAME_WORDS]:
        if term.negated or len(term.choices) > 1 or term.choices[0].field:
            break
        words.append(term.choices[0].value.text)
    return words


def _matchup(matchup: str) -> Condition:
    own, other = (next(race for race in RACES if race[0] == one) for one in matchup[::2])
    return AllOf((Is("race", own), Is("opponent_race", other)))


def _limits(sign: str, limit: float) -> tuple[float | None, float | None]:
    """As an interval that holds its start and not its end."""
    edge = math.nextafter(limit, math.inf) if sign in (">", "<=") else limit
    return (edge, None) if sign.startswith(">") else (None, edge)
