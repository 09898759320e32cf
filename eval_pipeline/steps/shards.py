"""One run's questions, asked by several workers at once.

A launch takes the run on, its shards each ask a part, and the step that would have asked them all in one process then
asks what is left. So shards only save time: they claim, finish and judge nothing.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from eval_pipeline.custody.entries import Look
from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.question import Question
from eval_pipeline.model.versions import LiveVersion
from eval_pipeline.steps import revisions, stages
from eval_pipeline.steps.subject import Subject
from eval_pipeline.store import runs
from eval_pipeline.store.database import exclusive, shared
from eval_pipeline.store.runs import Run

BUSY = "That run is still under way elsewhere."


class Shard(NamedTuple):
    """Every `of`th question, starting at `number`, which counts from 1."""

    number: int
    of: int


def hand_out(subject: Subject, run: Run, questions: Sequence[Question], passes: int) -> int:
    """Make a run this launch's, unless another's shards are at work on it. Returns how many calls are due."""
    db = subject.workspace.db
    with exclusive(db, run.id, BUSY):
        revisions.refuse_mixed(db, run)
        runs.take_on(db, run.id, subject.workspace.launch)
    return len(stages.due(subject, run, stages.slots_of(questions, passes)))


def plan(subject: Subject, calls: int, count_slots: Callable[[], int]) -> list[Shard]:
    """A shard for each of the workers' slots, as far as the version's concurrency allows. One alone saves nothing."""
    count = min(subject.version.concurrency, calls) if isinstance(subject.version, LiveVersion) else 0
    count = min(count, count_slots()) if count > 1 else 0
    return [Shard(number, count) for number in range(1, count + 1) if count > 1]


def begun(subject: Subject, set_name: str) -> Run | None:
    """The run that this launch has taken on. Responses of two versions must never meet in it."""
    workspace = subject.workspace
    run = runs.of_launch(workspace.db, workspace.launch, workspace.suite, set_name)
    if run and run.fingerprint != subject.set_fingerprint(set_name).hash:
        raise CannotMeasure(
            f"This worker's {subject.label} is not the {run.label} that the run began with, so it asked nothing. The"
            " version has changed since, or the workers' files or variables differ."
        )
    if run and not run.protected and run.questions != workspace.digest(set_name):
        raise CannotMeasure(f"The questions of {set_name} have changed since the run began, or differ between workers.")
    return run


def ask_shard(subject: Subject, set_name: str, shard: Shard) -> None:
    """Ask a shard's questions, with its part of the version's concurrency."""
    workspace, db, run = subject.workspace, subject.workspace.db, begun(subject, set_name)
    if run is None:
        return
    assert isinstance(subject.version, LiveVersion)
    # A shard that is sent again waits here for its first process, if that is still alive.
    with shared(db, run.id, BUSY), exclusive(db, f"{run.id} {shard}"):
        if runs.of_launch(db, workspace.launch, workspace.suite, set_name) != run:
            raise CannotMeasure(BUSY)
        revisions.refuse_mixed(db, run)
        slots = stages.slots_of(*_askable(subject, run))
        own = dict(list(slots.items())[shard.number - 1 :: shard.of])
        at_once = len(range(shard.number - 1, subject.version.concurrency, shard.of))
        with revisions.one_revision(subject, run, alone=False):
            stages.ask_live(subject, run, stages.due(subject, run, own), max(at_once, 1))


def _askable(subject: Subject, run: Run) -> tuple[list[Question], int]:
    """The run's stored questions, which stand in one order for every shard, and its passes."""
    workspace = subject.workspace
    questions, record = runs.questions_of(workspace.db, run), workspace.ledger.read()
    if not run.protected:
        return [q for q in questions if q.key not in record.locked], workspace.suite.rules(run.set_name).passes
    [seal] = [record.seal_of(look) for look in record.all(Look) if look.hash == run.id]
    assert seal
    return questions, seal.rules.passes
