"""Remake the default model's critic from model-labelled candidates.

    python benchmarks/train_critic.py [--states FOLDER]

The model reads every candidate once, which takes about an hour on two cores. `--states` keeps
what it read. `critic_labels/` has a file for each lesson that the writer was given. A line is a
task, one model-written telling of it, and the sense and quality that two model readers gave it
blind. The titles are our own.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu
from tqdm import tqdm

from planwrite import settings
from planwrite.backends.imagining.task import Task
from planwrite.backends.pretrained.critic import PROBE_FILE, states_of
from planwrite.backends.pretrained.prompts import FITTED, FREE, Lesson, Prompt
from planwrite.models.interface import Floats, LanguageModel
from planwrite.models.loading import load_model

LABELS = Path(__file__).with_name("critic_labels")
_LESSONS = {"free": FREE, "fitted": FITTED}
_PENALTY = 3.0
_SHARE_OF_TASK_REMOVED = 0.5
"""A critic chooses among drafts of one task, so what all of those share counts for less."""
_QUALITY_WEIGHT = 0.25
_FOLDS = 8

Row = dict[str, Any]


def read_states(model: LanguageModel, lesson: Lesson, rows: list[Row]) -> Floats:
    def read(row: Row) -> Floats:
        keywords, before, after = (tuple(row.get(k, ())) for k in ("keywords", "before", "after"))
        task = Task(row["title"], keywords, before, after, ends_story=not after, hero=row["hero"])
        prompt = Prompt(model, task, lesson=lesson)
        return states_of(model, prompt, [tuple(row["told"])], lambda: None)

    with ThreadPoolExecutor(model.concurrency) as pool:
        return np.concatenate(list(tqdm(pool.map(read, rows), total=len(rows))))


def fit(states: Floats, table: pd.DataFrame) -> Floats:
    """Ridge regression on standardised states: the weights, and then the bias."""
    targets = table.sense + _QUALITY_WEIGHT * (table.quality - table.quality.mean())
    both = pd.DataFrame(np.column_stack([states, targets]), table.index)
    both -= both.groupby(table.lesson).transform("mean")
    both -= _SHARE_OF_TASK_REMOVED * both.groupby(table.task).transform("mean")
    inputs, wanted = both.to_numpy()[:, :-1], both.to_numpy()[:, -1]
    spread = inputs.std(axis=0)
    inputs = inputs / spread
    gram = inputs @ inputs.T + _PENALTY * inputs.shape[1] * np.eye(len(inputs))
    weights = inputs.T @ np.linalg.solve(gram, wanted) / spread
    return np.append(weights, targets.mean() - states.mean(axis=0) @ weights).astype(np.float32)


def figures(table: pd.DataFrame) -> dict[str, float]:
    """On the stories about which the readers agree."""
    sound, broken = table[table.sense == 1], table[table.sense == 0]
    rivals = sound.merge(broken, on="task", suffixes=("_sound", "_broken"))
    return {
        "candidates": len(table),
        "auc": float(mannwhitneyu(sound.score, broken.score).statistic) / len(sound) / len(broken),
        "pairs_for_one_task": len(rivals),
        "of_those_in_order": (rivals.score_sound > rivals.score_broken).mean(),
    }


def summary(lesson: str, row: Row) -> Row:
    task = [lesson, *(row.get(key) for key in ("title", "hero", "keywords", "before", "after"))]
    labels = {key: np.mean(row[key]) for key in ("sense", "quality")}
    return {"lesson": lesson, "title": row["title"], "task": str(task), **labels}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", type=Path, metavar="FOLDER")
    if folder := parser.parse_args().states:
        folder.mkdir(parents=True, exist_ok=True)
    load = cache(partial(load_model, settings.DEFAULT_MODEL, lambda *_: None))
    read, summaries = [], []
    for name, lesson in _LESSONS.items():
        rows = list(map(json.loads, (LABELS / f"{name}.jsonl").read_text("utf-8").splitlines()))
        kept = folder and folder / f"{name}.npy"
        read.append(np.load(kept) if kept and kept.exists() else read_states(load(), lesson, rows))
        if kept:
            np.save(kept, read[-1])
        summaries += [summary(name, row) for row in rows]
    states, table = np.concatenate(read), pd.DataFrame(summaries)
    np.save(PROBE_FILE, fit(states, table))
    folds = pd.factorize(table.title, sort=True)[0] % _FOLDS
    for fold in range(_FOLDS):
        probe = fit(states[folds != fold], table[folds != fold])
        table.loc[folds == fold, "score"] = states[folds == fold] @ probe[:-1] + probe[-1]
    print("On titles left out of training:", json.dumps(figures(table), indent=2))


if __name__ == "__main__":
    main()
