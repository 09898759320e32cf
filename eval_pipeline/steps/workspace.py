"""What one launch has open: a suite, its files as first read, and its database."""

import uuid
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from eval_pipeline.assistants.members import Asker, usual_asker
from eval_pipeline.custody.ledger import Ledger
from eval_pipeline.model.document import SourcePassage
from eval_pipeline.model.errors import BadInput, suggest
from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.question import Question
from eval_pipeline.model.suite import Suite
from eval_pipeline.scoring.visibility import View, Views
from eval_pipeline.store import places
from eval_pipeline.store.database import Database, connect, locate
from eval_pipeline.suite.config import set_path
from eval_pipeline.suite.questions import questions_digest
from eval_pipeline.suite.sets import Kept, read_set, read_suite_documents, read_version_recording

if TYPE_CHECKING:
    from eval_pipeline.custody.overlap import Pair


def uses_workers(suite: Suite) -> bool:
    """A practice ledger never touches a team's servers."""
    return bool(places.broker_url()) and not suite.practice_ledger


class Workspace:
    """Nothing is read or started until it is needed, so a fault in one set's file stops no other set."""

    def __init__(self, suite: Suite, launch: str | None = None, *, on_workers: bool = False) -> None:
        self.suite = suite
        self.launch = launch or str(uuid.uuid4())
        """The id of the Dagster run."""
        self.on_workers = on_workers
        """Whether other processes take other steps of this launch."""
        self.today = date.today()
        self.overlaps: dict[tuple[str, bool], list[Pair]] = {}
        """What `sets.overlap` has found in these files."""
        self._kept_rows: Kept = {}
        self._sets: dict[str, tuple[list[Question], str]] = {}
        self._recordings: dict[str, dict[Slot, Response]] = {}
        self._askers: dict[str | None, Asker] = {}
        self._connections: list[Database] = []

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *exc_info: object) -> None:
        for connection in self._connections:
            connection.close()

    def new_connection(self) -> Database:
        self._connections.append(connect(self.conninfo))
        return self._connections[-1]

    @cached_property
    def conninfo(self) -> str:
        return locate(self.suite.practice_ledger)

    @cached_property
    def db(self) -> Database:
        return self.new_connection()

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.db, self.suite)

    @cached_property
    def documents(self) -> list[SourcePassage]:
        return read_suite_documents(self.suite)

    @cached_property
    def views(self) -> Views:
        return Views(self.documents)

    @cached_property
    def declared_tenants(self) -> list[str]:
        """The tenants that have documents or members."""
        named = {passage.tenant for passage in self.documents} | {m.tenant for m in self.suite.members.values()}
        return sorted(filter(None, named))

    def questions(self, set_name: str) -> list[Question]:
        return self._read(set_name)[0]

    def digest(self, set_name: str) -> str:
        return self._read(set_name)[1]

    def recording(self, version: str) -> dict[Slot, Response]:
        if version not in self._recordings:
            self._recordings[version] = read_version_recording(self.suite, version, self._kept_rows)
        return self._recordings[version]

    def is_here(self, set_name: str) -> bool:
        """False for a protected set whose file, or the variable that names it, is not on this machine."""
        try:
            return not self.suite.sets[set_name].protected or set_path(self.suite, set_name).exists()
        except BadInput:
            return False

    def asker(self, question: Question) -> Asker:
        if question.tenant not in self._askers:
            only = self.declared_tenants[0] if len(self.declared_tenants) == 1 else None
            self._askers[question.tenant] = usual_asker(self.suite, question.tenant or only)
        usual = self._askers[question.tenant]
        for entry in question.relevant if self._private else ():
            if name := self._private.get((usual.tenant, entry.doc_id)) or self._private.get((None, entry.doc_id)):
                return Asker(usual.tenant, name, self.suite.members[name].role)
        return usual

    @cached_property
    def _private(self) -> dict[tuple[str | None, str], str | None]:
        """Who each private document belongs to. A question about one is asked by that member."""
        return {(p.tenant, p.doc_id): p.private_to for p in self.documents if p.private_to in self.suite.members}

    def view(self, question: Question) -> View:
        asker = self.asker(question)
        return self.views.of(asker.tenant, asker.role, asker.member)

    def _read(self, set_name: str) -> tuple[list[Question], str]:
        if set_name not in self._sets:
            questions = read_set(self.suite, set_name, self._kept_rows)
            self._check_tenants(set_name, questions)
            self._sets[set_name] = questions, questions_digest(questions)
        return self._sets[set_name]

    def _check_tenants(self, set_name: str, questions: Sequence[Question]) -> None:
        """A question of a tenant with no documents would find nothing, and so abstain for the wrong reason."""
        tenants = self.declared_tenants
        if not self.documents or any(passage.tenant is None for passage in self.documents):
            return
        for question in questions:
            if self.asker(question).tenant not in tenants:
                problem = (
                    f'"tenant" is {"unknown" if question.tenant else "missing"}. {suggest(question.tenant, tenants)}'
                )
                raise BadInput(problem, set_path(self.suite, set_name), question.line)
