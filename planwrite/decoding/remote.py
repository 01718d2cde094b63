"""The Planner and Writer for a model on a server, whose next-token scores are out of reach."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from planwrite.decoding import chats
from planwrite.decoding.brief import Brief, TakenWords
from planwrite.decoding.sampling import temperature_for
from planwrite.models.server import Chat, ModelServer
from planwrite.story import Cue, Place, Progress, Sampling
from planwrite.text.sentences import first_sentence, one_line, split_sentences
from planwrite.text.words import words

_FREE_ROUNDS = 3
_WORDS_BEFORE_A_FORCED_KEYWORD = (8, 4, 0, 0)
_LONGEST_REPLY = 600
_WRAPPING = re.compile(r"^\s*(?:\d+[.)]|[-•]|(?:Sentence|Event)\s*\d*:)\s+|\*+")


class RemoteCoWriter:
    concurrency = 4

    def __init__(self, server: ModelServer) -> None:
        self.name, self.device = server.name, server.address
        self._server = server

    def plan(self, place: Place, count: int, sampling: Sampling, progress: Progress) -> list[Cue]:
        if place.schema == "outline":
            brief = Brief.for_outline(place)
            return [*map(Cue, self._sentences(place, brief, count, sampling, progress, True))]
        taken, found = TakenWords(place), list[Cue]()
        for round_number in range(2 * _FREE_ROUNDS):
            messages = chats.for_cue(_having_seen(place, [cue.text for cue in found]))
            wanted = count - len(found)
            for reply in self._ask(
                messages, wanted, sampling, round_number, lambda _: progress("")
            ):
                idea, _, named = reply.rpartition(":")
                fallbacks = sorted(words(reply), key=len, reverse=True)
                choices = [*words(named), *fallbacks] if len(words(named)) < 3 else fallbacks
                if word := next(filter(taken.allow, choices), ""):
                    taken.add(word)
                    found.append(Cue(word, idea.strip(' "') if word in words(idea) else ""))
            if len(found) == count:
                break
        if not found:
            raise taken.failure(self.name)
        return found

    def write(self, place: Place, count: int, sampling: Sampling, progress: Progress) -> list[str]:
        return self._sentences(place, Brief.for_story(place), count, sampling, progress, False)

    def _sentences(
        self,
        place: Place,
        brief: Brief,
        count: int,
        sampling: Sampling,
        progress: Progress,
        planning: bool,
    ) -> list[str]:
        found: list[str] = []
        missed: list[str] = []
        for round_number, grammar in enumerate(self._grammars(brief.keyword)):
            request = chats.for_cue if planning else chats.for_sentence
            messages = request(_having_seen(place, found))
            wanted = count - len(found)
            for reply in self._ask(messages, wanted, sampling, round_number, progress, grammar):
                if brief.allows(sentence := first_sentence(reply), found):
                    (found if brief.is_met(sentence) else missed).append(sentence)
            if len(found) == count:
                break
        if not (found or missed):
            raise brief.failure(self.name)
        return found or list(dict.fromkeys(missed))[:count]

    def _grammars(self, keyword: str) -> Iterator[str]:
        """For each round. A model that is left free writes better, so it goes first."""
        yield from [""] * _FREE_ROUNDS
        if keyword and self._server.takes_grammars:
            yield from (chats.keyword_grammar(keyword, n) for n in _WORDS_BEFORE_A_FORCED_KEYWORD)
        else:
            # A missed keyword still leaves a sentence to show. With none, the story would stop.
            yield from [""] * (2 if keyword else 9)

    def _ask(
        self,
        messages: chats.Messages,
        count: int,
        sampling: Sampling,
        round_number: int,
        progress: Progress,
        grammar: str = "",
    ) -> list[str]:
        temperature = min(1.2, temperature_for(sampling.creativity) + 0.1 * round_number)
        first_seed = sampling.seed + 100 * round_number
        requests = [Chat(messages, temperature, first_seed + i, grammar) for i in range(count)]
        self._server.ask(requests, _is_over, lambda: progress(_line(requests[0].reply)))
        return [_line(request.reply) for request in requests]


def _having_seen(place: Place, texts: Sequence[str]) -> Place:
    return replace(place, already_seen=(*place.already_seen, *texts))


def _line(reply: str) -> str:
    """The reply's first line, less any preface, list mark or quotation marks around it all."""
    lines = (one_line(_WRAPPING.sub("", line)) for line in reply.splitlines())
    line = next((line for line in lines if line and not line.endswith(":")), "")
    return line[1:-1] if re.fullmatch(r'"[^"]*\."', line) else line


def _is_over(reply: str) -> bool:
    return len(reply) > _LONGEST_REPLY or len(split_sentences(_line(reply))) > 2
