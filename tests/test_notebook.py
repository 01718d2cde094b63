import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr, ttest_rel
from support.lab import Lab

import planwrite
from planwrite.cli import main
from planwrite.store.studies import StoryRecord
from planwrite.study.sources import Batch


def stories(system, seed, count=30, words=12):
    random = np.random.default_rng(seed)
    texts = (random.choice(list("abcdef"), random.integers(words, 2 * words)) for _ in range(count))
    rows = [(system, f"Title {n}", " ".join(text) + ".") for n, text in enumerate(texts)]
    return pd.DataFrame(rows, columns=["system", "title", "story"])


def test_a_dataframe_scores_as_its_file_does(tmp_path, capsys):
    frame, human = pd.concat([stories("x", 1), stories("y", 2)]), stories("h", 3)
    frame.to_csv(tmp_path / "s.csv", index=False)
    human.to_csv(tmp_path / "h.csv", index=False)
    command = ["score", f"{tmp_path}/s.csv", f"--references={tmp_path}/h.csv", "--json"]
    assert main([*command, f"--figures={tmp_path}/figures", "--figure-format=svg"]) == 0
    expected = json.loads(capsys.readouterr().out)
    assert planwrite.score(frame.set_index("title"), human).to_dict() == expected
    assert planwrite.score([tmp_path / "s.csv"], human.to_dict("records")).to_dict() == expected
    assert "human reference" in (tmp_path / "figures/repetition.svg").read_text()


def test_a_mean_gets_the_paired_t_test():
    x, y = stories("x", 1), stories("y", 2, words=14)
    found = planwrite.score(pd.concat([x, y[::-1]])).differences.set_index("measure")
    expected = ttest_rel(*(each.story.str.count(" ") for each in (x, y)))
    row = found.loc["tokens_a_story"]
    assert [row.p_value, row.low, row.high] == pytest.approx(
        [expected.pvalue, *expected.confidence_interval()]
    )


@pytest.mark.parametrize(
    "measure", ["inter_repetition", "inter_repetition_5", "distinct_2", "bleu_2"]
)
def test_an_interval_is_the_jackknifes(measure):
    frame, human = stories("x", 1, count=6), stories("h", 2, count=6)

    def scored(rows):
        return planwrite.score(rows, human)

    without = [scored(frame.drop(n))[measure] for n in range(6)]
    whole = scored(frame)
    reach = whole["intervals"][measure][1] - whole[measure]
    assert reach == pytest.approx(2.5706 * np.sqrt(5 * np.var(without)), rel=1e-3)


def test_repetition_of_longer_ngrams():
    rows = [{"story": ["a b c d e", "a b c d x"]}, {"story": ["a b c d e"]}]
    found = planwrite.score(rows)
    assert [found["inter_repetition_4"], found["inter_repetition_5"]] == pytest.approx(
        [3 / 6, 1 / 3]
    )
    assert [found["intra_repetition_4"], found["intra_repetition_5"]] == pytest.approx([1 / 6, 0])


def test_measures_are_correlated_with_a_studys_votes(database, database_in_use):
    rows = pd.concat([stories("x", 1), stories("y", 2)]).to_numpy()
    lab = Lab(database, stories=[Batch([StoryRecord(*row, "") for row in rows])], judgments=1)
    rater, gaps, votes = lab.arrive(), [], []
    while rater.screen["screen"] == "pair":
        first, second = (len(text.split()) for text in rater.screen["stories"])
        gaps.append(first - second)
        votes.append(np.sign(gaps[-1] + 2))
        rater.submit(["equal", "a", "b"][votes[-1]])
    found = planwrite.score(study="Boxes").correlations.set_index(["aspect", "measure"])
    row = found.loc["overall", "tokens_a_story"]
    expected = spearmanr(*([*values, *np.negative(values)] for values in (gaps, votes)))
    assert (row.pairs, row.spearman) == (30, pytest.approx(expected.statistic, abs=0.03))
    assert 0.5 < row.low < row.spearman < row.high


def test_a_report_from_a_dataframe_a_file_or_a_name(database, database_in_use, tmp_path, capsys):
    lab = Lab(database, titles=3, judgments=3)
    for hero in ("Ana", "Ben", "Ben"):
        lab.arrive().rate_all(hero)
    assert main(["study", "report", "Boxes", "--json"]) == 0
    report = planwrite.report("boxes")
    assert report.to_dict() == json.loads(capsys.readouterr().out)
    report.votes.to_csv(tmp_path / "v.csv")
    for votes in (report.votes, str(tmp_path / "v.csv")):
        assert planwrite.report(votes)["comparisons"] == report["comparisons"]
    assert report.comparisons.loc[0, ["first", "wins", "losses"]].tolist() == ["quagga", 6, 3]
    with pytest.raises(planwrite.PlanWriteError, match="fixed its size"):
        planwrite.report("Boxes", planned=3)


def test_what_a_report_cannot_read_is_explained_in_python():
    frame = pd.DataFrame({"item": [1, 2, 3], "rater": "jo", "choice": [1, 2, 3], "genre": "sad"})
    for options, cause in [({}, "systems="), ({"systems": "xy"}, "answers={'1': 'a'}")]:
        with pytest.raises(planwrite.PlanWriteError, match=cause):
            planwrite.report(frame, **options)
    report = planwrite.report(frame, systems="xy", answers={1: "a", 2: "equal", 3: "a"}, by="genre")
    assert report.split.loc[0, ["group", "wins", "ties"]].tolist() == ["sad", 2, 1]
    with pytest.raises(planwrite.PlanWriteError, match="no file or study"):
        planwrite.report("missing.csv")


def test_an_interval_stays_within_what_its_measure_can_be():
    table = pd.concat([stories("x", 1, 3), stories("y", 2, 3)], ignore_index=True)
    table.loc[:1, "story"], table.loc[3:, "story"] = "a a a a a a.", ["b c.", "d e.", "f g."]
    table.loc[2, "story"] = "h i j."
    scores = planwrite.score(table)
    own, gap = (
        frame[frame.measure == "repeated_4gram"].iloc[0]
        for frame in (scores.table, scores.differences)
    )
    assert (own.low, own.high, gap.high) == (0, 1, 1)


def test_columns_are_named_and_warnings_speak_of_the_callers_table():
    table = stories("x", 1).rename(columns={"story": "words", "system": "maker"})
    found = planwrite.score(table, columns={"story": "words", "system": "maker"})
    assert set(found.table.system) == {"x"}
    vote = {"item": 1, "system_a": "x", "system_b": "y", "choice": "a"}
    votes = [vote | {"rater": name, "counted": name == "ann"} for name in ("ann", "bo")]
    with pytest.warns(UserWarning, match="Line 2 of the table of votes") as caught:
        planwrite.report(votes)
    assert caught[0].filename == __file__
