"""One question, asked outside any run, with all that passed on the way."""

import asyncio
from datetime import date

import msgspec
from msgspec import Struct

from eval_pipeline.assistants.asking import ask_once
from eval_pipeline.assistants.mapping import empty_mappings
from eval_pipeline.assistants.members import Asker
from eval_pipeline.assistants.served import ServedAssistant
from eval_pipeline.clients.http import Call
from eval_pipeline.model.errors import BadInput, CannotMeasure, Refused, suggest
from eval_pipeline.model.exchange import Request, Response
from eval_pipeline.model.question import Outcome, Question, question_key
from eval_pipeline.model.text import normalised
from eval_pipeline.model.versions import HttpVersion
from eval_pipeline.scoring.citations import without_markers
from eval_pipeline.scoring.outcomes import read_all
from eval_pipeline.steps.graders import Models
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace

MOST_SHOWN = 20_000


class Trial(Struct, kw_only=True):
    """It holds no secret."""

    format: int = 1
    version: str
    request: Request
    sent: str | None = None
    received: str | None = None
    response: Response
    outcome: Outcome | None = None
    """As it would be graded. None for an error."""
    notes: list[str] = []


def try_question(
    subject: Subject, text: str, *, tenant: str | None = None, member: str | None = None, as_of: date | None = None
) -> Trial:
    workspace, grading = subject.workspace, subject.workspace.suite.grading
    if subject.timing == "recorded":
        raise BadInput(f"{subject.name} is a recording, which cannot be asked. Name a live version.")
    if not text.strip() or text != text.encode(errors="replace").decode():
        raise BadInput("the question is empty, or is not valid text.")
    asker = _asker(workspace, tenant, member)
    question = Question("try", text, question_key(text, asker.tenant, as_of), tenant=asker.tenant, as_of=as_of)
    refuse_protected(workspace, question)
    request, (assistant, budget) = asker.request(question, workspace.today), subject.assistant()
    if isinstance(assistant, ServedAssistant):
        assistant.tokens.fixed(asker)
        assistant.watch = []

    async def ask() -> Response:
        async with assistant:
            return budget.charge(await ask_once(assistant, request, budget.version.timeout_s), 0)

    trial = Trial(version=subject.name, request=request, response=asyncio.run(ask()))
    if trial.response.error is None:
        plain, models = without_markers(trial.response, grading.citation_pattern), Models(grading)
        [(trial.outcome, _)] = read_all([(question, plain)], grading, models.graders.read_outcomes)
        trial.notes += models.outages
    try:
        trial.version = subject.label
    except CannotMeasure as error:
        trial.notes.append(str(error))
    if isinstance(assistant, ServedAssistant) and assistant.watch:
        (call, reply), hide = assistant.watch[-1], assistant.tokens.secrets.hide
        trial.sent = hide(call_text(call))
        if reply:
            body = hide(reply.text)
            more = f"\n... and {len(body) - MOST_SHOWN:,} more characters" * (len(body) > MOST_SHOWN)
            trial.received = f"HTTP {reply.status} {reply.content_type}\n{body[:MOST_SHOWN].rstrip()}{more}"
            if isinstance(subject.version, HttpVersion) and trial.response.error is None:
                trial.notes += map(hide, empty_mappings(reply, subject.version))
    return trial


def call_text(call: Call) -> str:
    lines = [f"{call.method} {call.url}", *(f"{name}: {value}" for name, value in call.headers.items())]
    if call.body:
        lines.append(msgspec.json.format(call.body, indent=0).decode() if call.body[:1] == b"{" else call.body.decode())
    return "\n".join(lines)


def refuse_protected(workspace: Workspace, question: Question) -> None:
    """Whoever asks it, and on whichever date. A set that is not yet sealed is protected too."""
    record, wording = workspace.ledger.read(), normalised(question.text)
    tenants, dates = {None, question.tenant, *workspace.declared_tenants}, {None, question.as_of}
    for name in filter(workspace.is_here, workspace.suite.sets):
        protected = workspace.suite.sets[name].protected
        for other in workspace.questions(name):
            tenants.add(other.tenant)
            dates.add(other.as_of)
            if protected and other.key not in record.revealed and normalised(other.text) == wording:
                raise Refused(f"That question is in the protected set {name}, so it was not asked.")
    if any(question_key(question.text, tenant, day) in record.locked for tenant in tenants for day in dates):
        raise Refused("That question is locked in a protected set, so it was not asked.")


def _asker(workspace: Workspace, tenant: str | None, member: str | None) -> Asker:
    members, tenants = workspace.suite.members, workspace.declared_tenants
    if tenant is not None and tenants and tenant not in tenants:
        raise BadInput(f'there is no tenant "{tenant}". {suggest(tenant, tenants)}')
    if member is None:
        return workspace.asker(Question("", "", "", tenant=tenant or next(iter(tenants), None)))
    if member not in members:
        raise BadInput(f'there is no member "{member}". {suggest(member, members)}')
    if tenant and members[member].tenant not in (None, tenant):
        raise BadInput(f"{member} is a member of {members[member].tenant}. Leave out --tenant.")
    return Asker(members[member].tenant or tenant, member, members[member].role)
