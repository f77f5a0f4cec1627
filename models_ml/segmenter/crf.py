"""Our segmenter: a trained CRF, how it tags a list, and its file."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import ActionList
from annotations.segments import Segmentation, Spans, action_labels, spans_from
from models_ml import archives
from models_ml.segmenter import chain, rules, situation, trees
from models_ml.segmenter.attributes import COLUMN, COLUMNS, WORDS, Attributes, describe

FORMAT = 2
DISSENT_WEIGHT = 0.1
STEPS_PER_UNIT = 256
"""Weights are whole numbers of such steps, which keeps a version small."""


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """Gives each action the numbers of its features: a leaf of each tree, a cell of each pair."""

    names: tuple[str, ...]
    """The units and abilities that were seen in training. The first stands for all others."""
    nodes: trees.Nodes
    answers: trees.Answers
    roots: trees.Nodes
    pairs: NDArray[np.int32]
    """Two columns, the second's number of values, and the number of the pair's first feature."""

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.names) if code}

    @cached_property
    def label_trees(self) -> NDArray[np.intp]:
        """The numbers of the trees that tell labels. The others tell boundaries."""
        return np.flatnonzero(self.roots[:, trees.COLUMN] == COLUMN["label"])

    def of(self, values: NDArray[np.uint16]) -> NDArray[np.int32]:
        """For attributes that are encoded with `vocabulary`."""
        first, second, width, offset = self.pairs.T
        cells = offset + values[:, first] * width + np.minimum(values[:, second], width - 1)
        return np.ascontiguousarray(
            np.hstack([cells, trees.leaves(values, self.nodes, self.answers, self.roots)])
        )


@dataclass(frozen=True)
class Calibration:
    """Turns the chain's probability of a segment into how often such segments proved right."""

    slope: float = 1.0
    shift: float = 0.0
    ceiling: float = 1.0
    """Below 1 where there is label noise, however clear the case."""

    def __call__(self, probability: NDArray[np.float64]) -> NDArray[np.float64]:
        inside = probability.clip(1e-9, 1 - 1e-9)
        odds_against = ((1 - inside) / inside) ** self.slope * np.exp(-self.shift)
        calibrated: NDArray[np.float64] = self.ceiling / (1 + odds_against)
        return calibrated


@dataclass(frozen=True, eq=False)
class Crf:
    labels: tuple[str, ...]
    features: FeatureMap
    weights: NDArray[np.float32]
    moves: NDArray[np.float32]
    calibration: Calibration = Calibration()

    def segment(
        self,
        actions: ActionList,
        without: Collection[str] = (),
        player: situation.InGame | None = None,
    ) -> Segmentation:
        """The likeliest segments that use no label in `without`, each with its probability."""
        return self.tag(describe(actions, player if self._reads_the_game else None), without)

    @cached_property
    def _reads_the_game(self) -> bool:
        asked, children = self.features.nodes.T
        return any(
            COLUMNS[column] in situation.WORDS for column in set(asked[children > 0].tolist())
        )

    def reason(self, label: str) -> str:
        """What the model goes by for a label, in words: what its trees' shortest paths ask."""
        nodes, favoured = self.features.nodes, self._votes[:, self.labels.index(label)] > 0.5
        roots, asked = Counter[str](), Counter[str]()
        for first in self.features.roots[self.features.label_trees, trees.CHILD].tolist():
            ways = [(first + i, rule, set[str]()) for i, rule in enumerate(rules.LABELS)]
            for node, rule, words in ways:  # It grows by each node's two children.
                column, child = nodes[node].tolist()
                if child:
                    more = words | {WORDS.get(COLUMNS[column], "the orders before and after")}
                    ways += [(child, rule, more), (child + 1, rule, more)]
                elif favoured[node]:
                    roots[rule] += 1
                    asked.update(sorted(words))
                    break
        signs = [words for words, count in asked.most_common(4) if count > roots.total() / 4]
        called = f"orders that the rules call {roots.most_common(1)[0][0]}" if roots else "orders"
        return called + f", by {', '.join(signs)}" * bool(signs)

    def tag(self, attributes: Attributes, without: Collection[str] = ()) -> Segmentation:
        if not len(attributes):
            return Segmentation(self.labels, np.empty((0, 3), np.int32), np.empty(0))
        features = self.features.of(attributes.encoded(self.features.vocabulary))
        scores = allowed = chain.score(features, self.weights)
        if banned := [i for i, label in enumerate(self.labels) if label in without]:
            allowed = scores.copy()
            allowed[:, banned] = chain.FORBIDDEN
        spans = spans_from(*chain.best_path(allowed, self.moves))
        probability = chain.segment_probabilities(scores, self.moves, spans)
        probability *= 1 - DISSENT_WEIGHT * self._dissent(features, spans)
        return Segmentation(self.labels, spans, self.calibration(probability).round(6))

    def _dissent(self, features: NDArray[np.int32], spans: Spans) -> NDArray[np.float32]:
        """For each segment, the largest share of the trees' votes that went to other labels.

        The chain multiplies the trees' answers, so most of them drown out the one or two that have
        found a convention which the team has shown only a few times.
        """
        leaves = features[:, len(self.features.pairs) + self.features.label_trees]
        support = self._votes[leaves, action_labels(spans)[:, None]].mean(axis=1)
        dissent: NDArray[np.float32] = 1 - np.minimum.reduceat(support, spans[:, 0])
        return dissent

    @cached_property
    def _votes(self) -> NDArray[np.float32]:
        """Each leaf's probability of each label, were its tree the only one."""
        leaves = self.weights[: len(self.features.nodes), : len(self.labels)]
        odds = np.exp((leaves - leaves.max(axis=1, keepdims=True)) * len(self.features.label_trees))
        votes: NDArray[np.float32] = odds / odds.sum(axis=1, keepdims=True)
        return votes

    def to_bytes(self) -> bytes:
        header = {
            "format": FORMAT,
            "labels": self.labels,
            "columns": COLUMNS,
            "names": self.features.names,
            "calibration": vars(self.calibration),
        }
        parts = ("nodes", "answers", "roots", "pairs")
        arrays = {name: getattr(self.features, name) for name in parts}
        weights = (self.weights * STEPS_PER_UNIT).astype(np.int16)
        return archives.pack(header, arrays | {"weights": weights, "moves": self.moves})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        header, arrays = archives.unpack(content, FORMAT)
        nodes, roots, pairs = arrays["nodes"], arrays["roots"], arrays["pairs"]
        present = np.array([COLUMN[name] for name in header["columns"]])
        for columns in (nodes[:, trees.COLUMN], roots[:, trees.COLUMN], pairs[:, :2]):
            columns[:] = present[columns]
        return cls(
            tuple(header["labels"]),
            FeatureMap(tuple(header["names"]), nodes, arrays["answers"], roots, pairs),
            arrays["weights"] / np.float32(STEPS_PER_UNIT),
            arrays["moves"],
            Calibration(**header["calibration"]),
        )
