"""A draft that is open inside one transaction, with its offers and jobs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace

from planwrite.drafts.draft import Draft
from planwrite.drafts.editing import Offer
from planwrite.drafts.scenes import Summaries
from planwrite.drafts.step import Step
from planwrite.errors import PlanWriteError
from planwrite.store.database import Transaction
from planwrite.store.drafts import DraftRecord, OfferRecord
from planwrite.store.jobs import JobRecord
from planwrite.story import Version
from planwrite.text.limits import MAX_GUEST_DRAFTS, MAX_GUEST_QUEUE, MAX_QUEUE


def read_offer(record: OfferRecord) -> Offer:
    document = record.document
    version = Version(**document["version"])
    return Offer(record.target, version, document["reason"], document.get("passage", ""))


def read_steps(job: JobRecord) -> list[Step]:
    return [Step(**step) for step in job.steps]


def _check_room_to_keep(transaction: Transaction, guest_id: str | None) -> None:
    if guest_id and transaction.drafts.count_of(guest_id) >= MAX_GUEST_DRAFTS:
        raise PlanWriteError(
            f"A guest can keep {MAX_GUEST_DRAFTS} stories. Delete some drafts or comparisons."
        )


def _suggested_texts(draft: Draft) -> dict[str, str]:
    """What now stands in the draft for each suggestion that it still has something of."""
    texts: dict[str, str] = {beat.suggestion: beat.cue for beat in draft.beats}
    for _, sentence in draft.slots:
        if sentence.version.author != "person":
            own = sentence.version.suggestion
            texts[own] = texts.get(own, "") + sentence.text
    texts.pop("", None)
    return texts


class StoredDraft:
    def __init__(self, transaction: Transaction, record: DraftRecord) -> None:
        self.transaction = transaction
        self.record = record
        self.id = record.id
        self.draft = Draft.from_document(record.document)

    @staticmethod
    def create(
        transaction: Transaction, draft: Draft, guest_id: str | None, **hidden_in: str
    ) -> "StoredDraft":
        drafts = transaction.drafts
        if guest_id and not transaction.guests.exists(guest_id):
            raise PlanWriteError("Your guest link no longer works. Ask its sender for a new one.")
        _check_room_to_keep(transaction, guest_id)
        document, text = draft.to_document(), "" if hidden_in else draft.search_text
        draft_id = drafts.create(document, text, guest_id=guest_id, **hidden_in)
        return StoredDraft(transaction, drafts.get(draft_id))

    def save(self, label: str, burst: str = "") -> None:
        """Does nothing if the draft is unchanged, so that redo survives."""
        before = Draft.from_document(self.record.document)
        if self.draft != before:
            self.transaction.drafts.save(
                self.record, self.draft.to_document(), self.draft.search_text, label, burst
            )
            self._log_outcomes(before)

    def go_to(self, revision: int) -> None:
        drafts, before = self.transaction.drafts, self.draft
        document = drafts.document_of(revision)
        self.draft = Draft.from_document(document)
        drafts.set_head(self.id, revision, document, self.draft.search_text)
        self._log_outcomes(before)

    def logged(self, step: Step, version: Version) -> Version:
        """The version, with the id under which it now stands in the log of suggestions."""
        described = {"kind": step.kind, "instruction": step.instruction, "model": version.model}
        own = self.transaction.suggestions.add(self.id, text=version.text.strip(), **described)
        return replace(version, suggestion=own)

    def close_offers(self, target: str) -> None:
        """What is still on offer for that field counts as refused, unless it is picked later."""
        log, open_offers = self.transaction.suggestions, self.offers(target=target, fresh=True)
        ids = [read_offer(record).version.suggestion for record in open_offers]
        for suggestion in log.of_draft(self.id, ids):
            log.answer(suggestion, suggestion.outcome or "refused")
        self.transaction.offers.mark_seen(self.id, target)

    def _log_outcomes(self, before: Draft) -> None:
        then, now = _suggested_texts(before), _suggested_texts(self.draft)
        if changed := [own for own in then.keys() | now.keys() if then.get(own) != now.get(own)]:
            log = self.transaction.suggestions
            for suggestion in log.of_draft(self.id, changed):
                text = now.get(suggestion.id, "")
                is_whole = "".join(suggestion.text.split()) in "".join(text.split())
                log.answer(suggestion, "taken" if is_whole else "edited" if text else "refused")

    def summaries(self) -> Summaries:
        return self.transaction.drafts.summaries(self.id)

    def set_deleted(self, deleted: bool) -> None:
        drafts, guest_id = self.transaction.drafts, self.record.guest_id
        if deleted == (self.record.deleted_at is not None):
            return
        if not deleted:
            _check_room_to_keep(self.transaction, guest_id)
        elif guest_id and drafts.count_of(guest_id, deleted=True) >= MAX_GUEST_DRAFTS:
            raise PlanWriteError(
                f"A guest's trash holds {MAX_GUEST_DRAFTS} drafts. Empty it in the library first."
            )
        drafts.set_deleted(self.id, deleted)

    def offers(self, **having: object) -> list[OfferRecord]:
        return self.transaction.offers.of_draft(self.id, **having)

    def add_offers(self, offers: Iterable[Offer]) -> None:
        for offer in offers:
            document = {key: value for key, value in asdict(offer).items() if key != "target"}
            fresh = offer.reason != "earlier"
            self.transaction.offers.add(self.id, offer.target, document, fresh)

    def texts_seen(self) -> defaultdict[str, list[str]]:
        """For each field, the texts that it has held or been offered. Under "", those now gone."""
        seen, ids = defaultdict(list), {own.id for slot in self.draft.slots for own in slot}
        for offer in map(read_offer, self.offers()):
            seen[offer.target if offer.target in ids else ""].append(offer.version.text)
        return seen

    def queue(self, steps: Iterable[Step], *, background: bool = False) -> None:
        """A repeated step finds its work done and is skipped. Only suggestions would pile up."""
        jobs = self.transaction.jobs
        jobs.stop(self.id, only_failed=True)
        waiting = {step for job in jobs.of_draft(self.id) for step in read_steps(job)}
        if new := [asdict(step) for step in steps if not (step.suggestions and step in waiting)]:
            if not background:
                self._check_room()
            jobs.add(self.id, new, background=background)

    def _check_room(self) -> None:
        waiting, guest = self.transaction.jobs.waiting(), self.record.guest_id
        if guest and waiting[guest] >= MAX_GUEST_QUEUE:
            raise PlanWriteError(
                f"You have {MAX_GUEST_QUEUE} requests waiting for the model. "
                "Let some finish, or stop them."
            )
        # Guests cannot use up the owner's places.
        if (waiting.total() if guest else waiting[None]) >= MAX_QUEUE:
            raise PlanWriteError(
                f"{MAX_QUEUE} requests are waiting for the model. Try again later."
            )
