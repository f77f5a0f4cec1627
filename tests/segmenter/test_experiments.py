import json
from dataclasses import asdict

import pytest

from models_ml.reports import Report
from models_ml.segmenter import experiments, paper, rules
from models_ml.segmenter.scores import Tally
from tests.segmenter.games import game, with_workers


def cases(count, convention=rules.segment):
    return [
        experiments.Case.of(str(seed), player.actions, convention(player.actions))
        for seed in range(count)
        for player in game(seed).players
    ]


def test_our_tagging_of_the_papers_crf_is_crfsuites():
    *known, last = [(case.tokens, case.example.truth) for case in cases(2)]
    library, labels = paper.fit_crfsuite(known)
    theirs = library.predict_single(paper.features(last[0]).astype(str).tolist())
    ours = paper.train_crf(known).tag(last[0])
    assert ours.labels == labels
    assert ours.per_action().tolist() == list(map(int, theirs))


@pytest.mark.parametrize("count", [1, 2, 10])
def test_the_svm_learns_any_number_of_labels(count):
    names = {label: rules.LABELS[i % count] for i, label in enumerate(rules.LABELS)}
    lists = [(case.tokens, case.example.truth.renamed(names)) for case in cases(2)]
    model = paper.train_svm(lists)
    assert Tally.of((truth, model.tag(tokens)) for tokens, truth in lists).accuracy > 0.9


@pytest.mark.parametrize("size", [1, 4, 5])
def test_no_game_is_on_both_sides(size):
    known, unseen = experiments.draw(cases(6), size, seed=0)
    assert len(known) == size
    assert len(unseen) == 12 - size - size % 2
    assert not {c.example.game for c in known} & {c.example.game for c in unseen}


def test_a_run_on_peoples_labels_compares_all_methods():
    report = experiments.run(cases(4, with_workers), rules.OWN_NAMES, quick=True)
    tables = {t.slug: t for t in Report.from_json(json.loads(json.dumps(asdict(report)))).tables}
    assert [row[0] for row in tables["accuracy"].rows] == [1, 5]
    at_five = dict(zip(tables["accuracy"].columns, tables["accuracy"].rows[1], strict=True))
    assert at_five[experiments.OURS] > at_five[experiments.RULES]
    assert len(tables["feature-types"].rows) == 4
    assert sum(row[1] for row in tables["label-counts"].rows) == sum(
        len(c.tokens) for c in cases(4)
    )
    assert sum(row[2] for row in tables["lengths"].rows) == 8


def test_a_run_on_rule_labels_says_so_and_uses_no_model_that_sees_them():
    text = experiments.run(cases(2), None, quick=True).as_text()
    assert "rule-made" in text
    assert experiments.OURS not in text
