"""The measures of one basis: overall, by list, by label, by pair of people and by person."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan

import numpy as np

from annotations.agreement import measures
from annotations.agreement.counts import Ints
from annotations.agreement.estimates import Estimate, Games
from annotations.agreement.measures import Floats
from annotations.agreement.study import MIXED, Study

ONE_LABEL = "Only one label was used, so chance alone explains the agreement."
NO_BOUNDARY = "Nobody drew a boundary."
ALL_OR_NO_BOUNDARIES = "There is a boundary after every action, or after none."


@dataclass(frozen=True, slots=True)
class ListRow:
    replay: str
    player: int
    list_id: int | None
    basis: str
    annotators: Sequence[str]
    actions: int | None
    fleiss_kappa: float | None
    reason: str | None


@dataclass(frozen=True)
class LabelRow:
    label: str
    share: float
    fleiss_kappa: Estimate


@dataclass(frozen=True)
class ConfusionRow:
    """`actions` counts an action once for each pair of people; `share` is of all such."""

    first: str
    second: str
    actions: int
    share: float


@dataclass(frozen=True)
class Match:
    """One side's labels against the other's, on the lists that both did."""

    lists: int
    actions: int
    observed_agreement: float
    cohen_kappa: Estimate
    boundary_f1: Estimate


@dataclass(frozen=True)
class PairRow(Match):
    first: str
    second: str


@dataclass(frozen=True)
class AnnotatorRow(Match):
    annotator: str


def match(study: Study, pairs: Ints, person: int) -> Match:
    """`person` against whoever is on the other side of each of `pairs`."""
    games = Games(study.game[pairs])
    own = np.where(
        (study.first_person[pairs] == person)[:, None], study.first[pairs], study.second[pairs]
    )
    agreed = study.agreed[pairs].sum(1, keepdims=True)
    sums = games.sums(agreed, own, 2 * study.used[pairs] - own)
    gaps = games.sums(study.gaps_agreed[pairs], study.gaps_used[pairs])
    distinct = pairs[np.flatnonzero(np.diff(study.list[pairs], prepend=-1))]
    return Match(
        lists=len(distinct),
        actions=int(study.actions[distinct].sum()),
        observed_agreement=float(agreed.sum() / own.sum()),
        cohen_kappa=games.estimate(measures.cohen, sums, ONE_LABEL),
        boundary_f1=games.share(measures.boundary_f1, gaps, NO_BOUNDARY),
    )


def grouped(rows: Ints, keys: Ints) -> list[tuple[int, Ints]]:
    """`rows` split by their keys, each part in its old order."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return list(zip(distinct.tolist(), np.split(rows[order], starts[1:]), strict=False))


class Section:
    """Agreement among the people who started from one basis. Its tables are made when asked for."""

    def __init__(self, study: Study, basis: str, pairs: Ints) -> None:
        self.basis, self._study, self._pairs = basis, study, pairs
        self._starts = np.flatnonzero(np.diff(study.list[pairs], prepend=-1))
        per_list = np.diff(self._starts, append=len(pairs))
        together = np.repeat(per_list, per_list)[:, None].astype(float)
        people = (1 + np.sqrt(1 + 8 * together)) / 2
        self._agreed, self._used = study.agreed[pairs], study.used[pairs]
        games = Games(study.game[pairs])
        self._sums = games.sums(self._agreed / together, self._used / together)
        pairable = games.sums(self._agreed * 2 / (people - 1), self._used * 2 / (people - 1))
        gaps = games.sums(study.gaps_agreed[pairs] / together, study.gaps_used[pairs] / together)

        self.list_count, self.games = len(per_list), games.count
        self.actions = int(study.actions[pairs[self._starts]].sum())
        self.fleiss_kappa = games.estimate(measures.fleiss, self._sums, ONE_LABEL)
        self.observed_agreement = games.share(measures.observed, self._sums, "")
        self.krippendorff_alpha = games.estimate(measures.krippendorff, pairable, ONE_LABEL)
        self.boundary_kappa = games.estimate(measures.fleiss, gaps, ALL_OR_NO_BOUNDARIES)
        self.boundary_f1 = games.share(measures.boundary_f1, gaps, NO_BOUNDARY)
        self.list_kappas = measures.fleiss(
            np.add.reduceat(self._agreed, self._starts), np.add.reduceat(self._used, self._starts)
        )
        self.mean_fleiss_kappa = self._mean_over_lists()

    def _mean_over_lists(self) -> Estimate:
        defined = ~np.isnan(self.list_kappas)
        if not defined.any():
            return Estimate(None, reason="On every list, only one label was used.")
        games = Games(self._study.game[self._pairs[self._starts]][defined])
        sums = games.sums(self.list_kappas[defined], np.ones(int(defined.sum())))
        return games.estimate(measures.ratio, sums, "")

    @cached_property
    def lists(self) -> list[ListRow]:
        firsts = self._pairs[self._starts]
        numbers, lengths = self._study.list[firsts].tolist(), self._study.actions[firsts].tolist()
        rows = []
        for number, length, kappa in zip(numbers, lengths, self.list_kappas.tolist(), strict=True):
            replay, player, list_id, raters, _ = self._study.lists[number]
            names = [one.name for one in raters if one.name and self.basis in (one.basis, MIXED)]
            result = (None, ONE_LABEL) if isnan(kappa) else (kappa, None)
            rows.append(ListRow(replay, player, list_id, self.basis, names, int(length), *result))
        return rows

    @cached_property
    def labels(self) -> list[LabelRow]:
        """The labels that were used, the most used first."""
        kappas, used = measures.fleiss_by_label(*self._sums), self._sums[1][0]
        starts = np.flatnonzero(np.diff(self._study.game[self._pairs], prepend=-1))
        games = np.count_nonzero(np.add.reduceat(self._used, starts), axis=0)
        return [
            LabelRow(
                self._study.labels[j],
                float(used[j] / used.sum()),
                Games.summarise(kappas[:, j], ONE_LABEL, int(games[j])),
            )
            for j in np.argsort(-used.round(6), kind="stable")
            if used[j]
        ]

    @cached_property
    def confusions(self) -> list[ConfusionRow]:
        """Every two labels that were given to the same action, the most confused first."""
        study, width = self._study, len(self._study.labels)
        ours = np.zeros(len(study.list))
        ours[self._pairs] = 1
        cells = study.confused_first * width + study.confused_second
        weights: Floats = study.confused_actions * ours[study.confused_pair]
        matrix = np.bincount(cells, weights, width * width).reshape(width, width)
        matrix = np.triu(matrix + matrix.T)
        total = float(matrix.sum())
        rows = [
            ConfusionRow(study.labels[i], study.labels[j], actions, actions / total)
            for i, j in np.argwhere(matrix).tolist()
            for actions in [int(matrix[i, j])]
        ]
        return sorted(rows, key=lambda row: -row.actions)

    @cached_property
    def pairs(self) -> list[PairRow]:
        study, people = self._study, self._study.people
        keys = study.first_person[self._pairs] * len(people) + study.second_person[self._pairs]
        return [
            PairRow(**vars(match(study, pairs, first)), first=people[first], second=people[second])
            for key, pairs in grouped(self._pairs, keys)
            for first, second in [divmod(key, len(people))]
        ]

    @cached_property
    def annotators(self) -> list[AnnotatorRow]:
        """Each person against all the others."""
        study = self._study
        sides = np.column_stack([study.first_person[self._pairs], study.second_person[self._pairs]])
        return [
            AnnotatorRow(**vars(match(study, pairs, person)), annotator=study.people[person])
            for person, pairs in grouped(self._pairs.repeat(2), sides.ravel())
        ]
