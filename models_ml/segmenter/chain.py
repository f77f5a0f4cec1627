"""The arithmetic of a linear-chain CRF over segments.

At each action the chain either stays in its segment or opens a new one, with any label, the same
one too. For L labels, an action has 3L + 2 scores: L for being inside a segment of a label, L for
opening one, L for closing one just before the action, then STAY, and AGAIN for opening a segment
with the label of the last. `moves[a, b]` scores label b following label a.
"""

import numpy as np
from numpy.typing import NDArray

from models_ml.segmenter.compiling import exact, fast

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
STAY, AGAIN = -2, -1
FORBIDDEN = -1e6
_LIMIT = 30.0  # Scores are cut to this, and shares floored, so that no product overflows.
_FLOOR = 1e-100


def width(labels: int) -> int:
    return 3 * labels + 2


@fast
def score(features: Ints, weights: Floats) -> Floats:
    """Each action's scores: the sum of its features' rows."""
    scores = np.zeros((len(features), weights.shape[1]), np.float32)
    for t in range(len(features)):
        for feature in features[t]:
            for k in range(weights.shape[1]):
                scores[t, k] += weights[feature, k]
    return scores


@exact
def best_path(scores: Floats, moves: Floats) -> tuple[NDArray[np.bool_], Ints]:
    """Viterbi's algorithm: where segments open, and each action's label."""
    n, size = len(scores), len(moves)
    came_from = np.full((n, size), -1, np.int32)
    best, leaving = np.zeros(size), np.zeros(size)
    for t in range(n):
        for a in range(size):
            leaving[a] = best[a] + scores[t, 2 * size + a]
        for b in range(size):
            opening, source = leaving[b] + moves[b, b] + scores[t, AGAIN] if t else 0.0, b
            for a in range(size if t else 0):
                if a != b and leaving[a] + moves[a, b] > opening:
                    opening, source = leaving[a] + moves[a, b], a
            opening += scores[t, size + b]
            best[b] += scores[t, STAY]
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


def potentials(scores: Floats) -> Doubles:
    """The exponentials of the scores, kept within safe bounds."""
    scores, size = scores.copy(), scores.shape[1] // 3
    scores[:, :size] -= scores[:, :size].max(axis=1, keepdims=True)
    return np.exp(scores.clip(-_LIMIT, _LIMIT, out=scores), out=scores).astype(np.float64)


@fast
def posteriors(factors: Doubles, moves: Floats) -> tuple[Doubles, Doubles]:
    """The forward-backward algorithm, on `potentials`.

    Gives the probability of each factor being used, and the expected number of each move.
    """
    n, size = len(factors), len(moves)
    change, again = np.exp(moves.astype(np.float64)), np.empty(size)
    for a in range(size):
        again[a], change[a, a] = change[a, a], 0
    forward, arriving = np.zeros((n + 1, size)), np.zeros((n, size))  # forward[t] is before t.
    arriving[:1] = 1
    for t in range(n):
        f, total = factors[t], 0.0
        for a in range(size):
            leaving = forward[t, a] * f[2 * size + a]
            for b in range(size):
                arriving[t, b] += leaving * change[a, b]
            arriving[t, a] += leaving * again[a] * f[AGAIN]
        for b in range(size):
            forward[t + 1, b] = f[b] * (forward[t, b] * f[STAY] + arriving[t, b] * f[size + b])
            total += forward[t + 1, b]
        for b in range(size):
            forward[t + 1, b] = max(forward[t + 1, b] / total, _FLOOR)

    used, changed, repeated = np.zeros_like(factors), np.zeros((size, size)), np.zeros(size)
    backward, opening = np.ones(size), np.empty(size)
    for t in range(n - 1, -1, -1):
        f, u, total = factors[t], used[t], 0.0
        for b in range(size):
            opening[b] = backward[b] * f[b] * f[size + b]
            backward[b] *= f[b] * f[STAY]
            total += arriving[t, b] * opening[b] + forward[t, b] * backward[b]
        scale, total = 1 / total, 0.0
        for a in range(size):
            leaving = forward[t, a] * f[2 * size + a] * scale
            onward = repeat = again[a] * f[AGAIN] * opening[a]
            for b in range(size):
                onward += change[a, b] * opening[b]
                changed[a, b] += leaving * opening[b]
            stayed = forward[t, a] * backward[a] * scale
            u[size + a] = arriving[t, a] * opening[a] * scale
            u[a], u[2 * size + a] = u[size + a] + stayed, leaving * onward
            u[STAY] += stayed
            u[AGAIN] += leaving * repeat
            repeated[a] += leaving * repeat
            backward[a] += f[2 * size + a] * onward
            total += backward[a]
        for a in range(size):
            backward[a] = max(backward[a] / total, _FLOOR)
    return used, changed * change + np.diag(repeated)


def segment_probabilities(scores: Floats, moves: Floats, spans: Ints) -> Doubles:
    """The probability that each of these segments, with its bounds and label, is the right one."""
    size, rows = len(moves), np.arange(len(scores) - 1)
    used, _ = posteriors(potentials(scores), moves)
    starts, labels = spans[:, 0], np.repeat(spans[:, 2], spans[:, 1] - spans[:, 0])[:-1]
    # Given the label at one action, the next opens a segment or not, whatever came before.
    closes = used[rows + 1, 2 * size + labels] / (used[rows, labels] + _FLOOR)
    steps = np.append(1 - closes, 1.0)
    steps[starts[1:] - 1] = closes[starts[1:] - 1]
    joint: Doubles = used[starts, size + spans[:, 2]] * np.multiply.reduceat(steps, starts)
    return joint.clip(0, 1)


@fast
def descend(
    features: Ints,
    wanted: Floats,
    weights: Floats,
    start: Floats,
    pull: Floats,
    squares: Floats,
    rate: float,
) -> None:
    """One AdaGrad step. `wanted` is the gradient of each action's scores.

    Each use of a feature pulls its row back to `start` by its `pull`: an L2 penalty, shared out.
    """
    slot = np.full(len(weights), -1, np.int32)
    touched, uses = np.empty(features.size, np.int32), np.zeros(features.size, np.float32)
    count = 0
    for feature in features.ravel():
        if slot[feature] < 0:
            slot[feature], touched[count] = count, feature
            count += 1
        uses[slot[feature]] += 1
    sums = np.zeros((count, weights.shape[1]), np.float32)
    for t in range(len(features)):
        for feature in features[t]:
            at = slot[feature]
            for k in range(weights.shape[1]):
                sums[at, k] += wanted[t, k]
    for at in range(count):
        row = touched[at]
        strength = pull[row] * uses[at]
        for k in range(weights.shape[1]):
            slope = sums[at, k] - strength * (weights[row, k] - start[row, k])
            squares[row, k] += slope * slope
            weights[row, k] += np.float32(rate) * slope / np.sqrt(squares[row, k])
