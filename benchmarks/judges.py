"""Models that judge stories, and take no part in writing or ranking them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from random import Random
from statistics import fmean
from typing import Any

import torch
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from planwrite.text.words import words_and_marks

EMBEDDER = "sentence-transformers/all-mpnet-base-v2"
READER = "openai-community/gpt2"
ENTAILMENT = "facebook/bart-large-mnli"
_MATCHES_A_SENTENCE = 5


@cache
def _load(name: str, kind: Any) -> tuple[Any, Any]:
    return AutoTokenizer.from_pretrained(name), kind.from_pretrained(name, dtype="float32").eval()


def _plain(text: str) -> str:
    """The corpus is lower-cased and tokenised, so every text is brought to one form."""
    return re.sub(r" (?=[.,;:!?]|n't|'\w)", "", " ".join(words_and_marks(text))).capitalize()


@torch.inference_mode()
def own_title_nearest(titles: Sequence[str], stories: Sequence[str]) -> float:
    tokenizer, network = _load(EMBEDDER, AutoModel)

    def embed(texts: Sequence[str]) -> torch.Tensor:
        encoded = (tokenizer(_plain(text), return_tensors="pt", truncation=True) for text in texts)
        means = [network(**inputs).last_hidden_state[0].mean(0) for inputs in encoded]
        return torch.nn.functional.normalize(torch.stack(means))

    nearest = (embed(stories) @ embed(titles).T).argmax(1)
    return float((nearest == torch.arange(len(titles))).double().mean())


@torch.inference_mode()
def _loss_a_token(sentences: Sequence[str]) -> float:
    tokenizer, network = _load(READER, AutoModelForCausalLM)
    total = count = 0.0
    for sentence in sentences:
        tokens = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(_plain(sentence))]])
        total += float(network(tokens, labels=tokens).loss) * (tokens.shape[1] - 1)
        count += tokens.shape[1] - 1
    return total / count


def loss_beside_human(sentences: Sequence[str], corpus: Sequence[str]) -> dict[str, float | None]:
    """Each is matched with corpus sentences whose rarest word is as rare, to a factor of two."""
    if not sentences:
        return {"sentences": 0, "loss": None, "human_loss": None, "ratio": None}
    uses = Counter(word for sentence in corpus for word in set(words_and_marks(sentence)))

    def rarity(sentence: str, own_uses: int) -> int:
        return (min(uses[word] for word in words_and_marks(sentence)) - own_uses).bit_length()

    by_rarity = defaultdict(list)
    for sentence in corpus:
        by_rarity[rarity(sentence, own_uses=1)].append(sentence)
    random, matched = Random(1), []
    for sentence in sentences:
        closest = min(by_rarity, key=lambda level: abs(level - rarity(sentence, own_uses=0)))
        matched += random.choices(by_rarity[closest], k=_MATCHES_A_SENTENCE)
    ours, theirs = _loss_a_token(sentences), _loss_a_token(matched)
    return {"sentences": len(sentences), "loss": ours, "human_loss": theirs, "ratio": ours / theirs}


@torch.inference_mode()
def entails(text: str, claim: str) -> bool:
    tokenizer, network = _load(ENTAILMENT, AutoModelForSequenceClassification)
    logits = network(**tokenizer(text, claim, return_tensors="pt", truncation=True)).logits
    return int(logits.argmax()) == int(network.config.label2id["entailment"])


def outlines_realised(stories: Sequence[tuple[Sequence[str], Sequence[str]]]) -> dict[str, float]:
    """From outlines and their paragraphs. The paragraph before shows that the judge can say no."""
    own = [entails(text, event) for story in stories for event, text in zip(*story, strict=True)]
    early = [
        entails(text, event)
        for outline, paragraphs in stories
        for event, text in zip(outline[1:], paragraphs, strict=False)
    ]
    return {
        "sentences": len(own),
        "entailed_by_own_paragraph": fmean(own),
        "entailed_by_paragraph_before": fmean(early),
    }
