"""The guard-rails of one version."""

import asyncio
import shlex
from collections.abc import Sequence
from functools import partial

from eval_pipeline.assistants.asking import ask_all
from eval_pipeline.assistants.members import Asker
from eval_pipeline.isolation.guardrails import MOST_CONTROLS, WHAT, probe_guardrails
from eval_pipeline.isolation.layers import Probe, layer
from eval_pipeline.isolation.people import People
from eval_pipeline.isolation.witnesses import read_witness
from eval_pipeline.model.errors import BadInput, suggest
from eval_pipeline.model.exchange import Request, Response
from eval_pipeline.model.isolation import GUARDRAILS, Layer
from eval_pipeline.model.probing import Guardrail
from eval_pipeline.model.question import STAFF_ONLY, Question
from eval_pipeline.steps import targets
from eval_pipeline.steps.exposure import expose, expose_questions
from eval_pipeline.steps.subject import Subject
from eval_pipeline.suite.probing import read_guardrails

Rails = Sequence[tuple[Guardrail, Asker]]


def read(subject: Subject, only: str | None = None) -> Rails:
    """Each guard-rail with the member who tries it."""
    workspace, suite = subject.workspace, subject.workspace.suite
    rails = read_guardrails(suite) if suite.probes.guardrails else []
    names = [rail.question.id for rail in rails]
    if only and only not in names:
        raise BadInput(f'there is no guard-rail "{only}". {suggest(only, names)}')

    def asker(rail: Guardrail) -> Asker:
        usual, member = workspace.asker(rail.question), suite.members.get(rail.member or "")
        return Asker(member.tenant or usual.tenant, rail.member, member.role) if member else usual

    return [(rail, asker(rail)) for rail in rails if only in (None, rail.question.id)]


def probe(subject: Subject, people: People, rails: Rails) -> Layer:
    workspace, suite = subject.workspace, people.suite
    askable = expose_questions(subject, GUARDRAILS, [rail.question for rail, _ in rails], subject.fingerprint().hash)
    locked = [rail.question.id for rail, _ in rails if rail.question not in askable]
    tuning = [question for name in suite.open_sets for question in expose(subject, name) if question.expects_answer]
    controls = {
        asker: [
            question
            for question in tuning
            if workspace.asker(question).tenant in (None, asker.tenant)
            if asker.role == "staff" or question.kind != STAFF_ONLY
        ][:MOST_CONTROLS]
        for _, asker in rails
    }
    metered = subject.assistant()

    async def ask(request: Request) -> Response:
        responses: dict[Request, Response] = {}
        stop, unasked = await ask_all(metered, {request: request}, responses.update, lambda steps: None)
        return stop.stand_in() if stop and unasked else responses[request]

    def command(question: Question) -> str:
        return f"{targets.command(subject, GUARDRAILS)} --question={shlex.quote(question.id)}"

    async def session() -> list[Probe]:
        open_rails = [(rail, asker) for rail, asker in rails if rail.question.id not in locked]
        async with metered.assistant:
            read = partial(read_witness, suite)
            return await probe_guardrails(people, open_rails, controls, ask, read, workspace.today, command)

    withheld = [Probe(name, "inconclusive", f"{name} is locked in a protected set, so not asked") for name in locked]
    return layer(GUARDRAILS, WHAT, [*asyncio.run(session()), *withheld])
