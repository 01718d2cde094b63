"""A corpus with rules simple enough to learn in seconds: the title decides the whole story."""

import csv
from itertools import product

NAMES = ["Ana", "Bo", "Cy", "Dee", "Eli", "Flo", "Gus", "Hal"]
THINGS = {
    "garden": ("shovel", "tomatoes"),
    "lake": ("paddle", "herons"),
    "kitchen": ("ladle", "dumplings"),
    "forest": ("lantern", "mushrooms"),
    "harbor": ("anchor", "lobsters"),
    "attic": ("ladder", "letters"),
}
WEATHER = ["rainy", "sunny", "cold", "windy", "foggy"]


def story_for(title):
    weather, place, _, name = title.split()
    tool, prize = THINGS[place.lower()]
    return [
        f"It was {weather.lower()} for {name}.",
        f"So {name} took a {tool}.",
        f"There were {prize}!",
    ]


TITLES = [
    f"{weather.capitalize()} {place} with {name}"
    for weather, place, name in product(WEATHER, THINGS, NAMES)
]


def write_corpus(path):
    with path.open("w", newline="") as file:
        header = ["storytitle", "sentence1", "sentence2", "sentence3"]
        csv.writer(file).writerows([header, *([title, *story_for(title)] for title in TITLES)])
    return path
