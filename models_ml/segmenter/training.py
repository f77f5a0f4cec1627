"""Trains our CRF: grows its features, starts it at the rules' answer, fits and calibrates it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf

import numpy as np
from numpy.typing import NDArray

from annotations.segments import Segmentation, labels_in
from models_ml.reports import Progress, part, quiet
from models_ml.segmenter import chain, forest, rules, trees
from models_ml.segmenter.attributes import COLUMNS
from models_ml.segmenter.crf import STEPS_PER_UNIT, Calibration, Crf
from models_ml.segmenter.examples import Example, folds
from models_ml.segmenter.scores import exact_segments

MOST_NAMES = 1000
LABEL_NOISE = 0.1
"""The share of segments that may be mislabelled. If too low, the model learns the errors."""
LEAF_PENALTY, PAIR_PENALTY = 2.0, 10.0
RATE = 0.1
STEPS, FEWEST_PASSES, MOST_PASSES = 600, 3, 20
CALIBRATION_SEGMENTS = 3000
TEACHER_LISTS = 50
"""At most so many lists with a new label, and so many without, teach it to the older ones."""

Trials = Sequence[tuple[Example, Segmentation]]
"""Lists, each with the segments of a model that was not trained on its game."""


def train(
    examples: Sequence[Example],
    rule_names: Mapping[str, str] = rules.OWN_NAMES,
    progress: Progress = quiet,
    trials: Trials | None = None,
) -> Crf:
    """A calibrated model. `rule_names` gives the examples' name for each of the rules' labels.

    `trials` saves time for a caller who has run `cross_validate` already.
    """
    if trials is None:
        trials = cross_validate(examples, rule_names, part(progress, 0, 0.45), CALIBRATION_SEGMENTS)
        progress = part(progress, 0.45, 1)
    return replace(fit(examples, rule_names, progress), calibration=calibrate(trials))


def cross_validate(
    examples: Sequence[Example],
    rule_names: Mapping[str, str] = rules.OWN_NAMES,
    progress: Progress = quiet,
    enough: float = inf,
) -> Trials:
    """Goes through the folds until `enough` segments have been guessed."""
    trials: list[tuple[Example, Segmentation]] = []
    for fold, (known, unseen) in enumerate(splits := folds(examples)):
        model = fit(known, rule_names, part(progress, fold / len(splits), (fold + 1) / len(splits)))
        trials += [(example, model.tag(example.attributes)) for example in unseen]
        if sum(len(guess.spans) for _, guess in trials) >= enough:
            break
    return trials


def fit(
    examples: Sequence[Example],
    rule_names: Mapping[str, str] = rules.OWN_NAMES,
    progress: Progress = quiet,
) -> Crf:
    """A model whose confidences are not yet calibrated."""
    late = not {*labels_in(e.truth for e in examples)}.isdisjoint(
        label for example in examples for label in example.lacked
    )
    done = completed(examples, rule_names, part(progress, 0, 0.1))
    return _fit(done, rule_names, part(progress, 0.1, 1), forest.LATE if late else forest.USUAL)


def completed(
    examples: Sequence[Example],
    rule_names: Mapping[str, str] = rules.OWN_NAMES,
    progress: Progress = quiet,
) -> list[Example]:
    """Work that is older than a label gets it from a model of the work that is not.

    Merely hiding those places would not do: the few that stayed in sight, in hundreds of old
    lists, would outvote the new ones.
    """
    uses = [example.truth.segment_counts() for example in examples]
    by_older: defaultdict[frozenset[int], list[str]] = defaultdict(list)
    for label in labels_in(example.truth for example in examples):
        by_older[frozenset(i for i, e in enumerate(examples) if label in e.lacked)].append(label)
    by_older.pop(frozenset(), None)
    done = list(examples)
    for step, (older, labels) in enumerate(by_older.items()):
        newer = [i for i in range(len(examples)) if i not in older]
        newer.sort(key=lambda i: uses[i].keys().isdisjoint(labels))
        users = sum(not uses[i].keys().isdisjoint(labels) for i in newer)
        chosen = newer[:users][-TEACHER_LISTS:] + newer[users:][-TEACHER_LISTS:]
        if not chosen:
            continue
        teacher = _fit([done[i] for i in chosen], rule_names, quiet, forest.LENIENT)
        for i in older:
            done[i] = done[i].completed(teacher.tag(done[i].attributes), labels)
        progress((step + 1) / len(by_older))
    return done


def _fit(
    examples: Sequence[Example],
    rule_names: Mapping[str, str],
    progress: Progress,
    price: forest.Costs = forest.USUAL,
) -> Crf:
    labels = tuple(sorted({*labels_in(e.truth for e in examples), *rule_names.values()}))
    if not examples or not labels:
        raise ValueError("Training needs at least one labelled list.")
    random, index = np.random.default_rng(0), {label: i for i, label in enumerate(labels)}
    data = _end_to_end(examples, index)
    rule_labels = [index.get(rule_names.get(label, ""), -1) for label in rules.LABELS]
    features, numbers, start = forest.grow(data, rule_labels, len(labels), random, price)
    progress(0.4)

    weights, moves = start.copy(), np.zeros((len(labels), len(labels)), np.float32)
    squares, move_squares = np.ones_like(weights), np.ones_like(moves)
    # A boundary tree's leaves say nothing of labels. A huge AdaGrad accumulator freezes a weight.
    boundary_leaves = slice(features.roots[forest.LABEL_TREES, trees.CHILD], len(features.nodes))
    squares[boundary_leaves, : len(labels)] = 1e30
    uses = sum(np.bincount(column, minlength=len(weights)) for column in numbers.T)
    penalty = np.where(np.arange(len(weights)) < len(features.nodes), LEAF_PENALTY, PAIR_PENALTY)
    pull = (penalty / np.maximum(uses, 1)).astype(np.float32)
    edges = np.cumsum([0, *(len(example.attributes) for example in examples)])
    passes = int(np.clip(STEPS // len(examples), FEWEST_PASSES, MOST_PASSES))
    for done in range(passes):
        for i in random.permutation(len(examples)):
            rows = slice(edges[i], edges[i + 1])
            wanted, wanted_moves = _gradient(chain.score(numbers[rows], weights), moves, data, rows)
            chain.descend(numbers[rows], wanted, weights, start, pull, squares, RATE)
            wanted_moves -= PAIR_PENALTY * moves / len(examples)
            move_squares += wanted_moves**2
            moves += RATE * wanted_moves / np.sqrt(move_squares)
        progress(0.4 + 0.6 * (done + 1) / passes)
    # Rounded as the file holds them, so that a stored model gives the scores that were measured.
    weights[:] = (weights * STEPS_PER_UNIT).round() / STEPS_PER_UNIT
    return Crf(labels, features, weights, moves)


def _end_to_end(examples: Sequence[Example], index: Mapping[str, int]) -> forest.Labelled:
    seen = Counter(name for example in examples for name in example.attributes.strings)
    names = ("?", *(name for name, _ in seen.most_common(MOST_NAMES)))
    vocabulary = {name: code for code, name in enumerate(names)}
    opens = np.concatenate([example.truth.opens() for example in examples])
    lengths = np.diff(np.flatnonzero(opens), append=len(opens))
    values, reached = np.empty((len(opens), len(COLUMNS)), np.uint16), 0
    for one in (example.attributes for example in examples):
        values[reached : reached + len(one)] = one.encoded(vocabulary)
        reached += len(one)
    return forest.Labelled(
        names,
        values,
        np.concatenate([example.truth.per_action(index) for example in examples]),
        opens,
        np.repeat(1 / lengths, lengths),
    )


def _gradient(
    scores: chain.Floats, moves: chain.Floats, data: forest.Labelled, rows: slice
) -> tuple[chain.Floats, chain.Doubles]:
    """What the chain uses when held to a person's segments, less what it uses when free.

    The held chain may overrule a label at a price, which the segment's actions share.
    """
    factors, size = chain.potentials(scores), len(moves)
    free, free_moves = chain.posteriors(factors, moves)
    truth, opens = data.truth[rows], data.opens[rows]
    price = np.where(truth < 0, 1, (LABEL_NOISE / max(size - 1, 1)) ** data.share[rows])
    factors[:, :size] *= np.where(truth[:, None] == np.arange(size), 1, price[:, None])
    factors[:, size : 2 * size] *= opens[:, None]
    factors[:, chain.STAY] *= ~opens
    held, held_moves = chain.posteriors(factors, moves)
    return (held - free).astype(np.float32), held_moves - free_moves


def calibrate(trials: Trials) -> Calibration:
    """The curve that best explains which segments of unseen lists were right."""
    from scipy.optimize import minimize

    probability, right = np.empty(0), np.empty(0, np.bool_)
    for example, guess in trials:
        exact, known = exact_segments(example.truth_for(guess), guess)
        probability = np.append(probability, np.asarray(guess.confidence)[known])
        right = np.append(right, exact[known])

    def cost(point: NDArray[np.float64]) -> float:
        slope, shift, ceiling = point
        chance = Calibration(slope, shift, ceiling)(probability)
        # With little to go on, stay near the chain's own figures, and short of certainty.
        prior = (slope - 1) ** 2 + shift**2 / 4 - np.log1p(-ceiling) / 2 - 20 * np.log(ceiling)
        return float(prior - np.log(np.where(right, chance, 1 - chance)).sum())

    bounds = [(0.2, 4), (-8, 8), (0.05, 1 - 1e-5)]
    return Calibration(
        *minimize(cost, [1, 0, 0.97], method="Nelder-Mead", bounds=bounds).x.tolist()
    )
