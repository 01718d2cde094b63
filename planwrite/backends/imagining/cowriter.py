"""Plan and write by imagining: draft a whole stretch in several ways, and let a critic choose.

The best draft goes back with the answer, as `Proposal.imagined`. The steps that follow take their
keywords and sentences from it, until the writer changes something.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from planwrite.backends.imagining.names import NAMES
from planwrite.backends.imagining.stretch import LONGEST_STRETCH, as_imagined, stretch_at
from planwrite.backends.imagining.task import Task, Telling
from planwrite.decoding.brief import Brief, TakenWords
from planwrite.story import Beat, Place, Progress, Proposal, Sampling
from planwrite.text.forms import find_keyword, meanings, parts_of_speech
from planwrite.text.names import names_in
from planwrite.text.words import VAGUE_WORDS, cased_words, similarity, without_ending, words

_RIVALS = 3
"""Under the dynamic schema, these drafts compete at each turn with the one in mind."""
_SPARE_SUGGESTIONS = 1
_SPARE_SUGGESTIONS_FOR_A_GAP = 3
_CREATIVITY_OF_SUGGESTIONS = 0.1
"""Added, because suggestions must differ."""
_SAME_IDEA = 0.5
_TRIES_FOR_A_KEYWORD = 4


@dataclass(frozen=True)
class Order:
    """The drafts that a model is to write. Sentences are counted from the start of the answer."""

    task: Task
    brief: Brief
    sampling: Sampling
    given: Telling
    """Every draft begins with these sentences."""
    needed: int
    """The index of the sentence that was asked for."""
    length: int
    """A draft stops after this many sentences. It may stop sooner, once it has the needed one."""
    drafts: int
    wanted: int = 1
    """This many must differ, if they can."""
    rivals: tuple[Telling, ...] = ()
    """Drafts from before, to be ranked with the new ones."""
    refused: tuple[str, ...] = ()
    """What the writer has had for the needed sentence. The brief bars these too."""


class ImaginingCoWriter(ABC):
    name: str

    @abstractmethod
    def _drafts(self, order: Order, progress: Progress) -> list[Telling]:
        """Best first. `progress` is told the needed sentence as it grows."""

    @abstractmethod
    def _usual_drafts(self, task: Task) -> int: ...

    @abstractmethod
    def _judge(self, task: Task, told: Telling) -> float: ...

    def _rarity(self, word: str) -> int:
        return len(word)

    def plan(
        self, place: Place, count: int, sampling: Sampling, progress: Progress
    ) -> list[Proposal]:
        if place.traits.has_scenes:
            # An outline is a very short story.
            parts = [Beat.of("", [part]) for part in place.plan]
            as_story = replace(place, schema="direct", beats=parts, sentence=0)
            return self.write(as_story, count, sampling, progress)
        taken, found = TakenWords(place), list[Proposal]()

        def is_spent(sentence: str) -> bool:
            return any(find_keyword(word, sentence) for word in place.already_seen)

        free = replace(place, already_seen=())
        for attempt in range(_TRIES_FOR_A_KEYWORD):
            reseeded = replace(sampling, seed=sampling.seed + attempt)
            stories = self._imagine(
                free, count, reseeded, lambda _: progress(""), is_spent, planning=True
            )
            for story in stories * 2:  # If too few drafts differ, each gives a second word.
                if word := next(filter(taken.allow, self._telling_words(place, story)), ""):
                    taken.add(word)
                    found.append(Proposal(word, story[place.position], story))
                if len(found) == count:
                    break
            if found:
                return found
            free = replace(free, imagined=())
        raise taken.failure(self.name)

    def write(
        self, place: Place, count: int, sampling: Sampling, progress: Progress
    ) -> list[Proposal]:
        stories = self._imagine(place, count, sampling, progress, place.already_seen.__contains__)
        best = {story[place.position]: story for story in reversed(stories)}
        ranked = dict.fromkeys(story[place.position] for story in stories)
        return [Proposal(text, imagined=best[text]) for text in _varied_first(ranked)][:count]

    def sense(self, title: str, sentences: Sequence[str]) -> float:
        """Of a long story, the last stretch is judged, in the light of the rest."""
        before, told = tuple(sentences[:-LONGEST_STRETCH]), tuple(sentences[-LONGEST_STRETCH:])
        return self._judge(Task(title, ("",) * len(told), before), told)

    def _imagine(
        self,
        place: Place,
        count: int,
        sampling: Sampling,
        progress: Progress,
        is_spent: Callable[[str], bool],
        *,
        planning: bool = False,
    ) -> list[Telling]:
        """Whole stories, best first, with the place's sentence filled in and perhaps later ones."""
        in_mind, at = as_imagined(place), place.position
        # It may have been imagined before the writer chose the words to avoid.
        is_barred = Brief.for_story(place).avoids(in_mind[at])
        is_good = in_mind[at] and not (is_barred or is_spent(in_mind[at]))
        looks_again = planning and place.traits.plans_turn_by_turn
        if is_good and count == 1 and not looks_again:
            return [tuple(in_mind)]
        texts = [*in_mind[:at], "", *place.texts[at + 1 :]]
        stretch = stretch_at(place, texts, sampling.seed)
        task, given, start = stretch.task, stretch.given, stretch.start
        brief = Brief.for_story(place, with_keyword=False)
        brief = replace(brief, others=(*brief.others, *filter(None, texts)))
        needed = len(given) + at - start
        length = min(needed + LONGEST_STRETCH, len(task.keywords))
        order = Order(task, brief, sampling, given, needed, length, self._usual_drafts(task))
        order = replace(order, refused=place.already_seen)
        if count > 1:
            order = _as_suggestions(order, count)
        elif is_good and all(kept := in_mind[start:][: length - len(given)]):
            order = replace(order, drafts=_RIVALS, rivals=((*given, *kept),))
        new = (told[len(given) :] for told in self._drafts(order, progress))
        return [(*texts[:start], *told, *texts[start + len(told) :]) for told in new]

    def _telling_words(self, place: Place, story: Telling) -> Iterator[str]:
        """The words of the place's sentence, beginning with the one that says most of its event."""
        sentence = story[place.position]
        # "Peter" at the head of a sentence could be a verb, for all that `names_in` knows.
        drawn = set(NAMES).intersection(map(without_ending, cased_words(sentence)))
        names = {name.lower() for text in story for name in (*names_in(text), *drawn)}
        known = meanings(" ".join([place.title, *story[: place.position]]))

        def merit(word: str) -> tuple[bool, bool, bool, int]:
            is_plain = word in VAGUE_WORDS or meanings(word) & VAGUE_WORDS or word.endswith("ly")
            is_thing = parts_of_speech(word) <= {"NOUN", "VERB"}
            is_new = not meanings(word) & known
            return word not in names and not is_plain, is_new, is_thing, self._rarity(word)

        said = dict.fromkeys(map(without_ending, words(sentence)))
        return (
            word for word in sorted(said, key=merit, reverse=True) if find_keyword(word, sentence)
        )


def _as_suggestions(order: Order, count: int) -> Order:
    spare = _SPARE_SUGGESTIONS_FOR_A_GAP if order.task.after else _SPARE_SUGGESTIONS
    creativity = order.sampling.creativity + _CREATIVITY_OF_SUGGESTIONS
    sampling = replace(order.sampling, creativity=creativity)
    length = order.needed + 1
    return replace(order, sampling=sampling, length=length, drafts=count + spare, wanted=count)


def _varied_first(ranked: Iterable[str]) -> list[str]:
    """A sentence that rewords a better one goes to the back: if one misfits, both do."""
    varied, rest = list[str](), list[str]()
    for text in ranked:
        is_new = all(similarity(text, better) < _SAME_IDEA for better in varied)
        (varied if is_new else rest).append(text)
    return varied + rest
