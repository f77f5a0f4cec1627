"""The agreement report: a section for each basis, and everyone against gold."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from math import isnan

import numpy as np

from annotations.agreement import measures
from annotations.agreement.measures import Estimate, Floats, GameCounts, band
from annotations.agreement.results import (
    AnnotatorAgreement,
    Coefficients,
    Confusion,
    GoldAgreement,
    LabelAgreement,
    ListAgreement,
    Match,
    PairAgreement,
)
from annotations.agreement.study import (
    BASES,
    BLIND,
    MIXED,
    PRELABELLED,
    Filters,
    Study,
    Uncounted,
    study_of,
)
from annotations.agreement.units import Ints, second_of
from annotations.records import TICKS, UNKNOWN, Record
from annotations.segments import EPISODES, SEGMENTS

ONE_ANNOTATOR = "Only one annotator has submitted this list."
ONE_LABEL = "Only one label was used, so chance alone explains the agreement."
ONE_EPISODE_LABEL = "Kappa on marked seconds needs two labels in use. Go by F1."
NO_MARK = {"boundary_f1": "Nobody drew a boundary.", "episode_f1": "Nobody marked an episode."}
ALL_OR_NO_BOUNDARIES = "There is a boundary after every action, or after none."
NO_LENGTH = "It needs each game's length (game_seconds), and some but not all time in episodes."


def _starts(values: Ints) -> Ints:
    return np.flatnonzero(np.diff(values, prepend=-1))


def _grouped(rows: Ints, keys: Ints) -> list[tuple[int, Ints]]:
    """`rows` split by their keys, each part in its old order."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return list(zip(distinct.tolist(), np.split(rows[order], starts[1:]), strict=False))


def _lone_label(study: Study, pairs: Ints) -> Estimate | None:
    """An undefined kappa if only one label of episodes was used, as it then cannot pass 0."""
    lone = study.unit.layer_kind == EPISODES and study.used[pairs].any(0).sum() < 2
    return Estimate(None, reason=ONE_EPISODE_LABEL) if lone else None


def _f1(study: Study, games: GameCounts, sums: list[Floats]) -> dict[str, Estimate]:
    name = study.unit.f1
    return {name: games.estimate(measures.observed, sums, NO_MARK[name])} if name else {}


def _match(study: Study, pairs: Ints, person: int) -> Match:
    """`person` against whoever is on the other side of each of `pairs`."""
    games, used = GameCounts(study.game[pairs]), study.used[pairs]
    own = np.where(
        (study.first_person[pairs] == person)[:, None], study.first[pairs], study.second[pairs]
    )
    agreed, starts = study.agreed[pairs].sum(1, keepdims=True), _starts(study.list[pairs])
    sums = games.sums(agreed, own, 2 * used - own, study.units(pairs, np.arange(len(pairs))))
    return Match(
        lists=len(starts),
        actions=int(study.units(pairs, starts).sum()),
        observed_agreement=float(agreed.sum() / used.sum()) if used.any() else None,
        cohen_kappa=_lone_label(study, pairs) or games.estimate(measures.cohen, sums, ONE_LABEL),
        **_f1(study, games, games.sums(study.matched[pairs], study.marks[pairs])),
    )


class Section(Coefficients):
    """Agreement among the people who started from one basis. Its tables are made when asked for."""

    def __init__(self, study: Study, basis: str, pairs: Ints) -> None:
        self.basis, self.unit, self._study, self._pairs = basis, study.unit, study, pairs
        self._starts = _starts(study.list[pairs])
        self._per_list = np.diff(self._starts, append=len(pairs))
        # Each list is now one row, the mean of its pairs.
        agreed, used, matched, marks = self._rows = [
            np.add.reduceat(counts[pairs], self._starts) / self._per_list[:, None]
            for counts in (study.agreed, study.used, study.matched, study.marks)
        ]
        self._units, self._game = study.units(pairs, self._starts), study.game[pairs[self._starts]]
        self._games = games = GameCounts(self._game)
        self._sums = games.sums(agreed, used, self._units)
        self._marks = games.sums(matched, marks)
        self._lone = _lone_label(study, pairs)
        kappa = self._lone or games.estimate(measures.fleiss, self._sums, ONE_LABEL)
        further: dict[str, Callable[[], Estimate]] = {
            "krippendorff_alpha": self._alpha,
            "boundary_kappa": self._boundary_kappa,
            "mean_fleiss_kappa": self._mean_over_lists,
            "whole_game_kappa": lambda: games.estimate(
                measures.fleiss, self._whole_game, NO_LENGTH
            ),
        }
        super().__init__(
            list_count=len(self._starts),
            games=games.count,
            actions=int(self._units.sum()),
            fleiss_kappa=kappa,
            band=kappa.band,
            reason=kappa.reason,
            observed_agreement=games.estimate(
                measures.observed, self._sums[:2], NO_MARK["episode_f1"]
            ),
            **_f1(study, games, self._marks),
            **{name: measure() for name, measure in further.items() if name in self.unit.measures},
        )

    def _alpha(self) -> Estimate:
        people = (1 + np.sqrt(1 + 8 * self._per_list[:, None])) / 2
        sums = self._games.sums(self._rows[0] * people, self._rows[1] * people)
        return self._games.estimate(measures.krippendorff, sums, ONE_LABEL)

    def _boundary_kappa(self) -> Estimate:
        """The gaps between actions are units too, and a boundary is their one label."""
        sums = [*self._marks, *self._games.sums(self._units - 1)]
        return self._games.estimate(measures.fleiss, sums, ALL_OR_NO_BOUNDARIES)

    def _mean_over_lists(self) -> Estimate:
        kappas = measures.fleiss(self._rows[0], self._rows[1], self._units)
        if not (defined := ~np.isnan(kappas)).any():
            return Estimate(None, reason="On every list, only one label was used.")
        games = GameCounts(self._game[defined])
        return games.estimate(
            measures.ratio, games.sums(kappas[defined], defined[defined] * 1.0), ""
        )

    @cached_property
    def _whole_game(self) -> list[Floats]:
        numbers = self._study.list[self._pairs[self._starts]].tolist()
        lengths = [self._study.lists[number].game_seconds for number in numbers]
        seconds = np.array([second_of(round(one * TICKS)) if one else np.nan for one in lengths])
        return [*self._sums[:2], *self._games.sums(np.maximum(seconds, self._units))]

    @cached_property
    def lists(self) -> list[ListAgreement]:
        agreed, used, own = *self._rows[:2], self.unit.layer_kind == SEGMENTS
        why = ONE_LABEL if own else "One player's game is too little for kappa."
        rows = []
        for number, units, share, kappa in zip(
            self._study.list[self._pairs[self._starts]].tolist(),
            self._units.astype(int).tolist(),
            np.nan_to_num(measures.observed(agreed, used), nan=1).tolist(),
            measures.fleiss(agreed, used, self._units).tolist(),
            strict=True,
        ):
            replay, player, list_id, raters, _, _ = self._study.lists[number]
            names = [one.name for one in raters if one.name and self.basis in (one.basis, MIXED)]
            result = (kappa, band(kappa), None) if own and not isnan(kappa) else (None, None, why)
            rows.append(
                ListAgreement(replay, player, list_id, self.basis, names, units, share, *result)
            )
        return rows

    @cached_property
    def labels(self) -> list[LabelAgreement]:
        """The labels that were used, the most used first."""
        measured = {"fleiss_kappa": (measures.fleiss_by_label(*self._sums), ONE_LABEL, -1)}
        used = self._sums[1][0]
        if self.unit.layer_kind == EPISODES:
            measured |= {
                "whole_game_kappa": (measures.fleiss_by_label(*self._whole_game), NO_LENGTH, -1),
                "episode_f1": (measures.ratio(*self._marks), "", 0),
            }
            if self._lone:
                measured["fleiss_kappa"] = (
                    measured["fleiss_kappa"][0] * np.nan,
                    ONE_EPISODE_LABEL,
                    0,
                )
        games = np.count_nonzero(np.add.reduceat(self._rows[1], _starts(self._game)), axis=0)
        return [
            LabelAgreement(
                self._study.labels[j],
                float(used[j] / used.sum()),
                float(self._sums[0][0, j] / used[j]),
                **{
                    name: GameCounts.summarise(values[:, j], reason, int(games[j]), lowest)
                    for name, (values, reason, lowest) in measured.items()
                },
            )
            for j in np.argsort(-used.round(6), kind="stable")
            if used[j]
        ]

    @property
    def worst_label(self) -> LabelAgreement | None:
        """A rare label hardly moves the pooled kappa, however little people agree on it."""
        defined = [row for row in self.labels if row.fleiss_kappa.value is not None]
        return min(
            defined[::-1], key=lambda row: round(row.fleiss_kappa.value or 0, 9), default=None
        )

    @cached_property
    def confusions(self) -> list[Confusion]:
        """Every two labels that were given to the same unit, the most confused first."""
        study, width = self._study, len(self._study.labels)
        ours = np.zeros(len(study.list))
        ours[self._pairs] = 1
        cells = study.confused_first * width + study.confused_second
        weights: Floats = study.confused_units * ours[study.confused_pair]
        matrix = np.bincount(cells, weights, width * width).reshape(width, width)
        matrix = np.triu(matrix + matrix.T)
        total = float(matrix.sum())
        rows = [
            Confusion(study.labels[i], study.labels[j], actions, actions / total)
            for i, j in np.argwhere(matrix).tolist()
            for actions in [int(matrix[i, j])]
        ]
        return sorted(rows, key=lambda row: -row.actions)

    @cached_property
    def pairs(self) -> list[PairAgreement]:
        study, people = self._study, self._study.people
        keys = study.first_person[self._pairs] * len(people) + study.second_person[self._pairs]
        return [
            PairAgreement(
                **vars(_match(study, pairs, first)), first=people[first], second=people[second]
            )
            for key, pairs in _grouped(self._pairs, keys)
            for first, second in [divmod(key, len(people))]
        ]

    @cached_property
    def annotators(self) -> list[AnnotatorAgreement]:
        """Each person against all the others."""
        study = self._study
        sides = np.column_stack([study.first_person[self._pairs], study.second_person[self._pairs]])
        return [
            AnnotatorAgreement(**vars(_match(study, pairs, person)), annotator=study.people[person])
            for person, pairs in _grouped(self._pairs.repeat(2), sides.ravel())
        ]


class AgreementReport:
    """`results.Agreement` describes its values. A report on a file has no `layer` or `sought`."""

    def __init__(
        self,
        study: Study,
        uncounted: Uncounted,
        layer: str | None = None,
        sought: Mapping[str, int] | None = None,
    ) -> None:
        self.study, self.unit, self.layer = study, study.unit, layer
        self.sought = dict(sought or {})
        self.left_out, self.replaced = uncounted
        pairs = {basis: np.flatnonzero(study.among_people(basis)) for basis in BASES}
        self.by_basis = {
            basis: Section(study, basis, rows) for basis, rows in pairs.items() if len(rows)
        }

    @property
    def headline(self) -> Section | None:
        """Blind work if there is any. None if no two people did the same list."""
        return next(iter(self.by_basis.values()), None)

    @property
    def basis(self) -> str:
        return self.headline.basis if self.headline else UNKNOWN

    @property
    def prelabel_gap(self) -> Estimate:
        """How much higher pooled kappa is on pre-labelled work than on blind work."""
        for basis, words in ((BLIND, "blind"), (PRELABELLED, "from pre-labels")):
            if basis not in self.by_basis:
                return Estimate(None, reason=f"No list was done {words} by two annotators.")
        return self.by_basis[PRELABELLED].fleiss_kappa.minus(self.by_basis[BLIND].fleiss_kappa)

    @cached_property
    def lone_lists(self) -> list[ListAgreement]:
        """The lists that only one person did."""
        return [
            ListAgreement(replay, player, list_id, last.basis, [last.name], reason=ONE_ANNOTATOR)
            for replay, player, list_id, raters, _, _ in self.study.lists
            if (last := raters[-1]).name and (len(raters) == 1 or not raters[-2].name)
        ]

    @property
    def lists(self) -> list[ListAgreement]:
        """Every section's lists, then the lone ones."""
        return [row for one in self.by_basis.values() for row in one.lists] + self.lone_lists

    @cached_property
    def gold(self) -> list[GoldAgreement]:
        study, rows = self.study, []
        for check in (True, False):
            for basis in BASES:
                chosen = np.flatnonzero(study.against_gold(basis, check))
                for person, pairs in _grouped(chosen, study.second_person[chosen]):
                    scores, name = vars(_match(study, pairs, person)), study.people[person]
                    rows.append(
                        GoldAgreement(**scores, annotator=name, basis=basis, gold_check=check)
                    )
        return sorted(rows, key=lambda row: row.annotator)


def report(records: Iterable[Record], filters: Filters | None = None) -> AgreementReport:
    """Measure agreement. Of a person's several records for one list, the last that passes counts.

    Raises `SegmentError` where the records of one list do not all cover it.
    """
    return AgreementReport(*study_of(records, filters or Filters()))
