"""The stories that show a model the format. They are model-written, for this project."""

from dataclasses import dataclass

from planwrite.story import Passage


@dataclass(frozen=True)
class Example:
    title: str
    passages: tuple[Passage, ...]
    later: str = ""


def _story(title: str, *lines: tuple[str, ...], foretell: int | None = None) -> Example:
    passages = tuple(Passage(cue, tuple(sentences)) for cue, *sentences in lines)
    return Example(title, passages, "" if foretell is None else passages[foretell].sentences[-1])


STORYLINE_EXAMPLES = (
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

OUTLINE_EXAMPLES = (
    _story(
        "The Ferry",
        (
            "Ines misses the last ferry on the night before her sister's wedding.",
            "Ines ran down the pier with her bridesmaid's dress over one arm.",
            "The last ferry was already sliding out into the dark, and she had missed it.",
            "Her sister would be married on the island at nine the next morning.",
        ),
        (
            "A fisherman agrees to take her across if she helps with his nets.",
            "At the end of the dock, an old fisherman was loading crates by lantern light.",
            '"I can take you across, but you will have to haul nets," he said.',
            "She worked beside him all night, until her palms were raw.",
        ),
        (
            "She reaches the church just in time, smelling of fish.",
            "The bells were ringing when she jumped ashore and sprinted up to the church.",
            "Her sister sniffed, picked a fish scale from her hair, and hugged her anyway.",
        ),
    ),
    _story(
        "A robot is left alone to look after a garden",
        (
            "A robot keeps watering a garden long after its owners have gone.",
            "Nobody had told the robot to stop, so every dawn it watered the garden.",
            "The house behind it had stood empty for eleven years.",
        ),
        (
            "A drought dries up the well.",
            "Then came a summer when no rain fell at all.",
            "One morning the bucket came up from the well full of dust.",
            "By noon, the bean leaves had begun to curl.",
        ),
        (
            "The robot drains its own cooling tank to save the last tree.",
            "It unscrewed its cooling tank and poured every drop around the last pear tree.",
            "Warning lights blinked across its chest, and its arms went still.",
        ),
        (
            "Years later, a girl who comes for the fruit repairs the robot.",
            "Many years later, a girl climbed the wall to steal pears.",
            "She found the rusty gardener under the branches and spent all autumn mending it.",
            "When its eyes lit up again, it reached for the watering can.",
        ),
        foretell=3,
    ),
)
