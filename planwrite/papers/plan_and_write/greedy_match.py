"""The greedy storyline match, with word vectors from a GloVe file or an embedding model."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from planwrite.errors import PlanWriteError, first_line
from planwrite.metrics.figure import Figure, Figures
from planwrite.metrics.measures import Sample, keyword_pairs
from planwrite.models.interface import Floats
from planwrite.text.words import words_and_marks

_BATCH = 256
Embed = Callable[[Collection[str]], Mapping[str, NDArray[np.float32]]]
"""Unit vectors for those of the words that it knows."""


def greedy_match(
    embed: Embed, stories: Sequence[Sample], _references: Sequence[Sample] = ()
) -> Figures:
    """The cosine of each storyline word with the nearest token of its sentence, on average."""
    pairs = [
        (index, word, sentence)
        for index, story in enumerate(stories)
        for keyword, sentence in keyword_pairs(story)
        for word in words_and_marks(keyword)
    ]
    if not pairs:
        raise PlanWriteError("It needs stories with a storyline.")
    vectors = embed({each for _, word, sentence in pairs for each in (word, *sentence)})
    known = [
        (index, word, tokens)
        for index, word, sentence in pairs
        if word in vectors and (tokens := [token for token in sentence if token in vectors])
    ]
    if not known:
        raise PlanWriteError("The embeddings have no vectors for the keywords or their sentences.")
    nearest = [max(float(vectors[word] @ vectors[t]) for t in said) for _, word, said in known]
    owners = [index for index, *_ in known]
    sums, counts = (np.bincount(owners, weights, len(stories)) for weights in (nearest, None))
    return {"greedy_match": Figure.ratio(sums, counts)}


def word_vectors(name: str, words: Collection[str]) -> dict[str, Floats]:
    """Unit vectors for those of the words that it knows."""
    try:
        path = Path(name).expanduser()
        vectors = _from_file(path, words) if path.is_file() else _from_model(name, sorted(words))
        if len({vector.shape for vector in vectors.values()}) != 1:
            raise ValueError("it has no vectors of one length for these words")
    except (OSError, ValueError) as error:
        raise PlanWriteError(
            f"Cannot read word vectors from {name} ({first_line(error)}). Name a text file with a "
            "word and its numbers on each line, as GloVe's are, or an embedding model."
        ) from error
    return {word: v / np.linalg.norm(v) for word, v in vectors.items() if v.any()}


def _from_file(path: Path, words: Collection[str]) -> dict[str, Floats]:
    vectors = {}
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file):
            word, _, rest = line.partition(" ")
            # A word2vec file begins with two counts, and GloVe has entries such as ". . .".
            if word in words and (number or " " in rest.strip()) and _is_number(rest[:2]):
                vectors[word] = np.array(rest.split(), np.float32)
    return vectors


def _is_number(start: str) -> bool:
    return start.lstrip("-")[:1].isdigit()


def _from_model(name: str, words: list[str]) -> dict[str, Floats]:
    """Each word on its own, as the mean of the last layer."""
    import torch
    import transformers

    from planwrite.models.download import locate

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = locate(name, lambda *_: None, lambda _: None)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    network = transformers.AutoModel.from_pretrained(folder, trust_remote_code=False).float()
    vectors: dict[str, Floats] = {}
    for start in range(0, len(words), _BATCH):
        batch = words[start : start + _BATCH]
        inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            states = network(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
        vectors |= zip(batch, states.sum(1).numpy(), strict=True)
    return vectors
