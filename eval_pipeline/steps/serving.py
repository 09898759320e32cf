"""The reference assistant, served on 127.0.0.1 to the suite's members."""

from collections.abc import Iterator
from contextlib import contextmanager

from eval_pipeline.assistants.members import Asker
from eval_pipeline.assistants.served import HttpAssistant
from eval_pipeline.assistants.tokens import Tokens
from eval_pipeline.isolation.people import People
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.suite import Suite
from eval_pipeline.model.versions import HttpVersion, ReferenceVersion
from eval_pipeline.reference.corpus import load_corpus
from eval_pipeline.reference.service import PROBES, Running, serving
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.targets import Site, command


@contextmanager
def serve(subject: Subject, people: People, *, port: int = 0, probing: bool = False) -> Iterator[Running]:
    workspace, version = subject.workspace, subject.version
    if not isinstance(version, ReferenceVersion):
        raise BadInput(f'{subject.name} is not of the kind "reference", so it cannot be served.', workspace.suite.file)
    corpus = load_corpus(workspace.db, version.embedder, workspace.documents).id
    members = {
        *people.everyone,
        *(workspace.asker(q) for name in people.suite.open_sets for q in workspace.questions(name)),
    }
    assistant = subject.assistant(probing=probing).assistant
    with serving(assistant, workspace.conninfo, corpus, sorted(members, key=str), port) as running:
        yield running


@contextmanager
def reference_site(subject: Subject, people: People) -> Iterator[tuple[HttpAssistant, Site]]:
    """A client of a new service, and the service's routes."""
    with serve(subject, people, probing=True) as running:
        asking = HttpVersion(kind="http", url=f"{running.url}/ask", concurrency=1)
        routes = HttpVersion(kind="http", url=running.url)
        site = Site(PROBES, routes, _client(people.suite, routes, running), command(subject, "api"))
        yield _client(people.suite, asking, running), site


class _Issued(Tokens):
    """The tokens of this run, which never enter the environment."""

    def __init__(self, suite: Suite, version: HttpVersion, running: Running) -> None:
        super().__init__(suite, version)
        self._tokens = running.tokens

    def fixed(self, asker: Asker) -> str | None:
        """A member who claims another tenant or role still holds their own token."""
        own = (token for (_, member, _), token in self._tokens.items() if member and member == asker.member)
        return self._tokens.get(asker) or next(own, None)


def _client(suite: Suite, version: HttpVersion, running: Running) -> HttpAssistant:
    client = HttpAssistant(suite, version)
    client.tokens = _Issued(suite, version, running)
    return client
