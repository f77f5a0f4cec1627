"""Grows the CRF's features from labelled actions, and the weights that training starts from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models_ml.segmenter import attributes, chain, rules, situation, trees
from models_ml.segmenter.attributes import COLUMN, COLUMNS, LEVELS, NAMES
from models_ml.segmenter.crf import FeatureMap

LABEL_TREES, BOUNDARY_TREES = 16, 4
COLUMN_SHARE = 0.4
MOST_ROWS = 200_000
"""Beyond this, each tree takes its own sample."""
OWN = {
    "name", "target", "selected", "rule", "kind", "order_kind", "queued", "side", "target_class",
    "selection_class", "time", "pause", "selection_size", "from_home", "opens", "names_worker",
    "names_role", *situation.PLACES,
}  # fmt: skip
PARENT_VOTE, PARENT_SHARE = 1.0, 0.02
"""In a node, its parent's answer counts as this many segments, plus this share of its own."""
NOISE_SHARE = 0.01
"""Taken off each class in a leaf: so little is more likely label noise than a convention."""
SMOOTHING = 0.001
"""Added to a leaf's shares, so that no leaf rules anything out."""
STICK = 1.5
"""The score for staying where the rules open no segment."""
# Each is paired with the rules' label, so that what is learnt of one label leaves others alone.
# The figure is the number of its values; 0 for a name.
PAIRED = {
    "opens": 2, "rule": 32, "label_before": 11, "label_after": 11, "name": 0, "selected": 0,
    "target": 0,
}  # fmt: skip


@dataclass(frozen=True)
class Costs:
    """What a split must save, in nats. Guides speak of an order more than of its neighbours."""

    own_set: float = 2.0
    own_threshold: float = 9.0
    member: float = 6.0
    context: float = 3.0
    own_share: float = COLUMN_SHARE
    """How often a node may choose each of an order's own columns."""


USUAL, LATE = Costs(), Costs(context=10.0, own_share=0.8)
"""A late label has few uses, which the orders around them would fit by chance."""
LENIENT = Costs(1.0, 4.0, 3.0, 20.0, 0.8)
"""The few uses of a label that a team has just added are no label noise."""


@dataclass(frozen=True, eq=False)
class Labelled:
    """The actions of many lists, end to end."""

    names: tuple[str, ...]
    values: trees.Values
    truth: NDArray[np.int32]
    """Each action's label; -1 where it is not known."""
    opens: NDArray[np.bool_]
    share: NDArray[np.float64]
    """One over the length of the action's segment."""


def grow(
    data: Labelled, rule_labels: Sequence[int], size: int, random: np.random.Generator, price: Costs
) -> tuple[FeatureMap, NDArray[np.int32], chain.Floats]:
    """The features, those of each action, and weights that give the trees' mean answer.

    `rule_labels` has the number of each of the rules' labels, or -1; `size` counts the labels.
    """
    values, truth = data.values, data.truth
    # A label tree sees one action of each segment, so that a long wrong one counts once.
    starts = np.flatnonzero(data.opens | (values[:, COLUMN["opens"]] > 0))
    lengths = np.diff(starts, append=len(values))[truth[starts] >= 0]
    starts = starts[truth[starts] >= 0]
    # A boundary tree sees the actions where the label leaves the question open.
    same = np.flatnonzero(truth[1:] == truth[:-1]) + 1
    grown = [
        _tree(data, "label", truth, starts + random.integers(lengths), random, price)
        for _ in range(LABEL_TREES)
    ]
    opens = data.opens.astype(np.int32)
    grown += [_tree(data, "opens", opens, same, random, price) for _ in range(BOUNDARY_TREES)]

    features = _join(data.names, grown)
    numbers = np.empty((len(values), len(PAIRED) + len(grown)), np.int32)
    for start in range(0, len(values), MOST_ROWS):
        numbers[start : start + MOST_ROWS] = features.of(values[start : start + MOST_ROWS])
    *_, last_width, last_offset = features.pairs[-1]
    weights = np.zeros(
        (last_offset + last_width * len(rules.LABELS), chain.width(size)), np.float32
    )
    for tree, (root, nodes, _) in enumerate(grown):
        first = features.roots[tree, trees.CHILD]
        leaf, own = numbers[:, len(PAIRED) + tree] - first, weights[first : first + len(nodes)]
        if root == "label":
            shares = _shares(nodes, leaf, truth, data.share, rule_labels, size)
            own[:, :size] = np.log1p(shares / SMOOTHING) / LABEL_TREES
        else:
            shares = _shares(nodes, leaf[same], opens[same], None, (0, 1), 2)
            own[:, chain.STAY :] = np.log(shares + SMOOTHING) / BOUNDARY_TREES
    weights[features.pairs[0, 3] : features.pairs[1, 3] : 2, chain.STAY] = STICK
    return features, numbers, weights


Tree = tuple[str, trees.Nodes, trees.Answers]
_ROOTS = {"label": len(rules.LABELS), "opens": 2}


def _tree(
    data: Labelled,
    root: str,
    classes: NDArray[np.int32],
    rows: NDArray[np.intp],
    random: np.random.Generator,
    price: Costs,
) -> Tree:
    """Its first split is by the rules' answer, and every node has its own choice of columns."""
    first_amount = len(NAMES) + len(attributes.CATEGORIES)
    costs = np.where(np.arange(len(COLUMNS)) < first_amount, price.own_set, price.own_threshold)
    costs += [0 if name in OWN else price.context for name in COLUMNS]
    # Where the list alone serves as well, the model also works without its game.
    costs += [name in situation.WORDS for name in COLUMNS]
    costs[: len(NAMES)] += 0.5  # Where a class serves as well, it carries over to other races.
    # So does the role of what is made. Two races cannot tell "a worker" from "at a town hall".
    offered = random.random((64, len(COLUMNS))) < [
        price.own_share if n in OWN else COLUMN_SHARE for n in COLUMNS
    ]
    offered[:, COLUMN["names_role"]] = True
    costs[COLUMN["names_role"]] -= 0.5
    if len(rows) > MOST_ROWS:
        rows = rows[random.random(len(rows)) < MOST_ROWS / len(rows)]
    by_root = data.values[rows, COLUMN[root]]
    nodes, answers = trees.grow(
        data.values,
        classes,
        rows[by_root.argsort(kind="stable")],
        np.bincount(by_root, minlength=_ROOTS[root]),
        np.where(offered, costs, np.inf),
        price.member,
        first_amount,
        max(LEVELS, len(data.names)),
    )
    return root, nodes, answers


def _join(names: tuple[str, ...], grown: Sequence[Tree]) -> FeatureMap:
    offset, roots, shifted, pairs = 0, [], [], []
    for root, nodes, _ in grown:
        roots.append((COLUMN[root], offset))
        shifted.append(nodes + np.outer(nodes[:, trees.CHILD] > 0, (0, offset)))
        offset += len(nodes)
    for column, width in PAIRED.items():
        pairs.append((COLUMN["label"], COLUMN[column], width or len(names), offset))
        offset += len(rules.LABELS) * (width or len(names))
    return FeatureMap(
        names,
        np.concatenate(shifted).astype(np.int32),
        np.concatenate([answers for *_, answers in grown]),
        np.array(roots, np.int32),
        np.array(pairs, np.int32),
    )


def _shares(
    nodes: trees.Nodes,
    leaf: NDArray[np.int32],
    classes: NDArray[np.int32],
    weight: NDArray[np.float64] | None,
    by_rules: Sequence[int],
    size: int,
) -> NDArray[np.float64]:
    """Each class's share of each leaf. `by_rules` has the rules' class for each root, or -1."""
    cells = np.bincount(leaf * (size + 1) + classes + 1, weight, len(nodes) * (size + 1))
    counts = cells.reshape(len(nodes), -1)[:, 1:].astype(np.float64)
    counts = np.maximum(counts - NOISE_SHARE * counts.sum(axis=1, keepdims=True), 0)
    splits = [
        (node, slice(child, child + 2)) for node, child in enumerate(nodes[:, trees.CHILD]) if child
    ]
    for node, children in reversed(splits):
        counts[node] = counts[children].sum(axis=0)
    # A node leans on its parent, the more so the less it has seen; a root leans on the rules.
    shares: NDArray[np.float64] = np.zeros_like(counts)
    shares[: len(by_rules)] = np.arange(size) == np.array(by_rules)[:, None]
    roots = slice(len(by_rules))
    steps: list[tuple[int | slice, slice]] = [(roots, roots), *splits]
    for parent, own in steps:
        seen = counts[own].sum(axis=1, keepdims=True)
        lean = PARENT_VOTE + PARENT_SHARE * seen
        shares[own] = (counts[own] + lean * shares[parent]) / (seen + lean)
    return shares
