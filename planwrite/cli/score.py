"""Measure repetition, keyword use, BLEU, coherence and perplexity in a set of stories."""

import argparse
import json
import sys
from functools import partial
from pathlib import Path

from planwrite.cli.train import check_numbers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("stories", nargs="+", type=Path, metavar="STORIES", help="several systems are compared")
    add("--references", type=Path, metavar="FILE", help="human stories for the same titles")
    add("--embeddings", metavar="FILE|MODEL", help="GloVe or a model, for the greedy match")
    add("--discourse", type=Path, metavar="FOLDER", help="tag relations with this corpus's tagger")
    add("--perplexity", action="store_true", help="of the references, under each checkpoint")
    add("--words", type=int, metavar="N", help="cut every story at this many")
    add("--json", action="store_true", help="print the scores as JSON")


def run(arguments: argparse.Namespace) -> None:
    from planwrite.evaluation.layout import as_text
    from planwrite.evaluation.story_comparison import (
        MEASURES,
        check_references,
        compare,
        score_table,
    )
    from planwrite.evaluation.story_scores import score
    from planwrite.models.word_vectors import word_vectors
    from planwrite.study.story_measures import chosen_measures, read_references
    from planwrite.study.story_sets import read_sets

    check_numbers({} if arguments.words is None else {"words": arguments.words})
    sets = read_sets(arguments.stories, arguments.words)
    references = [arguments.references] if arguments.references else []
    human, note = read_references(references, sets, arguments.words)
    for row in filter(None, [*sets.skipped, *human.skipped, note]):
        print(row, file=sys.stderr)
    embed = partial(word_vectors, arguments.embeddings) if arguments.embeddings else None
    measures = chosen_measures(
        sets.systems, human.stories, arguments.discourse, perplexity=arguments.perplexity
    )
    are_several = len(sets.systems) > 1
    whole = score(sets.stories, human.stories, embed, () if are_several else measures)
    whole["embeddings"] = arguments.embeddings
    if arguments.references:
        check_references(whole, arguments.references)
        if unmatched := whole["stories"] - whole["stories_with_references"]:
            print(f"BLEU leaves out {unmatched:,} with no reference.", file=sys.stderr)
    comparison = compare(sets.systems, human.stories, embed, measures) if are_several else None
    if arguments.json:
        unmeasured = dict.fromkeys(MEASURES)
        each = {n: unmeasured | own for n, own in comparison.scores.items()} if comparison else {}
        print(json.dumps(unmeasured | whole | ({"systems": each} if each else {})))
        return
    if comparison:
        print(as_text(score_table(comparison.basis, comparison.scores)))
    else:
        print(as_text(score_table("All stories", dict.fromkeys(sets.systems, whole))))
        for kind in ("inter", "intra"):
            rates = (f"{rate:.2%}" for rate in whole[f"{kind}_repetition_by_sentence"][:10])
            print(f"{kind.capitalize()}-story repetition by sentence:", *rates)
    for label, key in {"BLEU": "bleu_signature", "Embeddings": "embeddings"}.items():
        if whole[key]:
            print(f"{label}: {whole[key]}")
