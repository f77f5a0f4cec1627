"""Finds the lists, and the places in them, that lie behind a cell of the report."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from annotations.agreement.selection import label_index
from annotations.agreement.study import BASES, MIXED, Compared, Mask, Study
from annotations.records import Record
from annotations.segments import action_labels

GOLD_NAME = ""
"""Gold's place among the names of a list's annotators."""


@dataclass(frozen=True)
class Focus:
    """Which differences to look at. Each of `people` and `labels` holds up to two names.

    One name means differences that involve it, two those between them. With `gold`, people are
    compared with gold, not with each other. With `boundaries`, labels are ignored.
    """

    basis: str | None = None
    people: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    boundaries: bool = False
    gold: bool = False
    gold_check: bool | None = None


@dataclass(frozen=True)
class Place:
    """Actions `start` to `end` (exclusive), and what each person made of them.

    For a boundary, it is the one action that begins a segment for only the people in `cuts`.
    """

    start: int
    end: int
    labels: Mapping[str, str]
    cuts: tuple[str, ...] = ()


class Disputed(NamedTuple):
    """A list, with the pairs of names that are in focus and the number of their differences."""

    compared: Compared
    pairs: list[tuple[str, str]]
    differences: int


def _involves(first: np.ndarray, second: np.ndarray, wanted: list[int]) -> Mask:
    chosen = np.ones(len(first), np.bool_)
    for one in wanted:
        chosen &= (first == one) | (second == one)
    return chosen


def _numbers(names: tuple[str, ...], known: list[str]) -> list[int]:
    return [known.index(name) if name in known else -2 for name in names]


class Disputes:
    """The lists with differences in focus, those with the most first."""

    def __init__(self, study: Study, focus: Focus, list_id: int | None = None) -> None:
        self._study = study
        chosen = np.zeros(len(study.list), np.bool_)
        for basis in [focus.basis] if focus.basis else BASES:
            if not focus.gold:
                chosen |= study.among_people(basis)
            elif basis != MIXED:
                for check in (True, False) if focus.gold_check is None else [focus.gold_check]:
                    chosen |= study.against_gold(basis, check)
        people = _numbers(focus.people, study.people)
        self._chosen = chosen & _involves(study.first_person, study.second_person, people)
        per_pair = study.unshared.astype(float)
        if not focus.boundaries:
            labels = _numbers(focus.labels, list(study.labels))
            wanted = _involves(study.confused_first, study.confused_second, labels)
            per_pair = np.bincount(
                study.confused_pair, study.confused_actions * wanted, len(chosen)
            )
        self._counts = np.bincount(study.list, per_pair * self._chosen, len(study.lists))
        if list_id is not None:
            self._counts[[each.list_id != list_id for each in study.lists]] = 0
        self._order = np.argsort(-self._counts, kind="stable")[: np.count_nonzero(self._counts)]
        self.differences = int(self._counts.sum())

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, part: slice) -> list[Disputed]:
        study, names, found = self._study, [*self._study.people, GOLD_NAME], []
        for number in self._order[part].tolist():
            rows = np.flatnonzero(self._chosen & (study.list == number))
            pairs = [(names[study.first_person[i]], names[study.second_person[i]]) for i in rows]
            found.append(Disputed(study.lists[number], pairs, int(self._counts[number])))
        return found


def places(
    records: Mapping[str, Record],
    focus: Focus | None = None,
    pairs: list[tuple[str, str]] | None = None,
) -> list[Place]:
    """Where one list's annotations, keyed by name, differ. `pairs` is by default all in focus."""
    focus = focus or Focus()
    if pairs is None:
        pairs = [pair for pair in combinations(records, 2) if set(focus.people) <= set(pair)]
    names = sorted({name for pair in pairs for name in pair})
    if not names:
        return []
    known = sorted({label for name in names for label in records[name].names.values()})
    labels = np.zeros((len(names), records[names[0]].length), np.intp)
    cuts = np.zeros(labels.shape, np.bool_)
    for row, name in enumerate(names):
        record = records[name]
        labels[row] = label_index(record.names, known)[action_labels(record.spans)]
        cuts[row, record.spans[:, 0]] = True

    differ, wanted = np.zeros(labels.shape[1], np.bool_), _numbers(focus.labels, known)
    for i, j in ((names.index(first), names.index(second)) for first, second in pairs):
        if focus.boundaries:
            differ |= cuts[i] != cuts[j]
        else:
            differ |= (labels[i] != labels[j]) & _involves(labels[i], labels[j], wanted)
    # A place lasts until anyone's label changes.
    changes = np.diff(labels, prepend=-1, append=-1).any(0) | focus.boundaries
    edges = np.flatnonzero(changes)
    kept = differ[edges[:-1]]
    starts, ends = edges[:-1][kept], edges[1:][kept]
    drawn = (cuts[:, starts] & focus.boundaries).T.tolist()
    return [
        Place(
            start,
            end,
            {name: known[label] for name, label in zip(names, given, strict=True)},
            tuple(compress(names, cut)),
        )
        for start, end, given, cut in zip(
            starts.tolist(), ends.tolist(), labels[:, starts].T.tolist(), drawn, strict=True
        )
    ]
