"""Questions added to the files of sets, with nothing lost."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec
import pandas as pd
from msgspec.structs import replace

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.question import Question
from eval_pipeline.model.suite import Reading
from eval_pipeline.model.writing import write_file
from eval_pipeline.suite.files import read_bytes
from eval_pipeline.suite.names import field_name
from eval_pipeline.suite.questions import questions_digest, read_questions
from eval_pipeline.suite.rows import Row, read_rows

_LINES = (".jsonl", ".ndjson")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


class Addition(NamedTuple):
    """What one file holds, and what it is to gain."""

    reading: Reading
    old: Sequence[Question]
    new: Sequence[tuple[Row, Question]]


def append_questions(additions: Mapping[Path, Addition]) -> None:
    """Each file is drafted beside itself and read back. Only when all are right is each swapped in, whole."""
    with ExitStack() as stack:
        drafts = {}
        try:
            for path, addition in additions.items():
                content, target = _content(path, addition), path.resolve()
                target.parent.mkdir(parents=True, exist_ok=True)
                folder = stack.enter_context(TemporaryDirectory(prefix=".split-", dir=target.parent))
                drafts[path] = Path(folder, path.name)
                write_file(drafts[path], content)
                if path.exists():
                    shutil.copymode(path, drafts[path])
                _read_back(drafts[path], path, addition)
        except OSError as error:
            raise BadInput(f"cannot be written ({error.strerror}). Check the path.", path) from None
        for path, draft in drafts.items():
            draft.replace(path.resolve())


def _content(path: Path, addition: Addition) -> bytes:
    kind = path.suffix.lower()
    if kind not in (*_LINES, ".json", *_SEPARATORS):
        raise BadInput("split writes .jsonl, .json, .csv and .tsv files. Give this set one of those.", path)
    records = [_record(row, question, addition.reading.columns) for row, question in addition.new]
    if kind in _LINES:
        before = read_bytes(path) if addition.old else b""
        gap = b"\n" if before and not before.endswith(b"\n") else b""
        return before + gap + msgspec.json.Encoder().encode_lines(records)
    if addition.old:
        records[:0] = [row.fields for row in read_rows(path, reading=replace(addition.reading, columns={}))]
    if kind == ".json":
        return msgspec.json.format(msgspec.json.encode(records)) + b"\n"
    cells = [{name: _cell(value) for name, value in record.items()} for record in records]
    return pd.DataFrame(cells).to_csv(index=False, sep=_SEPARATORS[kind], lineterminator="\n").encode()


def _record(row: Row, question: Question, columns: Mapping[str, str]) -> dict[str, Any]:
    """A row's fields, with its id and date spelled out: how either is read can depend on the other rows."""
    fields = {"id": question.id} | row.fields | {"id": question.id}
    if question.as_of:
        fields["as_of"] = question.as_of.isoformat()
    names = {name: field_name(columns.get(name, name)) for name in fields}
    if len(set(names.values())) < len(names):
        raise row.error('the set\'s "columns" setting would put two of these fields in one column. Rename one.')
    return {names[name]: value for name, value in fields.items()}


def _cell(value: Any) -> str:
    plain = msgspec.to_builtins(value)
    return plain if isinstance(plain, str) else msgspec.json.encode(plain).decode()


def _read_back(draft: Path, path: Path, addition: Addition) -> None:
    meant = [*addition.old, *(question for _, question in addition.new)]
    try:
        same = questions_digest(read_questions(draft, reading=addition.reading)) == questions_digest(meant)
    except BadInput:
        same = False
    if not same:
        raise BadInput(
            "the bank's questions would be read differently in this file. Give the bank the same columns as this"
            " set, or give the set a .jsonl file.",
            path,
        )
