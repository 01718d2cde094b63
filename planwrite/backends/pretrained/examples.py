"""The stories that show a model the format. They are model-written, for this project.

They are plain on purpose: a small model that imitates a twist or a joke writes nonsense.
"""

from planwrite.backends.imagining.task import SceneTask, Task
from planwrite.story import Style

Example = tuple[Task, tuple[str, ...]]

FREE_STORIES: tuple[Example, ...] = (
    (
        Task(
            "The Wrong Suitcase",
            ("sandwich", "label"),
            before=("At her hotel, Ottilie found that she had a stranger's suitcase.",),
            after=("He came within the hour, bringing hers.",),
            ends_story=False,
            style=Style("light"),
        ),
        (
            "She was too worried to finish her sandwich.",
            "She called the man whose name was on the label.",
        ),
    ),
    (
        Task("the leak", ("puddle", "dripping", "afternoon", "rusty", "dry"), hero="Tobiah"),
        (
            "Tobiah noticed a puddle under his kitchen sink.",
            "He saw that a pipe was dripping.",
            "He called a plumber, who came that afternoon.",
            "The plumber replaced the rusty pipe.",
            "Tobiah was glad to have a dry kitchen again.",
        ),
    ),
    (
        Task("A nervous driver learns to park with her uncle's help.", ("",) * 5, hero="Imke"),
        (
            "Imke was nervous about parallel parking.",
            "Her uncle offered to help her practice.",
            "They spent every evening in an empty lot.",
            "Little by little, she got better.",
            "At her driving test, she parked perfectly.",
        ),
    ),
    (
        Task("The Telescope", ("",) * 5, hero="Anselm"),
        (
            "Anselm got a telescope for his tenth birthday.",
            "That night, his father set it up in the yard.",
            "They took turns looking at the moon.",
            "He was amazed at how many craters it had.",
            "He decided that he would be an astronomer.",
        ),
    ),
    (
        Task("zucchini", ("",) * 5, hero="Corwin"),
        (
            "Corwin planted zucchini in his garden.",
            "By July he had far more than he could eat.",
            "He packed the extra zucchini into three boxes.",
            "He drove them to the local food bank.",
            "The volunteers thanked him warmly.",
        ),
    ),
)

FITTED_STORIES: tuple[Example, ...] = (
    (
        Task(
            "The Spare Tire",
            ("", "", "trunk"),
            after=("It was flat too.", "She had to call a tow truck."),
            ends_story=False,
        ),
        (
            "Ottilie was driving to her sister's house.",
            "One of her tires went flat on the way.",
            "She pulled over and took the spare out of the trunk.",
        ),
    ),
    (
        Task("the leak", ("tobiah", "dripping", "came", "rusty", "again")),
        (
            "Tobiah noticed a puddle under his kitchen sink.",
            "He saw that a pipe was dripping.",
            "He called a plumber, who came that afternoon.",
            "The plumber replaced the rusty pipe.",
            "Tobiah was glad to have a dry kitchen again.",
        ),
    ),
    (
        Task("zucchini", ("", "", "violin", "corwin", "thanked")),
        (
            "My neighbor Corwin planted zucchini in his garden.",
            "By July he had far more than he could eat.",
            "He asked me if I wanted some as I came home from my violin lesson.",
            "I took a whole box from Corwin.",
            "I thanked him with a loaf of zucchini bread.",
        ),
    ),
    (
        Task("Parking", ("nervous", "pizza", "empty", "little", "perfectly"), hero="Imke"),
        (
            "Imke was nervous about parallel parking.",
            "Her uncle offered to teach her in exchange for a pizza.",
            "They spent every evening in an empty lot.",
            "Little by little, she got better.",
            "At her driving test, she parked perfectly.",
        ),
    ),
)

SCENES: tuple[Example, ...] = (
    (
        SceneTask(
            "The Debt",
            ("",) * 4,
            outline=(
                "Corwin had always meant to repay his old teacher.",
                "He brought her the money.",
                "She refused it.",
            ),
            earlier=(
                (
                    "Corwin sat at his kitchen table and counted his savings into an envelope.",
                    "His wife looked over his shoulder and asked who it was for.",
                    '"For the teacher who paid for my books," he said.',
                    "He sealed the envelope and put it in his coat.",
                ),
                (
                    "The next morning, he took the bus across town and rang her bell.",
                    "His old teacher opened the door in her slippers and squinted at him.",
                    '"I came to repay what you lent me," Corwin said.',
                    "He took out the envelope and held it toward her.",
                ),
            ),
        ),
        (
            "She looked at the envelope and shook her head.",
            '"Lend it to the next one who needs it," she said.',
            "Corwin began to argue, but she pushed it back into his coat.",
            "Then she took his arm and led him inside for tea.",
        ),
    ),
)

EXAMPLE_SENTENCES = tuple(
    sentence
    for task, told in (*FREE_STORIES, *FITTED_STORIES, *SCENES)
    for sentence in (*task.so_far, *told)
)
EXAMPLE_NAMES = ("Anselm", "Corwin", "Imke", "Ottilie", "Tobiah")
