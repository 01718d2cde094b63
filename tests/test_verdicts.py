"""When a winner may be named: while watching, under a primary test, and with writers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import norm, t
from simulation import simulate_votes
from support.lab import Lab
from watched_studies import Layout, Leanings, false_winners

import planwrite
from planwrite.study import setup
from planwrite.study.results import Results
from planwrite.study.statistics.clusters import Clusters
from planwrite.study.statistics.inference import estimate_margin
from planwrite.study.statistics.verdicts import adjusted, watched


def votes(advantage, seed=1, **options):
    return simulate_votes(np.random.default_rng(seed), 100, 30, 5, advantage=advantage, **options)


def test_the_boundary_spends_five_percent_on_brownian_motion():
    shares = np.arange(1, 401) / 400
    heights = [
        max(z for z in np.arange(1.9, 50, 0.01) if watched(2 * norm.sf(z), share) >= 0.05)
        for share in shares[[199, 398, 399]]
    ]
    assert heights == pytest.approx([2.315 * 2**0.5, 2.315, 2.054], abs=0.015)
    paths = np.random.default_rng(1).normal(size=(20_000, 400)).cumsum(axis=1) / 20
    crossed = (abs(paths) > 2.315).any(axis=1) | (abs(paths[:, -1]) > 2.054)
    assert 0.043 < crossed.mean() < 0.053


def test_watching_names_few_false_winners():
    layout, leanings = Layout(60, 3, 30, arrival="by title"), Leanings(0.7, 0.7, 0.2, 0)
    named, with_no_boundary = false_winners(layout, leanings, 300)
    assert named < 0.06 < 0.1 < with_no_boundary


def test_the_same_votes_decide_less_the_earlier_they_are():
    frame = pd.DataFrame([vote[:7] for vote in votes(0.7)], columns=votes(0)[0]._fields[:7])
    reports = [planwrite.report(frame, planned) for planned in (None, 500, 50_000)]
    found = [report.to_dict()["comparisons"][0] for report in reports]
    assert [each.pop("decided") for each in found] == [True, True, False]
    assert found[0] == found[1] == found[2]
    assert "needs a lower p" in reports[2].verdicts[-1]


def test_a_comparison_that_lags_is_held_to_its_own_share():
    early = votes(0.7)
    rest = [vote for n in range(9) for vote in votes(0, systems=("x", "z"))]
    rest = [vote._replace(item=f"{n}") for n, vote in enumerate(rest)]
    decided = [
        Results.of(early + rest, planned=n).report.comparisons[0].decided for n in (5000, 5001)
    ]
    assert decided == [True, False]


def test_the_primary_test_is_not_corrected_and_the_rest_wait_for_it():
    assert adjusted([0.04, 0.001, 0.5], 0) == [0.04, 0.04, 0.5]
    assert adjusted([0.2, 0.001], 0) == [0.2, 0.2]
    both = votes(0, aspect="plot") + votes(1)
    for aspect, decided in {"plot": [False, False], "Overall": [False, True]}.items():
        report = Results.of(both, primary=["Y", "x", aspect]).report
        assert [each.decided for each in report.comparisons] == decided


def test_the_owner_is_told_when_to_stop_and_closing_early_decides_nothing(database):
    lab = Lab(database, titles=30, judgments=8, pairs_per_rater=10)
    advice = []
    while not (results := Results.of(lab.records)).may_stop:
        advice.append(results.advice)
        lab.arrive().rate_all()
        if len(advice) == 3:
            setup.close(database, lab.id)
            [first, *_] = Results.of(lab.records).report.comparisons
            assert (first.p_holm < 0.05, first.decided) == (True, False)
            setup.reopen(database, lab.id)
    assert "Look as often as you like" in advice[-1]
    assert f"You may stop now, and save {240 - len(lab.counted)} judgments" in results.advice


def test_writers_widen_the_interval_as_three_way_clustering_does():
    random = np.random.default_rng(1)
    prompts, raters, writers = (random.integers(n, size=3000) for n in (60, 50, 30))
    felt = sum(random.normal(size=60)[codes] for codes in (prompts, raters, writers))
    outcomes = np.sign(felt + random.normal(size=3000))

    def variance(*codes):
        groups = {"groups": pd.MultiIndex.from_arrays(codes).factorize()[0]}
        return sm.OLS(outcomes, np.ones(3000)).fit(cov_type="cluster", cov_kwds=groups).bse[0] ** 2

    expected = sum(map(variance, (prompts, raters, writers))) + variance(prompts, raters, writers)
    expected -= variance(prompts, raters) + variance(prompts, writers) + variance(raters, writers)
    clusters = Clusters(prompts, raters, writers, np.full(3000, -1))
    low, high = estimate_margin(outcomes, clusters).interval
    error = (high - low) / 2 / t.ppf(0.975, clusters.degrees_of_freedom)
    assert error == pytest.approx(expected**0.5, rel=0.03)
    assert 27 < clusters.degrees_of_freedom < 29


def test_a_system_with_one_writer_is_that_writer():
    plain = votes(0.5)
    named = [v._replace(**{"writer_a" if v.system_a == "x" else "writer_b": "jo"}) for v in plain]
    assert Results(named).report == Results(plain).report
