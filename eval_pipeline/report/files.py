"""A scorecard in the format that a file's name asks for."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.report import markdown


def as_json(card: Scorecard) -> str:
    return msgspec.json.format(msgspec.json.encode(card), indent=1).decode() + "\n"


FORMATS: dict[str, Callable[[Scorecard], str]] = {".md": markdown.render, ".json": as_json}


def renderer(path: Path) -> Callable[[Scorecard], str]:
    if path.suffix.lower() not in FORMATS:
        raise BadInput(f"a report's name must end in one of: {', '.join(FORMATS)}.", path)
    return FORMATS[path.suffix.lower()]
