import pytest

from planwrite import PlanWriteError
from planwrite.drafts.actions import Configure, Delete, Move
from planwrite.drafts.starting import new_style
from planwrite.story import Style


@pytest.mark.parametrize(
    ("typed", "cast"),
    [
        ("Ana, Bo and Mr. Lee", ("Ana", "Bo", "Mr. Lee")),
        ("Ana, a vet; Bo, her brother;", ("Ana, a vet", "Bo, her brother")),
        ("Ana, a vet from Lima, Peru", ("Ana, a vet from Lima, Peru",)),
        (" ", ()),
    ],
)
def test_characters_as_people_type_them(typed, cast):
    assert new_style(characters=typed).characters == cast


def test_the_style_is_saved_reaches_the_model_and_undoes(desk):
    desk.start(storyline="dog")
    desk.act(Configure(tone="noir"))
    desk.act(Configure(avoid='suddenly; "ice cream", suddenly,'))
    desk.ask("suggest", 0)
    assert desk.last_place.style == Style("noir", (), ("suddenly", "ice cream"))
    desk.control("undo")
    assert desk.draft.style == Style("noir")


def test_too_many_words_to_avoid_are_refused():
    with pytest.raises(PlanWriteError, match="201 words to avoid"):
        new_style(avoid=[f"word{n}" for n in range(201)])


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.type(1, "A wolf came."),
        lambda d: d.type_cue(1, "wolf"),
        lambda d: d.act(Delete(d.beats[1]["id"])),
        lambda d: d.act(Move(d.beats[1]["id"])),
    ],
)
def test_a_change_drops_the_ideas_from_there_on(desk, change):
    desk.start(sentences=4)
    desk.ask("plan")
    change(desk)
    assert [index for index, beat in enumerate(desk.beats) if beat["idea"]] == [0]
