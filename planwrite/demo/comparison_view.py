"""A comparison as its page and its export show it. A blind one gives nothing away."""

from dataclasses import asdict
from string import ascii_uppercase

from planwrite import settings
from planwrite.demo.comparison import Column, StoredComparison, open_comparison
from planwrite.errors import PlanWriteError
from planwrite.store.database import Database
from planwrite.story import SCHEMA_CAPTIONS
from planwrite.text.html_page import html_page
from planwrite.writing.card import Card, Run, card_of
from planwrite.writing.export import file_name, model_label
from planwrite.writing.stored import StoredDraft
from planwrite.writing.view import View, work_in_hand


def view(database: Database, comparison_id: str, guest_id: str | None) -> View:
    with open_comparison(database, comparison_id, guest_id, reading=True) as stored:
        return _view(stored)


def as_html(database: Database, comparison_id: str, guest_id: str | None) -> tuple[str, str]:
    """A file name, and the page."""
    with open_comparison(database, comparison_id, guest_id, reading=True) as stored:
        stored.require_revealed()
        shown, name = _view(stored), file_name(stored.draft(0).draft, "comparison.html")
    if shown["busy"]:
        raise PlanWriteError("The stories are not finished. Wait for them.")
    return name, html_page("comparison", seed=stored.comparison.seed, **shown)


def _view(stored: StoredComparison) -> View:
    comparison, drafts = stored.comparison, stored.drafts()
    jobs = [stored.transaction.jobs.of_draft(own.id) for own in drafts]
    errors = [job.error for own in jobs for job in own if job.error]
    texts = [sentence.text for own in drafts for _, sentence in own.draft.slots]
    by_id = {own.id: own for own in drafts}
    if comparison.is_hidden:
        # Even the order in which they finish would tell: a story with no plan is first.
        columns = [_blind(n, own, all(texts)) for n, own in enumerate(drafts)]
    else:
        columns = [
            _revealed(column, own, by_id.get(column.changed_from), work_in_hand(own.draft, queued))
            | {"preferred": own.id == comparison.vote}
            for column, own, queued in zip(comparison.columns, drafts, jobs, strict=True)
        ]
    return {
        "title": comparison.title,
        "hidden": comparison.is_hidden,
        "busy": any(not job.error for own in jobs for job in own),
        "written": [sum(map(bool, texts)), len(texts)],
        "error": next(iter(errors), None),
        "verdict": _verdict(stored),
        "columns": columns,
    }


def _blind(number: int, stored: StoredDraft, is_ready: bool) -> View:
    text = " ".join(sentence.text for _, sentence in stored.draft.slots) if is_ready else ""
    card = Card("", "", [], [[[Run(text)]]] if text else [])
    return {"name": f"Story {ascii_uppercase[number]}", "card": asdict(card)}


def _revealed(column: Column, stored: StoredDraft, origin: StoredDraft | None, work: View) -> View:
    draft = stored.draft
    model = model_label(draft.model or settings.default_model())
    slots = [sentence for _, sentence in draft.slots]
    before = [sentence for _, sentence in origin.draft.slots] if origin else slots
    return {
        "name": column.name,
        "about": column.change or SCHEMA_CAPTIONS[draft.schema],
        "model": model,
        "card": asdict(card_of(draft)),
        "changed": [now.text != then.text for now, then in zip(slots, before, strict=True)],
        "writing": [work[s.id]["partial"] if s.id in work else None for s in slots],
        "editable": not work and draft.is_written,
    }


def _verdict(stored: StoredComparison) -> str:
    vote, columns = stored.comparison.vote, stored.comparison.columns
    if vote is None:
        return ""
    chosen = next((column.name for column in columns if column.draft_id == vote), None)
    return f"The blind vote went to {chosen}." if chosen else "The blind vote found them equal."
