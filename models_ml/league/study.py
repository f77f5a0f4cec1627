"""The experiments of Lee and Ahn (2021): Tables 1 and 3 to 5, Figures 1 and 2, and the t-tests."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from annotations.replays import LEAGUES
from models_ml.league import splits
from models_ml.league.dataset import Dataset
from models_ml.league.forest import paper_classifier
from models_ml.league.paper_features import WINDOWS
from models_ml.league.scores import Scores, confusion, paper_scores
from models_ml.reports import Progress, quiet

FOLDS = 5
ALGORITHMS = {"knn": "k-NN", "forest": "Random forest"}
SPLITS = {"player": "by player", "rows": "random rows"}
GROUPS = {"D1+D2+D3": ("D1", "D2", "D3"), "D4+D5+D6": ("D4", "D5", "D6")}


def study(data: Dataset, progress: Progress = quiet) -> dict[str, Any]:
    """Five-fold cross-validation on the games that pass the paper's filter, split both ways."""
    data = data[data.evenly_matched()]
    counts = np.bincount(data.league, minlength=len(LEAGUES)).tolist()
    results: dict[str, dict[str, Scores]] = {split: {} for split in SPLITS}
    runs = [(split, algorithm) for split in SPLITS for algorithm in ALGORITHMS]
    for run, (split, algorithm) in enumerate(runs):
        matrices = {}
        for place, window in enumerate(WINDOWS):
            matrices[window] = _cross_validate(data, place, split, algorithm)
            progress((run + (place + 1) / len(WINDOWS)) / len(runs))
        totals = {window: folds.sum(axis=0) for window, folds in matrices.items()}
        results[split][algorithm] = {
            "windows": {window: paper_scores(total) for window, total in totals.items()},
            "groups": {
                group: paper_scores(np.sum([totals[window] for window in members], axis=0))
                for group, members in GROUPS.items()
            },
            "t_tests": list(_t_tests(matrices)),
        }
    return {
        "games": len(data) // 2,
        "leagues": dict(zip(LEAGUES, counts, strict=True)),
        "splits": results,
    }


def _cross_validate(data: Dataset, window: int, split: str, algorithm: str) -> np.ndarray:
    """A confusion matrix for each fold. Every window has the same folds, so that they pair."""
    table = data.features.paper[:, window]
    # A game without a combat has no D1.
    present = ~np.isnan(table[:, 0])
    rows = np.arange(len(data))
    units = (data.players, data.games) if split == "player" else (rows, rows)
    matrices = np.zeros((FOLDS, len(LEAGUES), len(LEAGUES)), np.intp)
    for fold, (training, held_out) in enumerate(splits.folds(*units, FOLDS)):
        training, held_out = training & present, held_out & present
        if training.any() and held_out.any():
            model = paper_classifier(algorithm, int(training.sum()))
            model.fit(table[training], data.league[training])
            matrices[fold] = confusion(data.league[held_out], model.predict(table[held_out]))
    return matrices


def _t_tests(matrices: dict[str, np.ndarray]) -> Iterator[Scores]:
    """Paired over the folds' accuracies: the windows within each group, then the two groups."""
    from scipy.stats import ttest_rel

    folds = matrices | {
        group: np.sum([matrices[window] for window in members], axis=0)
        for group, members in GROUPS.items()
    }
    pairs = [pair for members in (*GROUPS.values(), GROUPS) for pair in combinations(members, 2)]
    for pair in pairs:
        both = np.array([folds[name] for name in pair])
        both = both[:, both.any(axis=(2, 3)).all(axis=0)]
        first, second = both.trace(axis1=2, axis2=3) / both.sum(axis=(2, 3))
        varies = len(first) > 1 and np.ptp(first - second) > 1e-12
        test = ttest_rel(first, second) if varies else None
        yield {
            "pair": list(pair),
            "difference": round(float((first - second).mean()), 4) if len(first) else None,
            "t": test and round(float(test.statistic), 2),
            "p": test and float(f"{test.pvalue:.2g}"),
        }
