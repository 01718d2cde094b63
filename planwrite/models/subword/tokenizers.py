"""A subword tokenizer in the form that a checkpoint stores."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from tokenizers import ByteLevelBPETokenizer, Tokenizer
from transformers import AutoConfig, AutoTokenizer, PreTrainedTokenizerFast

from planwrite.models.tokenizer import PlainTokenizer

_END = "<|end|>"


@dataclass(frozen=True)
class StoredTokenizer:
    definition: str
    start: str | None
    end: str
    size: int
    """The network's vocabulary, which may have spare places."""

    @staticmethod
    def learn(texts: Iterable[str], size: int) -> "StoredTokenizer":
        bpe = ByteLevelBPETokenizer()
        bpe.train_from_iterator(texts, size, special_tokens=[_END], show_progress=False)
        return StoredTokenizer(bpe.to_str(), _END, _END, bpe.get_vocab_size())

    @staticmethod
    def of_model(folder: Path) -> "StoredTokenizer":
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not tokenizer.eos_token or not tokenizer.encode("story", add_special_tokens=False):
            raise ValueError("its tokenizer is missing, or has no end token")
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False).get_text_config()
        definition = tokenizer.backend_tokenizer.to_str()
        return StoredTokenizer(
            definition, tokenizer.bos_token, tokenizer.eos_token, config.vocab_size
        )

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @cached_property
    def _loaded(self) -> PreTrainedTokenizerFast:
        backend = Tokenizer.from_str(self.definition)
        return PreTrainedTokenizerFast(
            tokenizer_object=backend, bos_token=self.start, eos_token=self.end
        )

    @cached_property
    def plain(self) -> PlainTokenizer:
        return PlainTokenizer(self._loaded, self.size)

    @property
    def start_tokens(self) -> list[int]:
        return [self._loaded.bos_token_id] if self.start else []

    @property
    def end_token(self) -> int:
        return int(self._loaded.eos_token_id)
