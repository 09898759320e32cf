"""Any two tables, and which of their columns can be compared."""

import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from eval_pipeline.model.errors import BadInput, suggest
from eval_pipeline.suite.frames import frame_rows
from eval_pipeline.suite.names import ALIASES, field_name
from eval_pipeline.suite.rows import AS_WRITTEN, Row, read_rows

if TYPE_CHECKING:
    from pandas import DataFrame

Source = str | os.PathLike[str] | Iterable[Any]
"""A file, a DataFrame, a list of dicts or a list of ids."""

_IDS = ("id", "question_id", "ticket_id", "case_id", "query_id", "qid", "uid", "uuid")
_NOT_IDS = ("tenant_id", "doc_id", "label_id", "category_id", "intent_id", "run_id", "model_id")
_TEXTS = ("question", *ALIASES["question"], "text", "prompt", "message", "utterance", "body", "description")


class Table(NamedTuple):
    """The rows of one side, and the columns that hold their ids and texts."""

    name: str
    rows: list[Row]
    id_column: str | None
    text_column: str | None
    ids_declared: bool
    """Whether the user said that these are ids, by naming the column or by giving nothing else."""

    def ids(self) -> list[str | None]:
        return [row.text(self.id_column) if self.id_column else None for row in self.rows]

    def texts(self) -> list[str]:
        return [(row.text(self.text_column) if self.text_column else None) or "" for row in self.rows]

    def numbered(self) -> bool:
        """Whether the ids only count the rows, from 0 or from 1."""
        ids = self.ids()
        counts = [str(number) for number in range(len(ids) + 1)]
        return not self.ids_declared and ids in (counts[:-1], counts[1:])


def read_table(source: Source, name: str, id_column: str | None, text_column: str | None) -> Table:
    """A table, with the columns that were named or else those that have a usual name."""
    if isinstance(source, str | os.PathLike):
        name, rows, bare = os.fspath(source), list(read_rows(Path(source))), False
    elif hasattr(source, "columns"):
        rows, bare = frame_rows(cast("DataFrame", source), AS_WRITTEN), False
    elif isinstance(source, Mapping):
        raise BadInput(f"{name} is a dict. Give a DataFrame, a list of dicts, a list of ids or a path.")
    else:
        records = list(source)
        bare = not any(isinstance(record, Mapping) for record in records)
        fields = [record if isinstance(record, Mapping) else {"id": record} for record in records]
        rows = [Row({key: _plain(value) for key, value in row.items()}, None, at) for at, row in enumerate(fields, 1)]
    if not rows:
        raise BadInput(f"{name} has no rows, so nothing can be compared.")
    if bare:
        return Table(name, rows, "id", None, True)
    columns = list(dict.fromkeys(column for row in rows for column in row.fields if row.get(column) is not None))
    ids = _named(id_column, columns, name) if id_column else _usual_id(columns, name)
    texts = _named(text_column, columns, name) if text_column else next((c for c in _TEXTS if c in columns), None)
    return Table(name, rows, ids, texts, bool(id_column))


def _plain(value: Any) -> Any:
    """A cell as a file would give it. pandas turns the id 7 into 7.0 when another one is missing."""
    value = value.item() if getattr(value, "shape", None) == () else value
    if isinstance(value, float):
        return None if math.isnan(value) else int(value) if value.is_integer() else value
    return value


def _named(column: str, columns: list[str], table: str) -> str:
    spelled = field_name(column)
    if spelled not in columns:
        raise BadInput(f'{table} has no column "{column}", or it is empty. {suggest(column, columns)}')
    return spelled


def _usual_id(columns: list[str], table: str) -> str | None:
    if usual := next((column for column in _IDS if column in columns), None):
        return usual
    possible = [column for column in columns if column.endswith("_id") and column not in _NOT_IDS]
    if len(possible) > 1:
        raise BadInput(f"{table} has several id columns: {', '.join(possible)}. Name one with --id.")
    return next(iter(possible), None)
