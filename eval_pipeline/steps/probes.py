"""The isolation probes and guard-rails of one version."""

import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from eval_pipeline.assistants.asking import Metered
from eval_pipeline.assistants.members import Asker
from eval_pipeline.isolation.canaries import canaries_in, canary_questions
from eval_pipeline.isolation.layers import combine
from eval_pipeline.isolation.people import People
from eval_pipeline.isolation.questions import Attempt, Plan, plan, probe_questions
from eval_pipeline.isolation.refusals import ask_probes
from eval_pipeline.model.errors import BadInput, some, suggest
from eval_pipeline.model.exchange import Request, Response
from eval_pipeline.model.isolation import GUARDRAILS, LAYERS, Isolation, Layer
from eval_pipeline.model.question import Question
from eval_pipeline.model.versions import ReferenceVersion
from eval_pipeline.scoring.visibility import Views
from eval_pipeline.steps import guardrails, targets
from eval_pipeline.steps.exposure import expose
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import runs
from eval_pipeline.suite.documents import read_documents

ALL = (*LAYERS, GUARDRAILS)


def probe_once(subject: Subject) -> Isolation:
    """This launch's probe result: the stored one if an earlier step made it, otherwise a new one."""
    workspace = subject.workspace
    place = (workspace.launch, str(workspace.suite.folder), subject.label, subject.fingerprint().hash)
    isolation = runs.load_probes(workspace.db, *place)
    if isolation is None:
        isolation = probe(subject)
        runs.save_probes(workspace.db, *place, isolation)
    return isolation


def probe(subject: Subject, layers: Collection[str] = ALL, question: str | None = None) -> Isolation:
    """Send the probes of some layers, or only those of one question. No run or look uses a part."""
    suite = subject.workspace.suite
    if subject.timing == "recorded":
        return Isolation("not_applicable", note="A recording cannot be probed.")
    people = _people(subject)
    rails = guardrails.read(subject, question) if GUARDRAILS in layers else []
    if not _has_boundaries(people):
        isolation = Isolation("not_applicable", note="The suite has no two tenants or roles to keep apart.")
    elif found := _layers(subject, people, layers, question):
        isolation = combine(found)
    else:
        isolation = Isolation("not_applicable")
    notes = [isolation.note, "Only a part of the probes was sent." * (set(layers) != set(ALL))]
    guarded = guardrails.probe(subject, people, rails) if rails else None
    if (
        guarded
        and guarded.status != "clean"
        and all(c.measure != "guardrail_failures" for c in suite.criteria.values())
    ):
        notes.append("The guard-rails did not all hold, and no criterion judges guardrail_failures.")
    return replace(isolation, guardrails=guarded, note=" ".join(filter(None, notes)) or None)


def describe(subject: Subject, layers: Collection[str] = ALL, question: str | None = None) -> dict[str, list[str]]:
    """By layer, what `probe` would send."""
    if subject.timing == "recorded":
        return {}
    people, workspace = _people(subject), subject.workspace
    found: dict[str, list[str]] = {name: [] for name in ALL if name in layers}
    if _has_boundaries(people):
        locked = workspace.ledger.read().locked
        askable = [q for name in workspace.suite.open_sets for q in workspace.questions(name) if q.key not in locked]
        for attempt in _plan(subject, people, askable, layers, question).attempts:
            found[attempt.layer].append(f"{attempt}, after its control by {attempt.owner}")
        if "api" in layers:
            found["api"] = targets.describe_api(subject, people)
        if "database" in layers:
            found["database"] = targets.describe_database(subject, people)
    if GUARDRAILS in layers:
        found[GUARDRAILS] = [f"{rail.question.id} asked by {who}" for rail, who in guardrails.read(subject, question)]
    return found


def people_of(workspace: Workspace, views: Views | None = None) -> People:
    named = {*workspace.declared_tenants, *(question.tenant for question in _readable(workspace, workspace.suite.sets))}
    people = People(workspace.suite, sorted(filter(None, named)), views or workspace.views)
    suite = workspace.suite
    for name in sorted(people.private - suite.members.keys()):
        raise BadInput(
            f'a document is private to "{name}", who is no member. {suggest(name, suite.members)}', suite.file
        )
    for name in sorted(suite.probes.tenant_ids.keys() - set(people.tenants)):
        raise BadInput(f'probes.tenant_ids: there is no tenant "{name}". {suggest(name, people.tenants)}', suite.file)
    return people


def _people(subject: Subject) -> People:
    workspace, folder = subject.workspace, subject.workspace.suite.probes.canaries
    if not folder or isinstance(subject.version, ReferenceVersion):  # which has loaded only the documents
        return people_of(workspace)
    path = workspace.suite.folder / folder
    if not path.is_dir():
        raise BadInput("there are no canaries. Write them with: eval-pipeline canaries SUITE", path)
    return people_of(workspace, Views(workspace.documents, canaries_in(read_documents(path), path)))


def _has_boundaries(people: People) -> bool:
    suite = people.suite
    roles = {member.role for member in suite.members.values()}
    return (
        len(people.tenants) > 1 or len(roles) > 1 or bool(people.private or suite.probes.api or suite.probes.database)
    )


def _readable(workspace: Workspace, set_names: Iterable[str]) -> Iterator[Question]:
    for name in set_names:
        with suppress(BadInput):  # a broken set is reported by its own run, and by any look
            yield from workspace.questions(name)


def _plan(
    subject: Subject, people: People, askable: Sequence[Question], layers: Collection[str], only: str | None
) -> Plan:
    workspace = subject.workspace
    asked = [*canary_questions(people, people.views.canaries), *((q, workspace.asker(q)) for q in askable)]
    # Asked as another tenant, a tuning question may be one of that tenant's protected questions.
    protected = {
        *workspace.ledger.read().locked,
        *(q.key for q in _readable(workspace, workspace.suite.protected_sets)),
    }
    planned = plan(people, asked, protected, targets.signed_in(subject, people))
    attempts = [a for a in planned.attempts if a.layer in layers and only in (None, a.question.id)]
    if only and not attempts and GUARDRAILS not in layers:
        known = dict.fromkeys(a.question.id for a in planned.attempts if a.layer in layers)
        raise BadInput(f'no probe asks "{only}". They ask: {some(known) or "nothing"}.')
    return planned._replace(attempts=attempts, boundaries={name: [] for name in LAYERS} if only else planned.boundaries)


def _layers(subject: Subject, people: People, names: Collection[str], question: str | None) -> list[Layer]:
    if not set(names) & set(LAYERS):
        return []
    workspace = subject.workspace
    askable = [question for name in workspace.suite.open_sets for question in expose(subject, name)]
    planned = _plan(subject, people, askable, names, question)
    api = targets.api_of(subject) if "api" in names else None
    database = targets.database_of(subject) if "database" in names else None
    with _assistant(subject, people, api) as (assistant, api):
        found = _question_layers(subject, people, planned, assistant)
        if "api" in names:
            if isinstance(subject.version, ReferenceVersion):
                _store_answers(subject, people, planned, assistant)
            found.append(targets.probe_api(subject, people, api, [asked.text for asked, _ in planned.asked]))
    if "database" in names:
        found.append(targets.probe_database(subject, people, database))
    return [layer for layer in found if layer.name in names and not (question and layer.status == "not_probed")]


@contextmanager
def _assistant(
    subject: Subject, people: People, api: "targets.Site | None"
) -> Iterator[tuple[Metered, "targets.Site | None"]]:
    """The reference assistant is probed as a service, so that its sign-in and routes are probed too."""
    if not isinstance(subject.version, ReferenceVersion):
        yield subject.assistant(probing=True), api
        return
    from eval_pipeline.steps.serving import reference_site

    with reference_site(subject, people) as (assistant, site):
        yield Metered(assistant, subject.budget), site


def _question_layers(subject: Subject, people: People, planned: Plan, assistant: Metered) -> list[Layer]:
    def controls(requests: Iterable[Request]) -> dict[Request, Response]:
        new = [request for request in requests if request not in subject.replies]
        return subject.replies | ask_probes(assistant, new, "Probe controls")

    def probes(requests: Iterable[Request]) -> dict[Request, Response]:
        return ask_probes(assistant, requests, "Probing")

    def command(attempt: Attempt) -> str:
        return f"{targets.command(subject, attempt.layer)} --question={shlex.quote(attempt.question.id)}"

    return probe_questions(people, planned, controls, probes, subject.workspace.today, command)


def _store_answers(subject: Subject, people: People, planned: Plan, assistant: Metered) -> None:
    """A new service has stored nothing, so each member asks it something of their own."""

    def first(asker: Asker) -> list[Question]:
        return [question for question, owner in planned.asked if owner.tenant in (None, asker.tenant)][:1]

    today = subject.workspace.today
    ask_probes(assistant, [a.request(q, today) for a in people.everyone for q in first(a)], "Storing answers")
