"""Between prose and the tokenised form in which story corpora come."""

import re
import unicodedata

_TAGS = re.compile(r"^\s*(\[\s*[A-Za-z]{2}\s*\]\s*)+")
_RESPACING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"``|''|[“”]", '"'),
        (r"[‘’]", "'"),
        (r"\s+", " "),
        (r"(?i) (n't|'s|'m|'d|'re|'ve|'ll)\b", r"\1"),
        (r"\b(gon|wan) na\b", r"\1na"),
        (r" ([.,!?;:%)])", r"\1"),
        (r"([($]) ", r"\1"),
        (r'" ?([^"]*?) ?"', r'"\1"'),
    ]
]


def detokenise(text: str) -> str:
    """Close the gaps in `did n't` and before marks, and make quotation marks straight."""
    for pattern, replacement in _RESPACING:
        text = pattern.sub(replacement, text)
    return text.strip()


def without_tags(prompt: str) -> str:
    """WritingPrompts begins its prompts with tags such as [WP]."""
    return _TAGS.sub("", prompt)


def title_key(title: str) -> str:
    """The same for any case, spacing, punctuation or tag."""
    folded = unicodedata.normalize("NFKC", title).casefold()
    kept = (c for c in without_tags(folded) if unicodedata.category(c)[0] in "LMN")
    return "".join(kept) or folded
