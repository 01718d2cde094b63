"""A draft and its running jobs as the editor shows them."""

from collections import defaultdict
from typing import Any

from planwrite.backends.description import Backend, public_name, without_paths
from planwrite.backends.registry import describe
from planwrite.drafts.draft import TITLE, Draft
from planwrite.drafts.editing import keyword_of
from planwrite.drafts.stored_draft import StoredDraft, read_offer, read_steps
from planwrite.store.database import Database
from planwrite.store.jobs import JobRecord
from planwrite.story import Beat, Sentence
from planwrite.text.forms import find_keyword
from planwrite.text.words import words

View = dict[str, Any]


def view(database: Database, draft_id: str, known_version: int | None = None) -> View:
    """The draft itself is left out if it is still at `known_version`."""
    with database.transaction(reading=True) as transaction:
        stored = StoredDraft(transaction, transaction.drafts.get(draft_id))
        jobs, version = transaction.jobs.of_draft(draft_id), stored.record.version
        return {
            "version": version,
            "model": stored.draft.model,
            "draft": None if version == known_version else _draft(stored),
            "work": work_in_hand(stored.draft, jobs),
            "error": next((job.error for job in jobs if job.error), None),
        }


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
                    "running": running,
                    "partial": job.partial if running else "",
                    "suggesting": bool(step.suggestions),
                }
    return work


def _draft(stored: StoredDraft) -> View:
    draft, record = stored.draft, stored.record
    offers, backend = _offers(stored), describe(draft.model)
    redo = stored.transaction.drafts.redo_of(record)
    return {
        "title": draft.title,
        "titleOffers": offers[TITLE],
        "schema": draft.schema,
        "seed": draft.seed,
        "creativity": draft.creativity,
        "tone": draft.style.tone,
        "characters": "; ".join(draft.style.characters),
        "avoid": ", ".join(draft.style.avoid),
        "ignored": backend.ignored_settings(draft.style),
        "deleted": record.deleted_at is not None,
        "undo": record.label,
        "redo": redo[1] if redo else "",
        "words": sum(len(words(sentence.text)) for _, sentence in draft.slots),
        "beats": [
            {
                "id": beat.id,
                "cue": beat.cue,
                "idea": beat.idea,
                "offers": offers[beat.id],
                "sentences": [
                    _sentence(draft, backend, beat, s, offers[s.id]) for s in beat.sentences
                ],
            }
            for beat in draft.beats
        ],
    }


def _sentence(
    draft: Draft, backend: Backend, beat: Beat, sentence: Sentence, offers: list[View]
) -> View:
    mark, stale = _mark(draft, beat.cue, sentence.text), draft.is_stale(beat, sentence)
    strayed = draft.traits.has_keywords and sentence.text and not mark and not stale
    return {
        "id": sentence.id,
        "text": sentence.text,
        "author": sentence.version.author if sentence.text else None,
        "locked": sentence.locked,
        "stale": stale,
        "missed": draft.has_missed(beat, sentence),
        "unknown": draft.traits.has_keywords and not mark and backend.lacks_word(beat.cue),
        "mark": mark,
        "betterCue": keyword_of(draft, sentence.text) if strayed else "",
        "offers": offers,
    }


def _mark(draft: Draft, cue: str, text: str) -> str:
    match = find_keyword(cue, text) if draft.traits.has_keywords else None
    return match[0] if match else ""


def _offers(stored: StoredDraft) -> dict[str, list[View]]:
    """For each field, newest first, each text once, and not the text that it holds."""
    draft = stored.draft
    by_target: dict[str, dict[str, View]] = defaultdict(dict)
    for record in reversed(stored.offers()):
        offer = read_offer(record)
        text = offer.version.text
        if draft.has(offer.target) and text not in ("", draft.version_of(offer.target).text):
            shown = {
                "id": record.id,
                "text": text,
                "mark": _mark(draft, offer.version.written_for, text),
                "idea": offer.version.idea,
                "missed": offer.version.missed,
                "reason": offer.reason,
                "fresh": record.fresh,
            }
            by_target[offer.target].setdefault(text, shown)
    return defaultdict(list, {target: list(o.values()) for target, o in by_target.items()})
