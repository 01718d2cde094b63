"""The options that read files of votes, and the account of how their answers were read."""

import argparse
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from planwrite.cli.study.common import key_and_value
from planwrite.errors import PlanWriteError
from planwrite.study.importing.answers import (
    READING,
    SKIP,
    Answer,
    AnswerMap,
    Group,
    answer_key,
    begins_with,
    grouped,
    in_words,
    note_on,
)
from planwrite.text.phrasing import listed, number_of
from planwrite.votes import Vote

_MOST_LISTED = 30
_MOST_NAMED = 10
_EXAMPLES = 3
_LONGEST_SHOWN = 120
_READINGS = (
    "a (the first story), b (the second), equal, much-a, slightly-a, slightly-b, much-b, "
    "skip or system:NAME"
)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--map", type=key_and_value, action="append", default=[], metavar="ROLE=COLUMN")
    add("--systems", nargs=2, default=(), metavar="SYSTEM", help="if the sides never change")
    add("--key", type=Path, metavar="FILE", help="what each column of a survey showed")
    for option, purpose in (
        ("--answer", f"read this answer as {_READINGS}"),
        ("--answer-start", "the same, for every answer that begins with these words"),
    ):
        add(option, type=_rule, action="append", default=[], metavar="TEXT=READING", help=purpose)
    add("--list-answers", action="store_true", help="list every answer in full, however many")
    add(
        "--skip-unreadable", action="store_true", help="leave out faulty rows, as with a missing id"
    )


def votes_from_files(arguments: argparse.Namespace, kept: Sequence[str]) -> list[Vote]:
    from planwrite.study.importing.columns import MissingColumnsError
    from planwrite.study.importing.vote_files import read_votes

    mapped = AnswerMap(
        _each_once("--answer", arguments.answer),
        _each_once("--answer-start", arguments.answer_start),
    )
    columns = _each_once("--map", arguments.map) | {f"keep:{label}": label for label in kept}
    try:
        reading = read_votes(arguments.votes, columns, arguments.systems, mapped, arguments.key)
    except MissingColumnsError as error:
        remedies = {
            "system_a": " If the sides never change, give --systems FIRST SECOND.",
            "rater": " If no column names the raters, give --map rater= with nothing after it.",
            "choice": " For a survey with a column for each pair, give --map pairs=Q1,Q2 or --key.",
        }
        raise PlanWriteError(
            f"{error} Say which it is, as in --map {error.roles[0]}=COLUMN."
            + "".join(remedies.get(role, "") for role in error.roles)
            + f" It has: {', '.join(error.labels)}."
        ) from error
    _tell(reading.notes)
    _tell(_account(reading.answers, arguments.list_answers))
    _tell(_unused(reading.answers, mapped))
    if reading.unread:
        raise PlanWriteError(_how_to_map(reading.unread))
    if reading.unreadable and (reading.lost or not arguments.skip_unreadable):
        remedy = "Correct these, or list and leave them out with --skip-unreadable."
        if reading.lost:
            option = _option(reading.lost[0], SKIP)
            remedy = f"{reading.what_is_lost} Correct those rows, or give {option}."
        named = " ".join(reading.unreadable[:_MOST_NAMED])
        more = len(reading.unreadable) - _MOST_NAMED
        raise PlanWriteError(named + f" And {more:,} more." * (more > 0) + f" {remedy}")
    _tell(f"Left out: {row}" for row in reading.unreadable + reading.set_aside)
    return reading.votes


def _tell(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def _rule(text: str) -> tuple[str, str]:
    """Split TEXT=READING. Either half may itself contain an equals sign."""
    for place, character in enumerate(text):
        if character == "=" and READING.fullmatch(reading := text[place + 1 :].strip()):
            return text[:place].strip(), reading
    raise argparse.ArgumentTypeError(f"{text!r} must end with = and one of {_READINGS}")


def _each_once(option: str, pairs: list[tuple[str, str]]) -> dict[str, str]:
    seen: dict[str, str] = {}
    for text, value in pairs:
        if seen.setdefault(answer_key(text), value) != value:
            raise PlanWriteError(f"{option} gives {text!r} two meanings. Keep one of them.")
    return dict(pairs)


def _account(answers: Sequence[Answer], in_full: bool) -> Iterator[str]:
    has_places = len({place for answer in answers for place in answer.places}) > 1

    def lines(some: Sequence[Answer], most: int) -> Iterator[str]:
        for answer in some if in_full else some[:most]:
            is_cut = len(answer.text) > _LONGEST_SHOWN and not in_full
            text = f"{answer.text[:_LONGEST_SHOWN]}..." if is_cut else answer.text
            # Files and aspects may be coded differently.
            is_placed = has_places and not answer.reading and not answer.opening
            notes = [note_on(answer), f"in {listed(answer.places)}" * is_placed]
            note = "; ".join(filter(None, notes))
            shown = f'"{text}"' if text else "(empty)"
            yield _line(answer.count, answer.reading, shown + f" ({note})" * bool(note))
        if len(some) > most and not in_full:
            yield f"{'':9}And {len(some) - most:,} more. --list-answers shows them."

    groups, single = grouped(answers)
    yield f"{'Count':>7}  {'Read as':<12}  Answer"
    yield from lines(single, _MOST_LISTED)
    for group in groups:
        both = sum(answer.names_other_side for answer in group.answers)
        yield ""
        yield _line(
            group.count,
            group.reading,
            f'Answers that begin "{group.start}"' + f" ({both:,} name both stories)" * bool(both),
        )
        # Those most likely to mean something else come first.
        ordered = sorted(
            group.answers, key=lambda a: (not a.runs_on, not a.names_other_side, -a.count)
        )
        most = _EXAMPLES + len(group.doubtful) if len(answers) > _MOST_LISTED else _MOST_LISTED
        yield from lines(ordered, min(most, _MOST_LISTED))


def _line(count: int, reading: str | None, text: str) -> str:
    return f"{count:>7,}  {in_words(reading):<12}  {text}"


def _unused(answers: Sequence[Answer], mapped: AnswerMap) -> Iterator[str]:
    keys = {answer_key(answer.text) for answer in answers}
    for text in mapped.whole:
        if answer_key(text) not in keys:
            yield f'No answer is "{text}", so that --answer did nothing.'
    for start in mapped.starts:
        if not any(begins_with(key, start) for key in keys):
            yield f'No answer begins with "{start}", so that --answer-start did nothing.'


def _how_to_map(unread: Sequence[Answer]) -> str:
    groups, single = grouped(unread)
    options = [_option(group, group.suggestion or "?") for group in groups]
    options += [_option(a, "?") for a in sorted(single[:_MOST_LISTED], key=lambda a: a.text)]
    is_filled_in = not single and all(group.suggestion for group in groups)
    return (
        f"{number_of(sum(answer.count for answer in unread), 'answer')} could mean more than one "
        "thing, so no votes were read. "
        + (
            "If this is right, add it:"
            if is_filled_in
            else f"Add this, with each ? as {_READINGS}:"
        )
        + f"\n  {' '.join(options)}"
        + "\n--answer-start TEXT=READING maps many answers at once." * (len(single) > _MOST_LISTED)
    )


def _option(answers: Answer | Group, reading: str) -> str:
    option, text = (
        ("--answer-start", answers.start)
        if isinstance(answers, Group)
        else ("--answer", answers.text)
    )
    # As a separate argument, -1=a would be parsed as another option.
    return option + ("=" if text.startswith("-") else " ") + shlex.quote(f"{text}={reading}")
