"""A report in the format that a file's name asks for, and a scorecard read back."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.report import html, junit, markdown, spreadsheet
from eval_pipeline.report.content import Report
from eval_pipeline.report.inert import json_text
from eval_pipeline.suite.files import read_text


def as_json(card: Scorecard) -> str:
    return json_text(msgspec.json.format(msgspec.json.encode(card), indent=1)) + "\n"


FORMATS: dict[str, Callable[[Report], str]] = {
    ".html": html.render,
    ".md": markdown.render,
    ".xml": junit.render,
    ".json": lambda report: as_json(report.card),
    ".csv": spreadsheet.render,
}


def renderer(path: Path) -> Callable[[Report], str]:
    if path.suffix.lower() not in FORMATS:
        raise BadInput(f"a report's name must end in one of: {', '.join(FORMATS)}.", path)
    return FORMATS[path.suffix.lower()]


def is_report(name: str) -> bool:
    return name.lower().endswith(".json")


def read_report(path: Path) -> Scorecard:
    try:
        card = msgspec.json.decode(read_text(path), type=Scorecard)
    except msgspec.DecodeError as error:
        raise BadInput(f"this is not a scorecard ({error}). Name what `report` or `--json` wrote.", path) from None
    if card.format != 1:
        raise BadInput("this scorecard was written by a later release. Upgrade eval-pipeline.", path)
    return card
