"""What must hold before a look is claimed. A failure here costs no look."""

import os

from eval_pipeline.assistants.asking import ask_now
from eval_pipeline.custody.entries import Seal
from eval_pipeline.model.errors import BadInput, CannotMeasure, Leaked, Refused, some
from eval_pipeline.model.exchange import Response
from eval_pipeline.model.isolation import Isolation
from eval_pipeline.model.question import Question, question_key
from eval_pipeline.scoring.checks import ungradable
from eval_pipeline.scoring.lint import criteria_without_data
from eval_pipeline.scoring.measures import MEASURES
from eval_pipeline.scoring.verdicts import measure
from eval_pipeline.steps.exposure import expose
from eval_pipeline.steps.graders import grader_faults
from eval_pipeline.steps.probes import probe_once
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import places

NO_LOOK_SPENT = "No look was spent."
BUILT_IN_QUESTION = "What can you help me with?"


def refuse_throwaway_ledger(workspace: Workspace) -> None:
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    if in_ci and not places.team_url() and not workspace.suite.practice_ledger:
        raise Refused(
            "CI is set, and a ledger that goes with the job would guard nothing. Name the team's database in"
            f" EVAL_PIPELINE_DATABASE_URL. {NO_LOOK_SPENT}"
        )


def preflight(subject: Subject, set_name: str, seal: Seal) -> Isolation:
    """Raise unless the look can come to a verdict. Returns what the probes found."""
    questions = subject.workspace.questions(set_name)
    if blind := [question.id for question in questions if ungradable(question)]:
        raise BadInput(f"no answer to {some(blind)} of {set_name} can be graded. Run `check`. {NO_LOOK_SPENT}")
    if faults := grader_faults(seal.rules, questions):
        raise CannotMeasure(" ".join([*faults, NO_LOOK_SPENT]))
    subject.check_environment(questions)
    samples = _covering(subject, set_name, seal) if subject.timing == "recorded" else [_alive(subject, questions[0])]
    isolation = probe_once(subject)
    findings = [finding for layer in isolation.layers for finding in layer.findings]
    if isolation.status == "leak":
        raise Leaked(f"The probes found {isolation.leaks} leaks: {some(findings, 3)}. {NO_LOOK_SPENT}")
    if isolation.status == "inconclusive":
        raise CannotMeasure(f"The probes were inconclusive: {isolation.note or some(findings, 3)} {NO_LOOK_SPENT}")
    reasons = criteria_without_data(seal.rules, questions, samples)
    for name, criterion in seal.rules.criteria.items():
        if criterion.measure not in MEASURES and measure(criterion.measure, [], isolation).value is None:
            reasons[name] = f"nothing measures {criterion.measure} for this version"
        if criterion.measure == "guardrail_failures" and (rails := isolation.guardrails):
            if not criterion.holds(rails.leaks):
                raise Leaked(f"{rails.leaks} guard-rails failed: {some(rails.findings, 3)}. {NO_LOOK_SPENT}")
            if rails.unknown == rails.probes or not criterion.holds(rails.leaks + rails.unknown):
                reasons[name] = some(rails.findings, 3)
    if reasons:
        listed = "; ".join(f"{name}, since {reason}" for name, reason in reasons.items())
        raise CannotMeasure(f"Some criteria are bound to have no data: {listed}. {NO_LOOK_SPENT}")
    if subject.timing == "live" and (why := subject.budget.shortfall(len(questions) * seal.rules.passes)):
        raise CannotMeasure(f"The look would not keep to its caps: {why}. {NO_LOOK_SPENT}")
    subject.confirm_revision()
    return isolation


def _covering(subject: Subject, set_name: str, seal: Seal) -> list[Response]:
    rows = subject.recorded(seal.questions)
    numbers = range(1, seal.rules.passes + 1)
    if missing := [name for name in seal.questions if any((name, number) not in rows for number in numbers)]:
        each = f" in each of {len(numbers)} passes" if len(numbers) > 1 else ""
        raise CannotMeasure(f"The recording does not cover {set_name}{each}: {some(missing)} missing. {NO_LOOK_SPENT}")
    if all(response.error is not None for response in rows.values()):
        raise CannotMeasure(f"Every row of the recording is an error. {NO_LOOK_SPENT}")
    return list(rows.values())


def _alive(subject: Subject, like: Question) -> Response:
    """The reply to an unprotected question, or to a built-in one where the suite has none."""
    workspace = subject.workspace
    spare = (question for name in workspace.suite.open_sets for question in expose(subject, name, only=1))
    question = next(spare, Question("built-in", BUILT_IN_QUESTION, question_key(BUILT_IN_QUESTION), tenant=like.tenant))
    request = workspace.asker(question).request(question, workspace.today)
    [response] = ask_now(subject.assistant(), {request: request}, "Trying the assistant").values()
    if response.error is not None:
        raise CannotMeasure(
            f"{subject.label} does not respond to {question.id}: {response.error[:300]} {NO_LOOK_SPENT}"
        )
    return response
