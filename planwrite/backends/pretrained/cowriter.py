"""Write a stretch of sentences in several ways, side by side, on a model that runs here."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from planwrite.backends import judging
from planwrite.backends.imagining.cowriter import ImaginingCoWriter, Order
from planwrite.backends.imagining.task import SceneTask, Task, Telling
from planwrite.backends.pretrained.composer import compose
from planwrite.backends.pretrained.critic import best_first, critic_for, readings, shipped_critic
from planwrite.backends.pretrained.examples import EXAMPLE_NAMES, EXAMPLE_SENTENCES
from planwrite.backends.pretrained.prompts import Prompt
from planwrite.decoding.brief import Brief
from planwrite.decoding.grammar import SubwordGrammar, TokenClasses
from planwrite.decoding.sampling import temperature_for
from planwrite.decoding.search import SentenceSearch
from planwrite.models.hardware import memory_errors_explained
from planwrite.models.interface import Branches, LanguageModel
from planwrite.story import Progress, ProseRequest, Sampling

_DRAFTS = 6
_FEWER_DRAFTS = 4
"""For scenes, which are many, and for a model whose critic has to read each draft again."""
_SHARE_KEPT = 0.5


class PretrainedCoWriter(ImaginingCoWriter):
    def __init__(self, model: LanguageModel) -> None:
        self.name, self.device, self.concurrency = model.name, model.device, model.concurrency
        self._model, self._classes = model, TokenClasses(model.tokenizer)
        self._critic = critic_for(model)

    @memory_errors_explained()
    def compose(
        self, request: ProseRequest, count: int, sampling: Sampling, progress: Progress
    ) -> list[str]:
        return compose(self._model, self._classes, request, count, sampling, progress)

    @memory_errors_explained()
    def leanings(
        self, title: str, stories: tuple[str, str], questions: Sequence[str], progress: Progress
    ) -> list[float | None]:
        """The log odds of A against B. The question comes last, so the stories are read once."""
        tokenizer, material = self._model.tokenizer, judging.pair_material(title, stories)
        asked = [(f"{material}\n\n{question} Answer A or B.", "Story") for question in questions]
        prompts = [tokenizer.encode_prompt(judging.INSTRUCTION, [each]) for each in asked]
        if max(map(len, prompts)) >= self._model.context_length:
            return [None] * len(questions)
        log_probs = self._model.branch(prompts, lambda: progress("")).log_probs
        first, second = (tokenizer.encode(f" {label}")[-1] for label in "AB")
        return [float(row[first] - row[second]) for row in log_probs]

    @memory_errors_explained()
    def reading(self, title: str, before: Sequence[str], told: Sequence[str]) -> Sequence[float]:
        model = self._model
        prompt = Prompt(model, Task(title, ("",) * len(told), tuple(before)), told)
        return list(readings(model, shipped_critic(model), prompt, [tuple(told)], lambda: None)[0])

    @memory_errors_explained()
    def _drafts(self, order: Order, progress: Progress) -> list[Telling]:
        """After each sentence, the rows of drafts that failed or rank low go to the rest."""
        prompt, brief = Prompt(self._model, order.task, order.given), _without_borrowing(order)
        generator, shown = np.random.default_rng(order.sampling.seed), ""

        def pulse() -> None:
            progress(shown)

        def show(text: str) -> None:
            nonlocal shown
            shown = text if index == order.needed else shown
            pulse()

        def branch(numbers: list[int]) -> Branches:
            return self._model.branch([prompt.after(rows[number]) for number in numbers], pulse)

        tellings = [order.given]
        for index in range(len(order.given), order.length):
            if self._critic.is_free:
                kept = max(order.wanted, round(_SHARE_KEPT * order.drafts))
                tellings = best_first(self._critic, prompt, tellings, pulse)[:kept]
            rows = list(islice(cycle(tellings), order.drafts))
            own_brief = brief.with_keyword(order.task.keywords[index])
            grammar = SubwordGrammar(self._classes, own_brief, nudged=False)
            search = SentenceSearch(branch, rows, grammar, own_brief, generator, show)
            if not (found := search.run(order.wanted, temperature_for(order.sampling.creativity))):
                raise own_brief.failure(self.name)
            tellings = [(*rows[each.row], each.text) for each in found[: order.drafts]]
        return best_first(self._critic, prompt, [*order.rivals, *tellings], pulse)

    def _usual_drafts(self, task: Task) -> int:
        is_cheap = self._critic.is_free and not isinstance(task, SceneTask)
        return _DRAFTS if is_cheap else _FEWER_DRAFTS

    @memory_errors_explained()
    def _judge(self, task: Task, told: Telling) -> float:
        return self._critic.verdict(Prompt(self._model, task, told), told)

    def _rarity(self, word: str) -> int:
        """A tokenizer numbers its rarer words later, and cuts up the rarest."""
        return sum(self._model.tokenizer.encode(f" {word}"))


def _without_borrowing(order: Order) -> Brief:
    """The examples' sentences are barred, and their names unless the writer uses them too."""
    brief, asked = order.brief, order.task.exchanges(order.given, "{}")
    material = " ".join([*brief.others, *(text for turn in asked for text in turn)]).lower()
    names = (name for name in EXAMPLE_NAMES if name.lower() not in material)
    return replace(brief, others=(*brief.others, *EXAMPLE_SENTENCES), withheld=tuple(names))
