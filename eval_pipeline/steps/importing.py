"""promptfoo tests, SQuAD and BEIR data, turned into a suite."""

from pathlib import Path

import msgspec
from msgspec import Struct

from eval_pipeline.model.errors import BadInput, some
from eval_pipeline.model.suite import slug
from eval_pipeline.suite.files import kind_of
from eval_pipeline.suite.foreign import Converted, from_beir, from_squad
from eval_pipeline.suite.json_files import read_json
from eval_pipeline.suite.promptfoo_files import from_promptfoo
from eval_pipeline.suite.questions import parse_questions
from eval_pipeline.suite.rows import Row

_SUITE = """name = "{name}"
{documents}
[sets.dev]
role = "tuning"
file = "dev.jsonl"

# Your assistant's answers, one a line: {{"id": "...", "answer": "..."}}
[versions.mine]
kind = "recorded"
answers = "answers.jsonl"
{reference}"""
_REFERENCE = '\n[versions.reference]\nkind = "reference"\n'


class Imported(Struct, frozen=True, kw_only=True):
    format: int = 1
    source: str
    """promptfoo, SQuAD or BEIR."""
    suite: str
    questions: int
    passages: int
    not_carried_over: dict[str, list[str]]
    """By what was lost, the ids concerned."""


def import_suite(source: Path, folder: Path, *, variable: str | None = None, split: str = "test") -> Imported:
    """Write a new suite with one tuning set. Nothing is written unless all of it can be read."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput("this is not an empty folder. Name a new one.", folder)
    found = _converted(source, variable, split)
    if not found.questions:
        causes = "".join(f"\n  {line}" for line in lost_lines(found.lost))
        raise BadInput(f"no question can be carried over. Give each a check on the text of its answer.{causes}", source)
    for record in found.questions:
        try:
            parse_questions([Row(record)])
        except BadInput as error:
            raise BadInput(f"{record['id']}: {error}", source) from None
    if len({record["id"] for record in found.questions}) < len(found.questions):
        raise BadInput("two questions have one id. Give each its own.", source)
    try:
        _write(found, folder)
    except OSError as error:
        raise BadInput(f"cannot be written ({error.strerror}). Check the path.", folder) from None
    return Imported(
        source=found.format,
        suite=str(folder),
        questions=len(found.questions),
        passages=len(found.passages),
        not_carried_over=found.lost,
    )


def lost_lines(lost: dict[str, list[str]]) -> list[str]:
    return [f"{what} ({len(ids):,}): {some(ids, 4)}" if ids else what for what, ids in lost.items()]


def _converted(source: Path, variable: str | None, split: str) -> Converted:
    if source.is_dir():
        if not (source / "qrels").is_dir():
            raise BadInput(
                "a folder must be in BEIR's layout, with qrels/. For promptfoo or SQuAD, name a file.", source
            )
        return from_beir(source, split)
    whole = read_json(source) if kind_of(source) == ".json" else None
    if isinstance(whole, dict) and "data" in whole:
        return from_squad(whole["data"], source)
    return from_promptfoo(source, variable)


def _write(found: Converted, folder: Path) -> None:
    encoder = msgspec.json.Encoder()
    files = {"dev.jsonl": encoder.encode_lines(found.questions)}
    if found.passages:
        files["passages.jsonl"] = encoder.encode_lines(found.passages)
    if found.lost:
        files["not-imported.json"] = msgspec.json.format(encoder.encode(found.lost)) + b"\n"
    files["suite.toml"] = _SUITE.format(
        name=slug(folder.resolve().name) or "imported",
        documents='documents = "passages.jsonl"\n' if found.passages else "",
        reference=_REFERENCE if found.passages else "",
    ).encode()
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
