"""Finds the lists, and the places in them, that lie behind a cell of the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, compress
from typing import Annotated, NamedTuple

import numpy as np

from annotations.agreement.study import BASES, MIXED, Compared, Mask, Study, label_index
from annotations.agreement.units import NOTHING, Ints, confused, matches, seconds_of
from annotations.records import Record, episodes_by_label, joined
from annotations.segments import EPISODES, Spans, as_spans

GOLD_NAME = ""
"""Gold's place among the names of a list's annotators."""
Rows = Sequence[Sequence[int]]
Held = tuple[int, ...]


@dataclass(frozen=True)
class Focus:
    """Which differences to look at. Each of `people` and `labels` holds up to two names.

    One name means differences that involve it, two those between them. With `gold`, people are
    compared with gold, not with each other. `boundaries` looks at those that one person lacks:
    between segments, whatever their labels, or whole episodes without a match.
    """

    basis: str | None = None
    people: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    boundaries: bool = False
    gold: bool = False
    gold_check: bool | None = None


@dataclass(frozen=True)
class Place:
    """Actions or seconds from `start` to `end` (exclusive), and what each person made of them.

    A boundary is the one action that begins a segment.
    """

    start: int
    end: int
    labels: Annotated[Mapping[str, str], "By annotator; gold's key is empty. ' + ' joins episodes."]
    cuts: Annotated[tuple[str, ...], "Who drew this boundary or episode."] = ()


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
        per_pair = study.unshared.sum(1, dtype=float)
        if not focus.boundaries:
            labels = _numbers(focus.labels, list(study.labels))
            wanted = _involves(study.confused_first, study.confused_second, labels)
            per_pair = np.bincount(study.confused_pair, study.confused_units * wanted, len(chosen))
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
    labels = sorted({label for name in names for label in records[name].names.values()})
    spans = {name: records[name].spans.copy() for name in names}
    for name, own in spans.items():
        own[:, 2] = label_index(records[name].names, labels)[own[:, 2]]
    known = [*labels, NOTHING]
    if records[names[0]].layer_kind == EPISODES:
        if focus.boundaries:
            rows = {name: own.tolist() for name, own in spans.items()}
            return sorted(_unmatched(rows, pairs, known), key=lambda one: (one.start, one.end))
        for name, own in spans.items():
            spans[name] = as_spans([(*seconds_of(a, b), c) for a, b, c in joined(own).tolist()])
    edges = np.unique(np.concatenate([own[:, :2] for own in spans.values()]))
    if len(edges) < 2:
        return []
    sets, held = _label_sets(list(spans.values()), edges, len(labels))
    first, second = np.array([[names.index(name) for name in pair] for pair in pairs]).T
    cuts = np.zeros(held.shape, np.bool_)
    if focus.boundaries:
        cuts = np.array([np.isin(edges[:-1], own[:, 0]) for own in spans.values()])
        at = np.flatnonzero((cuts[first] != cuts[second]).any(0))
        ends = edges[at] + 1
    else:
        # A place lasts until anyone's label changes.
        changes = np.flatnonzero(np.diff(held, prepend=-1, append=-1).any(0))
        at, wanted = changes[:-1], frozenset(_numbers(focus.labels, known))
        met = held[first][:, at] * len(sets) + held[second][:, at]
        differing = [
            both
            for both in np.unique(met).tolist()
            if _differ(sets[both // len(sets)], sets[both % len(sets)], wanted, len(labels))
        ]
        kept = np.isin(met, differing).any(0)
        at, ends = at[kept], edges[changes[1:][kept]]
    words = np.array([" + ".join(known[label] for label in own) or NOTHING for own in sets], object)
    columns = (edges[at], ends, words[held[:, at]].T, cuts[:, at].T)
    return [
        Place(start, end, dict(zip(names, given, strict=True)), tuple(compress(names, cut)))
        for start, end, given, cut in zip(*(column.tolist() for column in columns), strict=True)
    ]


@lru_cache(maxsize=4096)
def _differ(first: Held, second: Held, wanted: frozenset[int], nothing: int) -> bool:
    found = confused(dict.fromkeys(first, 1), dict.fromkeys(second, 1), nothing)
    return any(there and wanted <= {one, other} for one, other, there in found)


def _label_sets(people: Sequence[Spans], edges: Ints, labels: int) -> tuple[list[Held], Ints]:
    """The sets of labels that occur, and each person's from each edge to the next."""
    steps = np.zeros((len(people), len(edges), labels), np.int8)
    for own, spans in zip(steps, people, strict=True):
        np.add.at(own, (edges.searchsorted(spans[:, 0]), spans[:, 2]), 1)
        np.add.at(own, (edges.searchsorted(spans[:, 1]), spans[:, 2]), -1)
    held = steps.cumsum(1, np.int8)[:, :-1].reshape(-1, labels) > 0
    bits = np.packbits(held, axis=1)
    _, examples, index = np.unique(bits.view(f"V{bits.shape[1]}"), True, True)
    sets = [tuple(np.flatnonzero(row).tolist()) for row in held[examples]]
    return sets, index.reshape(len(people), -1)


def _unmatched(
    rows: Mapping[str, Rows], pairs: Sequence[tuple[str, str]], known: Sequence[str]
) -> Iterator[Place]:
    """Episodes that someone lacks. One that several people have comes once."""
    people = {name: episodes_by_label(own) for name, own in rows.items()}
    listed: set[tuple[str, int, int]] = set()
    for name, by_label in people.items():
        others = {one for pair in pairs if name in pair for one in pair}
        for label, own in by_label.items():
            twins = {one: matches(own, its.get(label, [])) for one, its in people.items()}
            for i, (start, end) in enumerate(own):
                cuts = tuple(one for one in people if i in twins[one])
                if not others <= set(cuts) and (name, label, i) not in listed:
                    listed.update((one, label, twins[one][i]) for one in cuts)
                    labels = {one: known[label] if one in cuts else NOTHING for one in people}
                    yield Place(*seconds_of(start, end), labels, cuts)
