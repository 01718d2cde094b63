"""What writers commonly ask of a revision, spelled out, with model-written examples.

A small model takes "tenser" for "terser", and cannot work out half of a length.
"""

import re
from dataclasses import dataclass

from planwrite.text.prose import word_count

Example = tuple[str, str, str]
"""A passage, an instruction and the revision."""


@dataclass(frozen=True)
class Kind:
    pattern: str
    advice: str
    examples: tuple[Example, ...]
    growth: float = 1
    """How much longer than its passage a good revision tends to be."""

    def is_asked_by(self, instruction: str) -> bool:
        is_negated = re.search(r"\b(less|no|not|without|remove)\b", instruction, re.IGNORECASE)
        return not is_negated and bool(re.search(rf"\b({self.pattern})", instruction, re.I))


_CELLAR = (
    "Corwin went down to the cellar to look at the fuse. It was dark there, and he heard something "
    "move behind the shelves."
)
_LETTER = (
    'I was drying the dishes when my sister came in with the letter. "It\'s from the bank," she '
    "said, and I put down the cloth and opened it."
)

DIALOGUE = Kind(
    "dialog|speech|conversation",
    "Whatever someone is said to say, ask or tell becomes their own words, in quotation marks. "
    "Keep the rest as narration.",
    (
        (
            "Ottilie asked the clerk whether the parcel had come, and he told her that it had gone "
            "to the wrong town. She sat down on the bench to think.",
            "as dialogue",
            '"Has the parcel come?" Ottilie asked the clerk.\n'
            '"It went to the wrong town," he said.\n'
            "She sat down on the bench to think.",
        ),
        (
            "My uncle told me to fetch the ladder, and I asked him why he couldn't do it. I was "
            "twelve, and I hated that farm. In the end I went.",
            "as dialogue",
            '"Fetch the ladder," my uncle told me.\n'
            '"Why can\'t you do it?" I asked.\n'
            "I was twelve, and I hated that farm. In the end I went.",
        ),
        (
            "The week before, the doctor had told her that she must rest, and she had promised to. "
            "Now she was up a ladder.",
            "as dialogue",
            '"You must rest," the doctor had told her, the week before.\n'
            '"I promise," she had said.\n'
            "Now she was up a ladder.",
        ),
    ),
)
_SHORTER = Kind(
    "half|short|brief|concise|tight|trim|condense|fewer words",
    "Keep each main event and speaker, and drop the details.",
    (
        (_CELLAR, "half as long", "Corwin went to the fuse. In the dark cellar, something moved."),
        (
            _LETTER,
            "half as long",
            'My sister brought in a letter. "From the bank," she said. I opened it.',
        ),
    ),
)
_TENSER = Kind(
    r"tenser|more tense|tension|suspense|urgent|scar",
    "Build suspense and unease, with short, urgent sentences, sharp verbs and the body's alarm. "
    "Keep every event and every line of speech.",
    (
        (
            _CELLAR,
            "tenser",
            "Corwin crept down to the cellar, feeling for the fuse. Blackness. He held his breath. "
            "Behind the shelves, something moved.",
        ),
        (
            _LETTER,
            "tenser",
            "I was drying the dishes when my sister burst in, gripping the letter. \"It's from the "
            'bank," she whispered. My stomach dropped. I let the cloth fall and tore it open.',
        ),
        (
            "Imke had worked at the library for six years, and she liked the quiet. On Tuesdays she "
            "locked up alone.",
            "tenser",
            "Six years Imke had worked at the library. She liked the quiet, she told herself, even "
            "when it pressed on her ears. But this was a Tuesday. On Tuesdays she locked up. Alone.",
        ),
    ),
    1.2,
)
_SIMPLER = Kind(
    "simpl|plain|easi",
    "Use short sentences and everyday words. Keep every event and every line of speech.",
    (
        (
            "Having exhausted every conceivable excuse, Imke reluctantly consented to accompany "
            'her aunt. "I shall regret this," she remarked.',
            "simpler",
            'Imke had run out of excuses. So she agreed to go with her aunt. "I\'ll be sorry," she said.',
        ),
    ),
)
_VIVID = Kind(
    "vivid|descripti|detail|sensory",
    "Keep every sentence, event and line of speech, and add what can be seen, heard and felt.",
    (
        (
            _LETTER,
            "more vivid",
            "I was drying the last warm, dripping plate when my sister came in with the stiff white "
            'letter. "It\'s from the bank," she said, and I put down the damp cloth and slit it open.',
        ),
    ),
    1.3,
)
_KINDS = (DIALOGUE, _SHORTER, _TENSER, _SIMPLER, _VIVID)
_OTHER_EXAMPLES = (
    (
        _CELLAR,
        "in the present tense",
        "Corwin goes down to the cellar to look at the fuse. It is dark there, and he hears "
        "something move behind the shelves.",
    ),
    *_VIVID.examples,
)
_SHARES = {
    "half": 0.5,
    "twice|double": 2.0,
    _SHORTER.pattern: 0.65,
    "longer|expand|more words": 1.5,
}


def spelled_out(passage: str, instruction: str) -> str:
    length = wanted_length(passage, instruction)
    size = f", in {length} words" if length else ""
    advice = (kind.advice for kind in _KINDS if kind.is_asked_by(instruction))
    return " ".join([f"Rewrite the passage: {instruction.rstrip('.')}{size}.", *advice])


def examples_for(instruction: str) -> tuple[Example, ...]:
    return next((k.examples for k in _KINDS if k.is_asked_by(instruction)), _OTHER_EXAMPLES)


def usual_growth(instruction: str) -> float:
    return next((kind.growth for kind in _KINDS if kind.is_asked_by(instruction)), 1)


def wanted_length(passage: str, instruction: str) -> int | None:
    """In words, if the instruction is about the length of the whole."""
    if stated := re.search(r"(\d{1,3}) words", instruction):
        return int(stated[1]) or None
    about_whole = (rf"\b(?:{words})\w*+(?! sentences| words)" for words in _SHARES)
    asked = (re.search(pattern, instruction, re.IGNORECASE) for pattern in about_whole)
    share = next((s for found, s in zip(asked, _SHARES.values(), strict=True) if found), 0)
    return max(1, round(share * word_count(passage))) if share else None
