import json
import math
from functools import partial
from pathlib import Path

import pytest
import sacrebleu

from planwrite.cli import main
from planwrite.metrics.comparison import HUMAN, compare
from planwrite.metrics.measures import Sample, score
from planwrite.papers.plan_and_write.greedy_match import greedy_match, word_vectors

DEV = Path(__file__).parents[2] / "shared/data/rocstories/dev.csv"


def scored(capsys, *arguments):
    assert main(["score", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_repetition_worked_on_paper():
    # Eight trigrams, of which "tom did n't" and "did n't go" come twice.
    scores = score(
        [Sample("", ["Tom didn't go.", "tom did n't go far"]), Sample("", ["We sat down."])]
    )
    assert scores["inter_repetition"] == pytest.approx(2 / 8)
    assert scores.by_sentence["inter_repetition"] == [0, 0]
    assert scores["intra_repetition"] == pytest.approx((0 + 2 / 3 + 0) / 3)
    assert scores.by_sentence["intra_repetition"] == pytest.approx([0, 2 / 3])
    assert scores["repeated_4gram"] == 0.5
    assert scores["distinct_1"] == pytest.approx(9 / 14)
    assert scores["keyword_coverage"] is scores["bleu_1"] is scores["greedy_match"] is None


@pytest.mark.skipif(not DEV.exists(), reason="needs ROCStories")
def test_the_known_figures_of_the_human_stories(capsys):
    scores = scored(capsys, DEV)
    assert scores["stories"] == 9816
    assert scores["inter_repetition"] == pytest.approx(0.3284, abs=5e-5)
    assert scores["intra_repetition"] == pytest.approx(0.00297, abs=5e-6)
    assert scores["repeated_4gram"] == pytest.approx(0.075, abs=5e-4)


def test_prose_scores_as_its_tokenised_form(tmp_path, capsys):
    prose = "Mr. Lee couldn’t pay $4.50. “I cannot stay,” he said. Mr. Lee couldn’t pay… it's sad!"
    tokens = [
        "mr. lee could n't pay $ 4.50 .",
        "`` i can not stay , '' he said .",
        "mr. lee could n't pay ... it 's sad !",
    ]
    results = []
    for number, story in enumerate([prose, tokens, " ".join(tokens), " </s> ".join(tokens)]):
        path = tmp_path / f"{number}.jsonl"
        path.write_text(json.dumps({"title": "Debt", "story": story}))
        results.append(scored(capsys, path, "--references", tmp_path / "0.jsonl"))
        del results[-1]["differences"]  # These name the file.
    assert results[0]["intra_repetition"] > 0
    assert results[0]["bleu_4"] == pytest.approx(100)
    assert results[1:] == [results[0]] * 3


def test_bleu_matches_by_title_and_agrees_with_sacrebleu():
    stories = [Sample("A Cat", ["The cat sat on a mat."], ["cats"]), Sample("Lost", ["Gone."])]
    human = [
        Sample("Other", ["The cat sat on a mat."]),
        Sample("a cat", ["the cat sat down on the mat ."], ["cats"]),
        Sample("A cat!", ["it slept on a mat all day ."]),
    ]
    scores = score(stories, human)
    assert scores.stories_with_references == 1
    assert scores["bleu_1"] == pytest.approx(100 * math.exp(1 - 8 / 7))
    expected = sacrebleu.corpus_bleu([stories[0].text], [[human[1].text], [human[2].text]])
    assert scores["bleu_4"] == pytest.approx(expected.score)
    assert scores["storyline_bleu_1"] == pytest.approx(100)


def test_keyword_use_and_the_greedy_match(tmp_path):
    (tmp_path / "glove.txt").write_text("dog 1 0\n. . . 5 5\nwolf 3 4\nran 0 1\nrun -1 0\n")
    story = Sample("", ["A wolf howled.", "The dog ran."], ["dog", "run"])
    scores = score([story])
    assert (scores["keyword_coverage"], scores["keyword_in_story"]) == (0.5, 0.5)
    figures = greedy_match(partial(word_vectors, str(tmp_path / "glove.txt")), [story])
    assert figures["greedy_match"].value == pytest.approx((0.6 + 0) / 2)


def test_a_model_serves_as_embeddings(small_model):
    vectors = word_vectors(small_model, {"dog", "antidisestablishmentarianism"})
    alone = word_vectors(small_model, {"dog"})
    assert vectors["dog"] @ alone["dog"] == pytest.approx(1, abs=1e-4)


def test_systems_are_compared_at_equal_counts():
    def stories(titles):
        return [Sample(title, ["It was the same."]) for title in titles]

    shared = compare({"few": stories("bc"), "many": stories("abcd")}, stories("cbz"))
    apart = compare({"few": stories("xy"), "many": stories("abcd")})
    assert list(shared.scores) == ["few", "many", HUMAN]
    assert ("2 titles" in shared.basis, "first 2" in apart.basis) == (True, True)
    for scores in [*shared.scores.values(), *apart.scores.values()]:
        assert (scores.stories, scores["inter_repetition"]) == (2, 0.5)


def test_references_for_other_titles_are_refused(tmp_path, capsys):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"title,story\n{name},It rained.\n")
    assert main(["score", str(tmp_path / "a.csv"), f"--references={tmp_path}/b.csv"]) == 1
    assert "same titles" in capsys.readouterr().err
