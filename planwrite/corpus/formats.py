"""Read a corpus as lists of sentences, from any of the forms in which it is passed around."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from planwrite.corpus import files
from planwrite.corpus.stories import TEXT_COLUMNS, text_columns
from planwrite.corpus.titles import TITLE_COLUMNS
from planwrite.errors import PlanWriteError
from planwrite.text.sentences import one_line, split_sentences
from planwrite.text.tokenised import detokenise, without_tags

MAX_STORY = 100_000
_PAIRED = (".wp_source", ".wp_target")
_LARGEST_PAIRED_FILE = 2_000_000_000
_TOKENISED = re.compile(r" [.!?](\s|$)")
_HIDDEN_END = re.compile(
    r'(?:(?<=[.!?])|(?<=\."))(?<!\b(?:mr|ms|dr|st)\.)(?<!\bmrs\.)(?<!\.\w\.)(?<!\.\.) (?="?\w)'
)


@dataclass(frozen=True)
class CorpusStory:
    where: str
    """Its file and line."""
    title: str
    sentences: list[str]
    storyline: list[str] = field(default_factory=list)
    system: str = ""
    side: str = ""
    """What its row's split column says."""
    model: str = ""
    outline: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Skipped:
    where: str
    reason: str

    def __str__(self) -> str:
        return f"Skipped {self.where}: {self.reason}."


@dataclass
class Corpus:
    stories: list[CorpusStory] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


class _BadRowError(Exception):
    pass


_Rows = Iterator[tuple[int, dict[str, Any]]]


def main_file(path: Path) -> Path:
    """Either file of a WritingPrompts pair stands for both."""
    return path.with_suffix(_PAIRED[1]) if path.suffix in _PAIRED else path


def read_corpus(source: files.Source) -> Corpus:
    """A story may lack a title. A row that cannot be used is skipped, with the reason."""
    corpus = Corpus()
    for number, values in _rows(source):
        where = f"line {number} of {source}"
        try:
            corpus.stories.append(_story(where, values))
        except _BadRowError as error:
            corpus.skipped.append(Skipped(where, str(error)))
    if not corpus.stories:
        reason = corpus.skipped[0] if corpus.skipped else "Put one on each row."
        raise PlanWriteError(f"{source} has no stories. {reason}")
    return corpus


def _rows(source: files.Source) -> _Rows:
    if isinstance(source, Path) and source.suffix in _PAIRED:
        return _paired(source)
    wanted = (*TITLE_COLUMNS, *TEXT_COLUMNS, "sentence1")
    if files.suffix(source) in files.WORKBOOKS:
        table = files.read_table(source, wanted, keep_faulty=True)
    else:
        text = files.read_text(source)
        if "<EOT>" in text[:MAX_STORY] and files.suffix(source) not in (".csv", *files.JSON):
            return _separated(text)
        table = files.parse_table(source, text, wanted, keep_faulty=True)
    if not (table and text_columns(table.labels)):
        raise PlanWriteError(
            f"{source} needs a story (or text) column, or sentence1, sentence2 and so on, "
            "beside a title (or prompt) column. Add them as a header."
        )
    return iter(table.records)


def _paired(path: Path) -> _Rows:
    prompts, stories = (
        files.read_text(path.with_suffix(suffix), _LARGEST_PAIRED_FILE).rstrip().split("\n")
        for suffix in _PAIRED
    )
    if len(prompts) != len(stories):
        raise PlanWriteError(
            f"{path.with_suffix(_PAIRED[0])} has {len(prompts):,} prompts for {len(stories):,} "
            "stories. The two files must have the same number of lines."
        )
    for number, (prompt, story) in enumerate(zip(prompts, stories, strict=True), 1):
        if prompt.strip() or story.strip():
            yield number, {"title": prompt, "story": story}


def _separated(text: str) -> _Rows:
    """`title <EOT> keywords <EOL> </s> sentence </s> sentence`. Its keywords are not ours."""
    for number, line in enumerate(text.split("\n"), 1):
        title, mark, rest = line.partition("<EOT>")
        if mark:
            yield number, {"title": title, "story": rest.rpartition("<EOL>")[2]}
        elif line.strip():
            yield number, {files.FAULT: "it has no <EOT> after its title"}


def _story(where: str, values: dict[str, Any]) -> CorpusStory:
    if files.FAULT in values:
        raise _BadRowError(values[files.FAULT])
    title = next((values[name] for name in TITLE_COLUMNS if name in values), None) or ""
    cells = [values[column] or "" for column in text_columns(values)]
    storyline = values.get("storyline") or []
    if isinstance(storyline, str):
        storyline = re.split(r"[,;→]|->", storyline)
    if type(title) not in (str, int) or not _is_texts(storyline):
        raise _BadRowError("its title or storyline is not text")
    system, side, model = (str(values.get(name) or "") for name in ("system", "split", "model"))
    return CorpusStory(
        where,
        one_line(without_tags(str(title).replace("<newline>", " "))),
        _sentences(cells),
        [one_line(keyword) for keyword in storyline],
        one_line(system),
        one_line(side),
        model,
        _outline(values.get("outline")),
    )


def _outline(cell: Any) -> list[str]:
    if isinstance(cell, str):
        return split_sentences(cell)
    return [one_line(part) for part in cell] if _is_texts(cell) else []


def _sentences(cells: list[Any]) -> list[str]:
    is_prose = len(cells) == 1 and isinstance(cells[0], str)
    parts = cells[0] if len(cells) == 1 and not is_prose else cells
    if not _is_texts(parts):
        raise _BadRowError("its story is not text")
    if sum(map(len, parts)) > MAX_STORY:
        raise _BadRowError(f"its story is longer than {MAX_STORY:,} characters")
    sentences = [one_line(part) for part in (_split(parts[0]) if is_prose else parts)]
    if not any(map(str.isalnum, "".join(sentences))):
        raise _BadRowError("it has no story")
    return list(filter(None, sentences))


def _split(prose: str) -> list[str]:
    if "</s>" in prose:
        return prose.split("</s>")
    paragraphs = re.split(r"<newline>|\n\s*\n", prose)
    if _TOKENISED.search(prose):
        paragraphs = list(map(detokenise, paragraphs))
    if prose.islower():  # The splitter takes a full stop before a small letter for no end.
        return [part for text in paragraphs for part in _HIDDEN_END.split(one_line(text))]
    return split_sentences("\n\n".join(paragraphs))


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
