"""The statistics of a comparison, against SciPy and statsmodels, and on made-up players."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.meta_analysis import effectsize_smd
from statsmodels.stats.multitest import multipletests

from annotations.analysis import effects
from annotations.analysis.compare import CompareError, compare, people_of
from annotations.analysis.measures import APM, Block, Measure


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def estimate(a, b, people=None, replays=None, covariates=()):
    values = np.concatenate([a, b])
    games, in_a = np.arange(len(values)), np.arange(len(values)) < len(a)
    people, replays = (games if given is None else given for given in (people, replays))
    design = effects.Grouping(people, replays, in_a, ~in_a, covariates)
    return design.estimate(next(design.means(values[None])))


def test_separate_groups_get_welchs_t_and_hedges_g(rng):
    a, b = rng.normal(1, 2, 20), rng.normal(0, 1, 45)
    found = estimate(a, b)
    assert found.t == pytest.approx(stats.ttest_ind(a, b, equal_var=False).statistic)
    g, _ = effectsize_smd(a.mean(), a.std(ddof=1), 20, b.mean(), b.std(ddof=1), 45)
    assert (found.a, found.b, found.effect) == pytest.approx((a.mean(), b.mean(), g))
    assert effects.p_values([found])[0] >= stats.ttest_ind(a, b, equal_var=False).pvalue


def test_the_interval_is_the_usual_one_for_like_groups(rng):
    a, b = rng.normal(0.5, 1, 200), rng.normal(0, 1, 200)
    g, variance = effectsize_smd(a.mean(), a.std(ddof=1), 200, b.mean(), b.std(ddof=1), 200)
    usual = stats.norm.interval(0.95, g, variance**0.5)
    assert effects.intervals([estimate(a, b)])[0] == pytest.approx(usual, abs=0.003)


def test_the_same_people_get_the_paired_t_test(rng):
    b = rng.normal(0, 5, 30)
    a = b + rng.normal(0.5, 1, 30)
    found, paired = estimate(a, b, np.tile(np.arange(30), 2)), stats.ttest_rel(a, b)
    assert (found.t, found.df) == pytest.approx((paired.statistic, paired.df))


def test_the_second_test_is_the_permutation_tests_normal_limit(rng):
    a, b = rng.exponential(1.3, 60), rng.exponential(1, 90)
    together = np.concatenate([a, b])
    r = stats.pearsonr(together, np.arange(150) < 60).statistic
    assert estimate(a, b).z == pytest.approx(r * 149**0.5)


def test_covariates_give_the_regression_with_robust_errors(rng):
    x = np.concatenate([rng.normal(1, 1, 40), rng.normal(0, 1, 60)])
    y = 2 * x + rng.normal(0, 1, 100)
    fit = sm.OLS(y, np.column_stack([np.arange(100) < 40, x, x * x, np.ones(100)])).fit(
        cov_type="HC2"
    )
    found = estimate(y[:40], y[40:], covariates=[x, x * x])
    assert (found.a - found.b, found.t) == pytest.approx((fit.params[0], fit.tvalues[0]))


def test_more_games_of_the_same_people_add_no_certainty(rng):
    a, b = rng.normal(1, 1, 10), rng.normal(0, 1, 10)
    many = estimate(a.repeat(50), b.repeat(50), np.arange(20).repeat(50))
    assert (many.players_a, many.t) == pytest.approx((10, estimate(a, b).t))


def test_opponents_who_share_a_value_count_as_one(rng):
    a, b = rng.normal(1, 1, 100), rng.normal(0, 1, 100)
    both = estimate(a.repeat(2), b.repeat(2), replays=np.arange(200).repeat(2))
    assert both.t == pytest.approx(estimate(a, b).t, rel=0.01)


def test_a_small_group_that_lacks_a_rare_event_is_no_finding():
    a, b = np.zeros(20), np.arange(2000) % 20 == 0
    assert stats.ttest_ind(a, b, equal_var=False).pvalue < 1e-10
    assert effects.p_values([estimate(a, b)])[0] > 0.2


def test_holms_correction(rng):
    p = rng.uniform(0, 0.1, 40)
    assert effects.holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def games(count, **columns):
    usual = {"replay": np.arange(count), "handle": [f"h{n}" for n in range(count)], "name": "x"}
    usual |= {
        "result": "win",
        "race": "Zerg",
        "opponent_race": "Terran",
        "era": 12,
        "seconds": 600.0,
    }
    return pd.DataFrame(usual | columns)


def test_a_person_is_their_handle_else_their_name_else_alone():
    players = games(6, handle=["h", "h", None, None, None, ""], name=["a", "b", "c", "c", "", ""])
    assert pd.factorize(people_of(players))[0].tolist() == [0, 0, 1, 1, 2, 3]


def block(**values):
    measures = [Measure(name, "habits", "number") for name in values]
    return [Block(measures, np.array(list(values.values()), np.float32))]


def findings(result):
    return {row["measure"] for row in result["rows"] if row["significant"]}


def test_holding_apm_fixed_leaves_what_speed_does_not_explain(rng):
    a = np.arange(400) < 200
    speed = rng.normal(5 + 0.3 * a, 0.3)
    values = {APM: np.expm1(speed), "hotkeys": speed + rng.normal(0, 0.2, 400)}
    blocks = block(**values, scouting=rng.normal(a, 1), noise=rng.normal(0, 1, 400))
    free, held = (compare(games(400), blocks, a, ~a, hold) for hold in (False, True))
    assert (findings(free), findings(held)) == ({APM, "hotkeys", "scouting"}, {"scouting"})
    assert "Hold APM fixed" in free["warnings"][0] and not held["warnings"]
    assert APM not in [row["measure"] for row in held["rows"]]
    sizes = [abs(row["effect"]) for row in free["rows"]]
    assert sizes == sorted(sizes, reverse=True)
    examples = held["rows"][0]["examples"]
    assert [a[example["row"]] for example in examples] == [True, True, False, False]
    assert examples[0]["value"] > examples[-1]["value"] + 1


def test_groups_that_differ_otherwise_are_told_so(rng):
    a = np.arange(40) < 20
    other = {"race": np.where(a, "Zerg", "Protoss"), "era": np.where(a, 12, 6)}
    players = games(40, **other, seconds=np.where(a, 300, 900))
    text = " ".join(compare(players, block(**{APM: np.full(40, 99)}), a, ~a)["warnings"])
    assert all(part in text for part in ("matchup: 100%", "in era", "5:00 against 15:00"))


def test_one_player_has_effects_but_no_findings_unless_against_themselves(rng):
    a = np.arange(200) < 100
    blocks = block(**{APM: rng.normal(100 + 30 * a, 10)})
    handles = np.where(a, "me", np.arange(200).astype(str))
    (row,) = compare(games(200, handle=handles), blocks, a, ~a)["rows"]
    assert (row["players_a"], row["significant"]) == (1, False)
    assert row["low"] < 3 < row["high"]
    alone = compare(games(200, handle="me"), blocks, a, ~a)
    assert findings(alone) == {APM} and "that player alone" in alone["warnings"][-1]


def test_a_group_is_no_different_from_itself_and_may_not_be_empty(rng):
    a, blocks = np.ones(30, bool), block(**{APM: rng.normal(100, 10, 30)})
    (row,) = compare(games(30), blocks, a, a)["rows"]
    assert (row["effect"], row["p"]) == pytest.approx((0, 1), abs=1e-6)
    with pytest.raises(CompareError, match="second group has no games"):
        compare(games(30), blocks, a, ~a)
