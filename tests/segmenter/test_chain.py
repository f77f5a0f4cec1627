"""The chain's algorithms against a sum over every possible segmentation."""

from itertools import product

import numpy as np
import pytest

from annotations.segments import spans_from
from models_ml.segmenter import chain

SIZE = 3


def every_path(n):
    """Each as the score cells that it uses, its moves, where it opens, and its labels."""
    for labels, later in product(product(range(SIZE), repeat=n), product([0, 1], repeat=n - 1)):
        opens = (1, *later)
        if any(labels[t] != labels[t - 1] and not opens[t] for t in range(1, n)):
            continue
        cells, moves = np.zeros((n, chain.width(SIZE))), np.zeros((SIZE, SIZE))
        for t, label in enumerate(labels):
            cells[t, label] = cells[t, SIZE + label if opens[t] else chain.STAY] = 1
            if t and opens[t]:
                cells[t, 2 * SIZE + labels[t - 1]] = 1
                cells[t, chain.AGAIN] = labels[t - 1] == label
                moves[labels[t - 1], label] += 1
        yield cells, moves, opens, labels


@pytest.mark.parametrize("n", [1, 2, 3, 5])
@pytest.mark.parametrize("seed", range(3))
def test_against_brute_force(n, seed):
    random = np.random.default_rng(seed)
    scores = random.normal(size=(n, chain.width(SIZE))).astype(np.float32)
    moves = random.normal(size=(SIZE, SIZE)).astype(np.float32)
    cells, moved, opens, labels = map(np.array, zip(*every_path(n), strict=True))
    chances = np.exp((cells * scores).sum(axis=(1, 2)) + (moved * moves).sum(axis=(1, 2)))
    chances /= chances.sum()

    used, expected_moves = chain.posteriors(chain.potentials(scores), moves)
    np.testing.assert_allclose(used, np.tensordot(chances, cells, 1), atol=1e-5)
    np.testing.assert_allclose(expected_moves, np.tensordot(chances, moved, 1), atol=1e-5)

    paths = [spans_from(o > 0, y).tolist() for o, y in zip(opens, labels, strict=True)]
    best = spans_from(*chain.best_path(scores, moves))
    assert best.tolist() == paths[chances.argmax()]
    wanted = [chances[[span in path for path in paths]].sum() for span in best.tolist()]
    np.testing.assert_allclose(chain.segment_probabilities(scores, moves, best), wanted, atol=1e-5)


def test_long_lists_and_huge_scores_stay_finite():
    scores = np.random.default_rng(0).normal(0, 200, (20_000, chain.width(SIZE)))
    used, _ = chain.posteriors(chain.potentials(scores.astype("f")), np.zeros((SIZE, SIZE), "f"))
    np.testing.assert_allclose(used[:, :SIZE].sum(axis=1), 1)
