"""A hash of all that decides a version's answers. Its parts are printed and committed, so none may hold a secret."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from eval_pipeline.assistants.python import source_files
from eval_pipeline.assistants.template import SECRET_NAME
from eval_pipeline.model.document import SourcePassage
from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.hashing import digest, file_digest
from eval_pipeline.model.suite import Suite
from eval_pipeline.model.versions import (
    ChatAnswerer,
    Fingerprint,
    OpenAIVersion,
    PythonVersion,
    ReferenceVersion,
    ServedVersion,
    Version,
)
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
        if isinstance(version.answerer, ChatAnswerer):
            parts |= {"answerer": f"chat {version.answerer.model}", "options": _part(version.answerer.options)}
        parts["top_k"] = str(suite.grading.top_k)
        parts["documents"] = digest(documents)[:_SHORT]
        parts["code"] = digest([file_digest(path) for path in sorted(_REFERENCE_CODE.glob("*.py"))])[:_SHORT]
    return Fingerprint(digest(parts), parts)


def served_fingerprint(version: ServedVersion, revision: str, prompt: str | None) -> Fingerprint:
    """Headers count as they are written, so the value of a `${NAME}` never does. Nor does a prompt's file name."""
    settings = msgspec.structs.asdict(version) | {
        "revision": revision,
        "headers": {name.lower(): value for name, value in version.headers.items() if not SECRET_NAME.search(name)},
    }
    if isinstance(version, OpenAIVersion):
        settings["prompt"] = None if prompt is None else [prompt]
    given = {name: msgspec.to_builtins(value) for name, value in settings.items() if name not in version.NOT_HASHED}
    parts = {name: _part(value) for name, value in given.items() if value not in (None, {}, False)}
    return Fingerprint(digest(parts), parts)


def recorded_fingerprint(
    suite: Suite, version: Version, rows: Mapping[Slot, Response], keys: Mapping[str, str]
) -> Fingerprint:
    """`rows` are the recording's rows for one set. Each counts with its question's key, and not with its id."""
    keyed = sorted(msgspec.json.encode((keys[name], number, row)) for (name, number), row in rows.items())
    parts = _settings(suite, version) | {"rows": digest(keyed)[:_SHORT]}
    return Fingerprint(digest(parts), parts)


def _settings(suite: Suite, version: Version) -> dict[str, str]:
    settings = msgspec.structs.asdict(version) | {"revision": version.revision and expand(version.revision, suite)}
    return {
        name: str(value) for name, value in settings.items() if value is not None and name not in version.NOT_HASHED
    }


def _part(value: object) -> str:
    return digest(value)[:_SHORT] if isinstance(value, dict | list) else str(value)


def differences(old: Fingerprint, new: Fingerprint) -> list[str]:
    """The names of the parts that changed."""
    return [name for name in old.parts | new.parts if old.parts.get(name) != new.parts.get(name)]
