"""What a run's failed attempts add to its responses."""

import math
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.store import runs
from eval_pipeline.store.database import Database
from eval_pipeline.store.runs import Run

WHOLE_RUN: Slot = ("", 0)
"""The slot of what befell a run, and no one question."""


def failed_attempts(db: Database, run: Run) -> dict[Slot, list[Response]]:
    """The latest last."""
    failed: dict[Slot, list[Response]] = defaultdict(list)
    for slot, attempt in runs.read(db, "attempts", run.id):
        if slot != WHOLE_RUN:
            failed[slot].append(attempt)
    return dict(failed)


def final_responses(db: Database, run: Run) -> dict[Slot, Response]:
    """Each question's response, or else its last failed attempt, with what the attempts before it add."""
    responses = dict(runs.read(db, "responses", run.id))
    for slot, attempts in failed_attempts(db, run).items():
        responses[slot] = with_attempts(responses.get(slot) or attempts.pop(), attempts)
    return responses


def with_attempts(last: Response, earlier: Sequence[Response]) -> Response:
    """Asking again must not hide what the first try cost, that it was slow, or that it passed a cap.

    A call that was under way when it failed, and reported no cost, is charged as much as the last one.
    """
    sent = [attempt for attempt in earlier if attempt.fault != "unasked"]
    cost = last.cost_usd
    if cost is not None:
        cost += math.fsum(cost if a.cost_usd is None and a.unfinished else a.cost_usd or 0 for a in sent)
    times = [attempt.latency_ms for attempt in sent if attempt.fault == "slow" and attempt.latency_ms]
    return replace(
        last,
        cost_usd=cost,
        latency_ms=max([last.latency_ms, *times]) if last.latency_ms is not None else None,
        over_cap=any(attempt.over_cap for attempt in sent) or last.over_cap,
    )


def spent_usd(db: Database, run: Run) -> float:
    """What the run has cost so far."""
    answered, failed = dict(runs.read(db, "responses", run.id)), failed_attempts(db, run)
    costs = [with_attempts(response, failed.get(slot, ())).cost_usd for slot, response in answered.items()]
    costs += [attempt.cost_usd for slot in failed.keys() - answered.keys() for attempt in failed[slot]]
    return math.fsum(filter(None, costs))


def repeats(db: Database, run: Run) -> list[str]:
    """A note for any scorecard: it holds counts, and nothing that the assistant said."""
    failed = failed_attempts(db, run)
    answered = runs.answered_slots(db, run.id) if failed else set()
    again = [
        attempt
        for slot, attempts in failed.items()
        for attempt in (attempts if slot in answered else attempts[:-1])
        if attempt.fault != "unasked"
    ]
    lines = [f"Failed calls whose questions were sent again: {len(again)}."] if again else []
    if unfinished := sum(attempt.unfinished for attempt in again):
        lines[0] += f" Of those, {unfinished} had timed out or broken off, and may have been worked on twice."
    return lines


def cut_off(db: Database, run: Run) -> int:
    """How many questions have no response because the run stopped at a cap."""
    unasked = {slot for slot, attempts in failed_attempts(db, run).items() if attempts[-1].fault == "unasked"}
    return len(unasked - runs.answered_slots(db, run.id)) if unasked else 0
