"""What a run would ask. Nothing is asked, claimed or recorded."""

from collections import Counter

from msgspec import Struct

from eval_pipeline.model.exchange import Slot
from eval_pipeline.model.question import Question
from eval_pipeline.model.versions import LiveVersion
from eval_pipeline.steps import revisions, tuning
from eval_pipeline.steps.look import permitted
from eval_pipeline.steps.sets import assert_no_overlap, overlap
from eval_pipeline.steps.subject import Subject
from eval_pipeline.store import runs

_LIMITS = ("concurrency", "max_per_minute", "retries", "timeout_s", "max_question_usd", "max_run_usd", "max_run_s")


class Planned(Struct, frozen=True):
    id: str
    asker: str
    question: str | None
    """None in a protected set."""


class Plan(Struct, frozen=True, kw_only=True):
    format: int = 1
    dry_run: bool = True
    suite: str
    set: str
    version: str
    fingerprint: str
    action: str
    calls: int
    """Before any retry or probe."""
    by_asker: dict[str, int]
    limits: dict[str, float]
    questions: list[Planned]
    withheld: list[str]
    """The ids of an unprotected set's questions that are locked."""


def plan_run(subject: Subject, set_name: str, *, resume: bool = False) -> Plan:
    """Raises what the run itself would raise before it asks."""
    workspace, suite = subject.workspace, subject.workspace.suite
    protected = suite.sets[set_name].protected
    action, have = _look(subject, set_name) if protected else _run(subject, set_name, resume)
    questions, locked = workspace.questions(set_name), workspace.ledger.read().locked
    withheld = {question.id: None for question in questions if not protected and question.key in locked}
    calls: list[Question] = []
    if have is not None and subject.timing == "live":
        passes = range(1, suite.rules(set_name).passes + 1)
        calls = [q for number in passes for q in questions if (q.id, number) not in have and q.id not in withheld]
        subject.check_environment(calls)
    settings = [(name, getattr(subject.version, name)) for name in _LIMITS if isinstance(subject.version, LiveVersion)]
    return Plan(
        suite=suite.name,
        set=set_name,
        version=subject.label,
        fingerprint=subject.set_fingerprint(set_name).hash,
        action=action,
        calls=len(calls),
        by_asker=Counter(str(workspace.asker(question)) for question in calls),
        limits={name: value for name, value in settings if value is not None},
        questions=[
            Planned(question.id, str(workspace.asker(question)), None if protected else question.text)
            for question in {question.id: question for question in calls}.values()
        ],
        withheld=list(withheld),
    )


def _run(subject: Subject, set_name: str, resume: bool) -> tuple[str, set[Slot] | None]:
    last = tuning.resumable(subject, set_name) if resume else None
    if last is None:
        return "start a new run", set()
    return "resume the last run", runs.answered_slots(subject.workspace.db, last.id)


def _look(subject: Subject, set_name: str) -> tuple[str, set[Slot] | None]:
    """What would happen, and the responses that are stored. None where nothing at all would be asked."""
    workspace, found = subject.workspace, permitted(subject, set_name)
    assert_no_overlap(set_name, overlap(workspace, set_name))
    if found.look is None:
        number = len(workspace.ledger.read().looks(found.seal.questions.values())) + 1
        return f"claim look {number} of {found.seal.rules.max_looks}, if the checks before it pass", set()
    if found.result:
        return f"print the stored scorecard of look {found.look.number}", None
    run = runs.by_id(workspace.db, found.look.hash)
    if run is None or revisions.changed(workspace.db, run):
        return f"stop, since look {found.look.number} cannot be finished", None
    return f"resume look {found.look.number}", runs.answered_slots(workspace.db, run.id)
