"""The version under test."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from eval_pipeline.assistants.fingerprint import live_fingerprint, recorded_fingerprint
from eval_pipeline.assistants.python import PythonAssistant
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.exchange import Assistant, Request, Response, Slot
from eval_pipeline.model.versions import Fingerprint, PythonVersion, RecordedVersion, ReferenceVersion
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.suite.config import version_label
from eval_pipeline.suite.sets import read_version_recording


class Subject:
    """One version of a workspace's suite."""

    def __init__(self, workspace: Workspace, label: str) -> None:
        self.workspace = workspace
        name = workspace.suite.choose_version(label)
        self.version = workspace.suite.versions[name]
        self.label = version_label(workspace.suite, name)
        if label not in (name, self.label):
            raise BadInput(
                f"{name} is now {self.label}, not {label}. Name it without a revision.", workspace.suite.file
            )
        self.replies: dict[Request, Response] = {}
        """What this launch's unprotected questions got, which the probes use as their controls."""
        self._fingerprints: dict[str, Fingerprint] = {}

    @property
    def timing(self) -> Literal["live", "recorded"]:
        return "recorded" if isinstance(self.version, RecordedVersion) else "live"

    def recorded(self, ids: Collection[str]) -> dict[Slot, Response]:
        """The recording's rows for some questions."""
        return {slot: response for slot, response in self._recording.items() if slot[0] in ids}

    def fingerprint(self, ids: Iterable[str] = ()) -> Fingerprint:
        """`ids` are those of the set's questions, which choose the rows of a recording."""
        if self.timing == "recorded":
            return recorded_fingerprint(self.workspace.suite, self.version, self.recorded(set(ids)))
        return self._live_fingerprint

    def set_fingerprint(self, set_name: str) -> Fingerprint:
        if set_name not in self._fingerprints:
            self._fingerprints[set_name] = self.fingerprint(q.id for q in self.workspace.questions(set_name))
        return self._fingerprints[set_name]

    def assistant(self, *, probing: bool = False) -> Assistant:
        workspace, version = self.workspace, self.version
        if isinstance(version, PythonVersion):
            return PythonAssistant(workspace.suite, version, self._live_fingerprint.hash)
        assert isinstance(version, ReferenceVersion)
        from eval_pipeline.reference.assistant import ReferenceAssistant

        # Its answerer sees only the passages that it returns, so those hold all that could leak.
        version = replace(version, answerer="none") if probing else version
        return ReferenceAssistant(version, workspace.conninfo, workspace.documents, workspace.suite.grading.top_k)

    @cached_property
    def _recording(self) -> dict[Slot, Response]:
        assert isinstance(self.version, RecordedVersion)
        return read_version_recording(self.workspace.suite, self.version)

    @cached_property
    def _live_fingerprint(self) -> Fingerprint:
        return live_fingerprint(self.workspace.suite, self.version, self.workspace.documents)
