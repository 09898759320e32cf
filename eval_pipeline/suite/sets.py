"""A suite's question files, recordings and documents, read with the suite's settings."""

from pathlib import Path

from msgspec.structs import replace

from eval_pipeline.model.document import SourcePassage
from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.question import Question
from eval_pipeline.model.suite import Reading, Suite
from eval_pipeline.model.versions import RecordedVersion
from eval_pipeline.suite.config import set_path
from eval_pipeline.suite.documents import read_documents
from eval_pipeline.suite.questions import read_questions
from eval_pipeline.suite.responses import read_recording


def set_reading(suite: Suite, set_name: str) -> Reading:
    entry = suite.sets[set_name]
    return replace(suite.reading, columns=entry.columns, sheet=entry.sheet)


def read_set(suite: Suite, set_name: str) -> list[Question]:
    path = set_path(suite, set_name)
    recordings = {_path(suite, v).resolve() for v in suite.versions.values() if isinstance(v, RecordedVersion)}
    return read_questions(path, reading=set_reading(suite, set_name), holds_responses=path.resolve() in recordings)


def read_version_recording(suite: Suite, version: RecordedVersion | str) -> dict[Slot, Response]:
    """The responses of a recorded version, given as its settings or its name."""
    settings = suite.versions[version] if isinstance(version, str) else version
    assert isinstance(settings, RecordedVersion)
    reading = replace(suite.reading, columns=suite.recordings.columns, sheet=suite.recordings.sheet)
    return read_recording(_path(suite, settings), reading=reading)


def read_suite_documents(suite: Suite) -> list[SourcePassage]:
    return read_documents(suite.folder / suite.documents, reading=suite.reading) if suite.documents else []


def _path(suite: Suite, version: RecordedVersion) -> Path:
    return suite.folder / Path(version.answers).expanduser()
