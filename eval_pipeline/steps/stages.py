"""The stages that every run goes through, protected or not. Each reads from and writes to the database."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from msgspec.structs import replace

from eval_pipeline.assistants.asking import ask_all
from eval_pipeline.assistants.silence import silenced
from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.grade import Grade, Ranking
from eval_pipeline.model.progress import progress
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Rules
from eval_pipeline.scoring.grading import grade_all
from eval_pipeline.scoring.retrieval import rank_all
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import runs
from eval_pipeline.store.database import Database
from eval_pipeline.store.runs import Run


class Collected(NamedTuple):
    """How far a run's asking has come."""

    stored: int
    pending: list[Slot]
    """The questions that have no response."""


def collect(subject: Subject, run: Run, questions: Sequence[Question], passes: int, *, ask: bool = True) -> Collected:
    """Get a response to each question that has none stored."""
    db = subject.workspace.db
    slots = {(question.id, number): question for number in range(1, passes + 1) for question in questions}
    have = runs.answered_slots(db, run.id)
    todo = {slot: question for slot, question in slots.items() if slot not in have}
    if todo and ask:
        if subject.timing == "recorded":
            rows = subject.recorded({question.id for question in questions})
            runs.add(db, "responses", run.id, (row for row in rows.items() if row[0] in todo))
        else:
            _ask(subject, run, todo)
        have = runs.answered_slots(db, run.id)
    return Collected(len(have), [slot for slot in slots if slot not in have])


def _ask(subject: Subject, run: Run, todo: dict[Slot, Question]) -> None:
    workspace, assistant = subject.workspace, subject.assistant()
    requests = {slot: workspace.asker(question).request(question, run.as_of) for slot, question in todo.items()}

    def keep(batch: list[tuple[Slot, Response]]) -> None:
        if answered := [(slot, response) for slot, response in batch if response.error is None]:
            runs.add(workspace.db, "responses", run.id, answered)
        if failed := [(slot, response) for slot, response in batch if response.error is not None]:
            runs.add(workspace.db, "attempts", run.id, failed)
        if not run.protected:
            subject.replies.update((requests[slot], response) for slot, response in answered)

    async def session() -> None:
        async with assistant:
            quiet = silenced() if run.protected else nullcontext()
            with progress(f"Asking {run.set_name}", len(requests)) as advance, quiet:
                await ask_all(assistant, requests, keep, advance)

    asyncio.run(session())


def final_responses(db: Database, run: Run) -> dict[Slot, Response]:
    """Each question's response, or else its last failed attempt, with what all its attempts cost."""
    responses = dict(runs.read(db, "responses", run.id))
    failed: dict[Slot, list[Response]] = defaultdict(list)
    for slot, attempt in runs.read(db, "attempts", run.id):
        failed[slot].append(attempt)
    for slot, attempts in failed.items():
        last = responses.get(slot) or attempts.pop()
        spent = math.fsum(attempt.cost_usd or 0 for attempt in attempts)
        responses[slot] = last if last.cost_usd is None else replace(last, cost_usd=last.cost_usd + spent)
    return responses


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
) -> list[Grade]:
    stored = runs.load_stage(workspace.db, run.id, "rankings", list[tuple[Slot, Ranking]])
    rankings = rank(workspace, run, questions, rules) if stored is None else dict(stored)
    grades = grade_all(questions, final_responses(workspace.db, run), rankings, rules, workspace.view, overlapping)
    runs.save_stage(workspace.db, run.id, "grades", grades)
    return grades
