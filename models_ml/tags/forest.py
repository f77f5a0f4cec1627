"""A forest for tags that are told by a sharp rule, such as openings.

Twenty examples fit countless rules. So each tree draws its questions at random, as people ask them:
mostly whether one early step came before another. The trees' votes average over the rules that fit.
"""

from dataclasses import dataclass
from math import lgamma

import numpy as np
from numpy.typing import NDArray

from models_ml.boosting import Floats
from models_ml.classifiers import Inputs
from models_ml.tags import course

TREES, DRAWN, MOST_ROWS = 40, 300, 200
EARLY = 180
"""Seconds. A step is so much less likely to be asked about for each time that this has passed."""
PURITY, GREED, OTHER_TRAITS = 0.2, 2.0, -3.0
"""A leaf's Dirichlet prior; the weight of evidence; the log-odds of a question about no step."""
FIRST, SECOND, CHILD = range(3)


@dataclass(frozen=True, eq=False)
class Forest:
    """A node asks whether its FIRST input, less its SECOND, is below its threshold."""

    inputs: tuple[str, ...]
    """An empty name stands for zero."""
    nodes: NDArray[np.int32]
    """The roots come first. Yes leads to CHILD, and no to the node after it; a leaf's is 0."""
    thresholds: Floats
    counts: Floats
    """By node and label, the examples that reached it."""

    def chances(self, traits: Inputs) -> Floats:
        """By label and case."""
        values = _with_zero(traits).picked(self.inputs)
        cases = np.arange(values.shape[1])
        at = np.tile(np.arange(self.roots)[:, None], len(cases))
        while (asked := self.nodes[at])[..., CHILD].any():
            gap = values[asked[..., FIRST], cases] - values[asked[..., SECOND], cases]
            at = np.where(asked[..., CHILD], asked[..., CHILD] + (gap >= self.thresholds[at]), at)
        leaves = self.counts[at]
        return np.asarray((leaves / leaves.sum(axis=2, keepdims=True).clip(1)).mean(axis=0).T)

    @property
    def roots(self) -> int:
        return len(self.nodes) - 2 * int(np.count_nonzero(self.nodes[:, CHILD]))

    def reasons(self, label: int) -> list[str]:
        """The two answers that most often brought a label's examples together."""
        gains: dict[tuple[int, int, bool], list[tuple[float, float]]] = {}
        share = self.counts[:, label] / self.counts.sum(axis=1).clip(1)
        for node in np.flatnonzero((self.nodes[:, CHILD] > 0) & (share > 0)).tolist():
            first, second, child = self.nodes[node].tolist()
            below = bool(share[child] > share[child + 1])
            child += not below
            gain = self.counts[child, label] * (share[child] - share[node])
            key = (
                (second, first, True)
                if self.inputs[second] and not below
                else (first, second, below)
            )
            gains.setdefault(key, []).append((gain, self.thresholds[node]))
        best = sorted(gains, key=lambda key: -sum(gain for gain, _ in gains[key]))[:2]
        return [
            course.words(
                self.inputs[a], self.inputs[b], np.median(gains[a, b, below], axis=0)[1], below
            )
            for a, b, below in best
        ]


def _with_zero(traits: Inputs) -> Inputs:
    return traits + Inputs(("",), np.zeros_like(traits.values[:1]))


def grow(traits: Inputs, truth: Floats, chance: Floats, trees: int = TREES) -> Forest:
    """`truth` is by case and label. A tree sees each case with its `chance`."""
    random, traits = np.random.default_rng(0), _with_zero(traits)
    values, usual = traits.values, np.array(list(course.steps().values()))
    times = values[: len(usual)]
    interest = usual[:, None] * np.exp(-times / EARLY) * (times < course.NEVER)
    varied = np.flatnonzero(np.ptp(values, axis=1))
    others = varied[varied >= len(usual)]
    races = others[[traits.names[row].startswith("race/") for row in others]].repeat(10)
    part, whole = (
        np.array([lgamma(count + prior) for count in range(MOST_ROWS + 1)])
        for prior in (PURITY, PURITY * truth.shape[1])
    )

    def question(rows: NDArray[np.intp]) -> tuple[int, int, float] | None:
        """Drawn by how well it explains the labels of these cases."""
        rows = random.permutation(rows)[:MOST_ROWS]
        own, odds = values[:, rows], interest[:, rows].sum(axis=1) + 1e-9
        steps, later = random.choice(len(odds), (2, DRAWN), p=odds / odds.sum())
        first = np.concatenate([steps, races, others])
        second, paired = np.full(len(first), len(values) - 1), np.arange(DRAWN * 2 // 3)
        second[paired] = later[paired]
        # A threshold lies just beyond all the cases of one label, on either side.
        asked = own[first] * (sign := random.choice(np.array([-1, 1], np.float32), (len(first), 1)))
        edge = asked[:, truth[rows] @ truth[rows[0]] > 0].max(axis=1)
        beyond = np.where(asked > edge[:, None], asked, asked.max(axis=1)[:, None]).min(axis=1)
        threshold = (
            edge + random.uniform(0.2, 0.8, len(first)).astype(np.float32) * (beyond - edge)
        ) * sign[:, 0]
        threshold[paired] = 0
        labels = truth[rows][:, truth[rows].any(axis=0)]
        yes = ((own[first] - own[second] < threshold[:, None]) @ labels).astype(np.intp)
        sides = np.array([yes, labels.sum(axis=0).astype(np.intp) - yes])
        score = GREED * (part[sides].sum(axis=2) - whole[sides.sum(axis=2)]).sum(axis=0)
        score[DRAWN + len(races) :] += OTHER_TRAITS * GREED
        score[~sides.any(axis=2).all(axis=0)] = -np.inf
        best = np.argmax(score + random.gumbel(size=len(score)))
        return (first[best], second[best], threshold[best]) if score[best] > -np.inf else None

    reached = [np.flatnonzero(random.random(len(truth)) < chance) for _ in range(trees)]
    nodes, thresholds = [], []
    for rows in reached:  # It grows by each node's two children.
        asked = question(rows) if truth[rows].any(axis=0).sum() > 1 else None
        first, second, threshold = asked or (len(values) - 1, len(values) - 1, 0)
        nodes.append((first, second, len(reached) if asked else 0))
        thresholds.append(threshold)
        if asked:
            yes = values[first, rows] - values[second, rows] < threshold
            reached += [rows[yes], rows[~yes]]
    table = np.array(nodes, np.int32)
    used = np.unique(table[:, :CHILD])
    table[:, :CHILD] = used.searchsorted(table[:, :CHILD])
    counts = np.array([truth[rows].sum(axis=0) for rows in reached], np.float32)
    return Forest(
        tuple(traits.names[i] for i in used), table, np.array(thresholds, np.float32), counts
    )
