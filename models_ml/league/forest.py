"""The paper's random forest, as plain arrays: it loads without pickle or scikit-learn."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES
from models_ml.league.dataset import Dataset
from models_ml.league.estimates import Estimates
from models_ml.league.features import PlayerFeatures
from models_ml.league.paper_features import WHOLE_GAME

TREES = 100
NEIGHBOURS = 100


def paper_classifier(algorithm: str, rows: int) -> Any:
    """The paper's "forest" or "knn". Its scaling from 1 to 10 is learnt from the training rows."""
    from sklearn.compose import make_column_transformer
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    all_but_race = MinMaxScaler((1, 10)), slice(0, -1)
    return make_pipeline(
        make_column_transformer(all_but_race, remainder="passthrough"),
        RandomForestClassifier(TREES, random_state=0)
        if algorithm == "forest"
        else KNeighborsClassifier(min(NEIGHBOURS, rows)),
    )


@dataclass(frozen=True, eq=False)
class Forest:
    """On the whole game, the window that the paper recommends. All trees' nodes, end to end."""

    scale: NDArray[np.float32]
    shift: NDArray[np.float32]
    roots: NDArray[np.int32]
    feature: NDArray[np.int8]
    """Negative at a leaf."""
    threshold: NDArray[np.float64]
    right: NDArray[np.int32]
    """How far on the right child is. The left child is the next node."""
    vote: NDArray[np.int8]

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        pipeline = paper_classifier("forest", len(data))
        pipeline.fit(data.features.paper[:, WHOLE_GAME], data.league)
        scaler, forest = pipeline[0].named_transformers_["minmaxscaler"], pipeline[1]
        trees = [estimator.tree_ for estimator in forest.estimators_]
        steps = [np.maximum(tree.children_right - np.arange(tree.node_count), 0) for tree in trees]
        votes = [forest.classes_[tree.value[:, 0].argmax(axis=1)] for tree in trees]
        return cls(
            scale=np.append(scaler.scale_, 1).astype(np.float32),
            shift=np.append(scaler.min_, 0).astype(np.float32),
            roots=np.cumsum([0] + [tree.node_count for tree in trees[:-1]]).astype(np.int32),
            feature=np.concatenate([tree.feature for tree in trees]).astype(np.int8),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            right=np.concatenate(steps).astype(np.int32),
            vote=np.concatenate(votes).astype(np.int8),
        )

    def estimate(self, features: PlayerFeatures) -> Estimates:
        table = features.paper[:, WHOLE_GAME] * self.scale + self.shift
        rows = np.arange(len(table))[:, None]
        node = np.tile(self.roots, (len(table), 1))
        while (inner := (feature := self.feature[node]) >= 0).any():
            left = table[rows, feature] <= self.threshold[node]
            node += np.where(left, 1, self.right[node]) * inner
        return Estimates.of((self.vote[node][..., None] == np.arange(len(LEAGUES))).mean(axis=1))

    def combine(self, features: PlayerFeatures) -> Estimates:
        """The votes of all the games, pooled."""
        return Estimates.of(self.estimate(features).probabilities.mean(axis=0, keepdims=True))
