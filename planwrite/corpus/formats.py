"""Read a corpus as lists of sentences, from any of the forms in which it is passed around."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from planwrite.corpus import files
from planwrite.corpus.stories import HEADER_NAMES, story_columns, text_cells, text_columns
from planwrite.corpus.titles import title_cell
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


class Where(NamedTuple):
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"line {self.line} of {self.file}"


@dataclass(frozen=True)
class CorpusStory:
    where: Where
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
    where: Where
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
    spellings: dict[str, str] = {}
    for number, values in _rows(source):
        where = Where(str(source), number)
        try:
            story = _story(where, values)
        except _BadRowError as error:
            corpus.skipped.append(Skipped(where, str(error)))
        else:
            system = spellings.setdefault(story.system.casefold(), story.system)
            corpus.stories.append(replace(story, system=system))
    if not corpus.stories:
        reason = corpus.skipped[0] if corpus.skipped else "Put one on each row."
        raise PlanWriteError(f"{source} has no stories. {reason}")
    return corpus


def _rows(source: files.Source) -> _Rows:
    if isinstance(source, Path) and source.suffix in _PAIRED:
        return _paired(source)
    if files.suffix(source) in files.WORKBOOKS:
        table = files.read_table(source, HEADER_NAMES)
    else:
        text = files.read_text(source)
        may_be_separated = files.suffix(source) != ".csv" and not files.is_json(source, text)
        if may_be_separated and "<EOT>" in text[:MAX_STORY]:
            return _separated(text)
        table = files.parse_table(source, text, HEADER_NAMES)
    if not (table and text_columns(table.labels)):
        raise PlanWriteError(
            f"{source} needs a story (or text) column, or sentence1, sentence2 and so on, "
            "beside a title (or prompt) column. Add them as a header."
        )
    return iter(table.rows([*story_columns(table), "split"]))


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
        title, mark, rest = "\t".join(map(_unquoted, line.split("\t"))).partition("<EOT>")
        if not mark:
            if not files.is_blank(line):
                yield number, {files.FAULT: "has no <EOT> after its title"}
        elif re.search("<EOL>|</s>|[.!?]", rest):
            yield number, {"title": title, "story": rest.rpartition("<EOL>")[2]}
        else:
            yield number, {files.FAULT: "has keywords, but no <EOL> and story"}


def _unquoted(cell: str) -> str:
    """A spreadsheet takes the tabs between keywords for columns, and may quote each."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _story(where: Where, values: dict[str, Any]) -> CorpusStory:
    if files.FAULT in values:
        raise _BadRowError(f"it {values[files.FAULT]}")
    title = title_cell(values) or ""
    storyline = values.get("storyline") or []
    if isinstance(storyline, str):
        storyline = re.split(r"[,;→]|->", storyline)
    if type(title) not in (str, int) or not _is_texts(storyline):
        raise _BadRowError("its title or storyline is not text")
    system, side, model = (str(values.get(name) or "") for name in ("system", "split", "model"))
    return CorpusStory(
        where,
        one_line(without_tags(str(title).replace("<newline>", " "))),
        _sentences(text_cells(values)),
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
