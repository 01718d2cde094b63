"""Prose from a model that can only reply, and cannot be made to go on from half a sentence."""

import re
from collections.abc import Sequence

from planwrite.backends.notes import heading, with_notes
from planwrite.backends.prose import answers
from planwrite.backends.prose.revisions import spelled_out
from planwrite.story import ProseRequest
from planwrite.text.prose import word_count
from planwrite.text.sentences import one_line, sentence_spans

_LONGEST_SENTENCE = 600
_LETTERS_A_WORD = 10
_PREFACE = re.compile(r"\A[^\n]{0,80}:[ \t]*\n|\*+")


def material_and_ask(request: ProseRequest) -> tuple[str, str]:
    notes = heading(request.title, request.style) | {
        "Words never to use": ", ".join(request.style.avoid),
        "Earlier scenes": " ".join(request.summaries),
        "Remember": " ".join(request.reminders),
        "Story so far": f"{request.earlier}\n{request.lead_in}".strip(),
        "Passage": request.passage,
        "What comes afterwards": request.after,
        "What happens in this scene": request.part,
        "Word to use": request.keyword,
        "Already turned down": " | ".join(request.already_seen),
    }
    return with_notes(notes), _ask(request)


def longest(request: ProseRequest) -> int:
    """The characters after which a reply is cut off."""
    return _LONGEST_SENTENCE + _LETTERS_A_WORD * request.words_left + 3 * len(request.passage)


def answer_in(request: ProseRequest, reply: str) -> str:
    """As a `Composer` gives it, or "" if the reply has none."""
    text = answers.tidied(_PREFACE.sub("", reply)).strip()
    if request.passage:
        return answers.without_note(text)
    if request.kind == "complete":
        begun = _sentence_begun(request)
        if not text.casefold().startswith(begun.casefold()):
            return ""
        text = text[len(begun) :]
        text = text.lstrip() if request.lead_in[-1].isspace() else text
    elif request.lead_in[-1:].strip():
        text = f" {text}"
    kept = 0
    while end := answers.sentence_end(request.lead_in + text[:kept], text[kept:], is_final=True):
        if kept and word_count(text[: kept + end]) > request.words_left:
            break
        kept += end
    return text[:kept]


def best_first(request: ProseRequest, texts: Sequence[str]) -> list[str]:
    brief = answers.brief_for(request)
    fit = [text for text in dict.fromkeys(texts) if text and not brief.avoids(text)]
    if request.kind == "summarise":
        return list(map(one_line, fit))
    if request.kind == "revise":
        revisions = (text for text in fit if answers.is_revision(request, text))
        return sorted(revisions, key=lambda text: answers.faults_of_revision(request, text))
    return [text for text in fit if answers.is_new(request, text, ())]


def _ask(request: ProseRequest) -> str:
    if request.kind == "summarise":
        return "Sum up the passage in at most 50 words, with every fact that later scenes need."
    if request.kind == "revise":
        asked = spelled_out(request.passage, request.instruction)
        return f"{asked} The same things must happen, to the same people."
    if request.kind == "complete":
        return (
            "The story breaks off inside a sentence. Reply with that whole sentence, finished in "
            f"the same voice. It begins with exactly this: {_sentence_begun(request)}"
        )
    amount = f"about {request.words_left} words" if request.words else "one sentence"
    ending = "End the story." if request.ends_story else "Do not end the story."
    return (
        f"Write the next {amount} of the story, in the same voice, tense and person. "
        f"Each speaker gets a new paragraph. {ending}"
    )


def _sentence_begun(request: ProseRequest) -> str:
    start, end = [(0, 0), *sentence_spans(request.lead_in)][-1]
    return one_line(request.lead_in[start:end])
