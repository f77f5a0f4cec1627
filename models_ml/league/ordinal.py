"""Labelr's league model: one score from all of a player's own play, cut into leagues."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from models_ml.league import regression, scaling, splits
from models_ml.league.dataset import Dataset
from models_ml.league.estimates import COVERAGE, Estimates
from models_ml.league.features import Era, Features, names, tracker_names
from models_ml.league.ladder import Ladder
from models_ml.league.measuring import Floats
from models_ml.league.paper_features import RACES
from models_ml.league.scaling import Table
from models_ml.reports import Progress, quiet

# However many games a player has, together they weigh less than this many single games.
WEIGHT_CAP = 2
# The constant and the races are columns this large, so that the penalty hardly holds them.
_CONSTANTS = np.array([30] + [6] * len(RACES), np.float32)
_CONTEXT = ("era", "race", "tracked")
# Replays without tracker events are mostly of versions that training has hardly seen.
_COVERAGES = (COVERAGE + 0.02, COVERAGE)
_SCALING_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Ordinal:
    """`weights` and `ladders` are indexed by whether there are tracker events, then by era."""

    features: NDArray[np.str_]
    knots: Table
    """By era, as is `levels`: a player is measured against those of their own era."""
    levels: Table
    weights: Table
    ladders: Floats

    def estimate(self, features: Features) -> Estimates:
        scores, minutes = self.scores(features), features.column("minutes").astype(float)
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
        minutes = features.column("minutes").astype(float)
        return ladder.estimate(self.scores(features), minutes, np.zeros(len(features), np.intp))

    def scores(self, features: Features) -> Floats:
        """About 0 for Bronze and 6 for Grandmaster."""
        scores = np.empty(len(features))
        for era in set(features.era.tolist()):
            rows = features.era == era
            design = _design(
                features[rows], self.features.tolist(), self.knots[era], self.levels[era]
            )
            bare, full = self.weights[:, era] @ design.T
            scores[rows] = np.where(features.tracked[rows], full, bare)
        return scores + regression.MIDDLE

    @classmethod
    def fit(cls, data: Dataset, progress: Progress = quiet) -> Self:
        used = [name for name in names() if name not in _CONTEXT]
        weights = 1 / (1 + (data.games_of_player() - 1) / WEIGHT_CAP)
        eras = [np.flatnonzero(data.features.era == era) for era in Era]
        scales = []
        for rows in eras:
            sample = rows[:: len(rows) // _SCALING_ROWS + 1]
            scales.append(scaling.learn(data.features[sample].columns(used), weights[sample]))
        designs = [
            _design(data.features[rows], used, *scale)
            for rows, scale in zip(eras, scales, strict=True)
        ]
        widths = (designs[0].shape[1] - len(tracker_names()), designs[0].shape[1])

        def regress(training: splits.Mask) -> Table:
            parts = zip(designs, eras, strict=True)
            kept = weights * training
            return regression.fit(
                [regression.Rows(d, data.league[r], kept[r]) for d, r in parts], widths
            )

        # The ladders must learn how far off the scores are for players who are new to the model.
        scores = np.full((2, len(data)), regression.MIDDLE)
        folds = list(splits.folds(data.players, data.games, 8 if len(data) < 10_000 else 3))
        for done, (training, held_out) in enumerate(folds):
            progress(done / (len(folds) + 1))
            fitted = regress(training)
            for era, (design, rows) in enumerate(zip(designs, eras, strict=True)):
                scores[:, rows] += (fitted[:, era] @ design.T) * held_out[rows]
        scores[1] = np.where(data.features.tracked, scores[1], scores[0])
        knots, levels = map(np.array, zip(*scales, strict=True))
        ladders = [
            [_ladder(data, rows, variant, coverage) for rows in eras]
            for variant, coverage in zip(scores, _COVERAGES, strict=True)
        ]
        return cls(
            np.array(used), knots, levels, regress(np.ones(len(data), bool)), np.array(ladders)
        )


def _design(features: Features, used: list[str], knots: Table, levels: Table) -> Table:
    """The tracker's features come last, so the model without them is the first columns."""
    marks = np.column_stack([np.ones(len(features)), features.race[:, None] == range(len(RACES))])
    standing = scaling.standing(features.columns(used), knots, levels)
    return np.hstack([marks * _CONSTANTS, standing], dtype=np.float32)


def _ladder(data: Dataset, rows: NDArray[np.intp], scores: Floats, coverage: float) -> Floats:
    """An era without games borrows the other's."""
    rows = rows if len(rows) else np.arange(len(data))
    minutes, weights = data.features.column("minutes").astype(float), 1 / data.games_of_player()
    return Ladder.fit(
        scores[rows], minutes[rows], data.league[rows], data.players[rows], weights[rows], coverage
    ).as_array()
