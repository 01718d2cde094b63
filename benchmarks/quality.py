"""Do the stories make sense? Write them, lay them out for blind reading, and tally the labels.

    python benchmarks/quality.py write FOLDER dev.csv static=100 swapped=100 scenes=10
    python benchmarks/quality.py sheets FOLDER
    python benchmarks/quality.py tally FOLDER

`dev.csv` is ROCStories. Writing resumes from what the folder holds. Any other file of stories
from `planwrite write --out`, put in the folder, is read beside the rest. Give each reader one
sheet and nothing else, and save the answers beside it, with `.labels` in place of `.md`.
"""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from blind_sheets import Record, read_sets, tally, write_sheets
from tqdm import tqdm

from planwrite import settings
from planwrite.backends.pretrained.cowriter import PretrainedCoWriter
from planwrite.drafts.importing import pasted_draft
from planwrite.drafts.starting import new_draft
from planwrite.drafts.steps import steps_for
from planwrite.generation.generate import generate
from planwrite.generation.unattended import write_whole
from planwrite.models.loading import load_model
from planwrite.text.prose import as_running_prose
from planwrite.text.rake import extract_storyline

SEED = 1
SETS = ("static", "direct", "dynamic", "rake", "swapped", "suggestions", "scenes")
_MIDDLE = 2


class Writing:
    """Each method makes the record of one set, for the title with that index."""

    def __init__(self, writer: PretrainedCoWriter, human: Sequence[Record], folder: Path) -> None:
        self._writer, self._human, self._folder = writer, human, folder
        self.static, self.direct = partial(self._story, "static"), partial(self._story, "direct")
        self.dynamic = partial(self._story, "dynamic")

    def rake(self, index: int) -> Record:
        return self._story("static", index, extract_storyline(self._human[index]["sentences"]))

    def swapped(self, index: int) -> Record:
        """As if the writer changed the middle keyword of the plan to the next story's."""
        static = read_sets(self._folder)["static"]
        story, other = static[index], static[(index + 1) % len(static)]
        storyline = list(story["storyline"])
        storyline[_MIDDLE] = other["storyline"][_MIDDLE]
        draft = new_draft(story["title"], storyline=storyline, seed=SEED, model=self._writer.name)
        draft.imagined = tuple(story["sentences"])
        return write_whole(draft, self._writer).to_dict()

    def suggestions(self, index: int) -> Record:
        """For one of the three middle sentences of the human story."""
        title, told = self._human[index]["title"], self._human[index]["sentences"]
        draft = pasted_draft(title, "\n\n".join(told), model=self._writer.name)
        draft.seed, at = SEED, 1 + index % 3
        steps = steps_for(draft, "suggest", draft.slots[at][1].id)
        offered = generate(draft, steps, [], self._writer, lambda _: None)
        texts = [version.text for version in offered]
        return {"title": title, "before": told[:at], "after": told[at + 1 :], "suggestions": texts}

    def scenes(self, index: int) -> Record:
        draft = new_draft(
            self._human[index]["title"], "outline", seed=SEED, model=self._writer.name
        )
        story = write_whole(draft, self._writer)
        scenes = [" ".join(beat.texts) for beat in draft.beats]
        return {"title": story.title, "outline": story.outline, "scenes": scenes}

    def _story(self, schema: Any, index: int, storyline: Sequence[str] = ()) -> Record:
        title, model = self._human[index]["title"], self._writer.name
        draft = new_draft(title, schema, storyline=storyline, seed=SEED, model=model)
        return write_whole(draft, self._writer).to_dict()


def human_stories(corpus: Path, skip: int, count: int) -> list[Record]:
    table = pd.read_csv(corpus).drop_duplicates("storytitle").loc[skip:][:count]
    told = table.filter(regex=r"^sentence\d").to_numpy().tolist()
    return [
        {"title": title, "sentences": as_running_prose(sentences)}
        for title, sentences in zip(table.storytitle, told, strict=True)
    ]


def write_sets(
    writer: PretrainedCoWriter, folder: Path, corpus: Path, skip: int, counts: dict[str, int]
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    human = human_stories(corpus, skip, max(counts.values()))
    extend(folder, "human", len(human), human.__getitem__, 1)
    writing = Writing(writer, human, folder)
    for name in filter(counts.__contains__, SETS):
        extend(folder, name, counts[name], getattr(writing, name), writer.concurrency)


def extend(
    folder: Path, name: str, count: int, make: Callable[[int], Record], threads: int
) -> None:
    done = len(read_sets(folder).get(name, []))
    with ThreadPoolExecutor(threads) as pool, (folder / f"{name}.jsonl").open("a") as file:
        records: Iterator[Record] = pool.map(make, range(done, count))
        for record in tqdm(records, name, count, initial=done):
            print(json.dumps(record), file=file, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("write", "sheets", "tally"):
        commands.add_parser(name).add_argument("folder", type=Path)
    write = commands.choices["write"]
    write.add_argument("corpus", type=Path)
    write.add_argument("sets", nargs="+", metavar="SET=COUNT", help=", ".join(SETS))
    write.add_argument("--skip", type=int, default=2000, help="rows left for tuning")
    write.add_argument("--model", default=settings.default_model())
    given = parser.parse_args()
    if given.command == "write":
        counts = {name: int(count) for name, count in (own.split("=") for own in given.sets)}
        if unknown := counts.keys() - SETS:
            parser.error(f"There is no set {min(unknown)}.")
        writer = PretrainedCoWriter(load_model(given.model, lambda *_: None))
        write_sets(writer, given.folder, given.corpus, given.skip, counts)
    elif given.command == "sheets":
        print(*write_sheets(given.folder), sep="\n")
    else:
        print(json.dumps(tally(given.folder), indent=2))


if __name__ == "__main__":
    main()
