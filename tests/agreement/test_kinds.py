"""Agreement on episodes and tags, against statsmodels and scikit-learn on a row for each second."""

import json
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import cohen_kappa_score, confusion_matrix, f1_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotations.agreement import Focus, places, report
from annotations.agreement.documents import as_json, as_rows, as_text
from annotations.agreement.places import Disputes
from annotations.records import Record

LABELS, SECONDS = "ABC", 300


def episodes(who, *given, game="g", **origin):
    return Record.of_episodes(game, 1, who, given, **origin)


def kappa(ratings):
    """Of people × units."""
    return fleiss_kappa(aggregate_raters(np.array(ratings, int).T)[0])


def random_game(rng, people):
    """Each person's episodes: the same few, shifted, and now and then dropped or relabelled."""
    slots = [(at, rng.integers(3), rng.uniform(8, 40)) for at in range(10, 250, 60)]
    found = [[] for _ in range(people)]
    for own in found:
        for at, label, length in slots:
            start = round(at + rng.uniform(-6, 6), 2)
            given = rng.integers(3) if rng.random() < 0.2 else label
            for each in {given, rng.integers(3) if rng.random() < 0.3 else given}:
                if rng.random() < 0.85:
                    own.append(
                        (start, round(start + length * rng.uniform(0.4, 1), 2), LABELS[each])
                    )
    return found


def by_second(own):
    middles = np.arange(SECONDS) + 0.5
    grid = np.zeros((len(LABELS), SECONDS), bool)
    for start, end, label in own:
        grid[LABELS.index(label)] |= (start <= middles) & (middles < end)
    return grid


def matched(first, second):
    overlaps = np.zeros((len(first), len(second)))
    for i, (a, b, one) in enumerate(first):
        for j, (c, d, other) in enumerate(second):
            overlaps[i, j] = (
                one == other and (min(b, d) - max(a, c)) / (max(b, d) - min(a, c)) > 0.5
            )
    return overlaps[linear_sum_assignment(-overlaps)].sum()


def episode_f1(games, pairs, labels=LABELS):
    own = [[[e for e in one if e[2] in labels] for one in game] for game in games]
    both = [(game[i], game[j]) for game in own for i, j in pairs]
    return 2 * sum(matched(*two) for two in both) / sum(len(a) + len(b) for a, b in both)


def pooled(kappas, grids):
    """Fleiss (1971): overall kappa is the labels' kappas, weighted by p(1 - p)."""
    shares = grids.mean((0, 2))
    return np.average(kappas, weights=shares * (1 - shares))


@pytest.mark.parametrize("seed", range(6))
def test_episodes_against_statsmodels_and_scikit_learn(seed):
    rng, people = np.random.default_rng(seed), 2 + seed % 3
    games = [random_game(rng, people) for _ in range(5)]
    records = [
        episodes(f"p{i}", *own, game=f"g{n}", game_seconds=SECONDS)
        for n, game in enumerate(games)
        for i, own in enumerate(game)
    ]
    result, pairs = report(records), list(combinations(range(people), 2))
    section = result.headline
    grids = np.concatenate([[by_second(own) for own in game] for game in games], axis=2)
    marked = grids[..., grids.any((0, 1))]
    assert section.actions == marked.shape[2] < grids.shape[2] / 2
    rows = sorted(section.labels, key=lambda row: row.label)
    for name, grid in (("fleiss_kappa", marked), ("whole_game_kappa", grids)):
        kappas = [kappa(grid[:, j]) for j in range(len(LABELS))]
        assert [getattr(row, name).value for row in rows] == pytest.approx(kappas)
        assert getattr(section, name).value == pytest.approx(pooled(kappas, grid))
    assert section.episode_f1.value == pytest.approx(episode_f1(games, pairs))
    first, second = (np.hstack([grids[pair[side]] for pair in pairs]) for side in (0, 1))
    assert section.observed_agreement.value == pytest.approx(
        f1_score(first.ravel(), second.ravel())
    )
    for j, row in enumerate(rows):
        assert row.episode_f1.value == pytest.approx(episode_f1(games, pairs, row.label))
        assert row.observed_agreement == pytest.approx(f1_score(first[j], second[j]))
    for row, (i, j) in zip(section.pairs, pairs, strict=True):
        a, b = grids[[i, j]][..., grids[[i, j]].any((0, 1))]
        weights = a.mean(1) + b.mean(1) - 2 * a.mean(1) * b.mean(1)
        cohens = list(map(cohen_kappa_score, a, b))
        assert row.cohen_kappa.value == pytest.approx(np.average(cohens, weights=weights))
        assert row.episode_f1.value == pytest.approx(episode_f1(games, [(i, j)]))
    # Each label that one of a pair lacks in a second is in just one confusion.
    counted = sum(row.actions * (1 if row.second == "(none)" else 2) for row in section.confusions)
    assert counted == (first != second).sum()
    for row in section.confusions:
        focus = Focus(labels=(row.first, row.second))
        for compared, differing, _ in Disputes(result.study, focus)[:]:
            own = {one.annotator: one for one in records if one.replay == compared.replay}
            assert places(own, focus, differing)


BLIND = [
    episodes("a", (10, 30, "A"), (40, 60, "B"), started_from="blank"),
    episodes("b", (20, 30, "A"), (40, 55, "B"), (55, 60, "A"), started_from="blank"),
]


def test_empty_time_and_other_peoples_episodes_change_nothing():
    def measured(records):
        section = report(records).headline
        return section.fleiss_kappa.value, section.episode_f1.value, section.actions

    longer = [Record(**vars(one) | {"game_seconds": 3600}) for one in BLIND]
    quiet = [episodes(who, game="h", started_from="blank") for who in "ab"]
    others = [episodes("c", (0, 900, "A"), started_from="rules"), episodes("", kind="gold")]
    assert measured(BLIND) == measured(longer + quiet + others)
    # In 40 marked seconds, A is used 20 and 15 times and shared 10; B 20 and 15, shared 15.
    assert measured(BLIND) == pytest.approx((1 - 10 / (2 * 17.5 * 22.5 / 40), 2 / 5, 40))
    assert "game_seconds" in report(BLIND).headline.whole_game_kappa.reason


@pytest.mark.parametrize("given", [[], [(5, 20, "A")]])
def test_with_one_label_or_none_kappa_is_undefined_not_negative(given):
    result = report([episodes("a", *given), episodes("b", *[(8, 20, "A")] * len(given))])
    document = json.loads(json.dumps(as_json(result), allow_nan=False))
    assert (document["fleiss_kappa"], document["episode_f1"]) == (None, 1 if given else None)
    assert "nan" not in as_text(result) + str(list(as_rows(result)))


def test_places_among_episodes():
    records = {one.annotator: one for one in BLIND}
    assert [(p.start, p.end, *p.labels.values()) for p in places(records)] == [
        (10, 20, "A", "(none)"),
        (55, 60, "B", "A"),
    ]
    assert [p.start for p in places(records, Focus(labels=("A", "B")))] == [55]
    lacking = [(p.start, p.end, *p.cuts) for p in places(records, Focus(boundaries=True))]
    assert lacking == [(10, 30, "a"), (20, 30, "b"), (55, 60, "b")]


@pytest.mark.parametrize("people", [2, 4])
def test_tags_against_statsmodels_and_scikit_learn(people):
    rng = np.random.default_rng(people)
    tags = np.where(
        rng.random((people, 40)) < 0.3, rng.integers(3, size=(people, 40)), [0, 0, 1, 2] * 10
    )
    result = report(
        Record.of_tag(f"g{n // 2}", n % 2, f"p{i}", LABELS[tag])
        for (i, n), tag in np.ndenumerate(tags)
    )
    section = result.headline
    assert section.fleiss_kappa.value == pytest.approx(kappa(tags))
    assert section.pairs[0].cohen_kappa.value == pytest.approx(cohen_kappa_score(*tags[:2]))
    matrix = sum(confusion_matrix(a, b) for a, b in combinations(tags, 2))
    assert {(row.first, row.second): row.actions for row in section.confusions} == {
        (LABELS[i], LABELS[j]): count
        for i, j in combinations(range(3), 2)
        if (count := matrix[i, j] + matrix[j, i])
    }
    assert (as_json(result)["unit"], section.boundary_f1.value) == ("player", None)
    assert "oundary" not in as_text(result) + str(list(as_rows(result)))
