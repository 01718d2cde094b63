import json
import shutil

import pytest
from support.toy_corpus import story_for

from planwrite.cli import main
from planwrite.drafts.importing import pasted_draft
from planwrite.papers.prepared_corpus import Prepared
from planwrite.papers.two_stage.labels import LabelCache, Labels
from planwrite.papers.two_stage.request import SUBWORD_PRESETS
from planwrite.text.outlines import extract_outline, scenes
from planwrite.text.prose import as_running_prose, cut

STORY = [
    "Rain fell all night.",
    "The keeper lit the lamp and watched the ship.",
    "A gull slept.",
    "The keeper was tired.",
    "His lamp was old.",
    "Tea went cold.",
    "The ship struck the rocks and lost its cargo.",
    "The rocks were sharp.",
    "The cargo floated.",
    "Morning came.",
]


def test_an_abstract_is_the_central_three_tenths_in_order():
    abstract = extract_outline("abstract", STORY)
    assert len(abstract) == 3
    assert {STORY[1], STORY[6]} < set(abstract)
    assert abstract == sorted(abstract, key=STORY.index)
    assert extract_outline("abstract", ["It was.", "So it was."]) == ["It was."]


def test_ten_keywords_come_in_order():
    keywords, text = extract_outline("keywords", STORY), " ".join(STORY)
    assert len(set(keywords)) == 10
    assert {"keeper lit", "ship struck"} < set(keywords)
    assert keywords == sorted(keywords, key=text.index)


@pytest.mark.parametrize("kind", ["abstract", "keywords"])
def test_a_pasted_story_keeps_every_sentence_under_its_outline(kind):
    draft = pasted_draft("Wreck", " ".join(STORY), kind)
    story = draft.to_story("")
    assert (story.schema, story.sentences) == ("outline", STORY)
    assert ", ".join(story.outline) == ", ".join(extract_outline(kind, STORY))
    assert not any(draft.is_stale(*slot) for slot in draft.slots)
    assert [scene for _, scene in scenes(kind, ["So it was."])] == [["So it was."]]


def test_tokenised_stories_become_prose_and_are_cut_at_a_sentence():
    tokenised = ["`` I can not go .", "'' Bo said .", "He did n't , as you can notice ."]
    prose = as_running_prose(tokenised)
    assert " ".join(prose) == '"I cannot go." Bo said. He didn\'t, as you can notice.'
    assert as_running_prose(["tom did n't go .", "i did ."]) == ["Tom didn't go.", "I did."]
    assert cut(STORY, 15) == STORY[:2]
    assert cut(STORY, 2) == ["Rain fell"]


def test_only_a_large_corpus_is_cut_below_500_words():
    cpu = SUBWORD_PRESETS["cpu"]
    assert [cpu.most_words([900] * count) for count in (40, 1_000, 9_000)] == [500, 250, 100]
    assert SUBWORD_PRESETS["paper"].most_words([900] * 9_000) == 500


def test_labelling_goes_on_after_a_kill(tmp_path):
    path, stories, asked = tmp_path / "labels.jsonl", [["a"], ["bb"], ["ccc"]], []

    def label(some):
        asked.extend(some)
        return [len(story[0]) for story in some]

    LabelCache(path).get(stories[:2], label, "")
    path.write_bytes(path.read_bytes()[:-3])
    assert LabelCache(path).get(stories, label, "") == [1, 2, 3]
    assert LabelCache(path).get(stories[::-1], label, "") == [3, 2, 1]
    assert asked == [["a"], ["bb"], ["bb"], ["ccc"]]


def test_prepare_takes_the_users_books8_and_coreference(toy_corpus, tmp_path, capsys):
    folder = shutil.copytree(toy_corpus, tmp_path / "corpus", ignore=lambda *_: ["labels"])
    first = Prepared.open(folder).read("train")[0][0]
    words = " ".join(story_for(first.title)).split()
    marks = {0: "(7)", 2: "(7)"}
    conll = (f"d\t0\t{n}\t{word}\t{marks.get(n, '-')}" for n, word in enumerate(words))
    (tmp_path / "own.conll").write_text("\n".join(["#begin document (d)", *conll, "#end document"]))
    rows = [
        f"It was day {n}.\tThey {verb}.\t{marker}"
        for n in range(60)
        for verb, marker in (("sang", "and"), ("refused", "but"))
    ]
    (tmp_path / "books8.tsv").write_text("\n".join(rows))
    given = [f"--books8={tmp_path}/books8.tsv", f"--coreference={tmp_path}/own.conll"]
    source = str(toy_corpus.with_name("toy.csv"))
    assert main(["prepare", source, f"--out={folder}", "--labels=tiny", *given]) == 0
    said = capsys.readouterr().out
    assert "from your files for 1 of 240" in said
    assert "pairs from Books 8" in said
    report = json.loads(next(folder.glob("labels/tagger-*/report.json")).read_text())
    assert report["accuracy"] > report["majority_accuracy"]
    [[it, weather]] = Labels(folder, [first], 50).clusters()[0]
    assert [first.sentences[0][a:b] for a, b in (it, weather)] == [words[0], words[2]]
