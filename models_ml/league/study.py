"""The experiments of Lee and Ahn (2021): Tables 1 and 3 to 5, Figures 1 and 2, and the t-tests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES
from models_ml.league.dataset import Dataset, folds
from models_ml.league.forest import paper_classifier
from models_ml.league.paper_features import WINDOWS
from models_ml.league.scores import confusion, confusion_table, share
from models_ml.reports import Cell, Progress, Table, quiet

Counts = NDArray[np.intp]
Matrices = Mapping[str, Counts]
"""For each window and each group of windows, a confusion matrix for each fold."""

FOLDS = 5
ALGORITHMS = {"knn": "k-NN", "forest": "Random forest"}
SPLITS = {"player": "by player", "rows": "random rows"}
GROUPS = {"D1+D2+D3": ("D1", "D2", "D3"), "D4+D5+D6": ("D4", "D5", "D6")}
_PAPER_MEASURES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}
# As Lee and Ahn (2021) report them, in Table 1 and in Table 3.
_PAPER_LEAGUES = (1078, 4651, 6813, 6380, 40607, 13467, 9884)
_PAPER_ACCURACY = {
    "knn": (0.62, 0.62, 0.64, 0.71, 0.71, 0.727),
    "forest": (0.63, 0.64, 0.62, 0.72, 0.73, 0.753),
}


@dataclass(frozen=True)
class ClassScores:
    precision: float | None
    recall: float | None
    f1: float | None
    within_one: float | None


@dataclass(frozen=True)
class PaperScores(ClassScores):
    """The paper's measures. Precision, recall and F1 are means over the leagues present."""

    accuracy: float | None
    leagues: dict[str, ClassScores]


@dataclass(frozen=True)
class PairedTest:
    pair: tuple[str, str]
    difference: float | None
    t: float | None
    p: float | None


def study(data: Dataset, progress: Progress = quiet) -> list[Table]:
    """Five-fold cross-validation on the games that pass the paper's filter, split both ways."""
    data = data[data.evenly_matched()]
    results: dict[str, dict[str, Matrices]] = {split: {} for split in SPLITS}
    runs = [(split, algorithm) for split in SPLITS for algorithm in ALGORITHMS]
    for run, (split, algorithm) in enumerate(runs):
        matrices = {}
        for place, window in enumerate(WINDOWS):
            matrices[window] = _cross_validate(data, place, split, algorithm)
            progress((run + (place + 1) / len(WINDOWS)) / len(runs))
        results[split][algorithm] = with_groups(matrices)
    counts = np.bincount(data.league, minlength=len(LEAGUES)).tolist()
    return list(_tables(counts, results))


def with_groups(windows: Matrices) -> Matrices:
    sums = {
        group: np.sum([windows[w] for w in members], axis=0) for group, members in GROUPS.items()
    }
    return {**windows, **sums}


def _cross_validate(data: Dataset, window: int, split: str, algorithm: str) -> Counts:
    """A confusion matrix for each fold. Every window has the same folds, so that they pair."""
    table = data.features.paper[:, window]
    # A game without a combat has no D1.
    present = ~np.isnan(table[:, 0])
    rows = np.arange(len(data))
    units = (data.players, data.games) if split == "player" else (rows, rows)
    matrices = np.zeros((FOLDS, len(LEAGUES), len(LEAGUES)), np.intp)
    for fold, (training, held_out) in enumerate(folds(*units, FOLDS)):
        training, held_out = training & present, held_out & present
        if training.any() and held_out.any():
            model = paper_classifier(algorithm, int(training.sum()))
            model.fit(table[training], data.league[training])
            matrices[fold] = confusion(data.league[held_out], model.predict(table[held_out]))
    return matrices


def paper_scores(matrix: Counts) -> PaperScores:
    size = len(LEAGUES)
    hits, actual, called = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    near = (matrix * (np.abs(np.subtract.outer(range(size), range(size))) <= 1)).sum(axis=1)
    leagues = {
        name: ClassScores(
            precision=share(hits[i], called[i]),
            recall=share(hits[i], actual[i]),
            f1=share(2 * hits[i], actual[i] + called[i]),
            within_one=share(near[i], actual[i]),
        )
        for i, name in enumerate(LEAGUES)
    }
    present = [scores for scores, lists in zip(leagues.values(), actual, strict=True) if lists]

    def mean(measure: str) -> float | None:
        return share(sum(getattr(scores, measure) or 0 for scores in present), len(present))

    within_one, accuracy = share(near.sum(), actual.sum()), share(hits.sum(), actual.sum())
    return PaperScores(mean("precision"), mean("recall"), mean("f1"), within_one, accuracy, leagues)


def t_tests(matrices: Matrices) -> Iterator[PairedTest]:
    """Paired over the folds' accuracies: the windows within each group, then the two groups."""
    from scipy.stats import ttest_rel

    pairs = [pair for members in (*GROUPS.values(), GROUPS) for pair in combinations(members, 2)]
    for pair in pairs:
        both = np.array([matrices[name] for name in pair])
        both = both[:, both.any(axis=(2, 3)).all(axis=0)]
        first, second = both.trace(axis1=2, axis2=3) / both.sum(axis=(2, 3))
        varies = len(first) > 1 and np.ptp(first - second) > 1e-12
        test = ttest_rel(first, second) if varies else None
        yield PairedTest(
            pair,
            difference=round(float((first - second).mean()), 4) if len(first) else None,
            t=test and round(float(test.statistic), 2),
            p=test and float(f"{test.pvalue:.2g}"),
        )


def _tables(counts: list[int], results: dict[str, dict[str, Matrices]]) -> Iterator[Table]:
    accuracies: list[list[Cell]] = []
    for algorithm, name in ALGORITHMS.items():
        for split, how in SPLITS.items():
            accuracies.append(_across(f"{name}, {how}", results[split][algorithm], "accuracy"))
        accuracies.append([f"{name}, the paper", *_PAPER_ACCURACY[algorithm]])
    yield Table(
        "table-1",
        "Table 1: players' lists by league",
        ["", *LEAGUES],
        [["These games", *counts], ["The paper", *_PAPER_LEAGUES]],
        "After the paper's filter: two people, whose leagues are at most one apart.",
    )
    yield Table(
        "accuracy",
        "Accuracy by window, beside the paper's",
        ["", *WINDOWS],
        accuracies,
        "Random rows put a player's other games, and their opponent's side of the same game, "
        "into training. " + "; ".join(f"{key}: {what}" for key, what in WINDOWS.items()) + ".",
    )
    for split in SPLITS:
        yield from _split_tables(split, results[split])


def _scored(matrices: Matrices, window: str) -> PaperScores:
    return paper_scores(matrices[window].sum(axis=0))


def _across(name: str, matrices: Matrices, measure: str) -> list[Cell]:
    return [name, *(getattr(_scored(matrices, window), measure) for window in WINDOWS)]


def _split_tables(split: str, results: dict[str, Matrices]) -> Iterator[Table]:
    how = SPLITS[split]
    named = {name: results[algorithm] for algorithm, name in ALGORITHMS.items()}
    measures = _PAPER_MEASURES | {"within_one": "Within one league"}
    yield Table(
        f"table-3-{split}",
        f"Table 3, {how}: the six windows",
        ["", *WINDOWS],
        [
            _across(f"{name}: {title}", result, measure)
            for name, result in named.items()
            for measure, title in measures.items()
        ],
    )
    for algorithm, name in ALGORITHMS.items():
        title = f"Table 4, {how}: short and long windows, {name}"
        groups = {group: _scored(results[algorithm], group) for group in GROUPS}
        yield _by_league(f"table-4-{algorithm}-{split}", title, groups)
    whole = {name: _scored(result, "D6") for name, result in named.items()}
    title = f"Table 5, {how}: the two algorithms on the whole game"
    yield _by_league(f"table-5-{split}", title, whole, within_one="within one")
    for figure, name in enumerate(named, 1):
        title = f"Figure {figure}, {how}: {name} on the whole game"
        yield confusion_table(
            f"figure-{figure}-{split}", title, named[name]["D6"].sum(axis=0).tolist()
        )
    yield Table(
        f"t-tests-{split}",
        f"Paired t-tests, {how}",
        ["", "Difference in accuracy", "t", "p"],
        [
            [f"{name}: {' against '.join(test.pair)}", test.difference, test.t, test.p]
            for name, result in named.items()
            for test in t_tests(result)
        ],
        "Paired over the five folds. The folds share training rows, so p is on the low side.",
        ("+.3f", ".2f", ".2g"),
    )


def _by_league(slug: str, title: str, sides: dict[str, PaperScores], **more: str) -> Table:
    measures = {"precision": "precision", "recall": "recall", "f1": "F1", **more}

    def row(name: str, scores: list[ClassScores]) -> list[Cell]:
        return [name, *(getattr(side, measure) for side in scores for measure in measures)]

    rows = [row(name, [side.leagues[name] for side in sides.values()]) for name in LEAGUES]
    accuracies = [f"{n} {s.accuracy:.3f}" for n, s in sides.items() if s.accuracy is not None]
    return Table(
        slug,
        title,
        ["League", *(f"{side} {measure}" for side in sides for measure in measures.values())],
        [*rows, row("All", list(sides.values()))],
        f"Accuracy: {', '.join(accuracies) or 'undefined'}.",
    )
