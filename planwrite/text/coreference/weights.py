"""The learned weight of each feature, and the file that holds them."""

import gzip
import json
from collections.abc import Mapping
from pathlib import Path

from planwrite.text.coreference.mentions import Options

FILE = Path(__file__).with_name("weights.json.gz")
SCALE = 100
"""Weights are whole hundredths, so that every machine adds them up alike."""


class Weights:
    def __init__(self, values: Mapping[str, int]) -> None:
        self.values = dict(values)

    def choose(self, options: Options) -> int:
        if len(options) == 1:
            return 0
        weight = self.values.get
        scores = [sum(filter(None, map(weight, features))) for features in options]
        return scores.index(max(scores))

    @classmethod
    def load(cls) -> "Weights":
        return cls(json.loads(gzip.decompress(FILE.read_bytes())))

    def to_bytes(self) -> bytes:
        content = json.dumps(self.values, sort_keys=True, separators=(",", ":"))
        return gzip.compress(content.encode(), mtime=0)
