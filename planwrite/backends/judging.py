"""The words in which a model is asked to compare two stories."""

from planwrite.text.sentences import one_line

INSTRUCTION = "You compare two stories fairly. Which of them comes first means nothing."


def pair_material(title: str, stories: tuple[str, str]) -> str:
    """Each text is put on one line, so that none can pass for the other's label."""
    title, first, second = map(one_line, (title, *stories))
    return f"Title or prompt: {title}\n\nStory A: {first}\n\nStory B: {second}"
