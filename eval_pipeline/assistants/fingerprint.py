"""A hash of all that decides a version's answers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from eval_pipeline.assistants.python import source_files
from eval_pipeline.model.document import SourcePassage
from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.hashing import digest, file_digest
from eval_pipeline.model.suite import Suite
from eval_pipeline.model.versions import Fingerprint, PythonVersion, ReferenceVersion, Version
from eval_pipeline.suite.config import expand

_REFERENCE_CODE = Path(__file__).parents[1] / "reference"
_SHORT = 16


def live_fingerprint(suite: Suite, version: Version, documents: Sequence[SourcePassage]) -> Fingerprint:
    parts = _settings(suite, version)
    if isinstance(version, PythonVersion):
        files = sorted(source_files(suite, version).items())
        parts |= {f"file {name}": file_digest(path)[:_SHORT] for name, path in files}
    if isinstance(version, ReferenceVersion):
        if not version.retrieval.endswith("rerank"):
            del parts["reranker"]
        parts["top_k"] = str(suite.grading.top_k)
        parts["documents"] = digest(documents)[:_SHORT]
        parts["code"] = digest([file_digest(path) for path in sorted(_REFERENCE_CODE.glob("*.py"))])[:_SHORT]
    return Fingerprint(digest(parts), parts)


def recorded_fingerprint(suite: Suite, version: Version, rows: Mapping[Slot, Response]) -> Fingerprint:
    """`rows` are the recording's rows for one set. Their ids do not count, since custody does not follow ids."""
    parts = _settings(suite, version) | {"rows": digest(sorted(map(msgspec.json.encode, rows.values())))[:_SHORT]}
    return Fingerprint(digest(parts), parts)


def _settings(suite: Suite, version: Version) -> dict[str, str]:
    settings = msgspec.structs.asdict(version) | {"revision": version.revision and expand(version.revision, suite)}
    return {
        name: str(value) for name, value in settings.items() if value is not None and name not in version.NOT_HASHED
    }


def differences(old: Fingerprint, new: Fingerprint) -> list[str]:
    """The names of the parts that changed."""
    return [name for name in old.parts | new.parts if old.parts.get(name) != new.parts.get(name)]
