"""What writers commonly ask of a revision, spelled out, with model-written examples.

A small model takes "tenser" for "terser", and cannot work out half of a length. Given a whole
passage, it may drop events or quote the narration, so some kinds go a sentence at a time.
"""

import re
from dataclasses import dataclass

from planwrite.text.prose import word_count

Example = tuple[str, str, str]
"""A passage, an instruction and the revision."""


@dataclass(frozen=True)
class Kind:
    pattern: str
    name: str
    advice: str
    examples: tuple[tuple[str, str], ...]
    """Texts, each with its revision."""
    growth: float = 1
    """How much longer a good revision tends to be."""
    applies_to: str = r"(?:\S+\s+){3}"
    """A pattern for the sentences to revise one by one. With none, the passage goes whole."""


_REPORT = (
    r"(?i)^([^\"“]*?\b(?:told|tells|asked|asks|said|says|explained|replied|answered|begged|warned"
    r"|admitted|promised|insisted|suggested|ordered|shouted|whispered|complained|confessed)"
    r"(?: (?:to )?(?:him|her|me|them|us|the \w+|(?-i:[A-Z][a-z]+)))?) [^\"“]+$"
)
DIALOGUE = Kind(
    "dialog|speech|conversation",
    "as dialogue",
    "Give the very words that were spoken, in quotation marks.",
    (
        (
            "Ottilie asked the clerk whether the parcel had come, and he told her "
            "that it was lost.",
            'Ottilie asked the clerk, "Has the parcel come?"\n"It\'s lost," he told her.',
        ),
        ("I told him to leave me alone.", 'I told him, "Leave me alone."'),
        (
            "They warned me that I should stay indoors, because they knew what I had done.",
            'They warned me, "You should stay indoors. We know what you did."',
        ),
        (
            "He asked her to drive, in the rain that she hated.",
            'He asked her, "Will you drive?" It was raining, and she hated that.',
        ),
        (
            "I asked her why, but she only said that those were the rules.",
            'I asked her, "Why?"\n"Those are the rules," was all she said.',
        ),
    ),
    applies_to=_REPORT,
)
_SHORTER = Kind(
    "half|short|brief|concise|tight|trim|condense|fewer words",
    "half as long",
    "Keep what each person does, in order and in whole sentences. Drop the details.",
    (
        (
            "When Imke finally got to the station, rather out of breath after running the whole "
            "way, she found that the last train had already left. The platform was "
            "quite empty. She "
            "sat down on her suitcase and began to cry.",
            "When Imke reached the station, the last train had left. She sat on her "
            "suitcase and cried.",
        ),
        (
            "I was drying the dishes when my sister came in with a letter from the bank. What did "
            "they want now? I put down the cloth, wiped my hands, and opened it very slowly.",
            "My sister came in with a letter from the bank. What now? I opened it slowly.",
        ),
    ),
    applies_to="",
)
_TENSER = Kind(
    r"tenser|more tense|tension|suspense|urgent|scar",
    "tenser",
    "Make it urgent and uneasy, with short beats and sharp verbs. Nothing new happens.",
    (
        (
            "Corwin went down to the cellar and looked for the fuse.",
            "Corwin crept down to the cellar. Heart hammering, he groped for the fuse.",
        ),
        (
            "I was drying the dishes when my sister came in with the letter.",
            "I was drying the dishes when my sister burst in. The letter. My stomach dropped.",
        ),
        (
            "Nobody has been seen at the mill for years, as far as we know.",
            "Nobody has been seen at the mill. Not for years. As far as we know.",
        ),
        (
            "She waited by the phone until six.",
            "She stood rigid by the phone, hardly breathing, until six.",
        ),
    ),
    1.3,
)
_SIMPLER = Kind(
    "simpl|plain|easi",
    "simpler",
    "Say the same thing in short sentences and everyday words.",
    (
        (
            "Having exhausted every conceivable excuse, Imke reluctantly consented to "
            "accompany her aunt.",
            "Imke ran out of excuses. So she agreed to go with her aunt.",
        ),
        (
            "I could only observe as the vessel receded, its lights diminishing in the gloom.",
            "I could only watch the ship go. Its lights grew small in the dark.",
        ),
        ("Did he not comprehend what was at stake?", "Didn't he know what could be lost?"),
    ),
    0.85,
)
_VIVID = Kind(
    "vivid|descripti|detail|sensory",
    "more vivid",
    "Keep every sentence. Use exact verbs, and add what can be seen, heard or felt there.",
    (
        (
            "I was drying the dishes when my sister came in with the letter. I put down the cloth.",
            "I was drying the warm, dripping dishes when my sister swept in with the stiff white "
            "letter. I dropped the damp cloth.",
        ),
        (
            "Corwin walked up the hill to the church. He thought about the house where he grew up.",
            "Corwin trudged up the muddy hill to the squat grey church. He thought "
            "about the narrow "
            "brick house where he grew up, with its smell of coal and apples.",
        ),
    ),
    1.4,
    applies_to="",
)
_KINDS = (DIALOGUE, _SHORTER, _TENSER, _SIMPLER, _VIVID)
_OTHER_EXAMPLES = (
    (
        "Corwin went down to the cellar to look at the fuse. It was dark there, and he heard "
        "something move behind the shelves.",
        "in the present tense",
        "Corwin goes down to the cellar to look at the fuse. It is dark there, and he hears "
        "something move behind the shelves.",
    ),
    (
        'My sister came in with the letter. "It\'s from the bank," she said, and I opened it.',
        "make her sound angry",
        'My sister stormed in with the letter. "It\'s from the bank," she snapped, '
        "and I opened it.",
    ),
)
_SHARES = {
    "half": 0.5,
    "twice|double": 2.0,
    _SHORTER.pattern: 0.65,
    "longer|expand|more words": 1.5,
}
_LONGEST_PLAIN_ASK = 5


def kind_of(instruction: str) -> Kind | None:
    """Only of an instruction that asks for nothing else."""
    is_particular = re.search(r"\b(less|no|not|without|remove|and|but)\b|\d", instruction, re.I)
    if is_particular or word_count(instruction) > _LONGEST_PLAIN_ASK:
        return None
    return next((k for k in _KINDS if re.search(rf"\b({k.pattern})", instruction, re.I)), None)


def opening_of(sentence: str, kind: Kind) -> str:
    """The words that its revision must begin with. Left alone, a model swaps the speakers."""
    report = kind is DIALOGUE and re.search(_REPORT, sentence)
    return re.sub(r"told$", "said", report[1]) + "," if report else ""


def spelled_out(passage: str, instruction: str) -> str:
    length = wanted_length(passage, instruction)
    size = f", in {length} words" if length else ""
    advice = f" {kind.advice}" if (kind := kind_of(instruction)) else ""
    return f"Rewrite the passage: {instruction.rstrip('.')}{size}.{advice}"


def examples_for(instruction: str) -> tuple[Example, ...]:
    if kind := kind_of(instruction):
        return tuple((old, kind.name, new) for old, new in kind.examples)
    return _OTHER_EXAMPLES


def wanted_length(passage: str, instruction: str) -> int | None:
    """In words, if the instruction is about the length of the whole."""
    if stated := re.search(r"(\d{1,3}) words", instruction):
        return int(stated[1]) or None
    about_whole = (rf"\b(?:{words})\w*+(?! sentences| words)" for words in _SHARES)
    asked = (re.search(pattern, instruction, re.IGNORECASE) for pattern in about_whole)
    share = next((s for found, s in zip(asked, _SHARES.values(), strict=True) if found), 0)
    return max(1, round(share * word_count(passage))) if share else None
