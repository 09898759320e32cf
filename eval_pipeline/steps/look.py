"""The one look of a version at a protected set: claimed, resumed or replayed."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from eval_pipeline.custody import looks
from eval_pipeline.custody.carried import carry_over
from eval_pipeline.custody.entries import Look, Result, Seal
from eval_pipeline.custody.evidence import look_custody
from eval_pipeline.custody.record import Record
from eval_pipeline.custody.verification import report_path
from eval_pipeline.model.errors import BadInput, CannotMeasure, Refused, some
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.isolation import Isolation
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.model.writing import write_file
from eval_pipeline.report.files import as_json
from eval_pipeline.scoring.scorecard import build_scorecard
from eval_pipeline.steps import shards, stages
from eval_pipeline.steps.preflight import preflight, refuse_throwaway_ledger
from eval_pipeline.steps.probes import probe_once
from eval_pipeline.steps.sets import assert_no_overlap, checked_lock, overlap, overlapping_ids
from eval_pipeline.steps.subject import Subject
from eval_pipeline.store import runs
from eval_pipeline.store.database import exclusive
from eval_pipeline.store.runs import Run


class Standing(NamedTuple):
    """Where a version stands with a set whose lock holds."""

    seal: Seal
    look: Look | None
    result: Result | None


def standing(subject: Subject, set_name: str, record: Record | None = None, *, finish: bool = False) -> Standing:
    """Check the lock, and find the version's look. Asks nothing, and records nothing."""
    seal = checked_lock(subject.workspace, set_name)
    record = record or subject.workspace.ledger.read()
    # By the look's own ids, so that a recording is still itself after the set has gained or lost questions.
    current = subject.set_fingerprint(set_name).hash
    look = looks.earlier_look(
        record,
        seal,
        set_name,
        lambda look: look.fingerprint.hash in (current, subject.fingerprint(look.questions).hash),
    )
    if look is None and finish:  # a version that has changed since can still close its look, since that asks nothing
        begun = [
            e for e in record.looks(seal.questions.values()) if e.version == subject.label and not record.result(e)
        ]
        look = next(iter(begun), None)
    return Standing(seal, look, record.result(look) if look else None)


def permitted(subject: Subject, set_name: str, *, finish: bool = False) -> Standing:
    """Raise if custody forbids this version both a new look and its old one."""
    workspace = subject.workspace
    checked_lock(workspace, set_name)
    record = workspace.ledger.read()
    found = standing(subject, set_name, record, finish=finish)
    if found.look is None:
        if finish:
            raise BadInput(f"{subject.label} has begun no look at {set_name}, so there is nothing to finish.")
        looks.refuse_new_look(record, found.seal, subject.label, subject.set_fingerprint(set_name))
        refuse_throwaway_ledger(workspace)
    elif found.result is None and found.look.ledger != workspace.ledger.identity:
        raise CannotMeasure(
            f"{found.look.by} began this look on {found.look.at[:10]}, and its responses are held elsewhere."
            " Resume it there. It counts whether or not it is finished."
        )
    return found


def probes_for_look(subject: Subject, set_name: str) -> tuple[Isolation, bool]:
    """The probe result for a look, and whether it is new. A look that was claimed keeps the one it had then."""
    look = standing(subject, set_name, finish=True).look
    if look:
        return look.isolation, False
    permitted(subject, set_name)  # no probe is sent for a look that will be refused
    return probe_once(subject), True


def take_look(subject: Subject, set_name: str, *, finish: bool = False) -> tuple[Scorecard, bool]:
    """The version's scorecard on a protected set, and whether this call made it.

    Everything is checked here again, since any step before this one can be skipped or faked.
    """
    workspace = subject.workspace
    if workspace.on_workers and not finish:
        shards.begun(subject, set_name)  # raises if the version has changed, which would claim a second look
    with _held(subject, set_name, finish) as (seal, look, result):
        if result is None:
            assert look
            return _complete(subject, look, overlapping_ids(workspace, set_name), finish), True
    _write_report(subject, result)
    return replay(subject, seal, result), False


def begin_look(subject: Subject, set_name: str) -> int:
    """Claim or resume a look for this launch's shards, by the same rules. Returns how many calls are due."""
    with _held(subject, set_name, finish=False) as (_, look, result):
        if result:
            return 0
        assert look
        run, seal = _stored(subject, look)
        return shards.hand_out(subject, run, runs.questions_of(subject.workspace.db, run), seal.rules.passes)


@contextmanager
def _held(subject: Subject, set_name: str, finish: bool) -> Iterator[Standing]:
    """The version's result or else its look, claimed if need be, which no other launch can work on meanwhile."""
    workspace = subject.workspace
    found = permitted(subject, set_name, finish=finish)
    assert_no_overlap(set_name, overlap(workspace, set_name))
    busy = f"The look of {subject.label} is under way elsewhere. Run this again when it has ended."
    with ExitStack() as locks:
        if found.result is None:
            fingerprint = found.look.fingerprint if found.look else subject.set_fingerprint(set_name)
            locks.enter_context(exclusive(workspace.db, f"look {fingerprint.hash} {found.seal.questions_digest}", busy))
            found = permitted(subject, set_name, finish=finish)
        if found.result is None:
            overlapping_ids(workspace, set_name)  # if this cannot be worked out, it must cost no look
            look = found.look or _claim(subject, set_name, found.seal)
            locks.enter_context(exclusive(workspace.db, look.hash, busy))
            if workspace.ledger.read().result(look):  # by a launch that had another sealing of the set
                raise CannotMeasure(busy)
            found = found._replace(look=look)
        yield found


def finished_look(subject: Subject, set_name: str) -> Scorecard | None:
    """The version's stored scorecard, if the lock holds, nothing overlaps and it has one. Claims nothing."""
    workspace = subject.workspace
    found = standing(subject, set_name)
    assert_no_overlap(set_name, overlap(workspace, set_name))
    record = workspace.ledger.read()
    for look in record.looks(found.seal.questions.values()):
        run, result = runs.by_id(workspace.db, look.hash), record.result(look)
        if run and result and run.launch == workspace.launch:
            return result.scorecard  # this very launch finished it
    return replay(subject, found.seal, found.result) if found.result else None


def replay(subject: Subject, seal: Seal, result: Result) -> Scorecard:
    card, notes = result.scorecard, []
    if card.version != subject.label:
        notes.append(f"{subject.label} has the same fingerprint as {card.version}, so this is its look too.")
    if card.custody and card.custody.sealed_at != seal.at:
        notes.append(
            f"The set was sealed again on {seal.at[:10]}. This result is on its earlier questions and criteria."
        )
    return replace(card, replayed=True, notes=(*card.notes, *notes))


def _claim(subject: Subject, set_name: str, seal: Seal) -> Look:
    workspace, fingerprint = subject.workspace, subject.set_fingerprint(set_name)
    isolation = preflight(subject, set_name, seal)
    with workspace.ledger.writing() as record:
        if standing(subject, set_name, record)[:2] != (seal, None):
            raise CannotMeasure("Another launch sealed or claimed this set just now. Run this again.")
        looks.refuse_new_look(record, seal, subject.label, fingerprint)
        look = workspace.ledger.stamp(
            Look(
                set=set_name,
                role=seal.role,
                version=subject.label,
                fingerprint=fingerprint,
                number=len(record.looks(seal.questions.values())) + 1,
                seal=seal.hash,
                ledger=workspace.ledger.identity,
                isolation=isolation,
                questions=seal.questions,
            )
        )
        run = Run(
            id=look.hash,
            suite=workspace.suite.name,
            folder=str(workspace.suite.folder),
            set_name=set_name,
            label=subject.label,
            fingerprint=fingerprint.hash,
            questions=seal.questions_digest,
            rules=digest([seal.rules.grading, seal.rules.passes]),
            as_of=date.fromisoformat(seal.at[:10]),
            protected=True,
            launch=workspace.launch,
        )
        runs.create(workspace.db, run, workspace.questions(set_name))  # first, so that any claim can be resumed
        return workspace.ledger.append(look, claim=f"look {fingerprint.hash} {seal.hash}")


def _stored(subject: Subject, look: Look) -> tuple[Run, Seal]:
    workspace = subject.workspace
    run, seal = runs.by_id(workspace.db, look.hash), workspace.ledger.read().seal_of(look)
    if run is None or seal is None:
        raise Refused("This database has lost the responses of the look. It still counts, and cannot be taken again.")
    return run, seal


def _complete(subject: Subject, look: Look, overlapping: set[str] | None, finish: bool) -> Scorecard:
    """Ask what is pending, then grade by the questions and rules that the look was claimed under."""
    workspace, (run, seal) = subject.workspace, _stored(subject, look)
    questions = runs.questions_of(workspace.db, run)
    collected = stages.collect(subject, run, questions, seal.rules.passes, ask=not finish)
    if collected.pending and not finish:
        raise CannotMeasure(
            f"The look is interrupted: {len(collected.pending)} questions got no response"
            f" ({some(dict.fromkeys(question_id for question_id, _ in collected.pending))}), and {collected.stored}"
            " responses are stored. The same command resumes it. With --finish, what is pending counts as errors."
            f"{collected.stopped_because}"
        )
    runs.mark_answered(workspace.db, run.id, workspace.launch)
    grades = stages.grade(workspace, run, questions, seal.rules, overlapping, finish=finish)
    with workspace.ledger.writing() as record:
        grades = carry_over(grades, look, record)
        card = build_scorecard(
            grades,
            seal.rules,
            look.isolation,
            suite=workspace.suite.name,
            set_name=look.set,
            label=look.version,
            fingerprint=look.fingerprint,
            questions_digest=seal.questions_digest,
            timing=subject.timing,
        )
        card = replace(card, custody=look_custody(workspace.suite, look, seal, grades, record))
        card = stages.with_asking(card, subject, run, finish=finish)
        result = workspace.ledger.append(Result(look=look.hash, scorecard=card), claim=f"result {look.hash}")
    _write_report(subject, result)
    return card


def _write_report(subject: Subject, result: Result) -> None:
    path = report_path(subject.workspace.suite, result)
    if not path.exists():
        write_file(path, as_json(result.scorecard))
