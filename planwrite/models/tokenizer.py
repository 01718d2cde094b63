"""A pretrained tokenizer that reads all text as plain text."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache, partial

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

# Some tokenizers add or drop a space at the start of a text, so continuations follow this.
_ANCHOR = ":"
_SLOT, _ANY_SLOT = "@@message{}@@", re.compile(r"(@@message\d+@@)")
_TODAY, _FIXED_DAY = re.compile(r"""strftime_now\((['"])(.*?)\1\)"""), date(2024, 7, 26)
"""Some templates give the date. With the real one, a seed would not repeat its story."""
_NO_HEADER = "/system_override"
_TEXTS_KEPT = 256


class PlainTokenizer:
    def __init__(self, tokenizer: PreTrainedTokenizerBase, vocabulary_size: int) -> None:
        self._tokenizer = tokenizer
        # Every token is decoded at each launch, and the wrapper takes most of that time.
        self._decode: Callable[..., object] = (
            tokenizer.backend_tokenizer.decode
            if tokenizer.is_fast
            else partial(tokenizer.decode, clean_up_tokenization_spaces=False)
        )
        added = {token: i for token, i in tokenizer.get_added_vocab().items() if token.strip()}
        controls = {token: i for token, i in added.items() if not token.isalnum()}
        cuts = [f"(?<={re.escape(c[0])})(?={re.escape(c[1:])})" for c in controls if len(c) > 1]
        self._inside_control = re.compile("|".join(cuts) or "(?!)")
        # Every candidate's prompt has the same examples in the same frames.
        self._plain = lru_cache(_TEXTS_KEPT)(self._encode_plainly)
        self._chat_frames = lru_cache(_TEXTS_KEPT)(self._find_chat_frames)
        self._anchor = self._plain(_ANCHOR)
        self._anchor_length = len(self._text(self._anchor))
        self._start = [] if tokenizer.bos_token_id is None else [tokenizer.bos_token_id]
        if tokenizer.encode(_ANCHOR)[:1] != self._start:
            self._start = []

        known = min(len(tokenizer), vocabulary_size)
        self.pieces = [""] * vocabulary_size
        for token in set(range(known)) - {*controls.values(), *tokenizer.all_special_ids}:
            self.pieces[token] = self.decode([token])
        if tokenizer.eos_token_id is not None and tokenizer.eos_token_id < vocabulary_size:
            self.pieces[tokenizer.eos_token_id] = "\n"

    def encode_prompt(self, instruction: str, exchanges: Sequence[tuple[str, str]]) -> list[int]:
        texts = [instruction, *(text for exchange in exchanges for text in exchange)]
        frames = self._chat_frames(len(exchanges))
        if frames is None:
            stories = (f"{request}\n{answer}" for request, answer in exchanges)
            return self._start + self._plain("\n\n".join([instruction, *stories]))
        return [
            token
            for frame, text in zip(frames, texts, strict=True)
            for token in self._tokenizer.encode(frame, add_special_tokens=False) + self._plain(text)
        ]

    def _find_chat_frames(self, exchanges: int) -> list[str] | None:
        """What the chat template puts before each message. Only these may hold control tokens."""
        if not self._tokenizer.chat_template:
            return None
        template = self._tokenizer.get_chat_template()
        template = _TODAY.sub(lambda call: repr(_FIXED_DAY.strftime(call[2])), template)
        slots = [_SLOT.format(n) for n in range(1 + 2 * exchanges)]
        roles = ["system", *["user", "assistant"] * exchanges]
        usual = [{"role": role, "content": slot} for role, slot in zip(roles, slots, strict=True)]
        # Without this, SmolLM3's template adds a header of its own.
        if _NO_HEADER in template:
            usual[0]["content"] += _NO_HEADER
        # Gemma 2 refuses a system message, and Mistral-Nemo drops or moves it.
        without_system = [{"role": "user", "content": "\n\n".join(slots[:2])}, *usual[2:]]
        for messages in (usual, without_system):
            with suppress(TemplateError):
                chat = self._tokenizer.apply_chat_template(
                    messages, tokenize=False, enable_thinking=False, chat_template=template
                )
                parts = _ANY_SLOT.split(str(chat))
                if parts[1::2] == slots:
                    return parts[:-1:2]
        return None

    def encode(self, text: str) -> list[int]:
        tokens = self._plain(_ANCHOR + text)
        skip = len(self._anchor)
        return tokens[skip:] if tokens[:skip] == self._anchor else list(self._plain(text))

    def decode(self, tokens: Sequence[int]) -> str:
        return self._text([*self._anchor, *tokens])[self._anchor_length :]

    def _encode_plainly(self, text: str) -> list[int]:
        # Cut in two, a control token's spelling is only characters. `split_special_tokens`
        # would miss the ones that are not flagged as special, such as <think>.
        return [
            token
            for part in self._inside_control.split(text)
            for token in self._tokenizer.encode(part, add_special_tokens=False, verbose=False)
        ]

    def _text(self, tokens: list[int]) -> str:
        return str(self._decode(tokens, skip_special_tokens=True))
