"""Tell a model's answer from its reasoning, in a reply that a server streams."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from openai.types.chat.chat_completion_chunk import Choice

_TAG = r"(?:\w+:)?(?i:think|thinking|thought|thoughts|reasoning|reflection)"
_OPENING = re.compile(
    rf"<{_TAG}>|\[THINK\]|◁think▷|<\|(?:START_THINKING|begin_of_thought)\|>|<\|channel\|?>"
)
_CLOSING = re.compile(
    rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|(?:END_THINKING|end_of_thought)\|>|<channel\|>"
    r"|<\|channel\|>final<\|message\|>|assistantfinal|\[BEGIN FINAL RESPONSE\]"
)
_ANSWER_MARKS = re.compile(r"</?(?:answer|response)>|<\|\w+\|>|\[END FINAL RESPONSE\]")
_HALF_A_TAG = re.compile(r"[<\[◁][^\s>\]▷]*\Z")
_LONGEST_WITH_REASONING = 50_000
_LONGEST_WITHOUT = 4_000
_LOOP_LENGTH, _LOOP_TURNS = 120, 20


@dataclass
class ReplyHabits:
    """What a model's earlier replies have shown.

    Some chat templates put the opening tag in the prompt, so the reply marks only the end of its
    reasoning. Until a reply has shown otherwise, unmarked text may therefore be reasoning: it is
    not shown, and it is read to its end.
    """

    answers_at_once: bool = False
    reasons_unmarked: bool = False
    talks_on: bool = False
    """It has written more than was asked for, with no reasoning to follow."""

    def is_endless(self, text: str) -> bool:
        """A small model that goes round in a loop would talk until the request timed out."""
        longest = _LONGEST_WITHOUT if self._is_plain else _LONGEST_WITH_REASONING
        return len(text) > longest or text.count(text[-_LOOP_LENGTH:] or " ") >= _LOOP_TURNS

    def note(self, text: str) -> None:
        """Learn from a reply as far as it has come."""
        if closing := _CLOSING.search(text):
            self.reasons_unmarked |= not _OPENING.search(text, 0, closing.start())

    def answer_so_far(self, text: str) -> str:
        is_answer = self._is_plain or _CLOSING.search(text)
        return _HALF_A_TAG.sub("", _answer(text)) if is_answer else ""

    def may_stop_at(self, text: str) -> bool:
        """Whether the rest of the reply cannot turn this text into reasoning."""
        return (self._is_plain and self.talks_on) or bool(_CLOSING.search(text))

    def final_answer(self, text: str, is_cut_off: bool, is_enough: Callable[[str], bool]) -> str:
        if _CLOSING.search(text) or _OPENING.search(text):
            return _answer(text)
        if is_cut_off and self.reasons_unmarked:
            return ""
        if text.strip():
            self.answers_at_once = True
            self.talks_on |= is_enough(text)
        return _answer(text)

    @property
    def _is_plain(self) -> bool:
        return self.answers_at_once and not self.reasons_unmarked


def _answer(text: str) -> str:
    after_reasoning = _CLOSING.split(text)[-1]
    return _ANSWER_MARKS.sub("", _OPENING.split(after_reasoning)[0]).lstrip()


def text_in(choice: Choice) -> str:
    """Azure sends chunks with no delta, and Mistral lists of text and thinking parts."""
    content: object = choice.delta.content if choice.delta else None
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""
