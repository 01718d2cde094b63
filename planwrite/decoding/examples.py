"""The stories that show a model the format. They are model-written, for this project."""

from dataclasses import dataclass

from planwrite.story import Passage, Schema


@dataclass(frozen=True)
class Example:
    title: str
    passages: tuple[Passage, ...]
    later: str = ""


def _story(title: str, *lines: tuple[str, ...], foretell: int | None = None) -> Example:
    passages = tuple(Passage(cue, tuple(sentences)) for cue, *sentences in lines)
    return Example(title, passages, "" if foretell is None else passages[foretell].sentences[-1])


_STORYLINE_EXAMPLES = (
    _story(
        "The Spare Key",
        ("locked", "Nadia came home late and found that she was locked out."),
        ("ladder", "She borrowed a ladder and climbed toward the bathroom window."),
        ("stuck", "Halfway through the frame, she got stuck."),
        ("firefighter", "A grinning firefighter had to pull her out by the ankles."),
        ("pocket", "As he set her down, the key fell out of her back pocket."),
    ),
    _story(
        "Night Shift",
        ("guard", "I took a job as a guard at the museum to pay my rent."),
        ("scratching", "On my first night, I heard scratching inside the mummy case."),
        ("Osei", "I radioed my boss, Osei, but he refused to come down."),
        ("pried", "With shaking hands, I pried the lid open myself."),
        ("kitten", "A dusty kitten blinked up at me."),
        ("sleeps", "Now she sleeps on my desk while I do my rounds."),
        foretell=4,
    ),
    _story(
        "first prize",
        ("wanted", "Old Mr. Brandt wanted to beat his sister at the county fair just once."),
        ("apple pie", "He practiced his apple pie every day for a month."),
        ("salt", "On the big morning, he mixed up the sugar and the salt."),
        ("coughed", "The judges took one bite each and coughed into their napkins."),
        ("shared", "His sister won again, but she shared her recipe on the drive home."),
        foretell=4,
    ),
    _story(
        "Low Tide",
        ("stranded", "Two brothers found a young dolphin stranded on the sand."),
        ("heavy", "It was far too heavy for them to lift."),
        ("buckets", "For three hours they kept its skin wet with their toy buckets."),
        ("returned", "When the sea returned at last, the dolphin flicked its tail and was gone."),
    ),
)

_OUTLINE_EXAMPLES = (
    _story(
        "The Ferry",
        (
            "Ines misses the last ferry on the night before her sister's wedding.",
            "Ines ran down the pier with her bridesmaid's dress over one arm, shouting for "
            "someone to wait.",
            "The last ferry was already sliding out into the dark, and nobody on deck looked back.",
            "Her sister would be married on the island at nine, and the rings were in Ines's bag.",
        ),
        (
            "A fisherman agrees to take her across if she helps with his nets.",
            "At the far end of the dock, an old fisherman was loading crates by the light of a "
            "lantern.",
            '"I can take you across by morning, but you will have to haul nets," he said.',
            "She worked beside him all night, until her palms were raw and her shoes were full "
            "of seawater.",
        ),
        (
            "She reaches the church just in time, smelling of fish.",
            "The bells were already ringing when she jumped ashore and sprinted up the hill to "
            "the church.",
            "Her sister sniffed, picked a silver scale out of her hair, and hugged her anyway.",
        ),
    ),
    _story(
        "A machine is left to do a job that nobody needs any more",
        (
            "A robot keeps watering a garden long after its owners have gone.",
            "Nobody had told the robot to stop, so every dawn it carried its can between the rows "
            "of beans.",
            "The house behind it had stood empty for eleven years, and swallows nested in the "
            "kitchen.",
        ),
        (
            "When a drought dries up the well, it gives its own coolant to the last tree.",
            "Then came a summer with no rain, and one morning the bucket rose from the well full "
            "of dust.",
            "The robot watched the garden turn brown, bed by bed, until only the pear tree was "
            "left.",
            "It knelt, unscrewed its cooling tank, and poured every drop around the roots before "
            "its arms went still.",
        ),
        (
            "Years later, a girl who comes for the fruit repairs the robot.",
            "Many years later, a girl climbed the wall to steal pears and tripped over a rusty "
            "foot.",
            "She spent all autumn mending it, and when its eyes lit up, it reached for the "
            "watering can.",
        ),
        foretell=2,
    ),
)


def example_texts(schema: Schema) -> list[str]:
    """What a model must not copy from its prompt."""
    return [
        text
        for example in examples_for(schema)
        for passage in example.passages
        for text in (passage.cue, *passage.sentences)
    ]


def examples_for(schema: Schema) -> tuple[Example, ...]:
    return _OUTLINE_EXAMPLES if schema == "outline" else _STORYLINE_EXAMPLES
