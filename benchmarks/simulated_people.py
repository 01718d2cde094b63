"""Simulated raters and writers, who note everything that the server showed them as saved."""

import random
import secrets
import threading
import time
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from live_server import LiveServer

from planwrite.drafts import library
from planwrite.drafts.page_text import for_page
from planwrite.drafts.starting import new_draft
from planwrite.store.guests import Guest
from planwrite.study.records import read_records
from planwrite.text.styled import Styled
from planwrite.votes import CHOICES

_PAIRS_A_VISIT = 15
_SENTENCES = 10


class People:
    def __init__(self, server: LiveServer, pause: float, *, with_tabs: bool) -> None:
        self.server, self._pause, self._with_tabs = server, pause, with_tabs
        self.over = threading.Event()
        self.judgments: dict[str, list[str]] = {}
        self.sentences: dict[tuple[str, str], tuple[str, str]] = {}
        """By draft and sentence: the text first shown, and its author."""
        self.waits: list[float] = []

    def rate(self, link: str) -> None:
        """Reloads the page now and then."""
        who = {"study": link, "rater": secrets.token_hex(12)}
        screen = self.server.ask("rating", who | {"action": "consent"})
        while not self.over.is_set():
            with self._tab("rate", f"s={link}"):
                for _ in range(_PAIRS_A_VISIT):
                    if self.rest():
                        break
                    ticket, answers = screen["ticket"], list(random.choices(CHOICES, k=4))
                    asked = time.monotonic()
                    vote = {"action": "submit", "ticket": ticket, "answers": answers}
                    screen = self.server.ask("rating", who | vote)
                    self.waits.append(time.monotonic() - asked)
                    self.judgments[ticket] = list(answers)

    def write(self, guest: Guest) -> None:
        """Types every other sentence while the model writes the one before it."""
        while not self.over.is_set():
            title = f"The Visit, part {random.randrange(10**6)}"
            draft = new_draft(title, storyline=["harbour", "gulls"] * (_SENTENCES // 2))
            draft_id = library.add(self.server.database, draft, guest.id)
            ids = [sentence.id for _, sentence in draft.slots]
            with self._tab("", f"draft={draft_id}", guest.token or ""):
                for models, own in zip(ids[::2], ids[1::2], strict=True):
                    self._take_turn(guest, draft_id, models, own)

    def _take_turn(self, guest: Guest, draft_id: str, models: str, own: str) -> None:
        def send(action: dict[str, Any] | None = None, on_page: object = None) -> dict[str, Any]:
            path = f"drafts/{draft_id}" + f"/actions/{secrets.token_hex(12)}" * bool(action)
            shown = self.server.ask(path, action, guest.token or "")
            # The server does not send back the text that the page has just sent.
            shown["draft"]["paragraphs"] = shown["draft"]["paragraphs"] or on_page
            for sentence in _sentences(shown):
                if "author" in sentence:
                    seen = _text(shown)[sentence["start"] : sentence["end"]], sentence["author"]
                    self.sentences.setdefault((draft_id, sentence["id"]), seen)
            return shown

        if self.over.is_set():
            return
        shown = send({"kind": "generate", "request": "rewrite", "target": models})
        time.sleep(random.uniform(0, self._pause / 5))
        text = f"A simulated writer counted {random.randrange(10**9)} gulls."
        self.sentences[draft_id, own] = text, "person"
        old, at = _text(shown), next(s["start"] for s in _sentences(shown) if s["id"] == own)
        seen, typed = _paragraphs(old), _paragraphs(old[:at] + text + old[at:])
        rewrite = {"seen": seen, "first": 0, "stop": len(seen), "paragraphs": typed}
        shown = send({"kind": "edit", "rewrite": rewrite | {"cursor": at + len(text)}}, typed)
        deadline = time.monotonic() + 10 * self._pause
        while shown["work"] and time.monotonic() < deadline and not self.over.wait(0.2):
            shown = send()
        if shown["work"] or shown["error"]:
            send({"kind": "stop"})

    def rest(self) -> bool:
        return self.over.wait(random.uniform(0.5, 1.5) * self._pause)

    def _tab(self, page: str, query: str, guest: str = "") -> AbstractContextManager[None]:
        return self.server.page_open(page, query, guest) if self._with_tabs else nullcontext()

    def losses(self, study_id: str) -> dict[str, int]:
        database = self.server.database
        judged = read_records(database, study_id).submitted
        stored = {j.ticket: list((j.answers or {}).values()) for j in judged}
        texts = {
            (draft_id, sentence.id): sentence.text
            for draft_id in {draft_id for draft_id, _ in self.sentences}
            for _, sentence in library.load(database, draft_id).slots
        }
        authors = [author for _, author in self.sentences.values()]
        return {
            "judgments": len(self.judgments),
            "edits": authors.count("person"),
            "model_sentences": authors.count("model"),
            "lost": sum(stored.get(ticket) != own for ticket, own in self.judgments.items())
            + sum(texts[key] != text for key, (text, _) in self.sentences.items()),
            "never_acknowledged": len(stored.keys() - self.judgments.keys()),
        }


def _sentences(shown: dict[str, Any]) -> list[dict[str, Any]]:
    return [sentence for beat in shown["draft"]["beats"] for sentence in beat["sentences"]]


def _text(shown: dict[str, Any]) -> str:
    paragraphs = shown["draft"]["paragraphs"]
    return "".join("\n" + "".join(text for text, _ in each["runs"]) for each in paragraphs)


def _paragraphs(text: str) -> list[dict[str, object]]:
    return for_page(Styled(text))
