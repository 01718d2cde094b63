"""Have a model rate a study's pairs in both orders, as a pilot or beside people."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from planwrite.backends.description import public_name
from planwrite.backends.registry import describe
from planwrite.errors import Interrupted, PlanWriteError, first_line
from planwrite.generation.worker import Worker
from planwrite.store.database import Database
from planwrite.store.ratings import Pair
from planwrite.story import CoWriter, PairJudge, Progress
from planwrite.study.model_answers import digest, model_answers, orders
from planwrite.study.preflight import Preflight, preflight
from planwrite.study.records import Records, read_records
from planwrite.study.stored_study import load_study, open_study
from planwrite.text.phrasing import number_of

_UNANSWERED_IN_A_ROW = 10
_WAIT_SECONDS = 0.5

Lender = Callable[[str], AbstractContextManager[CoWriter]]


def records_to_judge(database: Database, study_id: str) -> Records:
    if load_study(database, study_id).status == "preparing":
        return pilot_records(database, preflight(database, study_id))
    return read_records(database, study_id)


def pilot_records(database: Database, found: Preflight) -> Records:
    """Before the launch, the pairs are those that would be launched now."""
    with database.transaction(reading=True) as transaction:
        stored = transaction.model_answers.by_model(found.study.id)
    written, design = [story for story in found.stories if story.text], found.design
    answers = model_answers(found.pairs, design, stored)
    return Records(found.study, design, written, {}, [], [], found.pairs, [], answers)


class Judging:
    """One run of a judge. Each answer is saved as it comes, and none is asked for twice."""

    def __init__(self, database: Database, study_id: str, model: str, most_pairs: int = 0) -> None:
        backend, records = describe(model), records_to_judge(database, study_id)
        if records.imported:
            raise PlanWriteError(
                "Imported votes come with no stories, so a model cannot judge them."
            )
        if not records.pairs:
            raise PlanWriteError("The study has no pairs to judge yet. Add two systems' stories.")
        if most_pairs < 0:
            raise PlanWriteError("The number of pairs is below 0. Give more, or 0 for all.")
        if not backend.composes:
            raise PlanWriteError(
                f"{backend.public_name} cannot judge stories. Name a pretrained model or a server."
            )
        self._database, self._study_id, self._model = database, study_id, backend.name
        self._questions = [aspect.question for aspect in records.design.aspects]
        # An order that is random, but the same in every run, before and after the launch.
        pairs = [pair for pair in records.rated_pairs if not pair.withdrawn]
        pairs.sort(key=lambda pair: digest(pair.title, orders(pair)[0], ""))
        self._pairs = pairs[: most_pairs or None]
        self.total, self.done, self.unanswered = len(self._pairs), 0, 0

    def run(self, lend: Lender, progress: Progress) -> None:
        with self._database.transaction(reading=True) as transaction:
            stored = transaction.model_answers.by_model(self._study_id)
        known, in_a_row = set(stored.get(public_name(self._model), ())), 0
        for pair in self._pairs:
            answered = [self._ask(pair, shown, known, lend, progress) for shown in orders(pair)]
            in_a_row = 0 if all(answered) else in_a_row + 1
            self.done, self.unanswered = self.done + 1, self.unanswered + bool(in_a_row)
            progress("")
            if in_a_row == _UNANSWERED_IN_A_ROW:
                raise PlanWriteError(f"{self.shortfall} It was stopped. Try another model.")

    @property
    def shortfall(self) -> str:
        if not self.unanswered:
            return ""
        return (
            f"{public_name(self._model)} left {number_of(self.unanswered, 'pair')} unanswered: the "
            "stories are too long for it, or its reply was not A, B or Equal."
        )

    def _ask(
        self, pair: Pair, shown: tuple[str, str], known: set[str], lend: Lender, progress: Progress
    ) -> bool:
        """Whether every question now has an answer."""
        digests = {digest(pair.title, shown, question): question for question in self._questions}
        if not (due := {key: asked for key, asked in digests.items() if key not in known}):
            return True
        with lend(self._model) as judge:
            assert isinstance(judge, PairJudge)
            leanings = judge.leanings(pair.title, shown, list(due.values()), progress)
        found = {key: lean for key, lean in zip(due, leanings, strict=True) if lean is not None}
        with open_study(self._database, self._study_id) as study:
            study.transaction.model_answers.add(study.id, public_name(self._model), found)
        known.update(found)
        return len(found) == len(due)


@dataclass
class BackgroundJudging:
    """A run in the app. It waits whenever a writer does."""

    judging: Judging
    is_running: bool = True
    is_stopped: bool = False
    error: str = ""

    def start(self, worker: Worker) -> None:
        threading.Thread(target=self._run, args=(worker,), daemon=True).start()

    def _run(self, worker: Worker) -> None:
        def progress(_: str) -> None:
            if self.is_stopped:
                raise Interrupted

        def lend(model: str) -> AbstractContextManager[CoWriter]:
            while not worker.is_free_for(model):
                progress("")
                time.sleep(_WAIT_SECONDS)
            return worker.models.using(model)

        try:
            self.judging.run(lend, progress)
        except Interrupted:
            pass
        except Exception as error:  # Whatever it is, the page must be able to say it.
            self.error = str(error) if isinstance(error, PlanWriteError) else first_line(error)
        finally:
            self.is_running = False
