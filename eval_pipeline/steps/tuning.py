"""A run of a tuning or validation set, stage by stage."""

import uuid

from msgspec.structs import replace

from eval_pipeline.custody.evidence import open_custody
from eval_pipeline.model.errors import BadInput, CannotMeasure, Refused, some
from eval_pipeline.model.exchange import Slot
from eval_pipeline.model.grade import Grade, Ranking
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.question import Question
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.scoring.scorecard import build_scorecard
from eval_pipeline.steps import attempts, revisions, shards, stages
from eval_pipeline.steps.exposure import expose
from eval_pipeline.steps.probes import probe_once
from eval_pipeline.steps.sets import overlapping_ids
from eval_pipeline.steps.subject import Subject
from eval_pipeline.store import runs
from eval_pipeline.store.database import exclusive
from eval_pipeline.store.runs import Run


def new_run(subject: Subject, set_name: str) -> Run:
    """A run of the set and version as they are now. This reads and checks every file that the run needs."""
    workspace = subject.workspace
    rules = workspace.suite.rules(set_name)
    if workspace.suite.sets[set_name].protected:
        raise Refused(f"{set_name} is now a protected set. Reload the definitions.")
    return Run(
        id=str(uuid.uuid4()),
        suite=workspace.suite.name,
        folder=str(workspace.suite.folder),
        set_name=set_name,
        label=subject.label,
        questions=workspace.digest(set_name),
        fingerprint=subject.set_fingerprint(set_name).hash,
        rules=digest([rules.grading, rules.passes]),
        as_of=workspace.today,
        protected=False,
        launch=workspace.launch,
    )


def _latest_like(subject: Subject, fresh: Run) -> Run | None:
    """The latest run, if nothing that decides its responses or grades has changed since."""
    last = runs.latest(subject.workspace.db, fresh)
    same = last and (last.questions, last.fingerprint, last.rules) == (fresh.questions, fresh.fingerprint, fresh.rules)
    return last if same else None


def resumable(subject: Subject, set_name: str) -> Run | None:
    last = _latest_like(subject, new_run(subject, set_name))
    return last if last and not revisions.changed(subject.workspace.db, last) else None


def _opened(subject: Subject, set_name: str, run: Run | None) -> tuple[Run, list[Question]]:
    """The given run or a new one, stored, and the questions that it may ask."""
    workspace, run = subject.workspace, run or new_run(subject, set_name)
    askable = expose(subject, set_name)
    if not askable:
        raise Refused(f"Every question of {set_name} is locked in a protected set, whatever role its file has now.")
    runs.create(workspace.db, run, workspace.questions(set_name))
    return run, askable


def begin_run(subject: Subject, set_name: str, *, resume: bool = False) -> int:
    """Open a run for this launch's shards. Returns how many calls are due."""
    run, askable = _opened(subject, set_name, resumable(subject, set_name) if resume else None)
    return shards.hand_out(subject, run, askable, subject.workspace.suite.rules(set_name).passes)


def collect_responses(subject: Subject, set_name: str, *, resume: bool = False) -> stages.Collected:
    """Ask the set's questions afresh or, with `resume`, those that the last run has no response to.

    On workers, this asks what the launch's shards have left.
    """
    workspace = subject.workspace
    begun = shards.begun(subject, set_name) if workspace.on_workers else None
    run, askable = _opened(subject, set_name, begun or (resumable(subject, set_name) if resume else None))
    with exclusive(workspace.db, run.id, shards.BUSY):
        collected = stages.collect(subject, run, askable, workspace.suite.rules(set_name).passes)
    if not collected.stored and subject.timing == "recorded":
        raise BadInput(
            f"the recording of {subject.label} has no id of {set_name}, such as {askable[0].id}. Check both."
        )
    if not collected.stored or (collected.stop and not collected.stop.cap):
        raise _no_result(subject, run, collected)
    runs.mark_answered(workspace.db, run.id, workspace.launch)
    return collected


def _no_result(subject: Subject, run: Run, collected: stages.Collected) -> CannotMeasure:
    failed = [row for slot, row in runs.read(subject.workspace.db, "attempts", run.id) if slot != attempts.WHOLE_RUN]
    last = next((attempt for attempt in reversed(failed) if attempt.fault != "unasked"), failed[-1])
    if collected.stored:
        state = f"stopped responding. {collected.stored} responses are stored, and --resume goes on from there."
    else:
        state = "responded to no question."
    return CannotMeasure(f"{subject.label} {state} The last error was: {last.error}")


def answered_run(subject: Subject, set_name: str) -> Run:
    run = _latest_like(subject, new_run(subject, set_name))
    if run is None or not run.answered:
        raise CannotMeasure(f"{set_name} has no responses from {subject.label} as it is now. Materialise those first.")
    return run


def score_retrieval(subject: Subject, set_name: str) -> dict[Slot, Ranking]:
    workspace = subject.workspace
    run = answered_run(subject, set_name)
    return stages.rank(workspace, run, workspace.questions(set_name), workspace.suite.rules(set_name))


def score_answers(subject: Subject, set_name: str) -> list[Grade]:
    workspace = subject.workspace
    run, rules = answered_run(subject, set_name), workspace.suite.rules(set_name)
    return stages.grade(workspace, run, workspace.questions(set_name), rules, overlapping_ids(workspace, set_name))


def make_scorecard(subject: Subject, set_name: str) -> Scorecard:
    workspace, suite = subject.workspace, subject.workspace.suite
    run, record = answered_run(subject, set_name), workspace.ledger.read()
    card = build_scorecard(
        runs.load_stage(workspace.db, run.id, "grades", list[Grade]) or score_answers(subject, set_name),
        suite.rules(set_name),
        probe_once(subject),
        suite=suite.name,
        set_name=set_name,
        label=subject.label,
        fingerprint=subject.set_fingerprint(set_name),
        questions_digest=run.questions,
        timing=subject.timing,
    )
    subject.confirm_revision()  # the probes came after the questions
    card = stages.with_asking(card, subject, run)
    withheld = [question.id for question in workspace.questions(set_name) if question.key in record.locked]
    notes = [f"Locked in a protected set, so not asked, and counted as errors: {some(withheld)}."] if withheld else []
    notes += card.notes
    card = replace(
        card, custody=open_custody(suite, set_name, record), notes=(*notes, *_error_notes(subject, run, card))
    )
    runs.save_stage(workspace.db, run.id, "scorecard", card)
    return card


def _error_notes(subject: Subject, run: Run, card: Scorecard) -> list[str]:
    """Why calls failed, which only an unprotected scorecard may say."""
    if not card.measures["errors"].count:
        return []
    causes: dict[str, list[str]] = {}
    for (question_id, _), response in stages.final_responses(subject.workspace.db, run).items():
        if response.error is not None:
            causes.setdefault(response.error[:200], []).append(question_id)
    return [f"Error on {some(dict.fromkeys(ids), 3)}: {cause}" for cause, ids in list(causes.items())[:5]]
