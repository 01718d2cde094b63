"""A request for prose, in the words in which a model is asked."""

from dataclasses import dataclass

from planwrite.backends.imagining.task import Exchange
from planwrite.backends.notes import heading, with_notes
from planwrite.backends.prose.revisions import examples_for, spelled_out
from planwrite.story import ProseRequest

_WRITING = (
    "You are the author of a story. You write plainly and concretely, in the same voice, tense and "
    "person from the first page to the last. You tell what people do, see and say, one thing after "
    "another. Speech is short, with a bare tag such as 'she said', and each speaker gets a new "
    "paragraph. You do not name feelings, or describe voices, eyes and faces. You never contradict "
    "the notes or anything that has happened, and you never explain what the story means."
)
_REVISING = (
    "You are a careful editor of fiction. You rewrite a passage as the author asks. The same "
    "things happen, to the same people, in the same order, told by the same narrator. You add no "
    "events and leave none out. You reply with the new passage alone, and no note."
)
_SUMMARISING = (
    "You keep the record of a story. You sum up a scene in two or three short sentences: who is "
    "there, what happens, and every fact about a person or thing that a later scene could get "
    "wrong. You use names, and add nothing."
)


@dataclass(frozen=True)
class Conversation:
    instruction: str
    exchanges: list[Exchange]
    """The last answer is the one to go on with."""


def conversation(request: ProseRequest) -> Conversation:
    if request.kind == "summarise":
        asked = f"Scene:\n{_spaced(request.passage)}\n\nSum it up in at most 50 words."
        return Conversation(_SUMMARISING, [(asked, "")])
    if request.kind == "revise":
        shown = examples_for(request.instruction)
        examples = [(_revision(old, how), _spaced(new)) for old, how, new in shown]
        asked = _revision(request.passage, request.instruction, request.keyword)
        return Conversation(_REVISING, [*examples, (asked, request.lead_in)])
    # What changes from one request to the next stands last, so that the cache stays good.
    notes = heading(request.title, request.style) | {"Earlier": " ".join(request.summaries)}
    exchanges = []
    if request.earlier:
        exchanges.append((with_notes(notes, "Write the story."), _spaced(request.earlier)))
        notes = {}
    notes |= {"Remember": " ".join(request.reminders), "It must lead up to": request.after}
    asked = with_notes(notes, _going_on(request))
    return Conversation(_WRITING, [*exchanges, (asked, _spaced(request.lead_in))])


def _revision(passage: str, instruction: str, keyword: str = "") -> str:
    asked = spelled_out(passage, instruction)
    asked += f' Keep the word "{keyword}".' if keyword else ""
    return f"Passage:\n{_spaced(passage)}\n\n{asked}"


def _going_on(request: ProseRequest) -> str:
    if not (request.part and request.words):
        asks = ["Go on with the story." if request.earlier else "Write the story."]
        asks += [f"In this scene: {request.part}"] * bool(request.part)
        asks += [f'The next sentence must use the word "{request.keyword}".'] * bool(
            request.keyword
        )
        asks += [f"Use about {request.words} words."] * request.ends_story
        return " ".join(asks)
    which = "last" if request.ends_story else "next" if request.earlier else "first"
    asks = [f"Write the {which} scene, in about {request.words} words: {request.part}"]
    asks.append("Tell only that, slowly, moment by moment, in one place, and with nobody else.")
    asks += [f"Do not tell yet what the scene after it will: {request.next_part}"] * bool(
        request.next_part
    )
    return " ".join(asks)


def _spaced(text: str) -> str:
    """Models are used to an empty line between paragraphs."""
    return text.replace("\n", "\n\n")
