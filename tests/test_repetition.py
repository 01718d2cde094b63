import csv
from pathlib import Path

import pytest

from planwrite.evaluation.repetition import inter_story, intra_story, with_repeated_4gram

DEV = Path(__file__).parents[2] / "shared/data/rocstories/dev.csv"


def test_a_case_worked_by_hand():
    # Eight trigrams, of which "tom did n't" and "did n't go" come twice.
    stories = [["Tom didn't go.", "tom did n't go far"], ["We sat down."]]
    assert inter_story(stories) == pytest.approx(2 / 8)
    assert intra_story(stories) == pytest.approx((0 + 2 / 3 + 0) / 3)
    assert with_repeated_4gram(stories) == 0.5


@pytest.mark.skipif(not DEV.exists(), reason="needs ROCStories")
def test_the_known_figures_of_the_human_stories():
    stories = [row[2:] for row in csv.reader(DEV.read_text("utf-8").splitlines()[1:])]
    assert inter_story(stories) == pytest.approx(0.3284, abs=5e-5)
    assert intra_story(stories) == pytest.approx(0.00297, abs=5e-6)
    assert with_repeated_4gram(stories) == pytest.approx(0.075, abs=5e-4)
