"""Trains our CRF: grows its features, starts it at the rules' answer, fits and calibrates it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf

import numpy as np
from numpy.typing import NDArray

from models_ml.reports import Progress, part, quiet
from models_ml.segmenter import attributes, chain, rules, trees
from models_ml.segmenter.attributes import COLUMN, COLUMNS, LEVELS, NAMES
from models_ml.segmenter.crf import Calibration, Crf, Features
from models_ml.segmenter.examples import Example, folds
from models_ml.segmenter.scores import judge
from models_ml.segmenter.segmentation import Segmentation, labels_in

LABEL_TREES, BOUNDARY_TREES = 8, 4
COLUMN_SHARE = 0.6
LEAST_GAIN = 12.0
MOST_NAMES = 1000
PRIOR = 4.0
"""How much the rules' label and boundary score before any training."""
SLIPS = 0.03
"""The share of segments that are taken to be mislabelled."""
PENALTY = 1.0
PAIR_PENALTY = 4.0
RATE = 0.2
STEPS, FEWEST_PASSES, MOST_PASSES = 600, 4, 30
CALIBRATION_SEGMENTS = 3000

# Each is paired with the rules' label, so what is learnt of one label leaves the others alone.
PAIRED = {
    "opens": 2, "rule": 32, "label_before": 11, "label_after": 11, "race": 4,
    "name": 0, "selected": 0, "target": 0,
}  # fmt: skip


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
    random = np.random.default_rng(0)
    labels = tuple(sorted({*labels_in(e.truth for e in examples), *rule_names.values()}))
    if not examples or not labels:
        raise ValueError("Training needs at least one labelled list.")
    index = {label: i for i, label in enumerate(labels)}
    truth = np.concatenate([example.truth.per_action(index) for example in examples])
    opens = np.concatenate([example.truth.opens() for example in examples])
    features, numbers = _grow_features(examples, truth, opens, random)
    progress(0.3)

    start = _prior(
        features, [index.get(rule_names.get(label, "")) for label in rules.LABELS], index
    )
    weights, moves = start.copy(), np.zeros((len(labels), len(labels)), np.float32)
    squares, move_squares = np.full_like(weights, 0.1), np.full_like(moves, 1)
    uses = sum(np.bincount(column, minlength=len(weights)) for column in numbers.T)
    pull = (PENALTY / np.maximum(uses, 1)).astype(np.float32)
    pull[len(features.nodes) :] *= PAIR_PENALTY / PENALTY
    lengths = np.diff(np.flatnonzero(opens), append=len(opens))
    share = np.repeat(1 / lengths, lengths)
    edges = np.cumsum([0, *(len(example.attributes) for example in examples)])
    passes = int(np.clip(STEPS // len(examples), FEWEST_PASSES, MOST_PASSES))
    for done in range(passes):
        # Every label is believed at first, or a new convention would pass for a slip.
        slips = SLIPS if done >= passes // 3 else 0
        for i in random.permutation(len(examples)):
            rows = slice(edges[i], edges[i + 1])
            factors = chain.potentials(chain.score(numbers[rows], weights), len(labels))
            wanted, wanted_moves = _gradient(
                factors, moves, truth[rows], opens[rows], share[rows], slips
            )
            chain.descend(numbers[rows], wanted, weights, start, pull, squares, RATE)
            wanted_moves -= PAIR_PENALTY * moves / len(examples)
            move_squares += wanted_moves**2
            moves += RATE * wanted_moves / np.sqrt(move_squares)
        progress(0.3 + 0.7 * (done + 1) / passes)
    # Rounded as the file holds them, so that a stored model gives the scores that were measured.
    return Crf(labels, features, weights.astype(np.float16).astype(np.float32), moves)


def _gradient(
    factors: chain.Doubles,
    moves: chain.Floats,
    truth: NDArray[np.int32],
    opens: NDArray[np.bool_],
    share: chain.Doubles,
    slips: float,
) -> tuple[chain.Doubles, chain.Doubles]:
    """What the chain uses when held to a person's segments, less what it uses when free.

    The held chain may overrule a label at the price of a slip, shared among the segment's actions.
    """
    exp_moves, size = np.exp(moves, dtype=np.float64), len(moves)
    free, free_moves = chain.posteriors(factors, exp_moves, np.ones(len(truth)))
    price = np.where(truth < 0, 1, (slips / max(size - 1, 1)) ** share)
    factors[:, 0] *= np.where(truth[:, None] == np.arange(size), 1, price[:, None])
    factors[:, 1] *= opens[:, None]
    held, held_moves = chain.posteriors(factors, exp_moves, 1.0 - opens)
    held -= free
    return held, held_moves - free_moves


def _prior(
    features: Features, rule_labels: Sequence[int | None], index: Mapping[str, int]
) -> chain.Floats:
    """Weights that give the rules' answer. The first pair is the rules' label and boundary."""
    *_, width, offset = features.pairs[-1]
    weights = np.zeros((offset + width * len(rule_labels), 3 * len(index) + 1), np.float32)
    cells = weights[features.pairs[0, 3] : features.pairs[1, 3]].reshape(len(rule_labels), 2, -1)
    cells[:, :, -1] = -PRIOR, PRIOR
    for rule_label, label in enumerate(rule_labels):
        if label is not None:
            cells[rule_label, :, label] = PRIOR
    return weights


def _grow_features(
    examples: Sequence[Example],
    truth: NDArray[np.int32],
    opens: NDArray[np.bool_],
    random: np.random.Generator,
) -> tuple[Features, NDArray[np.int32]]:
    """The features that these examples call for, and those of each of their actions."""
    seen = Counter(name for example in examples for name in example.attributes.strings)
    names = ("?", *(name for name, _ in seen.most_common(MOST_NAMES)))
    vocabulary = {name: code for code, name in enumerate(names)}
    values = np.concatenate([example.attributes.encoded(vocabulary) for example in examples])

    # A label tree sees one action of each segment, so that a long slip is still one slip.
    starts = np.flatnonzero(opens | (values[:, COLUMN["opens"]] > 0))
    lengths = np.diff(starts, append=len(values))[truth[starts] >= 0]
    starts = starts[truth[starts] >= 0]
    plans = [
        ("label", len(rules.LABELS), truth, starts + random.integers(lengths))
        for _ in range(LABEL_TREES if len(starts) else 0)
    ]
    plans += [("opens", 2, opens.astype(np.int32), np.arange(len(values)))] * BOUNDARY_TREES
    forest: list[trees.Nodes] = []
    roots = []
    for root, root_count, classes, rows in plans:
        by_root = values[rows, COLUMN[root]]
        nodes = trees.grow(
            values,
            classes,
            rows[by_root.argsort(kind="stable")],
            np.bincount(by_root, minlength=root_count),
            random.random((64, len(COLUMNS))) < COLUMN_SHARE,
            len(NAMES) + len(attributes.CATEGORIES),
            max(LEVELS, len(names)),
            LEAST_GAIN,
        )
        offset = sum(map(len, forest))
        nodes[nodes[:, trees.CHILD] > 0, trees.CHILD] += offset
        forest.append(nodes)
        roots.append((COLUMN[root], offset))

    pairs, offset = [], sum(map(len, forest))
    for column, width in PAIRED.items():
        pairs.append((COLUMN["label"], COLUMN[column], width or len(names), offset))
        offset += len(rules.LABELS) * (width or len(names))
    features = Features(
        names, np.concatenate(forest), np.array(roots, np.int32), np.array(pairs, np.int32)
    )
    return features, features.of(values)


def calibrate(trials: Trials) -> Calibration:
    """The curve that best explains which segments of unseen lists were right."""
    from scipy.optimize import minimize

    probability, right = np.empty(0), np.empty(0, np.bool_)
    for example, guess in trials:
        exact, known = judge(example.truth, guess)
        probability = np.append(probability, np.asarray(guess.confidence)[known])
        right = np.append(right, exact[known])

    def cost(point: NDArray[np.float64]) -> float:
        slope, shift, ceiling = point
        chance = Calibration(slope, shift, ceiling)(probability)
        # With little to go on, stay near the chain's own figures, and short of certainty.
        doubt = (slope - 1) ** 2 + shift**2 / 4 - np.log1p(-ceiling) / 2 - 20 * np.log(ceiling)
        return float(doubt - np.log(np.where(right, chance, 1 - chance)).sum())

    bounds = [(0.2, 4), (-8, 8), (0.05, 1 - 1e-5)]
    return Calibration(
        *minimize(cost, [1, 0, 0.97], method="Nelder-Mead", bounds=bounds).x.tolist()
    )
