import numpy as np
import pytest
from scipy.stats import entropy

from models_ml.segmenter import trees

LEVELS = 16
CATEGORY, AMOUNT = 1, 2


def grown(values, classes, cost=2.0, member_cost=1.0):
    """Column 0 gives the root, column 1 is split by a set and column 2 by a threshold."""
    values, classes = np.array(values, np.uint16), np.array(classes, np.int32)
    rows = values[:, 0].argsort(kind="stable")
    costs = np.array([[np.inf, cost, cost]])
    sizes = np.bincount(values[:, 0])
    return trees.grow(values, classes, rows, sizes, costs, member_cost, AMOUNT, LEVELS)


def leaves(tree, values):
    roots = np.array([[0, 0]], np.int32)
    return trees.leaves(np.array(values, np.uint16), *tree, roots)[:, 0].tolist()


def test_a_threshold_lies_midway_between_the_values_seen():
    tree = grown([[0, 0, 2]] * 5 + [[0, 0, 10]] * 5, [0] * 5 + [1] * 5)
    assert leaves(tree, [[0, 0, amount] for amount in (0, 5, 6, 15)]) == [1, 1, 2, 2]


def test_a_set_takes_values_that_are_not_neighbours_and_no_unseen_one():
    categories = [1, 2, 3, 4, 5, 6] * 8
    tree = grown([[0, c, 0] for c in categories], [c in (2, 5) for c in categories], member_cost=4)
    assert len(tree[0]) == 3
    assert np.flatnonzero(tree[1][0]).tolist() == [2, 5]
    assert leaves(tree, [[0, 9, 0]]) == leaves(tree, [[0, 1, 0]]) != leaves(tree, [[0, 2, 0]])


@pytest.mark.parametrize(("margin", "nodes"), [(-0.01, 3), (0.01, 1)])
def test_a_split_must_save_more_nats_than_it_costs(margin, nodes):
    saved = 20 * entropy([9, 11]) - 10 * entropy([8, 2]) - 10 * entropy([1, 9])
    classes = [0] * 8 + [1] * 2 + [0] + [1] * 9
    tree = grown([[0, 0, 3]] * 10 + [[0, 0, 4]] * 10, classes, cost=saved + margin)
    assert len(tree[0]) == nodes


@pytest.mark.parametrize("seed", range(5))
def test_a_conjunction_gives_pure_leaves_under_each_root(seed):
    random = np.random.default_rng(seed)
    values, unseen = (random.integers([2, 6, LEVELS], size=(1500, 3)) for _ in range(2))

    def rule(rows):
        return np.where(
            rows[:, 0], rows[:, AMOUNT] < 4, (rows[:, CATEGORY] == 3) & (rows[:, AMOUNT] > 8)
        )

    tree = grown(values, rule(values))
    answers = dict(zip(leaves(tree, values), rule(values), strict=True))
    assert [answers[leaf] for leaf in leaves(tree, unseen)] == rule(unseen).tolist()


def test_noise_grows_no_more_than_the_arrays_hold():
    random = np.random.default_rng(0)
    values = random.integers([3, LEVELS, LEVELS], size=(20_000, 3))
    tree = grown(values, random.integers(2, size=len(values)), cost=0, member_cost=0)
    assert len(tree[0]) == 3 + 2 * trees.MOST_SPLITS
    assert not tree[0][leaves(tree, values), trees.CHILD].any()
