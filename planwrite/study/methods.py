"""A methods paragraph, from a study's own records."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from statistics import median

from planwrite.significance import LEVEL
from planwrite.study.checks import OTHER_TITLE, SHUFFLED
from planwrite.study.design import Design
from planwrite.study.exclusion import BY_RULE, rule_in_words
from planwrite.study.records import Records
from planwrite.study.statistics.report import Report
from planwrite.study.statistics.verdicts import KEPT_FOR_THE_END
from planwrite.text.phrasing import listed, number_of
from planwrite.text.sentences import one_line

_SET_BESIDE = {SHUFFLED: "its own sentences shuffled", OTHER_TITLE: "a story for another title"}
_LONGEST_QUOTATION = 700


def methods_paragraph(records: Records, report: Report) -> str:
    if not records.votes:
        return "No judgment has been counted yet."
    told = _imported(records) if records.imported else _collected(records)
    return " ".join([*told, *statistics_in_words(records, report), *_model_judges(records)])


def statistics_in_words(records: Records, report: Report) -> Iterator[str]:
    ways = ["prompt", *["rater"] * report.raters_known, *["writer"] * bool(report.writers)]
    yield (
        "We report the shares of wins, ties and losses, Fleiss' kappa and Krippendorff's alpha. "
        "Intervals and two-sided p-values for wins less losses use a jackknife clustered by "
        f"{listed(ways)}, with Holm's correction over all comparisons and aspects."
    )
    for comparison in report.comparisons:
        if comparison.primary:
            yield (
                f"The primary test, of {' against '.join(comparison.systems)} on "
                f"{comparison.aspect}, needs no correction, and no other names a winner "
                "unless it does."
            )
    if records.planned:
        yield (
            "A winner is named only beyond an O'Brien-Fleming boundary over the "
            "planned size, which "
            "keeps a 5% error under continuous monitoring, with "
            f"{KEPT_FOR_THE_END * LEVEL:.0%} left for the final test."
        )


def _imported(records: Records) -> Iterator[str]:
    votes, raters = records.votes, {vote.rater for vote in records.votes}
    yield (
        f"We analysed {len(votes):,} votes, collected elsewhere, by "
        f"{'unnamed raters' if '' in raters else number_of(len(raters), 'rater')} on "
        f"{number_of(len({vote[:2] for vote in votes}), 'pair')}, for "
        f"{listed(vote.aspect for vote in votes)}."
    )


def _collected(records: Records) -> Iterator[str]:
    design, counted = records.design, records.counted
    compared = {system for j in counted for system in (j.system_1, j.system_2)}
    origins = {s.system: s.origin for s in reversed(records.stories) if s.system in compared}
    yield (
        f"We compared {listed(f'{name} ({origins[name]})' for name in sorted(origins))} on "
        f"{number_of(len({j.number for j in counted}), 'pair')} of stories for "
        f"{number_of(len({j.title for j in counted}), 'title')}."
    )
    yield from sampling_in_words(records)
    yield task_in_words(design)
    if any(event.kind == "launched" and event.detail for event in records.history):
        yield "Before launch, a check warned that raters could tell the systems apart."
    if design.alike:
        yield "The stories' formatting was made uniform, and any model's name in them was masked."
    if records.lower_cased:
        yield "All the stories were shown in lower case, so that capitals gave no system away."
    raters = [records.raters[rater] for rater in {judgment.rater_id for judgment in counted}]
    prolific = sum(bool(rater.prolific_pid) for rater in raters)
    days = sorted(datetime.fromtimestamp(j.submitted_at or 0, UTC).date() for j in counted)
    yield (
        f"We planned {number_of(design.judgments, 'judgment')} a pair, {records.planned:,} in all, "
        f"and counted {len(counted):,} from {number_of(len(raters), 'rater')}"
        + (f" ({prolific} through Prolific)" if prolific else "")
        + (f" on {days[0]}" if days[0] == days[-1] else f" from {days[0]} to {days[-1]}")
        + f", at a median of {median(j.seconds for j in counted):.1f} s each."
    )
    most = max(Counter(judgment.rater_id for judgment in counted).values())
    yield f"No rater contributed more than {number_of(most, 'judgment')}."
    if left := sum(not (s.judgments or s.exclusion) for s in records.rater_summaries):
        yield f"Another {left:,} consented, but rated no pair."
    yield pay_in_words(records)
    yield from _preparation(design)
    yield from quality_in_words(records)
    yield from _stopping(records)
    if design.by_majority:
        yield (
            f"A pair with at least {number_of(records.votes_for_majority, 'judgment')} was decided "
            "by the answer that more than half of its raters gave."
        )


def _stopping(records: Records) -> Iterator[str]:
    if stops := [event.counted for event in records.history if event.kind == "reopened"]:
        times = {1: "once", 2: "twice"}.get(len(stops), f"{len(stops)} times")
        counts = ", then ".join(f"{counted:,}" for counted in stops)
        yield (
            f"The study was closed and then reopened {times}, with "
            f"{counts} of the planned judgments counted."
        )
    if records.study.status == "open":
        yield "The study is still open, so these figures are provisional."
    elif missing := records.planned - len(records.counted):
        yield f"The study ended {number_of(missing, 'judgment')} short of the plan."
    if records.unrated:
        unrated = listed(f"{first} against {second}" for first, second in records.unrated)
        yield f"No judgment was counted for {unrated}."


def sampling_in_words(records: Records) -> Iterator[str]:
    design, pairs = records.design, records.rated_pairs
    if design.max_titles:
        which = "drawn at random from" if design.random_titles else "the first of"
        yield f"The titles were {which} those that the systems had in common."
    if most := design.stories_per_title:
        yield f"For each title, only a system's first {number_of(most, 'story')} could be used."
    if len({(pair.title, pair.system_1, pair.system_2) for pair in pairs}) < len(pairs):
        yield (
            "Where a system had several stories for a title, they were paired at random, and each "
            "was used as equally often as their numbers allowed."
        )
    used = {number for pair in pairs for number in (pair.story_1, pair.story_2) if number}
    if writers := {records.writers[number - 1] for number in used} - {""}:
        yield f"Stories came from {number_of(len(writers), 'writer')}."


def task_in_words(design: Design) -> str:
    sides = "balanced within each pair" if design.judgments > 1 else "drawn at random"
    asked = listed(f"{aspect.name} (“{aspect.question}”)" for aspect in design.aspects)
    told = (
        f"Raters saw a title and two unlabelled stories, with sides {sides}, and "
        f"chose A, B or Equal for {asked}."
    )
    if graded := [aspect.name for aspect in design.aspects if aspect.graded]:
        told += f" For {listed(graded)} they said whether it was much or slightly better."
    reasons = {"optional": " They could give a reason.", "required": " They had to give a reason."}
    return told + reasons.get(design.reasons, "")


def pay_in_words(records: Records) -> str:
    design = records.design
    if not design.pay:
        return "Pay was not recorded." if design.pay is None else "Raters were not paid."
    told = f"Each rater was paid {_money(design.pay, design.currency)}"
    spans = ((rater.consented_at, rater.finished_at) for rater in records.raters.values())
    if seconds := [math.ceil(end - start) for start, end in spans if start and end and end > start]:
        hourly = _money(design.pay * 3600 / median(seconds), design.currency)
        told += f", which is {hourly} an hour at their median of {median(seconds) / 60:.1f} minutes"
    return told + "."


def _money(amount: float, currency: str) -> str:
    is_sign = currency[-1:] and unicodedata.category(currency[-1]) == "Sc"
    return f"{currency}{amount:,.2f}" if is_sign else f"{amount:,.2f} {currency}".strip()


def _preparation(design: Design) -> Iterator[str]:
    if len(consent := one_line(design.consent)) <= _LONGEST_QUOTATION:
        yield f"Each first consented to this text: “{consent}”"
    else:
        yield f"Each first consented to a text of {len(consent.split()):,} words (see the archive)."
    if design.practice:
        yield f"Each began with {number_of(len(design.practice), 'practice pair')}, with feedback."
    if questions := design.ask_first + design.ask_last:
        yield f"They were also asked {listed(f'“{each.question}”' for each in questions)}."


def quality_in_words(records: Records) -> Iterator[str]:
    summaries = records.rater_summaries
    if checks := sum(summary.checks for summary in summaries):
        kinds = {judgment.check_kind for judgment in records.submitted}
        beside = " or beside ".join(told for kind, told in _SET_BESIDE.items() if kind in kinds)
        which = f"set a story beside {beside}" if beside else "were pairs with answers that we set"
        yield (
            f"Raters passed {sum(s.checks_passed for s in summaries):,} of "
            f"{number_of(checks, 'attention check')}, which {which}."
        )
    if rule := rule_in_words(records.design):
        yield f"By a rule fixed before launch, a rater is excluded automatically who {rule}."
        caught = {event.rater for event in records.history if event.detail.startswith(BY_RULE)}
        if overruled := sum(s.rater in caught and not s.exclusion for s in summaries):
            yield f"We overruled it for {number_of(overruled, 'rater')}."
    excluded = [summary for summary in summaries if summary.exclusion]
    if excluded:
        reasons = Counter(summary.exclusion for summary in excluded)
        yield (
            f"We excluded {number_of(len(excluded), 'rater')} and their "
            f"{number_of(sum(summary.judgments for summary in excluded), 'judgment')} "
            f"({'; '.join(f'{count} for “{reason}”' for reason, count in reasons.items())})."
        )
    if spare := sum(s.judgments - s.counted for s in summaries if not s.exclusion):
        yield f"We left out {number_of(spare, 'judgment')} that came too late to count."
    if withdrawn := sum(pair.withdrawn for pair in records.pairs):
        yield f"Writers had their stories erased from {number_of(withdrawn, 'pair')}."


def _model_judges(records: Records) -> Iterator[str]:
    for model in dict.fromkeys(answer.model for answer in records.model_answers):
        pairs = len({answer.item for answer in records.model_answers if answer.model == model})
        yield (
            f"Separately, {model} rated {number_of(pairs, 'pair')} in both orders. Its answers are "
            "model-labelled, and enter none of the raters' figures."
        )
