"""A set of annotated lists as flat arrays, with a row for every two annotations of one list."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.agreement.counts import Counts, Ints, pairs_of
from annotations.records import BLANK, GOLD, UNKNOWN

BLIND, PRELABELLED, MIXED = "blind", "prelabelled", "mixed"
BASES = (BLIND, PRELABELLED, MIXED, UNKNOWN)
"""What the compared annotations started from. The first with any work gives the headline."""
_CODES = {basis: code for code, basis in enumerate((*BASES, GOLD))}

Mask = NDArray[np.bool_]
Numbers = tuple[int, ...]


class Rater(NamedTuple):
    """Who made one annotation, and how: `basis` is blind, prelabelled, unknown, or gold."""

    name: str
    basis: str
    gold_check: bool = False


def rater(name: str, kind: str, started_from: str, gold_check: bool) -> Rater:
    if kind == GOLD:
        return Rater("", GOLD)
    basis = {BLANK: BLIND, UNKNOWN: UNKNOWN}.get(started_from, PRELABELLED)
    return Rater(name, basis, gold_check)


class Compared(NamedTuple):
    """One list. Its raters are in the order of their names, so gold, which has none, is first."""

    replay: str
    player: int
    list_id: int | None
    raters: Sequence[Rater]
    numbers: Numbers
    """Which entries the raters' annotations are; for stored ones, their ids."""


class Study:
    """`lists` are in the order of their replays, and those with several raters have `counts`."""

    def __init__(
        self, lists: Sequence[Compared], counts: Mapping[Numbers, Counts], labels: Sequence[str]
    ) -> None:
        self.lists, self.labels = lists, labels
        self.people = sorted({one.name for each in lists for one in each.raters} - {""})
        self._index_pairs()
        self._gather_counts([counts[each.numbers] for each in lists if len(each.numbers) > 1])

    def _index_pairs(self) -> None:
        person = {name: number for number, name in enumerate(self.people)} | {"": -1}
        games: dict[str, int] = {}
        raters: list[Rater] = []
        rows: list[int] = []
        for number, each in enumerate(self.lists):
            if len(each.numbers) > 1:
                game, row = games.setdefault(each.replay, len(games)), len(raters)
                raters += each.raters
                for i, j in pairs_of(len(each.raters)):
                    rows += (number, game, row + i, row + j)
        self.list, self.game, self._first, self._second = np.array(rows, np.intp).reshape(-1, 4).T
        people = np.array([person[one.name] for one in raters], np.intp)
        bases = np.array([_CODES[one.basis] for one in raters], np.intp)
        self.first_person, self.second_person = people[self._first], people[self._second]
        self._first_basis, self._second_basis = bases[self._first], bases[self._second]
        self._check = np.array([one.gold_check for one in raters], np.bool_)[self._second]

    def _gather_counts(self, counts: Sequence[Counts]) -> None:
        width = len(self.labels)
        nothing = Counts(*(np.zeros(shape, np.int32) for shape in ((0, width + 1), 0, (0, 4))))
        totals, unshared, confusions = map(np.concatenate, zip(nothing, *counts, strict=True))
        first, second = totals[self._first].astype(float), totals[self._second].astype(float)
        self.first, self.second = first[:, :-1], second[:, :-1]
        self.used = (self.first + self.second) / 2
        self.actions = self.first.sum(1)

        sizes = np.array([(len(one.unshared), len(one.confusions)) for one in counts], np.intp)
        pairs, rows = sizes.reshape(-1, 2).T
        pair = confusions[:, 0] + np.repeat(pairs.cumsum() - pairs, rows)
        self.confused_pair: Ints = pair
        _, self.confused_first, self.confused_second, self.confused_actions = confusions.T
        lost = np.bincount(
            pair * width + self.confused_first, self.confused_actions, self.used.size
        )
        self.agreed = self.first - lost.reshape(self.first.shape)

        # The gaps between actions are a second labelling, with two labels: a boundary, or none.
        self.unshared = unshared
        cuts, gaps = (first[:, -1] + second[:, -1]) / 2, self.actions - 1
        self.gaps_used = np.column_stack([cuts, gaps - cuts])
        self.gaps_agreed = self.gaps_used - unshared[:, None] / 2

    def among_people(self, basis: str) -> Mask:
        """The pairs of people who both started from `basis`; for mixed, all on lists that vary."""
        if basis != MIXED:
            return self._between(basis, basis)
        people = self._first_basis != _CODES[GOLD]
        varied = self.list[people & (self._first_basis != self._second_basis)]
        mixed: Mask = people & np.isin(self.list, varied)
        return mixed

    def against_gold(self, basis: str, gold_check: bool) -> Mask:
        """The pairs of gold, always the first, with a person who started from `basis`."""
        return self._between(GOLD, basis) & (self._check if gold_check else ~self._check)

    def _between(self, first: str, second: str) -> Mask:
        pairs: Mask = (self._first_basis == _CODES[first]) & (self._second_basis == _CODES[second])
        return pairs
