"""Labelr's model: one score from all of a player's own play, steadied by MMR, cut into leagues."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from models_ml.league import rating, regression
from models_ml.league.dataset import Dataset, folds
from models_ml.league.design import FIRST_FEATURE, Design
from models_ml.league.estimates import COVERAGE, Estimates
from models_ml.league.features import Era, PlayerFeatures
from models_ml.league.ladder import Ladder
from models_ml.league.measuring import Floats, Matrix
from models_ml.league.rating import Rating
from models_ml.reports import Progress, quiet

# However many games a player has, together they weigh less than this many single games.
WEIGHT_CAP = 2
# Replays without tracker events are mostly of versions that training has hardly seen.
_COVERAGES = (COVERAGE + 0.02, COVERAGE)
# How much of a score comes from the estimate of MMR, which is the truer label.
_MMR_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Ordinal:
    """`weights` and `ladders` are indexed by whether there are tracker events, then by era."""

    design: Design
    weights: Matrix
    ladders: Floats
    rating: Rating | None = None
    mmr_line: Floats | None = None
    """The slope and intercept that turn the logarithm of an MMR into a score."""

    def estimate(self, features: PlayerFeatures) -> Estimates:
        (scores, logs), minutes = self._read(features), features.minutes
        kinds = list(np.ndindex(self.ladders.shape[:2]))
        rows = [np.flatnonzero((features.tracked == t) & (features.era == e)) for t, e in kinds]
        parts = [
            Ladder.of(self.ladders[kind]).estimate(scores[of_kind], minutes[of_kind])
            for kind, of_kind in zip(kinds, rows, strict=True)
            if len(of_kind) or not any(kind)
        ]
        found = Estimates.joined(parts)[np.argsort(np.concatenate(rows))]
        if self.rating is None:
            return found
        return replace(found, mmr=self.rating.ranges(logs, features.tracked))

    def combine(self, features: PlayerFeatures) -> Estimates:
        """One estimate from one player's games of one era."""
        (scores, logs), tracked = self._read(features), features.tracked.mean(keepdims=True) >= 0.5
        ladder = Ladder.of(self.ladders[int(tracked[0]), features.era[0]])
        found = ladder.estimate(scores, features.minutes, np.zeros(len(features), np.intp))
        if self.rating is None:
            return found
        return replace(found, mmr=self.rating.ranges(logs.mean(keepdims=True), tracked))

    def scores(self, features: PlayerFeatures) -> Floats:
        """Higher for a higher league. The ladders say what a score means."""
        return self._read(features)[0]

    def _read(self, features: PlayerFeatures) -> tuple[Floats, Floats]:
        """Each row's score, and the logarithm of its MMR or NaN."""
        table, rows = self.design.of(features), np.arange(len(features))
        tracked = features.tracked.astype(int)
        scores = (self.weights @ table.T)[tracked, features.era, rows] + np.float64(
            regression.MIDDLE
        )
        if self.rating is None or self.mmr_line is None:
            return scores, np.full(len(features), np.nan)
        logs = self.rating.logs(features, table, self.design.untracked_columns, FIRST_FEATURE)
        logs = np.where(features.era == Era.CLASSIC, np.nan, logs[tracked, rows])
        return _steadied(scores, logs, self.mmr_line), logs

    @classmethod
    def fit(cls, data: Dataset, progress: Progress = quiet) -> Self:
        """Some of `data` must have a league."""
        weights = 1 / (1 + (data.games_of_player() - 1) / WEIGHT_CAP)
        design = Design.fit(data.features, weights)
        table = design.of(data.features)
        widths = design.untracked_columns, table.shape[1]
        eras = [np.flatnonzero((data.features.era == era) & data.ranked) for era in Era]
        # An era without games takes the weights of the others, and needs no room in the fit.
        present = [era for era in Era if len(eras[era])]
        tables = {era: table[eras[era]] for era in present}

        def regress(kept: Floats) -> Matrix:
            parts = [
                regression.Rows(tables[era], data.league[eras[era]], kept[eras[era]])
                for era in present
            ]
            fitted = regression.fit(parts, widths)
            found = np.repeat(fitted.mean(axis=1, keepdims=True), len(Era), axis=1)
            found[:, present] = fitted
            return found

        # The ladders must learn how far off the scores are for players who are new to the model.
        scores = np.full((2, len(data)), regression.MIDDLE)
        splits = list(folds(data.players, data.games, regression.fold_count(len(data))))
        for done, (training, held_out) in enumerate(splits):
            progress(done / (len(splits) + 3))
            fitted = regress(weights * training)
            for era in present:
                scores[:, eras[era]] += (fitted[:, era] @ tables[era].T) * held_out[eras[era]]
        scores[1] = np.where(data.features.tracked, scores[1], scores[0])

        model = line = None
        both = data.ranked & (data.features.era != Era.CLASSIC)
        if data.rated_players() >= rating.MIN_PLAYERS and both.any():
            model, logs = Rating.fit(data, table, widths[0], FIRST_FEATURE, weights)
            logs[:, data.features.era == Era.CLASSIC] = np.nan
            inputs = np.column_stack([logs[1, both], np.ones(both.sum())])
            line = np.linalg.lstsq(inputs, scores[1, both])[0]
            scores = _steadied(scores, logs, line)
        return cls(design, regress(weights), _ladders(data, eras, scores), model, line)


def _steadied(scores: Floats, logs: Floats, line: Floats) -> Floats:
    by_mmr = line[0] * logs + line[1]
    return np.where(np.isnan(logs), scores, scores + _MMR_SHARE * (by_mmr - scores))


def _ladders(data: Dataset, eras: list[np.ndarray], scores: Floats) -> Floats:
    minutes, weights = data.features.minutes, 1 / data.games_of_player()

    def fit(era: Era, scores: Floats, coverage: float) -> Floats:
        # An era without games borrows the others'.
        rows = eras[era] if len(eras[era]) else np.concatenate(eras)
        players = data.league[rows], data.players[rows], weights[rows]
        stale = era != Era.CLASSIC
        return Ladder.fit(scores[rows], minutes[rows], *players, coverage, stale).as_array()

    variants = zip(scores, _COVERAGES, strict=True)
    return np.array([[fit(era, *variant) for era in Era] for variant in variants])
