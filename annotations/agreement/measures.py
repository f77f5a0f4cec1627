"""Agreement coefficients, from counts that were added up first.

The last axis runs over labels; any before it over lists or resamples. For two people's labels of
the same actions, `agreed[j]` counts the actions that both gave label j, and `used[j]` is the mean
of how often each gave it. An undefined value is NaN here, and never leaves the package as one.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def ratio(above: Floats, below: Floats) -> Floats:
    """`above / below`, undefined where `below` is nothing but rounding error."""
    result = np.full(np.broadcast(above, below).shape, np.nan)
    np.divide(above, below, out=result, where=below > 1e-12)
    return result


def _beyond_chance(observed: Floats, chance: Floats) -> Floats:
    return ratio(observed - chance, 1 - chance)


def observed(agreed: Floats, used: Floats) -> Floats:
    """The share of actions on which two people agree."""
    return ratio(agreed.sum(-1), used.sum(-1))


def fleiss(agreed: Floats, used: Floats) -> Floats:
    """Fleiss (1971), where each of a list's m pairs of people has the weight 1 / m.

    So every action counts once, however many people labelled it.
    """
    return _beyond_chance(observed(agreed, used), ratio((used**2).sum(-1), used.sum(-1) ** 2))


def fleiss_by_label(agreed: Floats, used: Floats) -> Floats:
    """Fleiss' kappa of each label against all the others."""
    return _beyond_chance(ratio(agreed, used), ratio(used, used.sum(-1, keepdims=True)))


def cohen(agreed: Floats, first: Floats, second: Floats) -> Floats:
    """Cohen (1960). `first` and `second` count how often each person gave each label."""
    chance = ratio((first * second).sum(-1), first.sum(-1) ** 2)
    return _beyond_chance(observed(agreed, first), chance)


def krippendorff(agreed: Floats, used: Floats) -> Floats:
    """Krippendorff's nominal alpha, where each pair of a list's n people weighs 2 / (n - 1)."""
    values = used.sum(-1)
    by_chance = 1 - ratio((used**2).sum(-1), values**2)
    return 1 - ratio((1 - observed(agreed, used)) * (1 - ratio(np.ones(()), values)), by_chance)


def boundary_f1(agreed: Floats, used: Floats) -> Floats:
    """The share of one person's boundaries that the other drew too.

    The two "labels" are those of the gaps between actions: a boundary, or none.
    """
    return ratio(agreed[..., 0], used[..., 0])
