"""Fit a changed manuscript back into sentences, each keeping its place in the plan."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from planwrite.drafts import authorship
from planwrite.drafts.draft import Draft
from planwrite.drafts.manuscript import Slot, kind_at, layout, set_text
from planwrite.story import Beat, Sentence, Version
from planwrite.text import limits
from planwrite.text.differences import Change, changes, extent, moved, unchanged
from planwrite.text.forms import find_keyword
from planwrite.text.merging import Span
from planwrite.text.quotations import has_open_quote, may_take_speech_tag
from planwrite.text.rake import extract_storyline
from planwrite.text.sentences import is_closed, sentence_spans
from planwrite.text.styled import PROSE, Styled

_LONGEST_PARAGRAPH = 2_000
_SENTENCES_IN_A_SPEECH = 5

Recall = Callable[[str], Version | None]
"""Finds the model's version of a text that was cut and has now been pasted."""


def retype(
    draft: Draft,
    new: Styled,
    cursor: int | None = None,
    *,
    answer: Version | None = None,
    recall: Recall = lambda _: None,
) -> list[Sentence]:
    """Returns the sentences whose words changed. With `answer`, the change is the model's."""
    old = draft.manuscript
    if len(new) > len(old):
        limits.check_size(new.text, limits.MAX_TEXT, "story")
    if new == old:
        return []
    slots, whole = layout(draft.beats), extent(old, new, cursor)
    # One sentence on either side is read again too, in case the change has joined it on.
    written = [index for index, slot in enumerate(slots) if slot.sentence.text]
    first = max((index for index in written if slots[index].end < whole.start), default=0)
    for _ in range(_SENTENCES_IN_A_SPEECH):
        first -= bool(first) and _is_in_speech(old.text, slots[first].start)
    stop = min((index + 1 for index in written if slots[index].start > whole.end), default=None)
    start = slots[first].start - len(slots[first].sentence.lead)
    end = len(new) if stop is None else slots[stop - 1].end + len(new) - len(old)
    inner = changes(old.text[whole.start : whole.end], new.text[whole.start : whole.new_end])
    edits = [Change(*(whole.start + at for at in change)) for change in inner]
    fitting = _Fitting(draft, slots[first:stop], edits, new, (start, end), by_model=bool(answer))
    entries = fitting.entries()
    changed = fitting.fill(entries, answer, recall)
    if stop is None:
        done = entries[-1].span[1]
        draft.ending, draft.ending_looks = new.text[done:], new.looks[done:].rstrip()
    kept = [(slot.beat, slot.sentence) for slot in slots]
    kept[first:stop] = [(entry.beat, entry.sentence) for entry in entries]
    _regroup(draft, kept)
    _follow_in_the_plan(draft, changed, new)
    return [entry.sentence for entry in changed]


def splice(draft: Draft, span: Span, text: Styled, answer: Version | None) -> list[Sentence]:
    old = draft.manuscript
    return retype(draft, old[: span[0]] + text + old[span[1] :], span[0] + len(text), answer=answer)


def keyword_of(draft: Draft, text: str) -> str:
    return extract_storyline([text], taken=[beat.cue for beat in draft.beats if beat.cue])[0]


def forget_ideas(draft: Draft, first: int) -> None:
    """The planner's plot must not outlive a change to what it followed from."""
    for beat in draft.beats[first:]:
        beat.idea = ""


@dataclass
class _Entry:
    """A sentence as it will be. An empty span is a place that stays unwritten."""

    beat: Beat
    sentence: Sentence
    span: Span
    origin: Version
    """Where most of its words come from."""
    old_text: str = ""


@dataclass
class _Fitting:
    draft: Draft
    slots: Sequence[Slot]
    edits: Sequence[Change]
    new: Styled
    region: Span
    by_model: bool

    def entries(self) -> list[_Entry]:
        spans = self._spans()
        owners, origins = self._match(spans)
        entries: list[_Entry] = []
        done = 0
        for number, span in enumerate(spans):
            limit = next((owners[n] for n in range(number, len(spans)) if n in owners), None)
            index = owners.get(number)
            if index is None:
                index = self._free_slot(span, range(len(self.slots))[done:limit], entries)
            if index is None:
                slot = self._new_slot(entries, self.slots[done:], span)
            else:
                self._leave_unwritten(self.slots[done:index], entries, span[0])
                slot, done = self.slots[index], index + 1
            origin = origins.get(number, slot.sentence.version)
            entries.append(_Entry(slot.beat, slot.sentence, span, origin, slot.sentence.text))
        self._leave_unwritten(self.slots[done:], entries, self.region[1])
        if not entries:
            slot = self.slots[0]
            entries.append(_Entry(slot.beat, slot.sentence, (self.region[1],) * 2, Version()))
        self._hand_on_summaries(entries)
        return entries

    def fill(self, entries: list[_Entry], answer: Version | None, recall: Recall) -> list[_Entry]:
        """Gives each sentence its text. Returns those whose words changed."""
        done, changed = self.region[0], []
        for entry in entries:
            sentence, (start, end) = entry.sentence, entry.span
            text = self.new.text[start:end]
            if text != sentence.text:
                sentence.version = _authored(entry.origin, text, answer, recall)
                sentence.moved, sentence.locked = False, sentence.locked and bool(text)
                changed.append(entry)
            set_text(sentence, self.new[done:start], self.new[start:end])
            done = end
        return changed

    def _spans(self) -> list[Span]:
        start, end = self.region
        text, cuts, spans = self.new.text, sorted(self._lasting_bounds()), []
        for first, last in sentence_spans(text[start:end]):
            inside = (cut for cut in cuts if start + first < cut < start + last)
            for a, b in pairwise([start + first, *inside, start + last]):
                if piece := text[a:b].strip():
                    at = text.index(piece, a)
                    spans.append((at, at + len(piece)))
        return spans

    def _lasting_bounds(self) -> Iterator[int]:
        """A half-typed sentence must not swallow the next one, nor run into a keyword's place."""
        text = self.new.text
        for beat, sentence, old_start, _ in self.slots:
            start = moved(old_start, self.edits)
            is_intact = bool(sentence.text) and text.startswith(sentence.text, start)
            if sentence.locked:
                start = moved(old_start, self.edits, after=True)
                yield from (start, start + len(sentence.text)) * text.startswith(
                    sentence.text, start
                )
            is_planned = self.draft.traits.has_keywords and _has_chosen_cue(beat)
            runs_on = text[start : start + 1].islower() and not is_closed(text[:start].rstrip())
            # Speech is split like other text until its closing mark and its tag are typed.
            runs_on = runs_on or (
                sentence.is_typed and not is_planned and _is_in_speech(text, start)
            )
            if (is_intact or is_planned) and text[start - 1].isspace() and not runs_on:
                yield start

    def _match(self, spans: Sequence[Span]) -> tuple[dict[int, int], dict[int, Version]]:
        """For spans with old letters in them: the slot that each takes, and the words' source."""
        text = self.new.text
        span_at = [-1] * len(text)
        for number, (start, end) in enumerate(spans):
            span_at[start:end] = [number] * (end - start)
        went_to = [-1] * (old_length := self.slots[-1].end + len(text))
        for old, new, size in unchanged(self.edits, old_length):
            taken = span_at[new : new + size]
            went_to[old : old + len(taken)] = taken
        shares = []
        for index, (_, sentence, start, end) in enumerate(self.slots):
            letters = zip(went_to[start:end], sentence.text, strict=True)
            for number, count in Counter(n for n, a in letters if n >= 0 and a != " ").items():
                shares.append((text[slice(*spans[number])] == sentence.text, count, index, number))
        owners, origins, used = dict[int, int](), dict[int, Version](), set[int]()
        for _, _, index, number in sorted(shares, reverse=True):
            origins.setdefault(number, self.slots[index].sentence.version)
            if number not in owners and index not in used:
                owners[number] = index
                used.add(index)
        return owners, origins

    def _free_slot(self, span: Span, free: range, entries: Sequence[_Entry]) -> int | None:
        """The place where it was typed, or else the next that is waiting for a sentence."""
        places = {index: moved(self.slots[index].start, self.edits) for index in free}
        if self.by_model and self.draft.traits.has_keywords:  # Those wait for their keyword.
            places = {i: at for i, at in places.items() if self.slots[i].sentence.text}
        if reached := [index for index in places if places[index] <= span[0]]:
            return max(reached, key=places.__getitem__)
        for index in places:
            is_same_part = entries and self.slots[index].beat is entries[-1].beat
            return index if is_same_part or not self.draft.traits.has_scenes else None
        return None

    def _new_slot(self, entries: Sequence[_Entry], later: Sequence[Slot], span: Span) -> Slot:
        if not self.draft.traits.has_scenes:
            beat = Beat(cue_source="sentence")
        elif not entries:
            beat = self.slots[0].beat
        else:
            beat, text = entries[-1].beat, self.new.text
            # Text that opens the next part's first paragraph belongs to that part.
            if later and "\n" in text[entries[-1].span[1] : span[0]]:
                following = moved(later[0].start, self.edits, after=True)
                beat = beat if "\n" in text[span[1] : following] else later[0].beat
        return Slot(beat, Sentence(), *span)

    def _leave_unwritten(self, slots: Sequence[Slot], entries: list[_Entry], limit: int) -> None:
        """A sentence that was deleted leaves its place only if the plan still calls for it."""
        for beat, sentence, start, _ in slots:
            is_planned = _has_chosen_cue(beat) or (self.draft.traits.has_scenes and beat.cue)
            is_last = sentence is beat.sentences[-1] and not (entries and entries[-1].beat is beat)
            if not sentence.text or (is_planned and is_last):
                earliest = entries[-1].span[1] if entries else max(1, self.region[0])
                place = max(earliest, min(moved(start, self.edits, after=True), limit))
                entries.append(_Entry(beat, sentence, (place, place), sentence.version))

    def _hand_on_summaries(self, entries: Sequence[_Entry]) -> None:
        staying = {entry.sentence.id for entry in entries}
        for _, sentence, start, _ in self.slots:
            if sentence.summary and sentence.id not in staying:
                place = moved(start, self.edits)
                heir = next((e for e in entries if e.span[1] > place), entries[-1]).sentence
                heir.summary = f"{sentence.summary} {heir.summary}".strip()


def _is_in_speech(text: str, offset: int) -> bool:
    """Inside a quotation, or where its speech tag may follow."""
    before = text[text.rfind("\n", 0, offset) + 1 : offset][-_LONGEST_PARAGRAPH:].rstrip()
    return has_open_quote(before) or may_take_speech_tag(before)


def _has_chosen_cue(beat: Beat) -> bool:
    return bool(beat.cue) and beat.cue_source != "sentence"


def _authored(origin: Version, text: str, answer: Version | None, recall: Recall) -> Version:
    if answer and text:
        return authorship.as_written(origin, text, answer)
    typed = authorship.as_typed(origin, text)
    is_own = origin.author == "person" and authorship.is_akin(origin.text, text)
    may_be_back = is_closed(text) and typed.author != "model" and not is_own
    return (may_be_back and recall(text)) or typed


def _regroup(draft: Draft, slots: Sequence[tuple[Beat, Sentence]]) -> None:
    old_ids, draft.beats = [beat.id for beat in draft.beats], []
    for _, same in groupby(slots, key=lambda slot: slot[0].id):
        beats, sentences = zip(*same, strict=True)
        beats[0].sentences = list(sentences)
        draft.beats.append(beats[0])
    kept = (old == beat.id for old, beat in zip(old_ids, draft.beats, strict=False))
    forget_ideas(
        draft, next((index for index, is_same in enumerate(kept) if not is_same), len(old_ids))
    )


def _follow_in_the_plan(draft: Draft, changed: Sequence[_Entry], text: Styled) -> None:
    if changed:
        forget_ideas(draft, [beat.id for beat in draft.beats].index(changed[0].beat.id))
    finds_keywords = draft.traits.has_keywords and not draft.is_long
    for entry in changed:
        beat, sentence = entry.beat, entry.sentence
        if finds_keywords and not _has_chosen_cue(beat) and kind_at(text, entry.span[0]) == PROSE:
            cue, beat.cue = beat.cue, ""  # Or it would count as taken.
            # Sentences are saved half typed, so a keyword from typing is taken afresh each time.
            # One that came from a whole pasted story stays while the sentence has it.
            stays = find_keyword(cue, sentence.text) and cue != keyword_of(draft, entry.old_text)
            beat.cue = cue if stays else keyword_of(draft, sentence.text)
            beat.cue_source = "sentence"
        sentence.version = replace(sentence.version, written_for=beat.cue)
