"""Where a team stands with each label: its examples, its score, and what the model goes by."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annotations.segments import labels_in
from models_ml.learners import AnyExample, Learner, Model, Names
from models_ml.reports import Cell, Progress, Table, counted

SLUG = "standing"
FOUND, ENOUGH, GAIN = 0.5, 0.95, 0.02
"""F1 on other games: that of a label which is found, of one that needs no more, and a real gain."""
HOPELESS, FAIR_TRIAL = 0.2, 4
"""An episode label under this F1, with examples in so many games, is not proposed."""
MOST_TRIED = 40
"""The most lists in the cross-validation of a label that the test sets lack."""

Split = tuple[Sequence[Any], Sequence[Any]]
Scores = Mapping[str, float | None]


@dataclass(frozen=True)
class Standing:
    examples: int
    games: int
    f1: float | None
    """Its F1 on games that the model did not train on."""
    f1_of_half: float | None
    """Its F1 on the same games, after training on half of the others."""

    @property
    def found(self) -> bool:
        return (self.f1 or 0) >= FOUND

    @property
    def hopeless(self) -> bool:
        return self.f1 is not None and self.f1 < HOPELESS and self.games >= FAIR_TRIAL

    @property
    def outlook(self) -> str:
        if self.f1 is not None and self.f1 >= ENOUGH:
            return "Not needed"
        if self.f1 is None or self.f1_of_half is None or self.games < FAIR_TRIAL:
            return "Needed"
        word = "Still helping" if self.f1 - self.f1_of_half >= GAIN else "Not helping"
        return f"{word}: {self.f1_of_half:.2f} with half of them"


def assess(
    learner: Learner,
    names: Names,
    examples: Sequence[AnyExample],
    splits: Sequence[Split],
    scores: Scores,
    untested: Collection[str],
    progress: Progress,
) -> dict[str, Standing]:
    """The standing of each label in `scores`, its F1 over these (training, test) `splits`.

    The test sets have none of the `untested` labels, so those get a cross-validation of their own.
    """
    counts, games = Counter[str](), {label: set[str]() for label in scores}
    for example in examples:
        for label, count in example.truth.segment_counts().items():
            counts[label] += count
            games.get(label, set()).add(example.game)
    scores, halved = dict(scores), dict[str, float | None]()
    groups = [(splits, [label for label in scores if label not in untested])]
    if untested:
        newer = sorted(examples, key=lambda e: e.truth.segment_counts().keys().isdisjoint(untested))
        groups.append((learner.folds(newer[:MOST_TRIED]), list(untested)))
        scores |= _scored(learner, names, *groups[-1])
    for done, (own, labels) in enumerate(groups):
        unsure = [n for n in labels if len(games[n]) >= FAIR_TRIAL and (scores[n] or 0) < ENOUGH]
        halved |= _scored(learner, names, [(_half(known), unseen) for known, unseen in own], unsure)
        progress((done + 1) / len(groups))
    # A label of one game is unknown to the only model that is tested on it.
    tried = {n: f1 for n, f1 in scores.items() if f1 or len(games[n]) > 1}
    return {n: Standing(counts[n], len(games[n]), tried.get(n), halved.get(n)) for n in scores}


def _half(examples: Sequence[AnyExample]) -> list[AnyExample]:
    games = set(sorted({example.game for example in examples})[::2])
    return [example for example in examples if example.game in games]


def _scored(
    learner: Learner, names: Names, splits: Sequence[Split], labels: Sequence[str]
) -> Scores:
    if not labels:
        return {}
    guesses = [pair for split in splits for pair in guessed(learner, names, split, labels)]
    return learner.score([(example, guess, guess) for example, guess in guesses], labels).label_f1


def guessed(
    learner: Learner, names: Names, split: Split, only: Collection[str] | None = None
) -> list[tuple[Any, Any]]:
    """Each example to test on, with the guess of a model that may know `only` some labels."""
    taught, unseen = split
    known = {*names.values(), *labels_in(example.truth for example in taught)}
    if not known or (only and known.isdisjoint(only)):
        return []
    model = learner.trial_model(taught, names, only)
    return [(example, example.guess(model)) for example in unseen]


def table(
    standings: Mapping[str, Standing],
    model: Model,
    proposed: Collection[str],
    kept: Collection[str],
) -> Table:
    """The table of standings. It says what the model goes by only for a label that it finds.

    The `kept` labels are the starter's, unchanged.
    """
    rows: list[list[Cell]] = []
    for label, own in standings.items():
        if label in kept:
            said = "The starter's proposals are kept"
        elif label not in proposed:
            said = "Not proposed: " + (
                "it was not found in other games" if own.games else "no examples"
            )
        elif own.found:
            said = model.reason(label)
            said = said[:1].upper() + said[1:]
        elif not own.games:
            said = "No submission has it, so it is proposed less, or not at all"
        else:
            said = "Proposed, but not yet shown to be right"
        examples = f"{own.examples:,} in {counted(own.games, 'game')}" if own.games else "None"
        rows.append([label, examples, own.f1, own.outlook, said])
    columns = ["Label", "Examples", "F1 on other games", "More examples", "What the model goes by"]
    note = f"F1 runs from 0 to 1. A label counts as found from {FOUND}."
    return Table(SLUG, "Where each label stands", columns, rows, note, [".2f"])
