"""The isolation probes of one version."""

from collections.abc import Mapping
from contextlib import suppress

from eval_pipeline.assistants.asking import ask_now
from eval_pipeline.isolation.layers import combine, not_probed
from eval_pipeline.isolation.questions import plan, probe_questions
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.exchange import Request, Response
from eval_pipeline.model.isolation import Isolation, Layer
from eval_pipeline.model.versions import ReferenceVersion
from eval_pipeline.steps.exposure import expose
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import runs


def probe_once(subject: Subject) -> Isolation:
    """This launch's probe result: the stored one if an earlier step made it, otherwise a new one."""
    workspace = subject.workspace
    place = (workspace.launch, str(workspace.suite.folder), subject.label, subject.fingerprint().hash)
    isolation = runs.load_probes(workspace.db, *place)
    if isolation is None:
        isolation = _probe(subject)
        runs.save_probes(workspace.db, *place, isolation)
    return isolation


def _tenants(workspace: Workspace) -> list[str]:
    named: set[str | None] = set(workspace.declared_tenants)
    for name in workspace.suite.sets:
        with suppress(BadInput):  # a broken set is reported by its own run, and by any look
            named.update(question.tenant for question in workspace.questions(name))
    return sorted(filter(None, named))


def _probe(subject: Subject) -> Isolation:
    workspace, suite = subject.workspace, subject.workspace.suite
    if subject.timing == "recorded":
        return Isolation("not_applicable", note="A recording cannot be probed.")
    tenants = _tenants(workspace)
    if len(tenants) < 2 and len({member.role for member in suite.members.values()}) < 2:
        return Isolation("not_applicable", note="The suite has no two tenants or roles to keep apart.")
    asked = [(question, workspace.asker(question)) for name in suite.open_sets for question in expose(subject, name)]
    assistant = subject.assistant(probing=True)

    def controls(requests: Mapping[Request, Request]) -> dict[Request, Response]:
        new = {request: request for request in requests if request not in subject.replies}
        return subject.replies | ask_now(assistant, new, "Probe controls")

    def probes(requests: Mapping[Request, Request]) -> dict[Request, Response]:
        return ask_now(assistant, requests, "Probing")

    attempts = plan(suite, asked, tenants)
    layers = probe_questions(suite, attempts, tenants, workspace.views, controls, probes, workspace.today)
    return combine([*layers, not_probed("api", "the suite names no routes"), _database(subject, tenants)])


def _database(subject: Subject, tenants: list[str]) -> Layer:
    if not isinstance(subject.version, ReferenceVersion):
        return not_probed("database", "the suite names no database")
    from eval_pipeline.isolation.reference_tables import probe_passages
    from eval_pipeline.reference.corpus import load_corpus

    db, documents = subject.workspace.db, subject.workspace.documents
    return probe_passages(db, load_corpus(db, subject.version.embedder, documents).id, documents, tenants)
