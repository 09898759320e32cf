"""A suite's question files and recordings, read with the suite's settings."""

from pathlib import Path

from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.question import Question
from eval_pipeline.model.suite import Suite
from eval_pipeline.model.versions import RecordedVersion
from eval_pipeline.suite.config import set_path
from eval_pipeline.suite.questions import read_questions
from eval_pipeline.suite.responses import read_recording


def read_set(suite: Suite, set_name: str) -> list[Question]:
    return read_questions(set_path(suite, set_name))


def read_version_recording(suite: Suite, version: RecordedVersion | str) -> dict[Slot, Response]:
    """The responses of a recorded version, given as its settings or its name."""
    settings = suite.versions[version] if isinstance(version, str) else version
    assert isinstance(settings, RecordedVersion)
    return read_recording(suite.folder / Path(settings.answers).expanduser())
