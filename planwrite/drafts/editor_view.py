"""A draft and its running jobs as the editor shows them."""

from dataclasses import asdict
from typing import Any

from planwrite.backends.description import Backend, public_name, without_paths
from planwrite.backends.registry import describe
from planwrite.drafts.draft import Draft
from planwrite.drafts.length import short_parts, words_in
from planwrite.drafts.manuscript import Slot, layout
from planwrite.drafts.page_text import Offsets, for_page, token_of
from planwrite.drafts.retyping import keyword_of
from planwrite.drafts.scenes import scenes_of, unsummarised
from planwrite.drafts.steps import writes_prose
from planwrite.drafts.stored_draft import StoredDraft, read_offer, read_steps
from planwrite.store.database import Database
from planwrite.store.drafts import OfferRecord
from planwrite.store.jobs import JobRecord
from planwrite.text.differences import marked_up
from planwrite.text.forms import find_keyword

View = dict[str, Any]

_OPENING = 60


def view(
    database: Database, draft_id: str, known_version: int | None = None, known_token: str = ""
) -> View:
    """The draft is left out if it is at `known_version`, and its text if that has the token."""
    with database.transaction(reading=True) as transaction:
        stored = StoredDraft(transaction, transaction.drafts.get(draft_id))
        jobs, version = transaction.jobs.of_draft(draft_id), stored.record.version
        return {
            "version": version,
            "model": stored.draft.model,
            "draft": None if version == known_version else _draft(stored, known_token),
            "work": work_in_hand(stored.draft, jobs),
            "error": next((job.error for job in jobs if job.error), None),
        }


def earlier_offers(database: Database, draft_id: str, target: str) -> list[View]:
    with database.transaction(reading=True) as transaction:
        stored = StoredDraft(transaction, transaction.drafts.get(draft_id))
        offers = _offers(stored.draft, stored.offers(target=target))
    return [offer for offer in offers if not offer["difference"]]


def for_guest(shown: View) -> View:
    """The view with no path in it: a path says who and where the owner is."""
    model, error = shown["model"], shown["error"]
    return shown | {"model": public_name(model), "error": error and without_paths(error, model)}


def work_in_hand(draft: Draft, jobs: list[JobRecord]) -> View:
    """What the model is doing, or about to do, for each field."""
    work = {}
    for job in sorted((job for job in jobs if not job.error), key=lambda job: bool(job.lease)):
        for index, step in enumerate(read_steps(job)):
            running = index == 0 and job.lease is not None
            if running or step.is_wanted(draft):
                work[step.target] = {
                    "kind": step.kind,
                    "running": running,
                    "partial": job.partial if running else "",
                    "suggesting": bool(step.suggestions),
                    "offset": step.offset,
                }
    return work


def _draft(stored: StoredDraft, known_token: str) -> View:
    draft, record = stored.draft, stored.record
    backend, text = describe(draft.model), draft.manuscript
    redo, token = stored.transaction.drafts.redo_of(record), token_of(text)
    offsets, is_short = Offsets(text.text), not draft.is_long
    sentences = (_sentence(draft, backend, slot, offsets, is_short) for slot in layout(draft.beats))
    return {
        "title": draft.title,
        "schema": draft.schema,
        "seed": draft.seed,
        "creativity": draft.creativity,
        "style": asdict(draft.style),
        "ignored": backend.ignored_settings(draft.style),
        "composes": backend.composes,
        "writesProse": writes_prose(draft),
        "deleted": record.deleted_at is not None,
        "undo": record.label,
        "redo": redo[1] if redo else "",
        "words": words_in(*draft.beats),
        "length": draft.words,
        "fallsShort": bool(short_parts(draft)),
        "token": token,
        "paragraphs": None if token == known_token else for_page(text),
        "beats": [
            {
                "id": beat.id,
                "cue": beat.cue,
                "idea": beat.idea,
                "length": beat.words,
                "sentences": [next(sentences) for _ in beat.sentences],
            }
            for beat in draft.beats
        ],
        "offers": _offers(draft, stored.offers(fresh=True)),
        **_summaries(stored),
    }


def _sentence(draft: Draft, backend: Backend, slot: Slot, offsets: Offsets, is_short: bool) -> View:
    """What is false or empty is left out, as there may be thousands of these."""
    beat, sentence, start, end = slot
    keyword = beat.cue if draft.traits.has_keywords else ""
    mark, stale = find_keyword(keyword, sentence.text), draft.is_stale(beat, sentence)
    strayed = keyword and is_short and sentence.text and not mark and not stale
    shown = {
        "id": sentence.id,
        "start": offsets.for_page(start),
        "end": offsets.for_page(end),
        "author": sentence.text and sentence.version.author,
        "locked": sentence.locked,
        "stale": stale,
        "missed": draft.has_missed(beat, sentence),
        "unknown": not mark and backend.lacks_word(keyword),
        "mark": mark and [offsets.for_page(start + at) for at in mark.span()],
        "betterCue": strayed and keyword_of(draft, sentence.text),
    }
    return {key: value for key, value in shown.items() if value}


def _summaries(stored: StoredDraft) -> View:
    scenes, summaries = scenes_of(stored.draft), stored.summaries()
    waiting = {scene.id for scene in unsummarised(scenes, summaries)}
    shown = [
        {
            "id": scene.id,
            "opening": scene.slots[0].sentence.text[:_OPENING],
            "summary": summary,
            "corrected": bool(scene.own_summary),
        }
        for scene in scenes
        if (summary := scene.summary(summaries)) or scene.id in waiting
    ]
    return {"scenes": shown}


def _offers(draft: Draft, records: list[OfferRecord]) -> list[View]:
    """Newest first, each text once for its field, and not the text that the field holds."""
    shown: dict[tuple[str, str], View] = {}
    for record in reversed(records):
        offer = read_offer(record)
        text, keyword = offer.version.text, offer.version.written_for * draft.traits.has_keywords
        if draft.has(offer.target) and text not in ("", draft.version_of(offer.target).text):
            mark = find_keyword(keyword, text)
            own = {
                "id": record.id,
                "target": offer.target,
                "text": text,
                "mark": mark[0] if mark else "",
                "idea": offer.version.idea,
                "missed": offer.version.missed,
                "reason": offer.reason,
                "difference": marked_up(offer.passage, text) if offer.passage else None,
            }
            shown.setdefault((offer.target, text), own)
    return list(shown.values())
