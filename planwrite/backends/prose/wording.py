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
    "You keep the record of a story. You sum up a scene in a few short sentences. First come any "
    "lasting facts about people and places that a later scene could get wrong, and then what "
    "happens. You use names, and add nothing."
)
_SUMMARY = (
    "Corwin parked behind the bakery and carried the flour in. The radio was on. He had lost two "
    "fingers in the navy, and the sacks were hard to grip. Imke was late again. She "
    "came in at six, "
    "shook out her umbrella, and told him that she was leaving. He went on kneading.",
    "Corwin lost two fingers in the navy. At the bakery, Imke tells Corwin that she is leaving.",
)
"""A model-written example."""


@dataclass(frozen=True)
class Conversation:
    instruction: str
    exchanges: list[Exchange]
    """The last answer is the one to go on with."""
    examples: int = 0
    """How many of the first exchanges hold nothing of the writer's."""


def conversation(request: ProseRequest) -> Conversation:
    if request.kind == "summarise":
        scenes = (_SUMMARY, (_spaced(request.passage), ""))
        asks = [
            (f"Scene:\n{scene}\n\nSum it up in at most 50 words.", own) for scene, own in scenes
        ]
        return Conversation(_SUMMARISING, asks, 1)
    if request.kind == "revise":
        shown = examples_for(request.instruction)
        examples = [(_revision(old, how), _spaced(new)) for old, how, new in shown]
        asked = _revision(request.passage, request.instruction, request.keyword)
        return Conversation(_REVISING, [*examples, (asked, request.lead_in)], len(examples))
    # What changes from one request to the next stands last, so that the cache stays good.
    notes = heading(request.title, request.style) | {"Earlier": " ".join(request.summaries)}
    exchanges = []
    if request.earlier:
        exchanges.append((with_notes(notes, "Write the story."), _spaced(request.earlier)))
        notes = {}
    asked = with_notes(notes | {"It must lead up to": request.after}, _going_on(request))
    if request.reminders:
        facts = "".join(f"\n- {fact}" for fact in request.reminders)
        asked += f"\nThese things are true, and what happens next must follow from them:{facts}"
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
