"""Scores as tables, for the evaluation page, the terminal and CSV files."""

from collections.abc import Iterator
from typing import Any

from annotations.replays import LEAGUES
from models_ml.league.paper_features import WINDOWS
from models_ml.league.scores import Scores
from models_ml.league.study import ALGORITHMS, SPLITS
from models_ml.reports import Cell, Table

MEASURES = {
    "exact": "Exact",
    "off_by_two": "Off by 2 or more",
    "mean_error": "Mean error",
    "coverage": "In range",
    "width": "Range width",
}
_FORMATS = ("g", ".1%", ".1%", ".3f", ".1%", ".1f")
_PAPER_MEASURES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}
# As Lee and Ahn (2021) report them, in Table 1 and in Table 3.
_PAPER_LEAGUES = (1078, 4651, 6813, 6380, 40607, 13467, 9884)
_PAPER_ACCURACY = {
    "knn": (0.62, 0.62, 0.64, 0.71, 0.71, 0.727),
    "forest": (0.63, 0.64, 0.62, 0.72, 0.73, 0.753),
}


def scores_table(slug: str, title: str, scores: dict[str, Scores], note: str = "") -> Table:
    """A row for each of `scores`, which come from `player_scores`."""
    rows = [[name, row["players"], *map(row.get, MEASURES)] for name, row in scores.items()]
    return Table(slug, title, ["", "Players", *MEASURES.values()], rows, note, _FORMATS)


def confusion_table(slug: str, title: str, matrix: list[list[int]]) -> Table:
    rows: list[list[Cell]] = [[name, *row] for name, row in zip(LEAGUES, matrix, strict=True)]
    note = "Rows are the true league and columns the predicted one."
    return Table(slug, title, ["League", *LEAGUES], rows, note, chart="matrix")


def breakdown_tables(slug: str, title: str, scores: Scores) -> list[Table]:
    groups = scores["leagues"] | scores["races"]
    return [
        scores_table(f"{slug}-groups", f"{title}, by league and by race", groups),
        confusion_table(f"{slug}-confusion", f"{title}: confusion matrix", scores["confusion"]),
    ]


def comparison_tables(eras: Scores) -> Iterator[Table]:
    """For the result of `comparison.compare`."""
    for era, found in eras.items():
        ratio, interval = found["mean_error"]["ratio"], found["mean_error"]["interval"]
        note = "Each player counts once."
        if ratio is not None and interval:
            note += f" Our mean error is {ratio:.2f} times the forest's (95% paired bootstrap"
            note += f" interval over players: {interval[0]:.2f} to {interval[1]:.2f})."
        yield scores_table(era, f"Ours and the paper's forest: {era} games", found["models"], note)
        yield from breakdown_tables(era, f"Ours on {era} games", found["ours"])


def study_tables(study: dict[str, Any]) -> Iterator[Table]:
    """For the result of `study.study`."""
    results = study["splits"]
    accuracies: list[list[Cell]] = []
    for algorithm, name in ALGORITHMS.items():
        for split, how in SPLITS.items():
            accuracies.append(_across(f"{name}, {how}", results[split][algorithm], "accuracy"))
        accuracies.append([f"{name}, the paper", *_PAPER_ACCURACY[algorithm]])
    yield Table(
        "table-1",
        "Table 1: players' lists by league",
        ["", *LEAGUES],
        [["These games", *study["leagues"].values()], ["The paper", *_PAPER_LEAGUES]],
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


def _across(name: str, result: Scores, measure: str) -> list[Cell]:
    return [name, *(scores[measure] for scores in result["windows"].values())]


def _split_tables(split: str, results: dict[str, Scores]) -> Iterator[Table]:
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
        yield _by_league(f"table-4-{algorithm}-{split}", title, results[algorithm]["groups"])
    whole = {name: result["windows"]["D6"] for name, result in named.items()}
    title = f"Table 5, {how}: the two algorithms on the whole game"
    yield _by_league(f"table-5-{split}", title, whole, within_one="within one")
    for figure, name in enumerate(named, 1):
        title = f"Figure {figure}, {how}: {name} on the whole game"
        yield confusion_table(f"figure-{figure}-{split}", title, whole[name]["confusion"])
    yield Table(
        f"t-tests-{split}",
        f"Paired t-tests, {how}",
        ["", "Difference in accuracy", "t", "p"],
        [
            [f"{name}: {' against '.join(test['pair'])}", test["difference"], test["t"], test["p"]]
            for name, result in named.items()
            for test in result["t_tests"]
        ],
        "Paired over the five folds. The folds share training rows, so p is on the low side.",
        ("+.3f", ".2f", ".2g"),
    )


def _by_league(slug: str, title: str, sides: dict[str, Scores], **more: str) -> Table:
    measures = {"precision": "precision", "recall": "recall", "f1": "F1", **more}

    def row(name: str, scores: list[Scores]) -> list[Cell]:
        return [name, *(side[measure] for side in scores for measure in measures)]

    rows = [row(name, [side["leagues"][name] for side in sides.values()]) for name in LEAGUES]
    accuracies = [f"{n} {s['accuracy']:.3f}" for n, s in sides.items() if s["accuracy"] is not None]
    return Table(
        slug,
        title,
        ["League", *(f"{side} {measure}" for side in sides for measure in measures.values())],
        [*rows, row("All", list(sides.values()))],
        f"Accuracy: {', '.join(accuracies) or 'undefined'}.",
    )
