import evalica
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import t
from simulation import simulate_votes
from statsmodels.stats.inter_rater import fleiss_kappa
from statsmodels.stats.multitest import multipletests

from planwrite.significance import holm
from planwrite.study.statistics.agreement import Majority
from planwrite.study.statistics.clusters import Clusters
from planwrite.study.statistics.inference import estimate_margin
from planwrite.study.statistics.report import analyse
from planwrite.study.statistics.tables import tables, verdict
from planwrite.study.statistics.vote_arrays import code_votes
from planwrite.votes import Vote


def votes_of(*items, aspect="overall", systems=("x", "y")):
    choices = {"a": "a", "b": "b", "=": "equal"}
    return [
        Vote(str(item), str(item), f"r{rater}", *systems, aspect, choices[mark])
        for item, marks in enumerate(items)
        for rater, mark in enumerate(marks)
    ]


def simulated(seed=1, **options):
    return simulate_votes(np.random.default_rng(seed), 60, 30, 5, **options)


def test_majorities():
    [found] = analyse(votes_of("ab=", "aab", "===", "aabb", "bbba", "aab==")).comparisons
    assert (found.majority.wins, found.majority.ties, found.majority.undecided) == ([1, 1], 1, 3)


def test_a_pair_with_too_few_votes_has_no_majority():
    report = analyse(votes_of("a", "aa", "ab", "bba", "ab="))
    assert report.comparisons[0].majority == Majority([0, 1], 0, undecided=1, too_few_votes=3)
    [row] = tables(analyse(votes_of("a", "b")))[1].rows
    assert row[2:] == ["0", "n/a", "n/a", "n/a", "n/a", "2"]


def test_results_are_by_system_not_by_side():
    votes = simulated()
    other = {"a": "b", "b": "a", "equal": "equal"}
    swapped = [
        v._replace(system_a=v.system_b, system_b=v.system_a, choice=other[v.choice])
        for v in votes[::2]
    ]
    assert analyse(swapped + votes[1::2]).comparisons[0].kappa == pytest.approx(
        analyse(votes).comparisons[0].kappa
    )


def test_kappa_equals_statsmodels_at_equal_counts():
    votes = simulated()
    frame = code_votes(votes)
    expected = fleiss_kappa(pd.crosstab(frame.pair, frame.outcome))
    assert analyse(votes).comparisons[0].kappa == pytest.approx(expected)


def test_kappa_at_unequal_counts():
    # Agreement (1 + 1/3) / 2; shares of a and b (1 + 1/3) / 2 and 1/3, so chance is 5/9.
    assert analyse(votes_of("aa", "abb", "b")).comparisons[0].kappa == pytest.approx(0.25)


def test_alpha_equals_evalicas_at_unequal_counts():
    votes = [vote for index, vote in enumerate(simulated()) if index % 7 not in (0, 3)]
    table = code_votes(votes).pivot_table("outcome", "rater", "pair")
    assert analyse(votes).comparisons[0].alpha == pytest.approx(evalica.alpha(table).alpha)


def test_the_error_is_close_to_statsmodels_two_way_clustering():
    votes = simulated()
    frame = code_votes(votes)
    groups = {"groups": frame[["prompt_code", "rater_code"]].to_numpy()}
    fit = sm.OLS(frame.outcome, np.ones(len(frame))).fit(cov_type="cluster", cov_kwds=groups)
    freedom = Clusters(*groups["groups"].T).degrees_of_freedom
    assert 20 < freedom < 29
    low, high = analyse(votes).comparisons[0].interval
    assert (high - low) / 2 / t.ppf(0.975, freedom) == pytest.approx(fit.bse.iloc[0], rel=0.05)


@pytest.mark.parametrize(("advantage", "low", "high"), [(0, 0.01, 0.07), (0.8, 0.85, 1)])
def test_false_positives_are_rare_and_real_differences_found(advantage, low, high):
    frames = (code_votes(simulated(seed, advantage=advantage)) for seed in range(300))
    columns = (frame[["outcome", "prompt_code", "rater_code"]].to_numpy().T for frame in frames)
    estimates = (estimate_margin(outcomes, Clusters(*shared)) for outcomes, *shared in columns)
    assert low <= np.mean([each.p_value < 0.05 for each in estimates]) <= high


def test_holm():
    p_values = [0.04, 0.001, 0.03, 0.6, 0.03]
    expected = multipletests(p_values, method="holm")[1].tolist()
    assert holm([None, *p_values]) == [None, *map(pytest.approx, expected)]


def test_what_is_undefined_is_none():
    report = analyse(votes_of("aa", "aa"))
    [unanimous] = report.comparisons
    assert (unanimous.kappa, unanimous.alpha, report.ranking["overall"]) == (None, None, None)
    assert "too early to tell" in verdict(unanimous, provisional=True)
    assert analyse(votes_of("a", "b", "a")).comparisons[0].p_value is None


def test_the_verdict_names_the_winner():
    [comparison] = analyse(simulated(advantage=-2)).comparisons
    assert verdict(comparison, provisional=False).startswith("Overall, y beats x (")


def test_regression_finds_the_aspect_that_decides():
    answers = {"fidelity": ("ab", "=a"), "coherence": ("aa", "b="), "overall": ("aa", "b=")}
    votes = [vote for aspect, items in answers.items() for vote in votes_of(*items, aspect=aspect)]
    assert analyse(votes).regression == pytest.approx({"fidelity": 0, "coherence": 1})


def test_position_bias():
    report = analyse([vote._replace(choice="a") for vote in simulated()])
    assert (report.position_bias["overall"].margin, report.comparisons[0].margin) == (1, 0)


def test_strengths_count_a_tie_as_half():
    assert analyse(votes_of("aa=", "=")).ranking["overall"] == pytest.approx({"x": 0.75, "y": 0.25})


def test_ranking_intervals_cover_equal_strengths():
    covered = []
    for seed in range(40):
        pairs = enumerate([("x", "y"), ("x", "z"), ("y", "z")])
        votes = [vote for n, pair in pairs for vote in simulated(3 * seed + n, systems=pair)]
        intervals = analyse(votes).ranking_intervals["overall"].values()
        assert all(high - low < 0.35 for low, high in intervals)
        covered += [low < 1 / 3 < high for low, high in intervals]
    assert np.mean(covered) >= 0.9


def test_agreement_with_the_others():
    assert analyse(votes_of("aab", "aaa")).rater_agreement == {"r0": 0.75, "r1": 0.75, "r2": 0.5}
