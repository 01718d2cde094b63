"""Votes as arrays of numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from planwrite.votes import Vote

Array = NDArray[Any]

SHARED = ["prompt_code", "rater_code", "first_writer", "second_writer"]
"""What votes can have in common."""


def code_votes(votes: Sequence[Vote]) -> pd.DataFrame:
    """Adds `first` and `second`, the systems in alphabetical order, and the codes below.

    side:    +1 for the story shown first, -1 for the other, 0 for equal
    outcome: +1 for the system `first`, -1 for `second`, 0 for equal
    grade:   the outcome, doubled for "much better"
    pair, prompt_code, rater_code: whole numbers
    first_writer, second_writer: whole numbers, or -1 for none
    """
    frame = pd.DataFrame(votes, columns=Vote._fields)
    in_order = frame.system_a < frame.system_b
    frame["first"] = frame.system_a.where(in_order, frame.system_b)
    frame["second"] = frame.system_b.where(in_order, frame.system_a)
    frame["side"] = frame.choice.map({"a": 1, "b": -1, "equal": 0}).astype(int)
    frame["outcome"] = frame.side * np.where(in_order, 1, -1)
    frame["pair"] = frame.groupby(["prompt", "item", "first", "second"], sort=False).ngroup()
    frame["prompt_code"] = pd.factorize(frame.prompt)[0]
    frame["rater_code"] = pd.factorize(frame.rater)[0]
    if (unknown := frame.rater == "").any():
        # A pair's nth answers on each aspect are taken for one judgment, by a rater of its own.
        turns = frame.groupby(["pair", "aspect"]).cumcount()
        frame.loc[unknown, "rater_code"] = len(frame) + frame.groupby(["pair", turns]).ngroup()
    frame["grade"] = frame.outcome * np.where(frame.strength == "much", 2, 1)
    writers = _writer_codes(frame)
    frame[["first_writer", "second_writer"]] = np.where(
        in_order.to_numpy()[:, None], writers, writers[:, ::-1]
    )
    return frame


def renumber(codes: Array) -> Array:
    """The same groups, numbered from 0 with no gaps."""
    return np.unique(codes, return_inverse=True)[1]


def _writer_codes(frame: pd.DataFrame) -> Array:
    """[votes, 2]. A system with one writer is that writer, so they get -1, like a model."""
    writers = pd.concat([frame.writer_a, frame.writer_b], ignore_index=True)
    writers = writers.where(writers != "")
    systems = pd.concat([frame.system_a, frame.system_b], ignore_index=True)
    writers = writers.where(writers.groupby(systems).transform("nunique") > 1)
    return np.asarray(pd.factorize(writers)[0].reshape(2, -1).T)
