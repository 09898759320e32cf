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
    id_column: str | None = None
    text_column: str | None = None
    ids_declared: bool = False
    """Whether the user said that these are ids, by naming the column or by giving nothing else."""

    def columns(self) -> list[str]:
        """Those that are not empty."""
        return list(dict.fromkeys(name for row in self.rows for name in row.fields if row.get(name) is not None))

    def id_columns(self) -> list[str]:
        """Those that could hold ids, the likeliest first."""
        columns = self.columns()
        others = [name for name in columns if name.endswith("_id") and name not in (*_IDS, *_NOT_IDS)]
        return [name for name in _IDS if name in columns] + others

    def has_sentences(self) -> bool:
        return bool(self.text_column) or any(_is_sentence(cell) for row in self.rows for cell in row.fields.values())

    def ids(self) -> list[str | None]:
        return [row.text(self.id_column) if self.id_column else None for row in self.rows]

    def texts(self) -> list[str]:
        return [(row.text(self.text_column) if self.text_column else None) or "" for row in self.rows]

    def numbered(self) -> bool:
        """Whether the ids only count the rows, from 0 or from 1."""
        ids = self.ids()
        counts = [str(number) for number in range(len(ids) + 1)]
        return not self.ids_declared and ids in (counts[:-1], counts[1:])


def read_tables(
    dev: Source, holdout: Source, id_column: str | None = None, text_column: str | None = None
) -> tuple[Table, Table]:
    """Two tables, with the columns that were named, or else with usual ones: if possible, the same in both."""
    tables = _read(dev, "dev"), _read(holdout, "holdout")
    common = set(tables[0].columns()) & set(tables[1].columns())
    first, second = (_with_columns(table, common, id_column, text_column) for table in tables)
    return first, second


def _read(source: Source, name: str) -> Table:
    if isinstance(source, str | os.PathLike):
        table = Table(os.fspath(source), list(read_rows(Path(source))))
    elif hasattr(source, "columns"):
        table = Table(name, frame_rows(cast("DataFrame", source), AS_WRITTEN))
    elif isinstance(source, Mapping):
        raise BadInput(f"{name} is a dict. Give a DataFrame, a list of dicts, a list of ids or a path.")
    else:
        table = _listed(list(source), name)
    if not table.rows:
        raise BadInput(f"{table.name} has no rows, so nothing can be compared.")
    return table


def _listed(items: list[Any], name: str) -> Table:
    """A list of dicts, or of bare values: those are ids, unless some are sentences."""
    column = "text" if any(map(_is_sentence, items)) else "id"
    records = [item if isinstance(item, Mapping) else {column: item} for item in items]
    rows = [Row({key: _plain(value) for key, value in row.items()}, None, at) for at, row in enumerate(records, 1)]
    if any(isinstance(item, Mapping) for item in items):
        return Table(name, rows)
    return Table(name, rows, text_column=column) if column == "text" else Table(name, rows, column, ids_declared=True)


def _is_sentence(value: object) -> bool:
    return isinstance(value, str) and len(value.split(maxsplit=2)) > 2


def _plain(value: Any) -> Any:
    """A cell as a file would give it. pandas turns the id 7 into 7.0 when another one is missing."""
    value = value.item() if getattr(value, "shape", None) == () else value
    if isinstance(value, float):
        return None if math.isnan(value) else int(value) if value.is_integer() else value
    return value


def _with_columns(table: Table, common: set[str], id_column: str | None, text_column: str | None) -> Table:
    if table.id_column or table.text_column:
        return table
    columns, ids = table.columns(), table.id_columns()
    ids = [_named(id_column, columns, table)] if id_column else [name for name in ids if name in common] or ids
    if len(ids) > 1 and ids[0] not in _IDS:
        raise BadInput(f"{table.name} has several id columns: {', '.join(ids)}. Name one with --id.")
    texts = [name for name in _TEXTS if name in columns] or [name for name in columns if name.endswith("_text")]
    texts = [_named(text_column, columns, table)] if text_column else [n for n in texts if n in common] or texts
    return Table(table.name, table.rows, next(iter(ids), None), next(iter(texts), None), bool(id_column))


def _named(column: str, columns: list[str], table: Table) -> str:
    if field_name(column) not in columns:
        raise BadInput(f'{table.name} has no column "{column}", or it is empty. {suggest(column, columns)}')
    return field_name(column)
