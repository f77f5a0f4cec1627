"""The coefficients, on published examples and against other libraries."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix, f1_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotations.agreement import band, report, units
from tests.agreement.data import noisy_labels, record

# Fleiss (1971), Table 1: for 30 patients, how many of six psychiatrists gave each diagnosis.
DIAGNOSES = """
00060 03003 01401 00006 03030 20400 00402 20310 20040 00006 10050 11040 03300 10050 02031
00501 30012 51000 02040 10203 00006 01050 02013 20040 10041 05010 40002 02040 10500 00006
"""


def test_fleiss_1971():
    patients = [np.repeat(range(5), [int(n) for n in row]) for row in DIAGNOSES.split()]
    section = report(record(f"r{i}", row) for i, row in enumerate(np.array(patients).T)).headline
    assert section.fleiss_kappa.value == pytest.approx(0.430, abs=5e-4)
    by_label = {row.label: row.fleiss_kappa.value for row in section.labels}
    assert [by_label[j] for j in "01234"] == pytest.approx(
        [0.245, 0.245, 0.520, 0.471, 0.566], abs=5e-4
    )


def test_cohen_1960():
    table = np.array([[88, 14, 18], [10, 40, 10], [2, 6, 12]])
    first, second = (np.repeat(axis.ravel(), table.ravel()) for axis in np.indices((3, 3)))
    [pair] = report([record("a", first), record("b", second)]).headline.pairs
    assert pair.cohen_kappa.value == pytest.approx(0.492, abs=5e-4)
    assert pair.observed_agreement == pytest.approx(0.70)


def test_krippendorff_with_missing_values():
    coders = {"A": "123321412...", "B": "1233224125.3", "C": ".3332342251.", "D": "12332441251."}
    records = [
        record(coder, value, replay=f"unit {unit}")
        for coder, values in coders.items()
        for unit, value in enumerate(values)
        if value != "."
    ]
    assert report(records).headline.krippendorff_alpha.value == pytest.approx(0.743, abs=5e-4)


def reference_fleiss(labels):
    return fleiss_kappa(aggregate_raters(labels.T)[0])


@pytest.mark.parametrize("seed", range(8))
def test_against_statsmodels_and_scikit_learn(seed, monkeypatch):
    monkeypatch.setattr(units, "BATCH_ACTIONS", 500)
    rng = np.random.default_rng(seed)
    people = int(rng.integers(2, 6))
    lists = [noisy_labels(rng, people, int(rng.integers(30, 120))) for _ in range(7)]
    section = report(
        record(f"p{i}", row, replay=f"g{n}")
        for n, one in enumerate(lists)
        for i, row in enumerate(one)
    ).headline
    pooled = np.hstack(lists)
    each = [reference_fleiss(one) for one in lists]
    assert [row.fleiss_kappa for row in section.lists] == pytest.approx(each)
    assert section.mean_fleiss_kappa.value == pytest.approx(np.mean(each))
    assert section.fleiss_kappa.value == pytest.approx(reference_fleiss(pooled))
    for row in section.labels:
        assert row.fleiss_kappa.value == pytest.approx(reference_fleiss(pooled == int(row.label)))

    cuts = np.hstack([np.diff(one) != 0 for one in lists])
    assert section.boundary_kappa.value == pytest.approx(reference_fleiss(cuts))
    pairs = list(combinations(range(people), 2))
    for row, (i, j) in zip(section.pairs, pairs, strict=True):
        assert row.cohen_kappa.value == pytest.approx(cohen_kappa_score(pooled[i], pooled[j]))
        assert row.boundary_f1.value == pytest.approx(f1_score(cuts[i], cuts[j]))
    for i, row in enumerate(section.annotators):
        own, others = np.tile(pooled[i], people - 1), np.delete(pooled, i, 0).ravel()
        assert row.cohen_kappa.value == pytest.approx(cohen_kappa_score(own, others))
    matrix = sum(confusion_matrix(pooled[i], pooled[j], labels=range(5)) for i, j in pairs)
    for row in section.confusions:
        assert row.actions == (matrix + matrix.T)[int(row.first), int(row.second)]
    assert sum(row.actions for row in section.confusions) == matrix.sum() - matrix.trace()


def test_lists_with_different_numbers_of_annotators_weigh_each_action_once():
    records = [record("a", "xy"), record("b", "xy")]
    records += [record(name, labels, "h") for name, labels in zip("abc", "xxy", strict=True)]
    # Observed: (1 + 1 + 1/3) / 3 = 7/9. The share of x: (1 + 0 + 2/3) / 3 = 5/9.
    chance = (5 / 9) ** 2 + (4 / 9) ** 2
    assert report(records).headline.fleiss_kappa.value == pytest.approx(
        (7 / 9 - chance) / (1 - chance)
    )


def test_a_boundary_between_equal_labels_counts():
    section = report([record("a", "xx|xxyy"), record("b", "xxxxyy")]).headline
    assert section.fleiss_kappa.value == 1
    assert section.boundary_f1.value == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("kappa", "word"),
    [
        (-0.2, "Poor"),
        (0, "Slight"),
        (0.204, "Slight"),
        (0.21, "Fair"),
        (0.36, "Fair"),
        (0.41, "Moderate"),
        (0.8, "Substantial"),
        (0.81, "Almost perfect"),
        (1 + 1e-12, "Almost perfect"),
    ],
)
def test_the_papers_bands(kappa, word):
    assert band(kappa) == f"{word} agreement"
