"""Votes and their report, as JSON, text, Markdown, LaTeX or a web page."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from planwrite.errors import PlanWriteError
from planwrite.significance import LEVEL
from planwrite.study.design import aspect_name
from planwrite.study.methods import methods_paragraph
from planwrite.study.records import Records
from planwrite.study.statistics import model_panel, paper_tables, tables
from planwrite.study.statistics.agreement import ENOUGH_VOTES
from planwrite.study.statistics.report import NO_PLAN, Comparison, Plan, Report, analyse, split
from planwrite.text import table as table_formats
from planwrite.text.escaping import escape_markdown, html_page
from planwrite.text.phrasing import number_of
from planwrite.text.table import Table
from planwrite.votes import Vote

PROVISIONAL = "Provisional: the study has not been closed"
_MOST_VERDICTS = 40


@dataclass
class Results:
    votes: Sequence[Vote]
    records: Records | None = None
    plan: Plan = NO_PLAN
    by: str = ""
    """The column by which the report is also split."""

    @staticmethod
    def of(
        source: Records | list[Vote],
        *,
        planned: int | None = None,
        primary: Sequence[str] = (),
        by: str = "",
    ) -> "Results":
        """`planned` and `primary` are for votes made elsewhere. A study run here has its own."""
        records = source if isinstance(source, Records) else None
        votes = source.votes if isinstance(source, Records) else source
        if records and not records.imported:
            if primary or (planned is not None and planned < records.planned):
                raise PlanWriteError(
                    f"The study {records.study.name} fixed its size ({records.planned:,} "
                    "judgments) and its primary test at launch. Leave those out."
                )
            plan = replace(records.plan, judgments=planned) if planned else records.plan
            return Results(votes, records, plan, by)
        if planned is not None and not planned >= 1:
            raise PlanWriteError(f"The planned judgments are {planned}. Give 1 or more.")
        plan = Plan(planned, _named_test(primary, votes))
        if not records:
            return Results(votes, None, plan, by)
        stored = records.design
        design = replace(
            stored, planned=planned or stored.planned, primary=plan.primary or stored.primary
        )
        records = replace(records, design=design)
        return Results(votes, records, records.plan, by)

    @cached_property
    def report(self) -> Report:
        return analyse(self.votes, self._enough, self.plan)

    @cached_property
    def groups(self) -> dict[str, list[Comparison]]:
        return split(self.votes, self.by, self._enough) if self.by and self.votes else {}

    @cached_property
    def panels(self) -> list[model_panel.ModelPanel]:
        answers = defaultdict(list)
        for model, item, aspect, leanings in self.records.model_answers if self.records else ():
            assert self.records
            vote, choice = self.records.vote_on(item, False), model_panel.combined(leanings)
            answers[model].append((vote._replace(aspect=aspect, choice=choice), leanings))
        return [model_panel.assess(*each, self.votes, self._enough) for each in answers.items()]

    @property
    def _enough(self) -> int:
        return self.records.votes_for_majority if self.records else ENOUGH_VOTES

    @property
    def methods(self) -> str:
        return methods_paragraph(self.records, self.report) if self.records else ""

    @property
    def provisional(self) -> bool:
        if self.records and not self.records.imported:
            return self.records.study.status in ("preparing", "open")
        return self._judgments_to_come > 0

    @property
    def _judgments_to_come(self) -> int:
        return max(0, (self.plan.judgments or 0) - self.report.judgments)

    @property
    def may_stop(self) -> bool:
        """Whether the primary test is decided, or with none declared, every test."""
        tests = [c for c in self.report.comparisons if c.primary or not self.plan.primary]
        has_unrated = self.records and self.records.unrated and not self.plan.primary
        return bool(tests) and all(c.decided for c in tests) and not has_unrated

    @property
    def advice(self) -> str:
        """For the owner, while votes come in."""
        if not (self.provisional and self.votes):
            return ""
        if not (left := self._judgments_to_come):
            return "Every planned judgment is in. You may close the study."
        what = "The primary test" if self.plan.primary else "Every test"
        if self.may_stop:
            saved = number_of(left, "judgment")
            return f"{what} is decided. You may stop now, and save {saved}."
        return (
            f"Look as often as you like: the verdicts allow for it. You may stop early once "
            f"{what.lower()} is decided, and this will say so."
        )

    def verdicts(self) -> list[str]:
        comparisons = sorted(self.report.by_systems, key=lambda c: not c.primary)
        unrated = [
            f"No vote has been counted for {first} against {second}."
            for first, second in (self.records.unrated if self.records else [])
        ]
        if len(unrated) > _MOST_VERDICTS:
            unrated = [f"No vote has been counted for {len(unrated):,} pairs of systems."]
        if len(comparisons) <= _MOST_VERDICTS:
            said = [tables.verdict(comparison, self.provisional) for comparison in comparisons]
        else:
            said = [tables.verdict(c, self.provisional) for c in comparisons if c.winner]
            said.append(
                f"These votes decide {len(said):,} of the {len(comparisons):,} comparisons."
            )
        said = said or ["No vote has been counted, so it is too early to tell."]
        return [*said, *unrated, *self._caveats()]

    def _caveats(self) -> Iterator[str]:
        comparisons = self.report.comparisons
        if any(c.p_holm is not None and c.p_holm < LEVEL and not c.decided for c in comparisons):
            if self.plan.primary and not self.may_stop:
                yield "No other test names a winner unless the primary one does."
            if self.plan.judgments:
                when = ", most of all before every planned judgment is in" * bool(
                    self._judgments_to_come
                )
                yield f"A verdict allows for watching, so it needs a lower p than 0.05{when}."
        if not self.report.raters_known:
            yield (
                "The votes name no raters. The intervals speak of other prompts, and would be too "
                "narrow as a claim about other people."
            )

    def all_tables(self) -> list[Table]:
        found = tables.tables(self.report)
        if self.records and self.records.design.by_majority:
            found[:2] = found[1::-1]
        found += [tables.split_table(self.by, self.groups)] * bool(self.groups)
        return self._marked_provisional(found) + tables.judge_tables(self.panels)

    def tables_by_name(self) -> dict[str, list[Table]]:
        """With the papers' layouts, which may each take several tables."""
        by_majority = bool(self.records and self.records.design.by_majority)
        layouts = paper_tables.choices_tables(self.report)
        layouts += paper_tables.win_tie_lose_tables(self.report, by_majority)
        found = defaultdict(list)
        for table in self._marked_provisional(layouts) + self.all_tables():
            found[table.name].append(table)
        return dict(found)

    def chosen_tables(self, names: Sequence[str]) -> list[Table]:
        if not names:
            return self.all_tables()
        known = self.tables_by_name()
        if unknown := [name for name in names if name not in known]:
            remedy = f"Choose from: {', '.join(known)}." if known else "It has no votes yet."
            raise PlanWriteError(f"This report has no table {unknown[0]!r}. {remedy}")
        return [table for name in dict.fromkeys(names) for table in known[name]]

    def _marked_provisional(self, found: list[Table]) -> list[Table]:
        mark = f". {PROVISIONAL}" if self.provisional else ""
        return [replace(table, caption=table.caption + mark) for table in found]

    def to_dict(self) -> dict[str, Any]:
        document = asdict(self.report) | {
            "provisional": self.provisional,
            "may_stop": self.may_stop,
        }
        if self.by:
            groups = {value: list(map(asdict, found)) for value, found in self.groups.items()}
            document["split"] = {"by": self.by, "groups": groups}
        if self.panels:
            document["model_judges"] = list(map(asdict, self.panels))
        if self.records and not self.records.imported:
            document["study"] = {
                "name": self.records.study.name,
                "planned_judgments": self.records.planned,
                "counted_judgments": len(self.records.counted),
                "unrated_comparisons": list(map(list, self.records.unrated)),
                "raters": [asdict(summary) for summary in self.records.rater_summaries],
                "methods": self.methods,
            }
        return document

    def as_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"

    def as_text(self) -> str:
        if self.records and self.records.study.status == "preparing":
            return "The study has not been launched.\n"
        blocks = ["\n".join(self.verdicts()), *map(table_formats.as_text, self.all_tables())]
        if self.plan.judgments:
            progress = f"{self.report.judgments:,} of {self.plan.judgments:,} judgments are in."
            blocks.insert(
                0, f"{f'{PROVISIONAL}. ' * self.provisional}{progress} {self.advice}".strip()
            )
        if self.records and not self.records.imported:
            blocks.append(table_formats.as_text(rater_table(self.records)))
        return "\n\n".join(blocks) + "\n"

    def as_markdown(self, names: Sequence[str] = ()) -> str:
        verdicts = "\n".join(f"- {escape_markdown(verdict)}" for verdict in self.verdicts())
        chosen = map(table_formats.as_markdown, self.chosen_tables(names))
        return "\n\n".join([*[verdicts] * (not names), *chosen]) + "\n"

    def as_html(self) -> str:
        comparisons = self.report.by_systems
        return html_page(
            "report",
            self.records.study.name if self.records else "Pairwise votes",
            provisional=PROVISIONAL if self.provisional else "",
            verdicts=self.verdicts(),
            comparisons=comparisons if len(comparisons) <= _MOST_VERDICTS else [],
            tables=self.all_tables(),
            methods=self.methods,
        )

    def as_latex(self, names: Sequence[str] = ()) -> str:
        blocks, uses = (
            [r"% Needs \usepackage{booktabs}, and graphicx to shrink a wide table"],
            Counter[str](),
        )
        study = self.records.study.name if self.records else ""
        for table in self.chosen_tables(names):
            uses[table.name] += 1
            label = f"{study} {table.name}" + f" {uses[table.name]}" * (uses[table.name] > 1)
            blocks.append(table_formats.as_latex(table, label))
        return "\n\n".join(blocks) + "\n"


def _named_test(names: Sequence[str], votes: Sequence[Vote]) -> tuple[str, str, str] | None:
    if not names:
        return None
    wanted = {name.casefold() for name in names[:2]}, aspect_name(names[-1])
    for first, second, aspect in {vote[3:6] for vote in votes}:
        if len(names) == 3 and ({first.casefold(), second.casefold()}, aspect) == wanted:
            return first, second, aspect
    raise PlanWriteError(
        f"No vote is on the primary test ({', '.join(names)}). Name two systems and an aspect."
    )


def rater_table(records: Records) -> Table:
    """For the owner alone: it has invitation labels and Prolific IDs."""
    rows = [
        [
            summary.rater,
            rater.label or rater.prolific_pid or "",
            summary.exclusion,
            str(summary.judgments),
            str(summary.counted),
            "" if summary.median_seconds is None else f"{summary.median_seconds:.0f}",
            f"{summary.checks_passed} of {summary.checks}" if summary.checks else "",
            "" if summary.agreement is None else f"{summary.agreement:.0%}",
        ]
        for rater, summary in zip(records.raters.values(), records.rater_summaries, strict=True)
    ]
    header = ["Rater", "Known as", "Excluded because", "Judgments", "Counted"]
    header += ["Median seconds", "Checks passed", "Agreement"]
    return Table("Raters", header, rows, text_columns=3)


def reason_table(records: Records) -> Table:
    rows = [
        [records.raters[judgment.rater_id].pseudonym, judgment.title, *vote[3:5], judgment.reason]
        for judgment in records.judgments
        if judgment.reason
        for vote in [records.vote_on(judgment.number, judgment.flipped)]
    ]
    return Table(
        "Reasons", ["Rater", "Title", "Story A", "Story B", "Reason"], rows, text_columns=5
    )
