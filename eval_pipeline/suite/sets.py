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
from eval_pipeline.suite.questions import questions_in
from eval_pipeline.suite.responses import parse_recording, read_recording
from eval_pipeline.suite.rows import Row, read_rows

Kept = dict[Path, tuple[Reading, list[Row]]]
"""The rows of files that hold both questions and responses, from the reading of the one to that of the other."""


def set_reading(suite: Suite, set_name: str) -> Reading:
    entry = suite.sets[set_name]
    return replace(suite.reading, columns=entry.columns, sheet=entry.sheet)


def read_set(suite: Suite, set_name: str, kept: Kept | None = None) -> list[Question]:
    path, reading = set_path(suite, set_name), set_reading(suite, set_name)
    recordings = {_path(suite, v).resolve() for v in suite.versions.values() if isinstance(v, RecordedVersion)}
    rows, holds_responses = list(read_rows(path, reading=reading)), path.resolve() in recordings
    if holds_responses and kept is not None:
        kept[path.resolve()] = reading, rows
    return questions_in(rows, path, holds_responses=holds_responses)


def read_version_recording(suite: Suite, version: str, kept: Kept | None = None) -> dict[Slot, Response]:
    settings = suite.versions[version]
    assert isinstance(settings, RecordedVersion)
    reading = replace(suite.reading, columns=suite.recordings.columns, sheet=suite.recordings.sheet)
    path = _path(suite, settings)
    read_as, rows = (kept or {}).pop(path.resolve(), (None, []))
    return parse_recording(rows) if read_as == reading else read_recording(path, reading=reading)


def read_suite_documents(suite: Suite) -> list[SourcePassage]:
    return read_documents(suite.folder / suite.documents, reading=suite.reading) if suite.documents else []


def _path(suite: Suite, version: RecordedVersion) -> Path:
    return suite.folder / Path(version.answers).expanduser()
