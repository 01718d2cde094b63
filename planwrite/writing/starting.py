"""Make a new draft from a title and, if there is one, a plan or a pasted story."""

import re
import secrets
from collections.abc import Sequence
from typing import Literal

from planwrite.errors import PlanWriteError
from planwrite.models.subword.spec import Spec
from planwrite.story import DEFAULT_CREATIVITY, KEYWORD_SCHEMAS, SCHEMAS, Rules, Schema, Style
from planwrite.text import limits
from planwrite.text.outlines import ABSTRACT_SHARE, KEYWORDS, scenes
from planwrite.text.rake import extract_storyline
from planwrite.text.sentences import split_sentences
from planwrite.writing.draft import Beat, Draft, Sentence, Version
from planwrite.writing.model_traits import checkpoint_of

DEFAULT_SENTENCES = 5
SENTENCES_PER_OUTLINE_PART = 4
DEFAULT_OUTLINE_SENTENCES = DEFAULT_SENTENCES * SENTENCES_PER_OUTLINE_PART

PastedPlan = Literal["storyline", "abstract", "keywords"]
Plan = str | Sequence[str] | None


def random_seed() -> int:
    return secrets.randbelow(1_000_000)


def new_draft(
    title: str,
    schema: Schema | None = None,
    *,
    storyline: Plan = None,
    outline: Plan = None,
    sentences: int | None = None,
    seed: int | None = None,
    creativity: float = DEFAULT_CREATIVITY,
    model: str = "",
    style: Style = Style(),
    rules: Rules = Rules(),
) -> Draft:
    title = limits.check_title(title)
    seed = random_seed() if seed is None else seed
    limits.check_sampling(seed, creativity)
    keywords, parts = _keywords(storyline), _outline_parts(outline)
    model = limits.check_model_name(model)
    checkpoint = checkpoint_of(model)
    schema = schema or (checkpoint.schema if checkpoint else "outline" if parts else "static")
    if schema not in SCHEMAS:
        raise PlanWriteError(f"There is no schema {schema!r}. Use one of {', '.join(SCHEMAS)}.")
    if checkpoint:
        checkpoint.check_schema(schema)
        if (keywords and schema not in KEYWORD_SCHEMAS) or (parts and schema != "outline"):
            raise PlanWriteError(
                f"{checkpoint.folder} was trained for the {schema} schema, which follows no "
                f"{'outline' if parts else 'storyline'}. Leave it out, or choose another model."
            )
    elif rules != Rules():
        raise PlanWriteError("Only a checkpoint's rules can be turned off. Name one as the model.")
    if keywords and parts:
        raise PlanWriteError("A story has one plan. Give a storyline or an outline, not both.")
    if keywords and schema not in KEYWORD_SCHEMAS:
        raise PlanWriteError(f"The {schema} schema follows no storyline. Use static or dynamic.")
    if parts and schema != "outline":
        raise PlanWriteError(f"The {schema} schema follows no outline. Use the outline schema.")
    if sentences is not None:
        limits.check_length(sentences)
    spec = checkpoint.subword if checkpoint else None
    if spec and not rules.constrained and sentences:
        raise PlanWriteError("A plain sample ends where the model ends it. Leave out --sentences.")
    if schema == "outline":
        beats = _outline_beats(parts, sentences, spec)
    else:
        length = limits.check_length(len(keywords) or sentences or _usual_length(spec))
        beats = [Beat(keyword) for keyword in keywords or [""] * length]
    return Draft(title, schema, beats, seed, creativity, model, style, rules)


def pasted_draft(title: str, text: str, plan: PastedPlan = "storyline", model: str = "") -> Draft:
    sentences = split_sentences(limits.check_size(text, limits.MAX_PASTE, "story"))
    if not sentences:
        raise PlanWriteError("The story is empty. Paste at least one sentence.")
    limits.check_length(len(sentences))
    sentences = list(map(limits.check_sentence, sentences))
    checkpoint = checkpoint_of(model)
    if checkpoint and checkpoint.subword and checkpoint.subword.outline:
        plan = checkpoint.subword.outline
    schema = checkpoint.schema if checkpoint else "static" if plan == "storyline" else "outline"
    if plan != "storyline" and schema == "outline":
        parts = scenes(plan, sentences)
    else:
        parts = [(k, [s]) for k, s in zip(extract_storyline(sentences), sentences, strict=True)]
    beats = [
        Beat(cue, "sentence", [Sentence(Version(s, "person", cue)) for s in scene])
        for cue, scene in parts
    ]
    return Draft(limits.check_title(title), schema, beats, random_seed(), model=model)


def _usual_length(spec: Spec | None) -> int:
    return min(spec.usual_sentences, limits.MAX_SENTENCES) if spec else DEFAULT_SENTENCES


def _keywords(storyline: Plan) -> list[str]:
    if isinstance(storyline, str):
        storyline = re.split(r"[;\n→]|->|,(?!(?<=\d,)\d{3}\b)", storyline)
    return list(filter(None, map(limits.check_keyword, storyline or [])))


def _outline_parts(outline: Plan) -> list[str]:
    if isinstance(outline, str):
        limits.check_size(outline, limits.MAX_PASTE, "outline")
        lines = [re.sub(r"^\s*(\d{1,2}[.)]|[-*•])\s+", "", line) for line in outline.splitlines()]
        outline = split_sentences("\n\n".join(lines))
    return list(filter(None, map(limits.check_sentence, outline or [])))


def _outline_beats(parts: list[str], sentences: int | None, spec: Spec | None) -> list[Beat]:
    """A two-stage checkpoint's scenes are as long as those that it learned from."""
    if len(parts) > limits.MAX_SENTENCES:
        raise PlanWriteError(
            f"The outline has {len(parts)} sentences. Give at most {limits.MAX_SENTENCES}."
        )
    scene: float = SENTENCES_PER_OUTLINE_PART
    unplanned = DEFAULT_OUTLINE_SENTENCES
    if spec:
        unplanned = max(_usual_length(spec), 3)
        scene = max(1, unplanned / KEYWORDS) if spec.outline == "keywords" else 1 / ABSTRACT_SHARE
    usual = min(len(parts) * round(scene), limits.MAX_SENTENCES)
    total = limits.check_length(sentences or max(usual, len(parts)) or unplanned)
    if total < len(parts):
        raise PlanWriteError(
            f"The outline has {len(parts)} sentences and the story only {total}. "
            "Ask for a longer story, or shorten the outline."
        )
    parts = parts or [""] * min(total, max(3, round(total / scene)))
    each, extra = divmod(total, len(parts))
    return [
        Beat(part, sentences=[Sentence() for _ in range(each + (index < extra))])
        for index, part in enumerate(parts)
    ]
