"""The segmentation paper's experiments, on any labelled lists."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median, stdev
from typing import Self

import numpy as np

from annotations.replays import ActionList
from annotations.segments import Segmentation, labels_in
from models_ml.reports import Cell, Progress, Report, Table, quiet
from models_ml.segmenter import paper, training
from models_ml.segmenter.examples import Example
from models_ml.segmenter.scores import Tally

CRF, SVM, OURS, RULES = "Paper's CRF", "Paper's SVM", "Labelr's CRF", "Rules"
FULL = {1: 5, 5: 5, 10: 5, 20: 5, 50: 5, 100: 5, 200: 5, 500: 1, 800: 1}
QUICK = {1: 2, 5: 2, 10: 2, 20: 2}
"""Training sizes, in lists, and the number of draws of each."""
MAIN_SIZE = 200
TYPE_NAMES = {"I": "I: current action", "II": "II: neighbours", "III": "III: bigrams"}
RULE_LABELLED = (
    "The labels are rule-made. The scores show that a model learns a consistent convention, not "
    "that it matches people. Labelr's own CRF is left out, because it sees the rules' answer."
)


@dataclass(frozen=True, eq=False)
class Case:
    """A labelled list, as each of the methods sees it."""

    example: Example
    tokens: paper.Tokens
    raw_length: int

    @classmethod
    def of(
        cls, game: str, actions: ActionList, truth: Segmentation, lacked: Iterable[str] = ()
    ) -> Self:
        example = Example.of(game, actions, truth, lacked)
        return cls(example, paper.tokens(actions), len(actions.raw))


Tagger = Callable[[Case], Segmentation]
Results = Mapping[int, Mapping[str, list[Tally]]]
"""By training size and method, a tally for each draw."""


def draw(cases: Sequence[Case], size: int, seed: int) -> tuple[list[Case], list[Case]]:
    """`size` lists of randomly chosen games to train on, and the other games' lists to test on."""
    games = sorted({case.example.game for case in cases})
    random.Random(f"{size}/{seed}").shuffle(games)
    rank = {game: i for i, game in enumerate(games)}
    ordered = sorted(cases, key=lambda case: rank[case.example.game])
    used = {case.example.game for case in ordered[:size]}
    return ordered[:size], [case for case in ordered if case.example.game not in used]


def run(
    cases: Sequence[Case],
    rule_names: Mapping[str, str] | None,
    quick: bool = False,
    progress: Progress = quiet,
) -> Report:
    """Needs lists of two games or more. Without `rule_names`, the labels are the rules' own."""
    # A size is left out unless a fifth of the lists remain to test on.
    plan = {
        size: draws
        for size, draws in (QUICK if quick else FULL).items()
        if size == 1
        or (size <= len(cases) * 0.8 and all(draw(cases, size, i)[1] for i in range(draws)))
    }
    main = max(size for size in plan if size <= MAIN_SIZE)
    work, done = sum((size + 5) * draws for size, draws in plan.items()) + main, 0
    results: dict[int, dict[str, list[Tally]]] = {size: defaultdict(list) for size in plan}
    for size, draws in plan.items():
        for seed in range(draws):
            known, unseen = draw(cases, size, seed)
            for method, tag in _taggers(known, rule_names).items():
                results[size][method].append(_score(tag, unseen))
            done += size + 5
            progress(done / work)

    games = len({case.example.game for case in cases})
    notes = [
        f"{len(cases):,} lists of {games:,} games. Each draw trains on randomly chosen games and "
        "tests on all the others, so a game's lists are never on both sides.",
        *([RULE_LABELLED] if rule_names is None else []),
    ]
    labels = labels_in(case.example.truth for case in cases)
    tables = [
        _by_size(results, "accuracy", "Accuracy by training size", lambda t: t.accuracy),
        _by_size(results, "segment-f1", "Segment F1 by training size", lambda t: t.segment_f1),
        _by_label(results[main], main, labels),
        _label_counts(cases),
        *(_label_curves(results, method, labels) for method in (CRF, SVM)),
        _by_type(*draw(cases, main, 0), results[main][CRF][0], rule_names),
        *_lengths(cases),
        _spread(results),
    ]
    return Report("The segmentation paper's experiments", notes, tables)


def _taggers(known: Sequence[Case], rule_names: Mapping[str, str] | None) -> dict[str, Tagger]:
    lists = _taught(known, rule_names)
    taggers = {CRF: _on_tokens(paper.train_crf(lists))}
    if len(known) <= MAIN_SIZE:
        taggers[SVM] = _on_tokens(paper.train_svm(lists))
    if rule_names is not None:
        ours = training.fit([case.example for case in known], rule_names)
        taggers[OURS] = lambda case: ours.tag(case.example.attributes)
        taggers[RULES] = lambda case: case.example.by_rules().renamed(rule_names)
    return taggers


def _taught(
    known: Sequence[Case], rule_names: Mapping[str, str] | None
) -> list[tuple[paper.Tokens, Segmentation]]:
    """Work that is older than a label is given it first, as for Labelr's own model."""
    examples = training.completed([case.example for case in known], rule_names or {})
    return [(case.tokens, example.truth) for case, example in zip(known, examples, strict=True)]


def _on_tokens(model: paper.Linear) -> Tagger:
    return lambda case: model.tag(case.tokens)


def _score(tag: Tagger, cases: Sequence[Case]) -> Tally:
    guesses = ((case.example, tag(case)) for case in cases)
    return Tally.of((example.truth_for(guess), guess) for example, guess in guesses)


def _mean(values: Sequence[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def _by_size(
    results: Results, slug: str, title: str, measure: Callable[[Tally], float | None]
) -> Table:
    methods = list(results[1])
    rows: list[list[Cell]] = [
        [size, *(_mean([measure(t) for t in tallies.get(method, [])]) for method in methods)]
        for size, tallies in results.items()
    ]
    notes = {
        "accuracy": "The share of actions with the right label, as a mean over the draws. The "
        "paper reports 98.9% for its CRF at 200 lists, on an expert's labels.",
        "segment-f1": "A segment is right when its start, end and label all are. The paper's "
        "models cannot part two neighbours of one label.",
    }
    return Table(slug, title, ["Training lists", *methods], rows, notes[slug], [".2%"], "line")


def _spread(results: Results) -> Table:
    rows: list[list[Cell]] = []
    for size, tallies in results.items():
        draws = [[t.accuracy or 0 for t in tallies.get(method, [])] for method in results[1]]
        rows.append([size, len(draws[0]), *(stdev(d) if len(d) > 1 else None for d in draws)])
    title = "Standard deviation of accuracy between draws"
    return Table("spread", title, ["Training lists", "Draws", *results[1]], rows, formats=[".2%"])


def _by_label(tallies: Mapping[str, list[Tally]], size: int, labels: Sequence[str]) -> Table:
    rows: list[list[Cell]] = [
        [label, *(_mean([t.label_f1(label) for t in draws]) for draws in tallies.values())]
        for label in labels
    ]
    title = f"F1 per label, training size {size}"
    note = "Over actions. The paper reports at least 0.96 for every label at 200 lists."
    return Table("labels-f1", title, ["Label", *tallies], rows, note, chart="bar")


def _label_curves(results: Results, method: str, labels: Sequence[str]) -> Table:
    rows: list[list[Cell]] = [
        [size, *(_mean([t.label_f1(label) for t in tallies[method]]) for label in labels)]
        for size, tallies in results.items()
        if method in tallies
    ]
    slug, title = f"f1-{method[-3:].lower()}", f"{method}: F1 per label by training size"
    return Table(slug, title, ["Training lists", *labels], rows, chart="line")


def _by_type(
    known: Sequence[Case],
    unseen: Sequence[Case],
    with_all: Tally,
    rule_names: Mapping[str, str] | None,
) -> Table:
    lists = _taught(known, rule_names)
    rows: list[list[Cell]] = [
        [name, _score(_on_tokens(paper.train_crf(lists, [kind])), unseen).accuracy]
        for kind, name in TYPE_NAMES.items()
    ]
    rows.append(["All three", with_all.accuracy])
    title = f"Accuracy by feature type, training size {len(known)}"
    note = "All four on the first draw."
    return Table("feature-types", title, ["Features", CRF], rows, note, [".2%"], "bar")


def _label_counts(cases: Sequence[Case]) -> Table:
    actions: Counter[str] = Counter()
    segments: Counter[str] = Counter()
    for truth in (case.example.truth for case in cases):
        for start, end, label in truth.spans.tolist():
            actions[truth.labels[label]] += end - start
            segments[truth.labels[label]] += 1
    rows: list[list[Cell]] = [
        [name, n, segments[name]] for name, n in actions.most_common() if name
    ]
    return Table(
        "label-counts", "Label counts", ["Label", "Actions", "Segments"], rows, chart="bar"
    )


def _lengths(cases: Sequence[Case]) -> list[Table]:
    raw, clean = [case.raw_length for case in cases], [len(case.tokens) for case in cases]
    edges = [0, 250, 500, 1000, 2000, 4000, 8000]
    names = [f"{low:,}+" for low in edges]
    counts = (np.histogram(lengths, [*edges, np.inf])[0].tolist() for lengths in (raw, clean))
    note = (
        f"The noise rules remove {1 - sum(clean) / sum(raw):.0%} of the actions. In the paper "
        "they remove 80%, from a mean of 3,517 to 693."
    )
    summary: list[list[Cell]] = [
        [name, round(measure(raw)), round(measure(clean))]
        for name, measure in (("Mean", fmean), ("Median", median), ("Longest", max))
    ]
    title = "List lengths before and after the noise rules"
    rows = list(zip(names, *counts, strict=True))
    return [
        Table("lengths", title, ["Actions", "Raw", "Clean"], rows, note, chart="bar", unit="Lists"),
        Table("length-summary", "Actions in a list", ["Measure", "Raw", "Clean"], summary),
    ]
