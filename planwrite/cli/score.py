"""`planwrite score`: measure files of stories, and print a table or JSON."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from planwrite import settings
from planwrite.atomic import write_atomically
from planwrite.cli.papers import check_numbers
from planwrite.cli.story_options import add_map_option, mapped_columns
from planwrite.cli.study.common import records_named
from planwrite.errors import PlanWriteError
from planwrite.text.figures import FORMATS, figure_file

if TYPE_CHECKING:
    from planwrite.metrics.measures import Scores
    from planwrite.metrics.scoring import StorySets

_SENTENCES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("stories", nargs="*", type=Path, metavar="STORIES", help="several systems are compared")
    add("--references", type=Path, metavar="FILE", help="human stories for the same titles")
    add("--embeddings", metavar="FILE|MODEL", help="GloVe or a model, for the greedy match")
    add("--discourse", type=Path, metavar="FOLDER", help="tag relations with this corpus's tagger")
    add("--perplexity", action="store_true", help="of the references, under each checkpoint")
    add("--sense", action="store_true", help="ask the default model's critic about each story")
    add("--each", type=Path, metavar="FILE.csv", help="save a row for each story, in a new file")
    add("--study", metavar="NAME", help="or an archive: correlate each measure with its votes")
    add("--figures", type=Path, metavar="FOLDER", help="save the papers' figures in a new folder")
    add("--figure-format", choices=FORMATS, default="pdf", help="default: pdf")
    add("--words", type=int, metavar="N", help="cut every story at this many")
    add("--json", action="store_true", help="print the scores as JSON")
    add_map_option(parser)


def run(arguments: argparse.Namespace) -> None:
    """Measure sense, repetition, keyword use, BLEU, coherence and perplexity in stories."""
    from planwrite.generation.loaded_models import ModelSlot
    from planwrite.generation.unattended import load_with_progress
    from planwrite.metrics.comparison import comparison_as_json, further_tables, score_table
    from planwrite.metrics.scoring import StorySource, read_sets, score_files
    from planwrite.metrics.sense import Sense, csv_of_each
    from planwrite.papers.measures import PaperMeasures
    from planwrite.text.table import as_text

    check_numbers({} if arguments.words is None else {"words": arguments.words})
    paths = [*arguments.stories, *filter(None, [arguments.references])]
    sources = {
        p: StorySource(p, columns) for p, columns in mapped_columns(arguments.map, paths).items()
    }
    stories = [sources[path] for path in arguments.stories]
    for new in filter(None, (arguments.each, arguments.figures)):
        if new.exists():
            raise PlanWriteError(f"{new} exists already. Delete it, or choose another name.")
    rated = None
    if arguments.study:
        from planwrite.study.rated_stories import rated_stories

        rated = rated_stories(records_named(arguments.study))
    stories = stories or ([rated.source] if rated else [])
    sense = (
        Sense(lambda: load_with_progress(ModelSlot(), settings.default_model()))
        if arguments.sense
        else None
    )
    scoring = score_files(
        stories,
        sources.get(arguments.references),
        PaperMeasures(arguments.embeddings or "", arguments.discourse, arguments.perplexity),
        arguments.words,
        sense,
        rated,
    )
    if arguments.each:
        write_atomically(arguments.each, csv_of_each(stories, sense, arguments.words).encode())
    comparison = scoring.comparison
    if arguments.figures:
        sets = read_sets(stories, arguments.words)
        _save_figures(comparison.scores, sets, arguments.figures, arguments.figure_format)
    for said in [*scoring.skipped, *comparison.warnings]:
        print(said, file=sys.stderr)
    if arguments.json:
        print(json.dumps(comparison_as_json(comparison) | {"embeddings": arguments.embeddings}))
        return
    print(as_text(score_table(comparison)))
    for kind in ("inter", "intra"):
        print(f"\n{kind.capitalize()}-story repetition by sentence")
        for name, scores in comparison.scores.items():
            rates = scores.by_sentence[f"{kind}_repetition"][:_SENTENCES_SHOWN]
            print(f"  {name}:", *(f"{rate:.2%}" for rate in rates))
    for table in further_tables(comparison):
        print(f"\n{as_text(table)}")
    if scoring.methods:
        print("", *scoring.methods, sep="\n")


def _save_figures(scores: dict[str, "Scores"], sets: "StorySets", folder: Path, kind: str) -> None:
    from planwrite.metrics import charts
    from planwrite.papers.two_stage.measures import attention_map, has_attention_map

    figures = charts.figures(scores)
    for number, stories in enumerate(sets.systems.values(), 1):
        if has_attention_map(stories):
            figures[f"attention-{number}"] = charts.attention(attention_map(stories).weights)
    for name, chart in figures.items():
        write_atomically(path := folder / f"{name}.{kind}", figure_file(chart, kind))
        print(f"Saved {path}", file=sys.stderr)
