"""The arithmetic of a linear-chain CRF over segments.

At each action the chain either stays in its segment or opens a new one, with any label, the same
one too. For L labels, an action has 3L + 1 scores: L for being inside a segment of a label, L for
opening one, L for closing one just before the action, and one for any boundary. `moves[a, b]`
scores label b following label a.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
_LIMIT = 40.0  # Scores are cut to this, and shares floored, so that no product overflows.
_FLOOR = 1e-100


@njit(cache=True, nogil=True, fastmath=True)
def score(features: Ints, weights: Floats) -> Floats:
    """Each action's scores: the sum of its features' rows."""
    scores = np.zeros((len(features), weights.shape[1]), np.float32)
    for t in range(len(features)):
        for feature in features[t]:
            for k in range(weights.shape[1]):
                scores[t, k] += weights[feature, k]
    return scores


@njit(cache=True, nogil=True)
def best_path(scores: Floats, moves: Floats) -> tuple[NDArray[np.bool_], Ints]:
    """Viterbi's algorithm: where segments open, and each action's label."""
    n, size = len(scores), len(moves)
    came_from = np.full((n, size), -1, np.int32)
    best, leaving = np.zeros(size), np.zeros(size)
    for t in range(n):
        for a in range(size):
            leaving[a] = best[a] + scores[t, 2 * size + a]
        for b in range(size):
            opening, source = -np.inf, 0
            for a in range(size):
                way = leaving[a] + moves[a, b] if t else 0.0
                if way > opening:
                    opening, source = way, a
            opening += scores[t, size + b] + scores[t, 3 * size]
            if t == 0 or opening > best[b]:
                best[b], came_from[t, b] = opening, source
            best[b] += scores[t, b]
    opens, labels = np.zeros(n, np.bool_), np.zeros(n, np.int32)
    label = best.argmax()
    for t in range(n - 1, -1, -1):
        labels[t] = label
        if came_from[t, label] >= 0:
            opens[t], label = True, came_from[t, label]
    return opens, labels


def potentials(scores: Floats, size: int) -> Doubles:
    """The exponentials of the scores, as (action, inside or open or close, label)."""
    parts = scores[:, :-1].reshape(len(scores), 3, size).copy()
    parts[:, 0] -= parts[:, 0].max(axis=1, keepdims=True)
    parts[:, 1] += scores[:, -1:]
    return np.exp(parts.clip(-_LIMIT, _LIMIT, out=parts), out=parts).astype(np.float64)


@njit(cache=True, nogil=True, fastmath=True)
def posteriors(factors: Doubles, moves: Doubles, stay: Doubles) -> tuple[Doubles, Doubles]:
    """The forward-backward algorithm, on `potentials` and the exponentials of the moves.

    `stay` is 0 where a segment must open, else 1. Gives the probability of each entry of `factors`
    being used, and the expected number of each move.
    """
    n, size = len(factors), len(moves)
    forward, arriving = np.empty((n, size)), np.zeros((n, size))
    arriving[:1] = 1
    for t in range(n):
        total = 0.0
        for a in range(size if t else 0):
            leaving = forward[t - 1, a] * factors[t, 2, a]
            for b in range(size):
                arriving[t, b] += leaving * moves[a, b]
        for b in range(size):
            stayed = forward[t - 1, b] * stay[t] if t else 0.0
            forward[t, b] = factors[t, 0, b] * (stayed + arriving[t, b] * factors[t, 1, b])
            total += forward[t, b]
        for b in range(size):
            forward[t, b] = max(forward[t, b] / total, _FLOOR)

    used, moved = np.zeros((n, 3, size)), np.zeros((size, size))
    backward, opening = np.ones(size), np.empty(size)
    for t in range(n - 1, -1, -1):
        total = 0.0
        for b in range(size):
            backward[b] *= factors[t, 0, b]
            opening[b] = backward[b] * factors[t, 1, b]
            backward[b] *= stay[t]
            used[t, 1, b] = arriving[t, b] * opening[b]
            used[t, 0, b] = used[t, 1, b] + (forward[t - 1, b] * backward[b] if t else 0.0)
            total += used[t, 0, b]
        scale, total = 1 / total, 0.0
        for a in range(size):
            leaving = forward[t - 1, a] * factors[t, 2, a] * scale if t else 0.0
            onward = 0.0
            for b in range(size):
                onward += moves[a, b] * opening[b]
                moved[a, b] += leaving * opening[b]
            used[t, 0, a] *= scale
            used[t, 1, a] *= scale
            used[t, 2, a] = leaving * onward
            backward[a] += factors[t, 2, a] * onward
            total += backward[a]
        for a in range(size):
            backward[a] = max(backward[a] / total, _FLOOR)
    return used, moved * moves


def segment_probabilities(scores: Floats, moves: Floats, spans: Ints) -> Doubles:
    """The probability that each of these segments, with its bounds and label, is the right one."""
    n, size = len(scores), len(moves)
    used, _ = posteriors(potentials(scores, size), np.exp(moves, dtype=np.float64), np.ones(n))
    starts, labels = spans[:, 0], np.repeat(spans[:, 2], spans[:, 1] - spans[:, 0])
    # Given the label at one action, the next opens a segment or not, whatever came before.
    rows = np.arange(n - 1)
    closes = used[rows + 1, 2, labels[:-1]] / (used[rows, 0, labels[:-1]] + _FLOOR)
    steps = np.append(1 - closes, 1.0)
    steps[starts[1:] - 1] = closes[starts[1:] - 1]
    joint: Doubles = used[starts, 1, spans[:, 2]] * np.multiply.reduceat(steps, starts)
    return joint.clip(0, 1)


@njit(cache=True, nogil=True, fastmath=True)
def descend(
    features: Ints,
    wanted: Doubles,
    weights: Floats,
    start: Floats,
    pull: Floats,
    squares: Floats,
    rate: float,
) -> None:
    """One AdaGrad step. `wanted` is the gradient for each action, shaped like `potentials`.

    Each use of a feature pulls its row back to `start` by its `pull`: an L2 penalty, shared out.
    """
    size, width = wanted.shape[2], weights.shape[1]
    slot = np.full(len(weights), -1, np.int32)
    touched, uses = np.empty(features.size, np.int32), np.zeros(features.size, np.float32)
    count = 0
    for feature in features.ravel():
        if slot[feature] < 0:
            slot[feature], touched[count] = count, feature
            count += 1
        uses[slot[feature]] += 1
    sums, own = np.zeros((count, width), np.float32), np.empty(width, np.float32)
    for t in range(len(features)):
        own[-1] = 0
        for k in range(size):
            for part in range(3):
                own[part * size + k] = wanted[t, part, k]
            own[-1] += wanted[t, 1, k]
        for feature in features[t]:
            at = slot[feature]
            for k in range(width):
                sums[at, k] += own[k]
    for at in range(count):
        row = touched[at]
        strength = pull[row] * uses[at]
        for k in range(width):
            slope = sums[at, k] - strength * (weights[row, k] - start[row, k])
            squares[row, k] += slope * slope
            weights[row, k] += np.float32(rate) * slope / np.sqrt(squares[row, k])
