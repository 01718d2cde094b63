"""The outlines of human stories, found as they were for a checkpoint's training."""

from pathlib import Path

from planwrite.corpus.formats import read_corpus
from planwrite.corpus.titles import TitleRow
from planwrite.errors import PlanWriteError
from planwrite.text.outlines import extract_outline
from planwrite.text.prose import as_running_prose, cut
from planwrite.text.tokenised import title_key
from planwrite.writing.model_traits import checkpoint_of


def true_outlines(path: Path, model: str) -> list[TitleRow]:
    """Of the first story for each title, which is the one that scoring compares with."""
    checkpoint = checkpoint_of(model)
    if not (checkpoint and (spec := checkpoint.subword) and spec.outline):
        raise PlanWriteError("--true-outline needs a two-stage checkpoint. Name one with --model.")
    try:
        stories = read_corpus(path).stories
    except PlanWriteError as error:
        raise PlanWriteError(
            f"--true-outline needs human stories, such as a corpus's test.jsonl. {error}"
        ) from error
    rows: dict[str, TitleRow] = {}
    for story in stories:
        if story.title and title_key(story.title) not in rows:
            told = cut(as_running_prose(story.sentences), spec.most_words)
            outline = extract_outline(spec.outline, told)
            rows[title_key(story.title)] = TitleRow(story.where.line, story.title, outline=outline)
    if not rows:
        raise PlanWriteError(f"{path} has no titles. Add a title (or prompt) column.")
    return list(rows.values())
