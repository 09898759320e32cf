"""The stages that every run goes through, protected or not. Each reads from and writes to the database."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from contextlib import ExitStack, nullcontext
from typing import NamedTuple

from msgspec.structs import replace

from eval_pipeline.assistants.asking import Stop, ask_all
from eval_pipeline.assistants.silence import silenced
from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.grade import Grade, Ranking
from eval_pipeline.model.progress import progress
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Rules
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.scoring.grading import grade_all
from eval_pipeline.scoring.retrieval import rank_all
from eval_pipeline.steps import attempts, revisions
from eval_pipeline.steps.attempts import final_responses as final_responses
from eval_pipeline.steps.graders import Models
from eval_pipeline.steps.subject import Subject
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


def slots_of(questions: Sequence[Question], passes: int) -> dict[Slot, Question]:
    return {(question.id, number): question for number in range(1, passes + 1) for question in questions}


def collect(subject: Subject, run: Run, questions: Sequence[Question], passes: int, *, ask: bool = True) -> Collected:
    """Get a response to each question that has none stored."""
    db, slots, stop = subject.workspace.db, slots_of(questions, passes), None
    revisions.refuse_mixed(db, run)
    if ask and subject.timing == "recorded":
        rows, todo = subject.workspace.recording(subject.name), due(subject, run, slots)
        runs.add(db, "responses", run.id, (row for row in rows.items() if row[0] in todo))
    elif ask:
        with revisions.one_revision(subject, run):
            stop, unasked = ask_live(subject, run, due(subject, run, slots))
        if stop and stop.cap:
            runs.add(db, "attempts", run.id, [(slot, stop.stand_in()) for slot in unasked])
    have = runs.answered_slots(db, run.id)
    return Collected(len(have), [slot for slot in slots if slot not in have], stop)


def due(subject: Subject, run: Run, slots: dict[Slot, Question]) -> dict[Slot, Question]:
    """The questions with no response. One that has failed in a shard of this launch is not sent again."""
    workspace = subject.workspace
    done = runs.answered_slots(workspace.db, run.id)
    if workspace.on_workers and run.launch == workspace.launch:
        done |= runs.tried_slots(workspace.db, run.id)
    return {slot: question for slot, question in slots.items() if slot not in done} if done else slots


def ask_live(
    subject: Subject, run: Run, todo: dict[Slot, Question], at_most: int | None = None
) -> tuple[Stop | None, list[Slot]]:
    """Ask, and store each attempt. Returns why it stopped early, if it did, and what it left unasked."""
    if not todo:
        return None, []
    workspace, metered = subject.workspace, subject.assistant()
    subject.check_environment(todo.values())
    metered.budget.resume(run.id, attempts.spent_usd(workspace.db, run))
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
                return await ask_all(metered, requests, keep, advance, overlap=not run.protected, at_most=at_most)

    return asyncio.run(session())


def with_asking(card: Scorecard, subject: Subject, run: Run, *, finish: bool = False) -> Scorecard:
    """The scorecard, with how its responses came about. A run that was cut short or may be mixed does not pass."""
    db, doubts = subject.workspace.db, []
    if unasked := attempts.cut_off(db, run):
        doubts.append(f"The run stopped at a cap, so it cannot pass. {unasked} unasked questions count as errors.")
    if finish and revisions.unconfirmed(db, run):
        doubts.append("The service's revision could not be read after the last response, so the look cannot pass.")
    verdict = "inconclusive" if doubts and card.verdict in ("met", "measured") else card.verdict
    return replace(card, verdict=verdict, notes=(*card.notes, *attempts.repeats(db, run), *doubts))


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
