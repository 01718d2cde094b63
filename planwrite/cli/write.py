"""`planwrite write`: write one story, or one for each title in a file."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from planwrite import settings
from planwrite.errors import PlanWriteError
from planwrite.story import DEFAULT_CREATIVITY, SCHEMAS

if TYPE_CHECKING:
    from planwrite.drafts.draft import Draft
    from planwrite.drafts.starting import Plan
    from planwrite.generation.unattended import Commission


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("title", nargs="?", metavar="TITLE", help="a title or a longer prompt")
    source.add_argument("--titles", type=Path, metavar="FILE", help="text, table or JSON Lines")
    parser.add_argument("--out", type=Path, metavar="STORIES.jsonl", help="add to this file")
    parser.add_argument("--schema", choices=SCHEMAS, help="default: a checkpoint's, or static")
    parser.add_argument("--storyline", metavar='"a, b, c"', help="one keyword for each sentence")
    parser.add_argument("--outline", metavar="TEXT", help="a few sentences that tell the plot")
    parser.add_argument("--sentences", type=int, metavar="N", help="1 to 50")
    parser.add_argument("--words", type=int, metavar="N", help="20 to 20,000, for a longer story")
    parser.add_argument("--tone", default="", metavar="TEXT", help="a tone or a genre")
    parser.add_argument("--characters", default="", metavar='"Ana, a vet; Bo"')
    parser.add_argument("--avoid", default="", metavar='"a, b"', help="words never to use")
    parser.add_argument(
        "--model", metavar="NAME|FOLDER", help="or server:NAME, or a plug-in as MODULE:NAME"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="default: a random one")
    parser.add_argument("--creativity", type=float, default=DEFAULT_CREATIVITY, help="0 to 1")
    parser.add_argument(
        "--unconstrained",
        action="store_true",
        help="for a checkpoint: sample without PlanWrite's rules",
    )
    parser.add_argument(
        "--allow-repeats", action="store_true", help="let a checkpoint's storyline repeat a word"
    )
    parser.add_argument(
        "--true-outline",
        type=int,
        choices=[0, 50, 100],
        help="for two-stage: plain samples, given this percentage of each --titles story's outline",
    )
    parser.add_argument("--json", action="store_true", help="print the story as JSON")


def run(arguments: argparse.Namespace) -> None:
    """Write a story for a title, or one for each title in a file."""
    if arguments.true_outline is not None and (not arguments.titles or arguments.outline):
        raise PlanWriteError(
            "--true-outline takes outlines from human stories. Give those with --titles, "
            "and no --outline."
        )
    if arguments.titles and not arguments.out:
        raise PlanWriteError("--titles needs a file for the stories. Add --out STORIES.jsonl.")
    # Built even with --titles, so that a bad option is not reported as a bad line of the file.
    draft = _draft(arguments, "Any" if arguments.titles else arguments.title)
    how = _how_to_write(arguments, draft.model)
    notice = "" if arguments.model else settings.smaller_model_notice()
    _tell(*filter(None, [notice, how.ignored_settings(draft)]))
    if arguments.out:
        _write_file(arguments, _drafts(arguments) if arguments.titles else [draft], how)
    else:
        _print_story(draft, how, as_json=arguments.json)


def _how_to_write(arguments: argparse.Namespace, model: str) -> "Commission":
    from planwrite.generation.unattended import Commission

    is_plain = arguments.unconstrained or arguments.true_outline is not None
    if not (is_plain or arguments.allow_repeats):
        return Commission()
    from planwrite.papers.ablations import AblatedCommission

    share = arguments.true_outline or 0
    return AblatedCommission(
        model, not is_plain, not arguments.allow_repeats, share, arguments.sentences
    )


def _print_story(draft: "Draft", how: "Commission", *, as_json: bool) -> None:
    from tqdm import tqdm

    from planwrite.drafts.length import words_in
    from planwrite.generation.loaded_models import ModelSlot
    from planwrite.generation.unattended import load_with_progress, missed_keywords

    # A story in words takes minutes, so its progress shows even in a log.
    total, hidden = (draft.words, False) if draft.words else (len(draft.slots), None)
    with tqdm(total=total, desc="Loading", leave=False, disable=hidden) as bar:
        writer = load_with_progress(ModelSlot(), draft.model)
        bar.set_description("Writing")
        bar.reset()

        def advance() -> None:
            bar.update(words_in(*draft.beats) - bar.n if draft.words else 1)

        with how.writing([draft], writer, advance) as stories:
            story = next(stories)
    _tell(*missed_keywords(story))
    if as_json:
        print(json.dumps(story.to_dict()))
        return
    plan = " → ".join(story.storyline) or "\n".join(f"- {part}" for part in story.outline)
    print(*filter(None, [story.title, plan, *story.paragraphs]), sep="\n\n")
    _tell(f"Written by {writer.name} on {writer.device}, seed {story.seed}.")


def _write_file(arguments: argparse.Namespace, drafts: list["Draft"], how: "Commission") -> None:
    from planwrite.generation.story_file import fill_story_file
    from planwrite.generation.unattended import missed_keywords

    written = fill_story_file(
        arguments.out, drafts, how, arguments.seed, lambda story: _tell(*missed_keywords(story))
    )
    _tell(f"{arguments.out} is complete: {written} written now, {len(drafts)} in all.")


def _drafts(arguments: argparse.Namespace) -> list["Draft"]:
    from planwrite.drafts.starting import plans_of
    from planwrite.files.titles import read_titles

    if arguments.true_outline is None:
        rows = read_titles(arguments.titles)
    else:
        from planwrite.papers.ablations import true_outlines

        rows = true_outlines(arguments.titles, arguments.model, arguments.true_outline)
    drafts = []
    for row in rows:
        plans = plans_of(row, arguments.schema, arguments.model)
        try:
            drafts.append(_draft(arguments, row.title, *plans))
        except PlanWriteError as error:
            raise PlanWriteError(f"Line {row.line} of {arguments.titles}: {error}") from error
    return drafts


def _draft(
    arguments: argparse.Namespace, title: str, storyline: "Plan" = None, outline: "Plan" = None
) -> "Draft":
    from planwrite.drafts.starting import new_draft, new_style

    if not (storyline or outline):
        storyline, outline = arguments.storyline, arguments.outline
    return new_draft(
        title,
        arguments.schema,
        storyline=storyline,
        outline=outline,
        sentences=arguments.sentences,
        words=arguments.words,
        seed=arguments.seed,
        creativity=arguments.creativity,
        model=arguments.model or settings.default_model(),
        style=new_style(arguments.tone, arguments.characters, arguments.avoid),
    )


def _tell(*messages: str) -> None:
    for message in messages:
        print(message, file=sys.stderr)
