"""The classifier behind episodes and tags, and its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from models_ml import boosting
from models_ml.boosting import Floats, Trees
from models_ml.reports import Progress, quiet

FORMAT = 2


@dataclass(frozen=True, eq=False)
class Inputs:
    """Named rows of numbers, with a column for each case. Stored models read them by name."""

    names: tuple[str, ...]
    values: Floats

    @classmethod
    def of(cls, rows: Mapping[str, Any]) -> Self:
        return cls(tuple(rows), np.array(list(rows.values()), np.float32))

    def __add__(self, other: Self) -> Self:
        return type(self)(self.names + other.names, np.vstack([self.values, other.values]))

    def rows(self, names: Sequence[str]) -> list[int]:
        index = {name: i for i, name in enumerate(self.names)}
        return [index[name] for name in names]

    def picked(self, names: Sequence[str]) -> Floats:
        return self.values[self.rows(names)]


@dataclass(frozen=True, eq=False)
class Classifier:
    """For each label, a logistic regression on a few inputs, and trees that correct its errors."""

    labels: tuple[str, ...]
    linear_inputs: tuple[str, ...]
    weights: Floats
    """By label and linear input. The last column is the intercept."""
    tree_inputs: tuple[str, ...]
    trees: tuple[Trees, ...]

    def logits(self, inputs: Inputs) -> Floats:
        """By label and case."""
        values = inputs.picked(self.tree_inputs)
        logits = self.weights[:, :-1] @ inputs.picked(self.linear_inputs) + self.weights[:, -1:]
        for row, trees in zip(logits, self.trees, strict=True):
            row += trees.logits(values)
        return logits


def fit(
    labels: Sequence[str],
    inputs: Inputs,
    truth: Floats,
    weight: Floats,
    linear_inputs: Sequence[str],
    priors: Mapping[str, Floats],
    penalty: float,
    settings: boosting.Settings,
    progress: Progress = quiet,
    choices: Mapping[str, Sequence[str]] | None = None,
) -> Classifier:
    """`truth` and `weight` are by label and case.

    `penalty` draws the regression's weights to a label's prior ones, or without any to zero.
    `choices` has the inputs that each label's trees may ask about; by default, all.
    """
    linear = np.vstack([inputs.picked(linear_inputs), np.ones_like(inputs.values[:1])])
    weights = np.array(
        [
            _regression(linear, truth[i], weight[i], priors.get(label), penalty)
            for i, label in enumerate(labels)
        ]
    )
    binned, grown = boosting.Binned.of(inputs.values), []
    for i, label in enumerate(labels):
        pool = np.array(inputs.rows(choices[label] if choices else inputs.names))
        grown.append(boosting.fit(binned, truth[i], weight[i], weights[i] @ linear, settings, pool))
        progress(len(grown) / len(labels))
    used = np.unique([trees.columns for trees in grown])
    return Classifier(
        tuple(labels),
        tuple(linear_inputs),
        weights,
        tuple(inputs.names[i] for i in used),
        tuple(
            Trees(np.searchsorted(used, t.columns).astype(np.int32), t.thresholds, t.leaves)
            for t in grown
        ),
    )


def _regression(
    values: Floats, truth: Floats, weight: Floats, prior: Floats | None, penalty: float
) -> Floats:
    """scikit-learn's takes no prior, no label that all cases have, and none that is half true."""
    from scipy.optimize import minimize

    centre = np.append(values[:-1].mean(axis=1), 0)
    centred, ridge = values - centre[:, None], np.full(len(values), penalty)
    if prior is None:
        prior, ridge[-1] = np.zeros(len(values), np.float32), 0.01
    start = prior @ values

    def cost(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = start + point @ centred
        loss = weight @ (np.logaddexp(0, logits) - truth * logits) + ridge @ point**2 / 2
        return loss, centred @ (weight * (boosting.sigmoid(logits) - truth)) + ridge * point

    found = minimize(cost, np.zeros(len(values)), jac=True, method="L-BFGS-B").x
    found[-1] -= found @ centre
    return np.asarray(prior + found, np.float32)


def packed(stages: Sequence[Classifier]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The header and the arrays of a model's file."""
    names = [(stage.labels, stage.linear_inputs, stage.tree_inputs) for stage in stages]
    arrays: dict[str, Any] = {}
    for i, stage in enumerate(stages):
        arrays[f"weights{i}"] = stage.weights
        arrays[f"columns{i}"] = [trees.columns for trees in stage.trees]
        arrays[f"thresholds{i}"] = [trees.thresholds for trees in stage.trees]
        arrays[f"leaves{i}"] = np.array([trees.leaves for trees in stage.trees], np.float16)
    return {"format": FORMAT, "stages": names}, arrays


def unpacked(header: Mapping[str, Any], arrays: Mapping[str, Any]) -> tuple[Classifier, ...]:
    stages = []
    for i, (labels, linear, inputs) in enumerate(header["stages"]):
        weights, leaves = arrays[f"weights{i}"], arrays[f"leaves{i}"].astype(np.float32)
        trees = tuple(map(Trees, arrays[f"columns{i}"], arrays[f"thresholds{i}"], leaves))
        stages.append(Classifier(tuple(labels), tuple(linear), weights, tuple(inputs), trees))
    return tuple(stages)
