"""What a study's records can answer of the Human Evaluation Datasheet (Shimorina and Belz 2022)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from planwrite.errors import PlanWriteError
from planwrite.study import methods
from planwrite.study.design import Aspect
from planwrite.study.forecast import power_in_words
from planwrite.study.records import Records
from planwrite.study.statistics.report import Report
from planwrite.text.escaping import escape_markdown
from planwrite.text.numbers import two_places
from planwrite.text.phrasing import listed, number_of
from planwrite.text.sentences import one_line

_OPEN = "**To be filled in.**"
_PREFACE = (
    "The numbers are those of Shimorina and Belz (2022), "
    "<https://aclanthology.org/2022.humeval-1.6>. The answers come from the study's records. "
    "Those that only the authors can give are marked."
)

_Entry = tuple[str, str, bool]
"""The question, what is known, and whether the authors must add to that."""


def datasheet(records: Records, report: Report) -> str:
    if not records.rated_pairs:
        raise PlanWriteError("Only a study that was launched here has the records for a datasheet.")
    sections = {
        "1 Paper and resources": _open("1.1 Paper", "1.2 Resources", "1.3 Contact"),
        "2 Systems": _systems(records),
        "3.1 Sample of outputs": _sample(records),
        "3.2 Evaluators": _evaluators(records),
        "3.3 Experimental design": _design(records),
        **{
            f"4 Criterion: {a.name}": _criterion(a, records, report) for a in records.design.aspects
        },
        "5 Ethics": _ethics(records),
    }
    blocks = [f"# Human Evaluation Datasheet: {escape_markdown(records.study.name)}", _PREFACE]
    for heading, entries in sections.items():
        lines = (
            f"- **{question}.** {escape_markdown(one_line(known))} {_OPEN * is_open}"
            for question, known, is_open in entries
        )
        blocks += [f"## {escape_markdown(heading)}", "\n".join(map(one_line, lines))]
    return "\n\n".join(blocks) + "\n"


def _open(*questions: str) -> Iterable[_Entry]:
    return [(question, "", True) for question in questions]


def _systems(records: Records) -> Iterator[_Entry]:
    origins = {story.system: story.origin for story in reversed(records.stories)}
    compared = sorted({name for systems in records.plan.by_comparison for name in systems})
    yield "2.1 Input", "Text: a title or prompt.", False
    yield "2.2 Output", "Text: multiple sentences.", False
    yield "2.3 Task", f"Story writing, by {listed(f'{n} ({origins[n]})' for n in compared)}.", False
    yield from _open("2.4 Input languages", "2.5 Output languages")


def _sample(records: Records) -> Iterator[_Entry]:
    rated = defaultdict(set)
    for judgment in records.counted:
        pair = records.pairs[judgment.number - 1]
        rated[pair.system_1].add(pair.story_1)
        rated[pair.system_2].add(pair.story_2)
    counts = "; ".join(f"{system}: {len(rated[system]):,}" for system in sorted(rated))
    yield "3.1.1 Outputs evaluated for each system", f"{counts or 'None yet'}.", False
    chosen = "" if records.design.max_titles else "Every title that systems had in common was used."
    yield "3.1.2 Selection", " ".join([chosen, *methods.sampling_in_words(records)]), False
    power = power_in_words(records.rated_pairs, records.stories, records.design)
    counts = f"{records.planned:,} judgments, of which {len(records.counted):,} were counted"
    yield "3.1.3 Statistical power", f"This was forecast for the planned {counts}. {power}", False


def _evaluators(records: Records) -> Iterator[_Entry]:
    design = records.design
    raters = [records.raters[rater] for rater in {j.rater_id for j in records.counted}]
    yield "3.2.1 Number", f"{number_of(len(raters), 'rater')} whose judgments count.", False
    yield "3.2.2 Kind", f"{methods.pay_in_words(records)} Expertise and ties to the authors:", True
    routes = Counter(rater.route for rater in raters)
    yield "3.2.3 Recruitment", f"By link: {_counts(routes)}. How it reached them:", True
    practice = f" Then {number_of(len(design.practice), 'practice pair')}, with feedback."
    training = f"An example, and these instructions: “{design.instructions}”"
    yield "3.2.4 Training", training + practice * bool(design.practice), False
    known = []
    for each in design.ask_first + design.ask_last:
        answers = Counter((r.background or {}).get(each.name) or "no answer" for r in raters)
        said = _counts(answers) if each.options else "typed answers, which are in the archive"
        known.append(f"“{each.question}” {said}.")
    yield "3.2.5 Other characteristics", " ".join(known) or "None were asked for.", False


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in sorted(counts.items())) or "none"


def _design(records: Records) -> Iterator[_Entry]:
    yield "3.3.1 Preregistration", "The design was frozen at launch. Any registry:", True
    yield "3.3.2 Collection", "On PlanWrite's rating page, in a browser.", False
    quality = " ".join(methods.quality_in_words(records))
    yield "3.3.3 Quality assurance", quality or "None is recorded.", False
    yield "3.3.4 What evaluators see", methods.task_in_words(records.design), False
    timing = (
        f"A pair was held for a rater for up to {records.design.lease_minutes} minutes. A later "
        "answer counted if the pair still had room. They could leave and come back."
    )
    yield "3.3.5 Timing", timing, False
    yield from _open("3.3.6 Questions and feedback", "3.3.7 Place", "3.3.8 Conditions")


def _criterion(aspect: Aspect, records: Records, report: Report) -> Iterator[_Entry]:
    values = ["Story A", "Equal", "Story B"]
    if aspect.graded:
        values = [
            "A much better",
            "A slightly better",
            "Equal",
            "B slightly better",
            "B much better",
        ]
    yield from _open("4.1.1 Type of quality", "4.1.2 Form or content", "4.1.3 Frame of reference")
    yield "4.2.1 to 4.2.3 Mode", "Subjective, relative and intrinsic.", False
    yield "4.3.1 and 4.3.2 Name and definition shown", "None beyond the question.", False
    yield "4.3.3 and 4.3.4 Scale", f"{len(values)} values: {', '.join(values)}.", False
    yield "4.3.5 Instrument", "Multiple-choice options, so 4.3.6 does not apply.", False
    yield "4.3.7 Question", f"“{aspect.question}”", False
    yield "4.3.8 Elicitation", "Relative quality estimation.", False
    statistics = " ".join(methods.statistics_in_words(records, report))
    yield "4.3.9 and 4.3.10 Aggregation and significance", statistics, False
    agreement = [
        f"{' against '.join(c.systems)}: Fleiss' kappa {two_places(c.kappa)}, "
        f"Krippendorff's alpha {two_places(c.alpha)}."
        for c in report.comparisons
        if c.aspect == aspect.name
    ]
    yield "4.3.11 Agreement", " ".join([*agreement, "No rater saw a pair twice."]), False


def _ethics(records: Records) -> Iterator[_Entry]:
    yield "5.1 Approval", f"Raters consented to: “{records.design.consent}” Committee:", True
    stored = "Raters appear in exports under pseudonyms. Personal data in stories or typed answers:"
    yield "5.2 Personal data", stored, True
    yield from _open("5.3 Special categories of data", "5.4 Impact assessments")
