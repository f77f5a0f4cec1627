"""What enters a report, what stays apart, what is undefined, and how wide intervals are."""

import json
from datetime import UTC, date, datetime

import numpy as np
import pytest

from annotations.agreement import Filters, Focus, places, report
from annotations.agreement.documents import as_json, as_rows, as_text
from annotations.agreement.places import Disputes
from annotations.segments import SegmentError
from tests.agreement.data import noisy_labels, record

BLIND = [record(n, x, "g1", started_from="blank") for n, x in (("a", "xxyy"), ("b", "xyyy"))]
PRELABELLED = [record(n, "xxyy", "g2", started_from=s) for n, s in (("a", "rules"), ("b", "crf:2"))]


def test_blind_work_is_the_headline_and_the_gap_is_shown():
    both = as_json(report(PRELABELLED + BLIND))
    assert (both["basis"], both["fleiss_kappa"]) == ("blind", pytest.approx(7 / 15))
    assert both["by_basis"]["prelabelled"]["fleiss_kappa"] == 1
    assert both["prelabel_gap"] == pytest.approx(8 / 15)
    alone = as_json(report(PRELABELLED))
    assert (alone["basis"], alone["prelabel_gap"]) == ("prelabelled", None)
    assert "blind" in alone["prelabel_gap_reason"]


def test_a_list_that_people_began_differently_is_mixed():
    third = record("c", "xxxy", "g1", started_from="rules")
    assert list(report([BLIND[0], third]).by_basis) == ["mixed"]
    rows = report([*BLIND, third]).lists
    assert [(r.basis, r.annotators) for r in rows] == [("blind", [*"ab"]), ("mixed", [*"abc"])]
    assert report([record("a", "xy"), record("b", "xy")]).basis == "unknown"


def test_machines_gold_and_work_after_a_sighting_never_enter_kappa():
    extras = [
        record("rules", "yyyx", "g1", kind="machine"),
        record("a", "xxyy", "g1", kind="gold"),
        record("b", "xxyy", "g1", started_from="blank", after_sighting=True),
    ]
    result = report(BLIND + extras)
    assert list(result.by_basis) == ["blind"]
    assert result.headline.fleiss_kappa.value == pytest.approx(7 / 15)
    assert result.left_out == 1
    assert [(r.annotator, r.observed_agreement) for r in result.gold] == [("a", 1), ("b", 0.75)]


def test_gold_checks_have_rows_of_their_own():
    records = [record("z", "xxyy", game, kind="gold") for game in "gh"]
    records += [record("n", "xxxy", "g", gold_check=True), record("n", "xxyy", "h")]
    result = report(records)
    assert [(r.gold_check, r.observed_agreement) for r in result.gold] == [(True, 0.75), (False, 1)]
    assert len(result.lone_lists) == 2


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        ([], "two annotators"),
        ([record("a", "xy")], "two annotators"),
        ([record(name, "xxx", game) for name in "abc" for game in "fgh"], "one label"),
        ([record(name, "x") for name in "ab"], "one label"),
    ],
)
def test_an_undefined_value_is_null_with_its_reason(records, reason):
    result = report(records)
    document = json.loads(json.dumps(as_json(result), allow_nan=False))
    for measure in ("fleiss_kappa", "mean_fleiss_kappa", "krippendorff_alpha"):
        assert document[measure] is None
        assert reason in document[f"{measure}_reason"]
    assert all(row["fleiss_kappa"] is None and row["reason"] for row in document["lists"])
    assert "undefined" in as_text(result)
    assert "nan" not in as_text(result) + str(list(as_rows(result)))


def test_filters_choose_each_persons_last_record_that_passes():
    def on(day, guide):
        return {"submitted_at": datetime(2026, 5, day, 23, tzinfo=UTC), "guide_version": guide}

    records = [record("a", "xxyy", **on(1, 1)), record("b", "xyyy", **on(2, 1))]
    records += [record("a", "xxyy", **on(8, 2)), record("b", "xxyy", **on(9, 2))]

    def kappa(**filters):
        return as_json(report(records, Filters(**filters)))["fleiss_kappa"]

    assert kappa() == kappa(guide_version=2) == kappa(since=date(2026, 5, 8)) == 1
    assert kappa(guide_version=1) == kappa(until=date(2026, 5, 2)) == pytest.approx(7 / 15)
    assert kappa(annotators=("a",)) is None


def test_annotations_of_different_lengths_are_refused():
    with pytest.raises(SegmentError, match="no label"):
        report([record("a", "xxy"), record("b", "xy")])


def games_of_varied_difficulty(rng, games):
    for game in range(games):
        for person, row in enumerate(noisy_labels(rng, 2, 60, noise=rng.uniform(0, 0.6))):
            yield record(f"p{person}", row, f"g{game}")


@pytest.mark.parametrize("games", [5, 20])
def test_intervals_hold_the_truth_about_95_times_in_100(games):
    rng = np.random.default_rng(games)
    truth = 0.52  # Both keep a label with chance (1 - noise)², whose mean over 0 to 0.6 is this.
    results = [report(games_of_varied_difficulty(rng, games)).headline for _ in range(200)]
    held = [low <= truth <= high for low, high in (one.fleiss_kappa.interval for one in results)]
    assert 0.90 <= np.mean(held) <= 0.99


def test_games_are_resampled_not_lists():
    records = list(games_of_varied_difficulty(np.random.default_rng(0), 12))
    copies = [type(one)(**vars(one) | {"player": 2}) for one in records]
    once, twice = (report(given).headline.fleiss_kappa for given in (records, records + copies))
    assert twice.interval == pytest.approx(once.interval)
    assert report(records[:4]).headline.fleiss_kappa.interval is None


def test_places_are_runs_of_one_difference():
    records = {n: record(n, x) for n, x in (("a", "xxyyzz"), ("b", "xyy|yyy"), ("c", "xxyyzz"))}
    assert [(p.start, p.end, p.labels["b"]) for p in places(records)] == [(1, 2, "y"), (4, 6, "y")]
    assert [p.start for p in places(records, Focus(labels=("z", "y")))] == [4]
    assert places(records, Focus(people=("a", "c"))) == []
    cuts = [(p.start, "".join(p.cuts)) for p in places(records, Focus(boundaries=True))]
    assert cuts == [(1, "b"), (2, "ac"), (3, "b"), (4, "ac")]


def test_each_cell_leads_to_as_many_differences_as_it_counts():
    records = list(games_of_varied_difficulty(np.random.default_rng(1), 6))
    result = report(records)
    for row in result.headline.confusions:
        focus = Focus(labels=(row.first, row.second))
        disputes = Disputes(result.study, focus)
        assert disputes.differences == row.actions
        for compared, pairs, differences in disputes[:]:
            own = {one.annotator: one for one in records if one.replay == compared.replay}
            assert sum(p.end - p.start for p in places(own, focus, pairs)) == differences


def test_the_worst_label_stands_beside_a_flattering_headline():
    common = "x" * 100 + "y" * 100
    result = report([record("a", common + "zzxx"), record("b", common + "xxzz")])
    assert as_json(result)["band"] == "Almost perfect agreement"
    assert as_json(result)["worst_label"]["label"] == "z"
    assert as_text(result).splitlines()[1] == "Worst label, z: -0.010  Poor agreement"
    assert "undefined" not in as_text(result)


def test_hiding_a_files_names_keeps_the_pseudonyms_of_an_export():
    records = [record("ada", "xy"), record("annotator-0123456789", "xy")]
    people = report(records, Filters(hide_names=True)).study.people
    assert people == ["Annotator 1", "annotator-0123456789"]
