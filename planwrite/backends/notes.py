"""What a writer has said about the whole story, as the first lines of a request to a model."""

from planwrite.story import Style


def heading(title: str, style: Style) -> dict[str, str]:
    return {
        "Title": title,
        "Premise": style.premise,
        "Tone": style.tone,
        "Characters": "; ".join(style.characters),
        "Notes": style.notes,
        "Point of view": style.point_of_view,
        "Tense": style.tense,
    }


def with_notes(notes: dict[str, str], *request: str) -> str:
    """A line for each note that is not empty, and then the request."""
    return "\n".join([*(f"{name}: {text}" for name, text in notes.items() if text), *request])
