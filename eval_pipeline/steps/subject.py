"""The version under test."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from eval_pipeline.assistants.asking import Metered
from eval_pipeline.assistants.budget import Budget
from eval_pipeline.assistants.fingerprint import live_fingerprint, recorded_fingerprint, served_fingerprint
from eval_pipeline.assistants.python import PythonAssistant
from eval_pipeline.assistants.tokens import Tokens, token_in
from eval_pipeline.model.errors import BadInput, CannotMeasure, PipelineError
from eval_pipeline.model.exchange import Assistant, Request, Response, Slot
from eval_pipeline.model.question import Question
from eval_pipeline.model.versions import (
    ChatAnswerer,
    Fingerprint,
    LiveVersion,
    OpenAIVersion,
    PythonVersion,
    RecordedVersion,
    ReferenceVersion,
    ServedVersion,
)
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store.tallies import StoredTally
from eval_pipeline.suite.config import expand, version_label
from eval_pipeline.suite.served import read_prompt


class Revised(CannotMeasure):
    """The service runs another revision than it did."""


class Subject:
    """One version of a workspace's suite.

    A `revision_from` is read when the label or fingerprint is first needed. An `offline` subject never reads it,
    and has only the revision that its label names.
    """

    def __init__(self, workspace: Workspace, label: str, *, offline: bool = False) -> None:
        self.workspace = workspace
        self.name = workspace.suite.choose_version(label)
        self.version = workspace.suite.versions[self.name]
        self.partition = version_label(workspace.suite, self.name)
        """Its label as far as that is known without a network call, which is what Dagster lists."""
        self.offline = offline
        self.replies: dict[Request, Response] = {}
        """What this launch's unprotected questions got, which the probes use as their controls."""
        self._named = label.partition("@")[2]
        self._fingerprints: dict[str, Fingerprint] = {}
        if not self.asks_for_revision:
            self._refuse_other_revision(self.partition.partition("@")[2])

    @property
    def timing(self) -> Literal["live", "recorded"]:
        return "recorded" if isinstance(self.version, RecordedVersion) else "live"

    @property
    def asks_for_revision(self) -> bool:
        return isinstance(self.version, ServedVersion) and self.version.revision_from is not None

    @cached_property
    def label(self) -> str:
        if not self.asks_for_revision:
            return self.partition
        if self.offline and not self._named:
            raise CannotMeasure(f"Only the service knows the revision of {self.name}. Name one, as {self.name}@...")
        revision = self._named if self.offline else self._read_revision()
        self._refuse_other_revision(revision)
        return f"{self.name}@{revision}"

    def confirm_revision(self) -> None:
        """Raise unless the service still runs the revision in the label."""
        if (
            self.asks_for_revision
            and not self.offline
            and self.label != f"{self.name}@{(now := self._read_revision())}"
        ):
            raise Revised(f"{self.label} became {self.name}@{now} during the run, so there is no scorecard.")

    def recorded(self, ids: Collection[str]) -> dict[Slot, Response]:
        """The recording's rows for some questions."""
        return {slot: response for slot, response in self.workspace.recording(self.name).items() if slot[0] in ids}

    def fingerprint(self, keys: Mapping[str, str] = {}) -> Fingerprint:
        """`keys` are those of the set's questions, by id. They choose the rows of a recording."""
        if self.timing == "recorded":
            return recorded_fingerprint(self.workspace.suite, self.version, self.recorded(keys), keys)
        return self._live_fingerprint

    def set_fingerprint(self, set_name: str) -> Fingerprint:
        if set_name not in self._fingerprints:
            self._fingerprints[set_name] = self.fingerprint({q.id: q.key for q in self.workspace.questions(set_name)})
        return self._fingerprints[set_name]

    @cached_property
    def budget(self) -> Budget:
        assert isinstance(self.version, LiveVersion)
        workspace = self.workspace
        if not workspace.on_workers:
            return Budget(self.version)
        return Budget(self.version, StoredTally(workspace.new_connection(), workspace.launch, self.name))

    def assistant(self, *, probing: bool = False) -> Metered:
        return Metered(self._adapter(probing), self.budget)

    def check_environment(self, questions: Iterable[Question]) -> None:
        """Raise if a variable is not set that asking these questions would need."""
        if self.timing == "live":
            self._adapter(probing=False)
        if isinstance(self.version, ServedVersion):
            tokens = Tokens(self.workspace.suite, self.version)
            for asker in set(map(self.workspace.asker, questions)):
                tokens.fixed(asker)

    def _adapter(self, probing: bool) -> Assistant:
        workspace, suite, version = self.workspace, self.workspace.suite, self.version
        if isinstance(version, PythonVersion):
            return PythonAssistant(suite, version, self._live_fingerprint.hash)
        if isinstance(version, ServedVersion):
            from eval_pipeline.assistants.served import served_assistant

            return served_assistant(suite, version, self._prompt)
        assert isinstance(version, ReferenceVersion)
        from eval_pipeline.reference.assistant import ReferenceAssistant
        from eval_pipeline.reference.search import CANDIDATES_PER_RESULT

        token, top_k = None, suite.grading.top_k
        if isinstance(version.answerer, ChatAnswerer):
            token = token_in(version.answerer.token_env, suite)
            version = replace(version, answerer=replace(version.answerer, url=expand(version.answerer.url, suite)))
        elif probing:
            # An extractive answerer can only quote the passages that are returned. A chat server may remember others.
            version = replace(version, answerer="none")
            if version.retrieval.endswith("rerank"):  # it only chooses among candidates, so those are probed
                version = replace(version, retrieval=version.retrieval.removesuffix("_rerank"))
                top_k *= CANDIDATES_PER_RESULT
        return ReferenceAssistant(version, workspace.conninfo, workspace.documents, top_k, token)

    def _read_revision(self) -> str:
        from eval_pipeline.assistants.revision import read_revision

        assert isinstance(self.version, ServedVersion) and self.version.revision_from
        return read_revision(self.workspace.suite, self.name, self.version, self.version.revision_from)

    def _refuse_other_revision(self, revision: str) -> None:
        if self._named not in ("", revision):
            now = f"{self.name}@{revision}" if revision else self.name
            raise BadInput(
                f"{self.name} is now {now}, not {self.name}@{self._named}. Name it without a revision.",
                self.workspace.suite.file,
            )

    def _refuse_twins(self, version: ServedVersion, fingerprint: Fingerprint) -> None:
        """One of two services would be given the other's look, and its verdict."""
        suite, revision = self.workspace.suite, self.label.partition("@")[2]
        for name, other in suite.versions.items():
            if not isinstance(other, ServedVersion) or other.url == version.url:
                continue
            same = False
            with suppress(PipelineError):  # a version that cannot be used here has no fingerprint
                twin = Subject(self.workspace, name, offline=self.offline)
                alike = served_fingerprint(other, revision, twin._prompt) == fingerprint
                same = alike and twin.label.partition("@")[2] == revision
                same = same and expand(other.url, suite) != expand(version.url, suite)
            if same:
                raise BadInput(
                    f"{self.name} and {name} have different URLs but one fingerprint, so they would share a look."
                    " Give each a revision of its own, or keep only one.",
                    suite.file,
                )

    @cached_property
    def _prompt(self) -> str | None:
        file = self.version.prompt if isinstance(self.version, OpenAIVersion) else None
        return None if file is None else read_prompt(self.workspace.suite.folder / file)

    @cached_property
    def _live_fingerprint(self) -> Fingerprint:
        if not isinstance(self.version, ServedVersion):
            return live_fingerprint(self.workspace.suite, self.version, self.workspace.documents)
        prompt = self._prompt
        fingerprint = served_fingerprint(self.version, self.label.partition("@")[2], prompt)
        self._refuse_twins(self.version, fingerprint)
        return fingerprint
