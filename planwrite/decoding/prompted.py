"""The Planner and Writer for a model that learns the task from examples in its prompt."""

from planwrite.decoding import prompts
from planwrite.decoding.examples import example_texts
from planwrite.decoding.ranking import plan_fit
from planwrite.decoding.sentence import SentenceSearch
from planwrite.decoding.vocabulary import Vocabulary
from planwrite.decoding.word import WordSearch
from planwrite.models.hardware import memory_errors_explained
from planwrite.models.interface import LanguageModel
from planwrite.story import Place, Progress, Sampling

_LOOKAHEAD_TOKENS = 32
_LOOKAHEAD_WEIGHT = 0.2


class PromptedCoWriter:
    def __init__(self, model: LanguageModel) -> None:
        self.name = model.name
        self.device = model.device
        self._model = model
        self._vocabulary = Vocabulary(model.tokenizer)

    @memory_errors_explained()
    def plan(self, place: Place, count: int, sampling: Sampling, progress: Progress) -> list[str]:
        taken = [*(passage.cue for passage in place.passages), *place.already_seen]
        if place.schema == "outline":
            others = [place.title, *taken, *example_texts(place.schema)]
            search = SentenceSearch(self._model, self._vocabulary, "", others)
            prompt = prompts.outline_prompt(place).encode(self._model, search.budget)
            return _best(search.run(prompt, count, sampling, progress), count)
        prompt = prompts.keyword_prompt(place).encode(self._model, WordSearch.budget)
        return WordSearch(self._model, self._vocabulary, taken).run(
            prompt, count, sampling, progress
        )

    @memory_errors_explained()
    def write(self, place: Place, count: int, sampling: Sampling, progress: Progress) -> list[str]:
        others = [*place.before, *place.after, *place.already_seen, *example_texts(place.schema)]
        search = SentenceSearch(self._model, self._vocabulary, place.keyword, others)
        prompt = prompts.sentence_prompt(place).encode(self._model, search.budget)
        found = search.run(prompt, count, sampling, progress)
        scores = {text: fluency + plan_fit(place, text) for text, fluency in found.items()}
        if len(scores) > 1 and any(place.after[:1]):
            for text in scores:
                progress(text)
                scores[text] += _LOOKAHEAD_WEIGHT * self._lead_in(place, text)
        return _best(scores, count)

    def _lead_in(self, place: Place, sentence: str) -> float:
        """The log probability of the next sentence, if this one comes before it."""
        label, following = prompts.next_sentence(place)
        encode = self._model.tokenizer.encode
        bridge, target = encode(f" {sentence}{label}"), encode(following)[:_LOOKAHEAD_TOKENS]
        # With the next sentence foretold in the prompt, the model would only be copying it.
        prompt = prompts.sentence_prompt(place, foretell=False)
        tokens = prompt.encode(self._model, len(bridge) + len(target))
        return self._model.log_likelihood(tokens + bridge, target)


def _best(scores: dict[str, float], count: int) -> list[str]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]
