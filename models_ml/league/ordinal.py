"""Labelr's league model: one score from all of a player's own play, cut into leagues."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from models_ml.league import regression, splits
from models_ml.league.dataset import Dataset
from models_ml.league.design import Design
from models_ml.league.estimates import COVERAGE, Estimates
from models_ml.league.features import Era, Features
from models_ml.league.ladder import Ladder
from models_ml.league.measuring import Floats
from models_ml.league.scaling import Table
from models_ml.reports import Progress, quiet

# However many games a player has, together they weigh less than this many single games.
WEIGHT_CAP = 2
# Replays without tracker events are mostly of versions that training has hardly seen.
_COVERAGES = (COVERAGE + 0.02, COVERAGE)


@dataclass(frozen=True, eq=False)
class Ordinal:
    """`weights` and `ladders` are indexed by whether there are tracker events, then by era."""

    design: Design
    weights: Table
    ladders: Floats

    def estimate(self, features: Features) -> Estimates:
        scores, minutes = self.scores(features), features.minutes
        kinds = [(tracked, era) for tracked in (0, 1) for era in Era]
        rows = [np.flatnonzero((features.tracked == t) & (features.era == e)) for t, e in kinds]
        parts = [
            Ladder.of(self.ladders[kind]).estimate(scores[of_kind], minutes[of_kind])
            for kind, of_kind in zip(kinds, rows, strict=True)
        ]
        return Estimates.joined(parts)[np.argsort(np.concatenate(rows))]

    def combine(self, features: Features) -> Estimates:
        """One estimate from one player's games of one era."""
        ladder = Ladder.of(self.ladders[int(features.tracked.mean() >= 0.5), features.era[0]])
        one_player = np.zeros(len(features), np.intp)
        return ladder.estimate(self.scores(features), features.minutes, one_player)

    def scores(self, features: Features) -> Floats:
        """Higher for a higher league. The ladders say what a score means."""
        scores = np.empty(len(features))
        for era in set(features.era.tolist()):
            rows = features.era == era
            bare, full = self.weights[:, era] @ self.design.of(features[rows], era).T
            scores[rows] = np.where(features.tracked[rows], full, bare)
        return scores + regression.MIDDLE

    @classmethod
    def fit(cls, data: Dataset, progress: Progress = quiet) -> Self:
        weights = 1 / (1 + (data.games_of_player() - 1) / WEIGHT_CAP)
        design = Design.fit(data.features, weights)
        eras = [np.flatnonzero(data.features.era == era) for era in Era]
        tables = [design.of(data.features[rows], era) for era, rows in enumerate(eras)]
        widths = (tables[0].shape[1] - design.tracker_columns, tables[0].shape[1])

        def regress(kept: Floats) -> Table:
            parts = zip(tables, eras, strict=True)
            return regression.fit(
                [regression.Rows(t, data.league[r], kept[r]) for t, r in parts], widths
            )

        # The ladders must learn how far off the scores are for players who are new to the model.
        scores = np.full((2, len(data)), regression.MIDDLE)
        folds = list(splits.folds(data.players, data.games, 8 if len(data) < 10_000 else 3))
        for done, (training, held_out) in enumerate(folds):
            progress(done / (len(folds) + 1))
            fitted = regress(weights * training)
            for era, (table, rows) in enumerate(zip(tables, eras, strict=True)):
                scores[:, rows] += (fitted[:, era] @ table.T) * held_out[rows]
        scores[1] = np.where(data.features.tracked, scores[1], scores[0])
        return cls(design, regress(weights), _ladders(data, eras, scores))


def _ladders(data: Dataset, eras: list[np.ndarray], scores: Floats) -> Floats:
    minutes, weights = data.features.minutes, 1 / data.games_of_player()

    def fit(rows: np.ndarray, scores: Floats, coverage: float) -> Floats:
        # An era without games borrows the other's.
        rows = rows if len(rows) else np.arange(len(data))
        players = data.league[rows], data.players[rows], weights[rows]
        return Ladder.fit(scores[rows], minutes[rows], *players, coverage).as_array()

    variants = zip(scores, _COVERAGES, strict=True)
    return np.array([[fit(rows, *variant) for rows in eras] for variant in variants])
