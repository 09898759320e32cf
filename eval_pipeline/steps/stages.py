"""The stages that every run goes through, protected or not. Each reads from and writes to the database."""

import asyncio
import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import NamedTuple

from eval_pipeline.assistants.asking import Stop, ask_all
from eval_pipeline.assistants.silence import silenced
from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.grade import Grade, Ranking
from eval_pipeline.model.progress import progress
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Rules
from eval_pipeline.scoring.grading import grade_all
from eval_pipeline.scoring.retrieval import rank_all
from eval_pipeline.steps import attempts
from eval_pipeline.steps.attempts import final_responses as final_responses
from eval_pipeline.steps.graders import Models
from eval_pipeline.steps.subject import Revised, Subject
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import runs
from eval_pipeline.store.runs import Run
from eval_pipeline.store.verdicts import StoredVerdicts


class Collected(NamedTuple):
    """How far a run's asking has come."""

    stored: int
    pending: list[Slot]
    """The questions that have no response."""
    stop: Stop | None = None

    @property
    def stopped_because(self) -> str:
        """A sentence to follow another, or nothing."""
        if self.stop is None:
            return ""
        if self.stop.cap:
            return f" The run reached its cap, {self.stop.cap}. Raise that to go on."
        return " The assistant seems to be down, so the rest was not asked."


def collect(subject: Subject, run: Run, questions: Sequence[Question], passes: int, *, ask: bool = True) -> Collected:
    """Get a response to each question that has none stored."""
    db, stop = subject.workspace.db, None
    if mixed := attempts.revised(db, run):
        raise CannotMeasure(f"{mixed} The look still counts. The new revision may take one of its own.")
    slots = {(question.id, number): question for number in range(1, passes + 1) for question in questions}
    have = runs.answered_slots(db, run.id)
    todo = {slot: question for slot, question in slots.items() if slot not in have}
    if todo and ask:
        if subject.timing == "recorded":
            rows = subject.recorded({question.id for question in questions})
            runs.add(db, "responses", run.id, (row for row in rows.items() if row[0] in todo))
        else:
            with _one_revision(subject, run):
                stop = _ask(subject, run, todo)
        have = runs.answered_slots(db, run.id)
    return Collected(len(have), [slot for slot in slots if slot not in have], stop)


@contextmanager
def _one_revision(subject: Subject, run: Run) -> Iterator[None]:
    """A change goes on the run's record, so that neither a roll-back nor `--finish` can grade the mixture."""

    def confirm() -> None:
        try:
            subject.confirm_revision()
        except Revised as change:
            mark = Response(error=str(change), fault="revised")
            runs.add(subject.workspace.db, "attempts", run.id, [(attempts.WHOLE_RUN, mark)])
            raise

    try:
        yield
    except BaseException:
        with suppress(CannotMeasure):
            confirm()
        raise
    confirm()


def _ask(subject: Subject, run: Run, todo: dict[Slot, Question]) -> Stop | None:
    workspace, metered = subject.workspace, subject.assistant()
    subject.check_environment(todo.values())
    metered.budget.spent_usd += attempts.spent_usd(workspace.db, run)
    # The least tried first, so that questions which always fail cannot make the assistant seem down to the others.
    failed = attempts.failed_attempts(workspace.db, run)
    order = sorted(todo, key=lambda slot: sum(attempt.fault != "unasked" for attempt in failed.get(slot, ())))
    requests = {slot: workspace.asker(todo[slot]).request(todo[slot], run.as_of) for slot in order}

    def keep(batch: list[tuple[Slot, Response]]) -> None:
        if answered := [(slot, response) for slot, response in batch if response.error is None]:
            runs.add(workspace.db, "responses", run.id, answered)
        if failed := [(slot, response) for slot, response in batch if response.error is not None]:
            runs.add(workspace.db, "attempts", run.id, failed)
        if not run.protected:
            subject.replies.update((requests[slot], response) for slot, response in answered)

    async def session() -> tuple[Stop | None, list[Slot]]:
        with ExitStack() as quiet:  # it lasts until the assistant has closed, and its calls have ended
            async with metered.assistant:
                advance = quiet.enter_context(progress(f"Asking {run.set_name}", len(requests)))
                quiet.enter_context(silenced() if run.protected else nullcontext())
                return await ask_all(metered, requests, keep, advance)

    stop, unasked = asyncio.run(session())
    if stop and stop.cap:
        keep([(slot, stop.stand_in()) for slot in unasked])
    return stop


def asking_notes(subject: Subject, run: Run, *, finish: bool = False) -> list[str]:
    unread = ["Closed with --finish, so the service's revision was not read again at the end."]
    return attempts.notes(subject.workspace.db, run) + unread * (finish and subject.asks_for_revision)


def rank(workspace: Workspace, run: Run, questions: Sequence[Question], rules: Rules) -> dict[Slot, Ranking]:
    judged = any(question.relevant for question in questions)
    rankings = rank_all(questions, final_responses(workspace.db, run), rules.grading.top_k) if judged else {}
    runs.save_stage(workspace.db, run.id, "rankings", list(rankings.items()))
    return rankings


def grade(
    workspace: Workspace,
    run: Run,
    questions: Sequence[Question],
    rules: Rules,
    overlapping: Collection[str] | None,
    *,
    finish: bool = False,
) -> list[Grade]:
    """A grader's outage leaves a look unfinished, unless told to `finish`. Otherwise what it left is errors."""
    stored = runs.load_stage(workspace.db, run.id, "rankings", list[tuple[Slot, Ranking]])
    rankings = rank(workspace, run, questions, rules) if stored is None else dict(stored)
    responses, models = final_responses(workspace.db, run), Models(rules.grading, StoredVerdicts(workspace.db, run.id))
    grades = grade_all(questions, responses, rankings, rules, workspace.view, overlapping, models.graders)
    if outage := " ".join(dict.fromkeys(models.outages)):
        if run.protected and not finish:
            raise CannotMeasure(
                f"The look is not yet graded. {outage} The same command grades the stored responses, and asks the"
                " assistant nothing. With --finish, what has no verdict counts as errors."
            )
        logging.getLogger(__name__).warning(outage)
    runs.save_stage(workspace.db, run.id, "grades", grades)
    return grades
