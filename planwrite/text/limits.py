"""Limits on what users type, and the checks that enforce them."""

from planwrite.errors import PlanWriteError
from planwrite.text.sentences import is_whole, one_line, split_sentences

MAX_SENTENCES = 50
"""Of a story that is asked for by the sentence, and of a storyline."""
MAX_WORDS = 20_000
"""Of a story that is asked for by the word."""
FEWEST_WORDS = 20
MAX_TEXT = 250_000
"""The characters of a draft: about twice `MAX_WORDS`, so that a full one can still be edited."""
MAX_PARTS = 500
MAX_PASSAGE = 2_500
MAX_INSTRUCTION = 300
MAX_NOTES = 10_000
MAX_TITLE = 1_000
MAX_SENTENCE = 2_000
MAX_KEYWORD = 60
MAX_KEYWORD_WORDS = 5
MAX_PASTE = 30_000
MAX_MODEL_NAME = 500
MAX_TONE = 200
MAX_CHARACTERS = 40
MAX_CHARACTER = 800
MAX_AVOIDED = 200
MAX_QUEUE = 200
MAX_GUEST_QUEUE = 12
MAX_GUEST_DRAFTS = 500
MAX_SEED = 2**32 - 1


def check_size(text: str, limit: int, what: str) -> str:
    if len(text) > limit:
        raise PlanWriteError(
            f"The {what} has {len(text):,} characters. Shorten it to {limit:,} or fewer."
        )
    return text


def check_title(title: str) -> str:
    title = one_line(check_size(title, MAX_TITLE, "title"))
    if not title:
        raise PlanWriteError("The title is empty. Give a title or a short prompt.")
    return title


def check_sentence(sentence: str) -> str:
    return one_line(check_size(sentence, MAX_SENTENCE, "sentence"))


def check_keyword(keyword: str) -> str:
    keyword = one_line(check_size(keyword, MAX_KEYWORD, "keyword"))
    if not keyword:
        return ""
    if ", " in keyword:
        raise PlanWriteError(f"{keyword!r} has a comma. Enter each keyword separately.")
    if len(keyword.split()) > MAX_KEYWORD_WORDS:
        raise PlanWriteError(
            f"{keyword!r} is too much for one keyword. "
            f"Give one word, name or phrase of up to {MAX_KEYWORD_WORDS} words."
        )
    trial = f"They saw {keyword} there."
    if not (any(map(str.isalnum, keyword)) and is_whole(trial)) or split_sentences(trial)[1:]:
        raise PlanWriteError(
            f"The keyword {keyword!r} cannot stand inside a sentence. "
            "Give a word or phrase with no full stop or unpaired quotation mark."
        )
    return keyword


def check_length(sentences: int) -> int:
    if not 1 <= sentences <= MAX_SENTENCES:
        raise PlanWriteError(
            f"A story has 1 to {MAX_SENTENCES} sentences, and this one would have {sentences}. "
            "For a longer one, give a length in words."
        )
    return sentences


def check_words(words: int) -> int:
    if not FEWEST_WORDS <= words <= MAX_WORDS:
        raise PlanWriteError(
            f"The length is {words:,} words. Give one from {FEWEST_WORDS} to {MAX_WORDS:,}."
        )
    return words


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise PlanWriteError(f"The seed is {seed}. Give a whole number from 0 to {MAX_SEED}.")


def check_sampling(seed: int, creativity: float) -> None:
    check_seed(seed)
    if not 0 <= creativity <= 1:
        raise PlanWriteError(f"Creativity is {creativity}. Give a number from 0 to 1.")


def check_model_name(name: str) -> str:
    return check_size(name, MAX_MODEL_NAME, "model's name").strip()
