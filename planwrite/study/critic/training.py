"""Have the model read what people chose between, and save the critic that is fitted to it."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from tqdm import tqdm

from planwrite.atomic import write_atomically
from planwrite.backends.description import Backend
from planwrite.backends.trained_critic import TrainedCritic
from planwrite.errors import PlanWriteError
from planwrite.story import CoWriter, Reader
from planwrite.study.critic.fitting import Agreement, Lessons
from planwrite.study.critic.preferences import Passage, Preference
from planwrite.study.statistics.vote_arrays import Array
from planwrite.text.numbers import interval, percent
from planwrite.text.phrasing import number_of
from planwrite.text.sentences import split_sentences
from planwrite.text.table import Table
from planwrite.text.tokenised import title_key

FEWEST_TITLES = 10
_SENTENCES_AT_ONCE = 8
_SAVED_EVERY = 25


def train_critic(
    preferences: Sequence[Preference], model: Backend, load: Callable[[], CoWriter], out: Path
) -> list[Agreement]:
    """What has been read is kept beside `out` until the end, so a run can be taken up again."""
    if out.exists():
        raise PlanWriteError(f"{out} exists already. Delete it, or choose another --out.")
    if not model.composes or model.size == "remote":
        raise PlanWriteError(
            f"A critic reads the inner states of a pretrained model that runs here, and "
            f"{model.public_name} is not one. Set PLANWRITE_MODEL to one."
        )
    titles = {title_key(each.first.title) for each in preferences if any(each.grades)}
    if len(titles) < FEWEST_TITLES:
        raise PlanWriteError(
            f"There are preferences for {number_of(len(titles), 'title')}, and a critic needs "
            f"{FEWEST_TITLES} to be trained and tested. Name a study with more votes (--study)."
        )
    progress = out.with_name(f"{out.name}.progress")
    passages = (passage for each in preferences for passage in (each.first, each.second))
    read = read_passages(passages, model.public_name, load, progress)
    lessons = Lessons(preferences, np.stack([read[p.first] - read[p.second] for p in preferences]))
    found = lessons.held_out()
    critic = TrainedCritic(model.public_name, lessons.weights().astype(np.float32))
    write_atomically(out, critic.to_bytes({"held_out": list(map(asdict, found))}))
    progress.unlink(missing_ok=True)
    return found


def read_passages(
    passages: Iterable[Passage], model: str, load: Callable[[], CoWriter], progress: Path
) -> dict[Passage, Array]:
    keys = {p: hashlib.sha256(repr((model, *p)).encode()).hexdigest() for p in passages}
    known: dict[str, Array] = {}
    with suppress(OSError, SafetensorError):
        known = load_file(progress)
    unread, load = [passage for passage, key in keys.items() if key not in known], cache(load)
    write_atomically(progress, save(known))  # A folder that cannot be written to is found now.
    for count, passage in enumerate(tqdm(unread, "Reading", unit="text"), 1):
        reader = load()
        assert isinstance(reader, Reader)
        known[keys[passage]] = _reading(reader, passage)
        if count % _SAVED_EVERY == 0 or count == len(unread):
            write_atomically(progress, save(known))
    return {passage: known[key] for passage, key in keys.items()}


def _reading(reader: Reader, passage: Passage) -> Array:
    """A long text is read a stretch at a time, as it would have been written."""
    sentences, before, stretches = split_sentences(passage.text) or ["."], passage.before, []
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        told = tuple(sentences[start : start + _SENTENCES_AT_ONCE])
        stretches.append(reader.reading(passage.title, before, told))
        before = told
    return np.asarray(np.mean(stretches, axis=0), np.float32)


def agreement_table(found: Sequence[Agreement]) -> Table:
    rows = [
        [
            *(each.source.capitalize(), f"{each.pairs:,}", f"{each.votes:,}"),
            *(percent(each.trained), percent(each.shipped), interval(each.gain_interval, percent)),
        ]
        for each in found
    ]
    header = ["From", "Pairs", "Choices", "Trained", "Shipped", "Gain, 95% interval"]
    return Table(
        "Agreement (%) with people's choices, on titles left out of training", header, rows
    )
