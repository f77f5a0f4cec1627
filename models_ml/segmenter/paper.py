"""The features, the CRF and the SVM of Gong et al. (2012), who label each action on its own.

They know an action's type, its target's type, a special word and the race: no game state, and
nothing of the rules.
"""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays import GATHER, RETURN_CARGO, ActionList, Kind, UnitClass
from annotations.segments import Segmentation, labels_in, spans_from
from models_ml.segmenter import chain
from models_ml.segmenter.attributes import RACE_CODES
from models_ml.segmenter.rules import WORKERS

Tokens = NDArray[np.uint8]
"""One row an action: its type, its target's type, its special word, the race."""
ACTION, TARGET, WORD, RACE = range(4)
_SORTS = (ACTION, TARGET)
_OUTSIDE = 15  # Stands for the neighbours that the first and last actions lack.
_BASE = 16
_WORDS = {GATHER: 1, RETURN_CARGO: 2, "Lift Off": 3, "Land": 4, "Cancel": 5}
_FLYING, _HOTKEY = 6, 7

Template = tuple[tuple[int, int], ...]
"""The (offset, token) pairs that one binary feature joins."""
TYPES: dict[str, list[Template]] = {
    "I": [((0, token),) for token in (ACTION, TARGET, WORD, RACE)],
    "II": [
        *(((at, token),) for at in (-4, -3, -2, -1, 1, 2, 3, 4) for token in _SORTS),
        *(((at, WORD),) for at in (-1, 1)),
        *(((2 * way, token), (way, token)) for way in (-1, 1) for token in _SORTS),
    ],
    "III": [
        *(((0, own), (at, other)) for at in (-1, 1) for own in _SORTS for other in _SORTS),
        *(((0, ACTION), (at, ACTION)) for at in (-2, 2)),
        *(((0, ACTION), (0, TARGET), (at, ACTION), (at, TARGET)) for at in (-2, -1, 1, 2)),
    ],
}
ALL = tuple(TYPES)
ITERATIONS = 100


def tokens(actions: ActionList) -> Tokens:
    clean = actions.clean
    worker = np.array([name in WORKERS for name in actions.strings])[clean.name]
    target = np.select(
        [clean.kind <= Kind.HOTKEY_ASSIGN, clean.kind == Kind.TRAIN, clean.kind == Kind.BUILD],
        [
            clean.selection_class,
            np.where(worker, UnitClass.WORKER, UnitClass.ARMY),
            np.full(len(clean), UnitClass.BUILDING),
        ],
        clean.target_class,
    )
    word = np.array([_WORDS.get(name, 0) for name in actions.strings])[clean.name]
    word[(clean.kind == Kind.SELECT) & (clean.group >= 0)] = _HOTKEY
    word[target == UnitClass.FLYING_BUILDING] = _FLYING
    race = np.full(len(clean), RACE_CODES.get(actions.race, 0))
    return np.column_stack([clean.kind, target, word, race]).astype(np.uint8)


def features(one: Tokens, types: Sequence[str] = ALL) -> NDArray[np.int32]:
    """The numbers of each action's binary features, one for each template."""
    padded = np.pad(one, ((4, 4), (0, 0)), constant_values=_OUTSIDE).astype(np.int32)
    columns, first = [], 0
    for template in (template for name in types for template in TYPES[name]):
        code = np.zeros(len(one), np.int32)
        for at, token in template:
            code = code * _BASE + padded[4 + at : 4 + at + len(one), token]
        columns.append(first + code)
        first += _BASE ** len(template)
    return np.column_stack(columns)


def _feature_count(types: Sequence[str]) -> int:
    return int(sum(_BASE ** len(template) for name in types for template in TYPES[name]))


@dataclass(frozen=True, eq=False)
class Linear:
    """The weights that a library learnt. Applying them here is far quicker than through strings."""

    labels: tuple[str, ...]
    types: Sequence[str]
    weights: NDArray[np.float32]
    moves: NDArray[np.float32]

    def tag(self, one: Tokens) -> Segmentation:
        """Its segments are the runs of one label."""
        count = len(self.labels)
        scores = np.zeros((len(one), chain.width(count)), np.float32)
        scores[:, :count] = chain.score(features(one, self.types), self.weights)
        # With no staying, what is left is the plain chain of one label an action.
        scores[:, chain.STAY] = chain.FORBIDDEN
        _, labels = chain.best_path(scores, self.moves)
        return Segmentation(self.labels, spans_from(np.diff(labels, prepend=-1) != 0, labels))


def fit_crfsuite(
    lists: Sequence[tuple[Tokens, Segmentation]],
    types: Sequence[str] = ALL,
    iterations: int | None = ITERATIONS,
) -> tuple[Any, tuple[str, ...]]:
    """An sklearn-crfsuite model, and the labels that its numbers stand for.

    Like the paper's CRF++ it uses L-BFGS and an L2 penalty. `iterations=None` is its default.
    """
    from sklearn_crfsuite import CRF

    labels, known = _known_actions(lists, types)
    # CRFsuite opens its file by name, which on Windows works only if the name is ASCII.
    parent = None if tempfile.gettempdir().isascii() else os.environ.get("PROGRAMDATA")
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        model = CRF(max_iterations=iterations, model_filename=str(Path(folder, "model")))
        model.fit(
            (x.astype(str).tolist() for x, _ in known), (y.astype(str).tolist() for _, y in known)
        )
        _ = model.tagger_  # Reads the file into memory.
    return model, labels


def train_crf(lists: Sequence[tuple[Tokens, Segmentation]], types: Sequence[str] = ALL) -> Linear:
    model, labels = fit_crfsuite(lists, types)
    weights = np.zeros((_feature_count(types), len(labels)), np.float32)
    moves = np.zeros((len(labels), len(labels)), np.float32)
    for table, learnt in ((weights, model.state_features_), (moves, model.transition_features_)):
        for (row, label), weight in learnt.items():
            table[int(row), int(label)] = weight
    return Linear(labels, types, weights, moves)


def train_svm(lists: Sequence[tuple[Tokens, Segmentation]]) -> Linear:
    """A linear SVM, one label against the rest, with LIBLINEAR's own defaults."""
    from scipy.sparse import csr_matrix
    from sklearn.svm import LinearSVC

    labels, known = _known_actions(lists, ALL)
    x, y = (np.concatenate(part) for part in zip(*known, strict=True))
    weights = np.zeros((_feature_count(ALL), len(labels)), np.float32)
    if len(labels) > 1:
        row_starts = np.arange(len(x) + 1) * x.shape[1]
        matrix = csr_matrix((np.ones(x.size), x.ravel(), row_starts), (len(x), len(weights)))
        # The race's features, of which each action has one, serve as the intercept.
        model = LinearSVC(dual=True, tol=0.1, fit_intercept=False, random_state=0).fit(matrix, y)
        weights[:, -len(model.coef_) :] = model.coef_.T
    moves = np.zeros((len(labels), len(labels)), np.float32)
    return Linear(labels, ALL, weights, moves)


def _known_actions(
    lists: Sequence[tuple[Tokens, Segmentation]], types: Sequence[str]
) -> tuple[tuple[str, ...], list[tuple[NDArray[np.int32], NDArray[np.int32]]]]:
    """The labels in use, and each list's features and label numbers where the label is known."""
    labels = labels_in(truth for _, truth in lists)
    index = {label: i for i, label in enumerate(labels)}
    known = []
    for one, truth in lists:
        y = truth.per_action(index)
        known.append((features(one, types)[y >= 0], y[y >= 0]))
    return labels, known
