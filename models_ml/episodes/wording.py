"""A rule in a player's words."""

import re
from math import ceil

from annotations.analysis import state
from annotations.replays import clock
from models_ml.episodes.kernels import CHANGE, GROWTH
from models_ml.episodes.quantities import STARTER, TIME, Quantity, View, is_total
from models_ml.episodes.rules import Clause, Condition, Rule

_EVENT = re.compile(r"(.+?) (begun|finished|lost|killed)\b(.*)")
_WHOSE = {
    "own": "{}",
    "enemy": "the enemy's {}",
    "lead": "the lead in {}",
    "ratio": "{}, as a multiple of the enemy's,",
    "both": "both players' {}",
}
_UNNOTICED = 3
"""Seconds. So small a shift is only the delay of whoever marked the episodes."""


def of_rule(rule: Rule) -> str:
    return "; or ".join(map(_clause, rule))


def _clause(clause: Clause) -> str:
    _, shortest, lead, tail, longest = clause.shape
    parts = [" and ".join(map(_condition, clause.conditions))]
    if shortest > _UNNOTICED:
        parts.append(f"for {shortest} s or more")
    if abs(lead) > _UNNOTICED:
        parts.append(f"from {abs(lead)} s {'before' if lead > 0 else 'after'} that begins")
    if abs(tail) > _UNNOTICED:
        parts.append(f"until {abs(tail)} s {'after' if tail > 0 else 'before'} it ends")
    return ", ".join(parts + [f"lasting up to {longest} s"] * bool(longest))


def _condition(condition: Condition) -> str:
    view, above, threshold = condition
    column, whose, per = view.quantity
    if column == TIME and view.kind != CHANGE:
        return f"it is {'past' if above else 'before'} {clock(threshold)}"
    if column.startswith(STARTER):
        sure = f"{'at least' if above else 'under'} {threshold:.0%} sure"
        label = _WHOSE["enemy" if whose == "enemy" else "own"].format(column.removeprefix(STARTER))
        return f"the starter is {sure} of {label}"
    said, bound = (
        _quantity(view.quantity),
        f"{'at least' if above else 'under'} {_number(threshold)}",
    )
    if view.kind == GROWTH:
        share = f"{'at least' if above else 'under'} {threshold:.0%}"
        return f"{said} goes to {share} of what it was {_window(view)}"
    if view.kind == CHANGE and is_total(column) and whose != "lead":
        return f"{_events(condition)} {_window(view)}"
    if view.kind == CHANGE:
        falls = threshold < 0
        by = f"{'under' if falls == above else 'at least'} {_number(abs(threshold))}"
        return f"{said} {'falls' if falls else 'rises'} by {by} {_window(view)}"
    if not per and state.words(column).split()[0] in ("being", "having", "looking"):
        who = "the enemy" if whose == "enemy" else "the player"
        verb, rest = state.words(column).split(" ", 1)
        yes, no = {"having": ("has", "does not have"), "being": ("is", "is not")}.get(
            verb, ("is looking", "is not looking")
        )
        return f"{who} {yes if above else no} {rest}"
    if "share" in column and not per:
        bound = f"{'at least' if above else 'under'} {threshold:.0%}"
    so_far = " so far" * (is_total(column) and whose != "ratio")
    return f"{said}{so_far} is {bound}"


def _events(condition: Condition) -> str:
    """Such as "a town hall was begun", or "there are at least 4 orders to attack"."""
    (column, whose, _), least = condition.view.quantity, max(ceil(condition.threshold), 1)
    amount = f"{'at least' if condition.above else 'under'} {least:,}"
    owner = {"own": "", "enemy": " by the enemy", "both": " by either player"}[whose]
    words = re.sub(" losses$", " lost", state.words(column))
    event = _EVENT.fullmatch(words)
    if not event or "value" in column:
        return f"{amount if condition.above or least > 1 else 'no'} {words}{owner}"
    things, verb, where = event.groups()
    if least > 1:
        return f"{amount} {things} were {verb}{where}{owner}"
    thing = things if ":" in column else re.sub(r"s\b", "", things).replace("ga ", "gas ")
    article = "no" if not condition.above else "an" if thing[0] in "aeiouAEIOU" else "a"
    return f"{article} {thing} was {verb}{where}{owner}"


def _quantity(quantity: Quantity) -> str:
    column, whose, per = quantity
    words = state.words(column)
    if per:
        words = f"ratio of {words} to {state.words(per)}"
    elif whose in ("own", "enemy") and _is_counted(words):
        words = f"{'amount' if 'bank' in words else 'number'} of {words}"
    words = words.removeprefix("the ") if whose != "own" else words
    bare = whose != "own" or words.startswith(("the ", "how "))
    return _WHOSE[whose].format(words if bare else f"the {words}")


def _is_counted(words: str) -> bool:
    """Whether these words name things, such as "workers in production", and no amount."""
    return not re.search(r"\b(value|income|supply|share|distance|range|count|how)\b", words)


def _window(view: View) -> str:
    before, after = (side * (side > 1) for side in (view.before, view.after))
    if before and after and abs(before - after) <= 2:
        return f"within {(before + after) // 2} s either way"
    sides = [f"the last {before} s"] * bool(before) + [f"the next {after} s"] * bool(after)
    return f"in {' or '.join(sides) or 'that second'}"


def _number(value: float) -> str:
    return f"{value:,g}"
