"""Say how much sense each telling of a task makes.

For the default model, a linear probe reads the states that writing left in the cache, which costs
next to nothing. `benchmarks/train_critic.py` remakes it. Any other model is asked.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from planwrite import settings
from planwrite.backends.description import public_name
from planwrite.backends.imagining.task import Telling
from planwrite.backends.pretrained.prompts import Prompt
from planwrite.backends.trained_critic import chosen_for
from planwrite.models.interface import Floats, LanguageModel

PROBE_FILE = Path(__file__).with_name("probe.npy")
_INSTRUCTION = "You check stories for contradictions, absurd events and confusion."
_QUESTION = "Does this story make sense? Answer Yes or No."
_WEIGHT_OF_ASKING = 0.1
"""Gives the answer's log odds about the same spread as the probe's score."""

Pulse = Callable[[], None]


class Critic(Protocol):
    @property
    def is_free(self) -> bool:
        """Whether it costs so little that it can be used after every sentence."""

    def scores(self, prompt: Prompt, tellings: Sequence[Telling], pulse: Pulse) -> Floats: ...

    def verdict(self, prompt: Prompt, told: Telling) -> float:
        """On a story from elsewhere, which has to be read in any case."""


def critic_for(model: LanguageModel) -> Critic:
    trained = chosen_for(model.name)
    return Trained(model, trained.weights) if trained else shipped_critic(model)


def shipped_critic(model: LanguageModel) -> Critic:
    is_default = public_name(model.name) == settings.DEFAULT_MODEL
    return Probe(model) if is_default else Question(model)


def best_first(
    critic: Critic, prompt: Prompt, tellings: list[Telling], pulse: Pulse
) -> list[Telling]:
    if len(tellings) == 1:
        return tellings
    return [tellings[n] for n in np.argsort(-critic.scores(prompt, tellings, pulse), kind="stable")]


def states_of(
    model: LanguageModel, prompt: Prompt, tellings: Sequence[Telling], pulse: Pulse
) -> Floats:
    """What the probe reads."""
    texts = [prompt.after(told, goes_on=False) for told in tellings]
    return model.inner_states(texts, len(prompt.after([])), pulse)


def readings(
    model: LanguageModel, shipped: Critic, prompt: Prompt, tellings: Sequence[Telling], pulse: Pulse
) -> Floats:
    """What a trained critic reads."""
    states = states_of(model, prompt, tellings, pulse)
    return np.column_stack([states, shipped.scores(prompt, tellings, pulse)])


class Trained:
    """Chooses among drafts as people would. Sense, as a measure, stays the shipped critic's."""

    def __init__(self, model: LanguageModel, weights: Floats) -> None:
        self._model, self._weights, self._shipped = model, weights, shipped_critic(model)
        self.is_free = self._shipped.is_free

    def scores(self, prompt: Prompt, tellings: Sequence[Telling], pulse: Pulse) -> Floats:
        read = readings(self._model, self._shipped, prompt, tellings, pulse)
        scores: Floats = (read * self._weights).sum(axis=1)
        return scores

    def verdict(self, prompt: Prompt, told: Telling) -> float:
        return self._shipped.verdict(prompt, told)


class Probe:
    """Its score is near 1 for a story that makes sense, and near 0 for one that does not."""

    is_free = True

    def __init__(self, model: LanguageModel) -> None:
        self._model, self._weights_and_bias = model, np.load(PROBE_FILE)

    def scores(self, prompt: Prompt, tellings: Sequence[Telling], pulse: Pulse) -> Floats:
        states, probe = states_of(self._model, prompt, tellings, pulse), self._weights_and_bias
        scores: Floats = (states * probe[:-1]).sum(axis=1) + probe[-1]
        return scores

    def verdict(self, prompt: Prompt, told: Telling) -> float:
        """The probe knows only this model's own faults, so the model is asked as well."""
        asked = Question(self._model).verdict(prompt, told)
        return float(self.scores(prompt, [told], lambda: None)[0]) + _WEIGHT_OF_ASKING * asked


class Question:
    """Its score is the log odds of yes against no."""

    is_free = False

    def __init__(self, model: LanguageModel) -> None:
        self._model = model

    def scores(self, prompt: Prompt, tellings: Sequence[Telling], pulse: Pulse) -> Floats:
        task, tokenizer = prompt.task, self._model.tokenizer
        texts = []
        for told in tellings:
            # Among the writer's examples, the model would say yes to everything.
            request = f"{task.for_critic(told)}\n{_QUESTION}"
            text = tokenizer.encode_prompt(_INSTRUCTION, [(request, "")])
            texts.append(text[1 - self._model.context_length :])
        log_probs = self._model.branch(texts, pulse).log_probs
        yes, no = (tokenizer.encode(word)[0] for word in ("Yes", "No"))
        return log_probs[:, yes] - log_probs[:, no]

    def verdict(self, prompt: Prompt, told: Telling) -> float:
        return float(self.scores(prompt, [told], lambda: None)[0])
