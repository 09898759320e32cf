"""The rows of a table file, and their fields as typed values."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime, time
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from eval_pipeline.model.errors import BadInput, suggest
from eval_pipeline.model.suite import Reading
from eval_pipeline.suite.cells import Unreadable, date_order_of, parse_date, parse_list, parse_literal, parse_number
from eval_pipeline.suite.files import kind_of, read_text, unfenced
from eval_pipeline.suite.json_files import Record, json_records
from eval_pipeline.suite.names import DATE_FIELDS, KNOWN, field_name, repeat_in
from eval_pipeline.suite.tables import csv_grid, grid_records

Choice = TypeVar("Choice", bound=str)
Value = TypeVar("Value")

FORMATS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
AS_WRITTEN = Reading()

_FLAGS = dict.fromkeys(("true", "yes", "y", "t", "1", "1.0", "x", "wahr", "ja"), True) | dict.fromkeys(
    ("false", "no", "n", "f", "0", "0.0", "falsch", "nein"), False
)
# In a field that holds text, these stay text.
_NOT_GIVEN = frozenset(("na", "n/a", "#n/a", "nan", "nat", "<na>", "null", "none", "-"))


class Row:
    """A record that knows where it came from. No message quotes a field's text, which may be protected."""

    __slots__ = ("fields", "file", "line", "reading")

    def __init__(
        self,
        fields: Mapping[Any, Any],
        file: Path | None = None,
        line: int | None = None,
        *,
        reading: Reading = AS_WRITTEN,
    ) -> None:
        self.file, self.line, self.reading = file, line, reading
        self.fields = {field_name(name): value for name, value in fields.items() if value is not None}
        if len(self.fields) < len(fields) and (problem := repeat_in(n for n, v in fields.items() if v is not None)):
            raise self.error(problem)

    @property
    def is_empty(self) -> bool:
        for value in self.fields.values():  # noqa: SIM110, since this runs for every row
            if not isinstance(value, str) or value.strip():
                return False
        return True

    def with_fields(self, fields: Mapping[Any, Any]) -> "Row":
        """Other fields, from the same place."""
        return Row(fields, self.file, self.line, reading=self.reading)

    def error(self, problem: str) -> BadInput:
        return BadInput(f"row {self.line}: {problem}" if self.line and not self.file else problem, self.file, self.line)

    def get(self, name: str) -> Any:
        """A field as it is, or None if it is absent or empty."""
        value = self.fields.get(name)
        return None if isinstance(value, str) and not value.strip() else value

    def as_text(self, name: str, value: Any) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, datetime) and value.time() == time():
            return str(value.date())
        if isinstance(value, int | float | date | time):
            return str(value)
        raise self.error(f'"{name}" must be text. Put it in quotes.')

    def text(self, name: str) -> str | None:
        value = self.fields.get(name)
        return None if value is None else (value if type(value) is str else self.as_text(name, value)).strip() or None

    def required(self, name: str) -> str:
        value = self.text(name)
        if value is None:
            raise self.error(f'"{name}" is missing or empty. Add it.')
        return value

    def items(self, name: str, *, patterns: bool = False) -> list[Any]:
        """A list, or a text that spells one. One value alone is a list of one."""
        value = self.get(name)
        if isinstance(value, str):
            return self._parsed(name, lambda: parse_list(value, patterns=patterns))
        return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]

    def texts(self, name: str, *, patterns: bool = False) -> tuple[str, ...]:
        items = self.fields.get(name)
        if type(items) is not list:
            items = self.items(name, patterns=patterns)
        return tuple([item if type(item) is str else self.as_text(name, item) for item in items])

    def records(self, name: str, shorthand: str) -> list["Row"]:
        """A list of objects, in which a bare value stands for an object with the one field `shorthand`."""
        if name not in self.fields:
            return []
        return [self.with_fields(item if isinstance(item, Mapping) else {shorthand: item}) for item in self.items(name)]

    def mapping(self, name: str) -> dict[str, Any]:
        value = self._given(name)
        if value is None:
            return {}
        found = self._parsed(name, lambda: parse_literal(value)) if isinstance(value, str) else value
        if not isinstance(found, Mapping) or not all(isinstance(key, str) for key in found):
            raise self.error(f'"{name}" must be an object of named values, such as {{"total": 12.5}}.')
        return dict(found)

    def flag(self, name: str) -> bool | None:
        value = self._given(name)
        if value is not None and str(value).lower() not in _FLAGS:
            raise self.error(f'"{name}" must be true or false.')
        return None if value is None else _FLAGS[str(value).lower()]

    def day(self, name: str) -> date | None:
        value = self._given(name)
        return None if value is None else self._parsed(name, lambda: parse_date(str(value), self.reading.date_order))

    def whole(self, name: str) -> int | None:
        value = self.number(name, whole=True)
        return None if value is None else int(value)

    def amount(self, name: str) -> float | None:
        value = self.number(name)
        if value is not None and value < 0:
            raise self.error(f'"{name}" must be a number, 0 or more.')
        return value

    def number(self, name: str, *, whole: bool = False) -> float | None:
        value = self._given(name)
        if value is None:
            return None
        if type(value) in (int, float) and abs(value) < 2**63 and not (whole and value % 1):
            return float(value)
        mark, sure = self.reading.decimal if isinstance(value, str) else ".", not self.reading.semicolons
        number = self._parsed(name, lambda: parse_number(str(value), mark, whole=whole, point_is_sure=sure))
        if not math.isfinite(number):
            raise self.error(f'"{name}" must be a number.')
        return number

    def choice(self, name: str, choices: tuple[Choice, ...]) -> Choice | None:
        value = self.text(name)
        if value is None:
            return None
        for choice in choices:
            if field_name(choice) == field_name(value):
                return choice
        raise self.error(f'"{name}" has an unknown value. {suggest(value, choices)}')

    def refuse_near_misses(self, guarded: tuple[str, ...]) -> None:
        """Refuse a field whose name is nearly one of these, since it would be ignored."""
        for name in self.fields:
            if (meant := _nearest(name, guarded)) and (meant not in self.fields or self.get(name) is not None):
                raise self.error(f'the field "{name}" would be ignored. Did you mean "{meant}"? If not, rename it.')

    def _given(self, name: str) -> Any:
        """A field that does not hold text, or None if it is empty or says "N/A"."""
        value = self.fields.get(name)
        if isinstance(value, str):
            return None if value.strip().lower() in _NOT_GIVEN else value.strip() or None
        return value

    def _parsed(self, name: str, parse: Callable[[], Value]) -> Value:
        try:
            return parse()
        except Unreadable as error:
            raise self.error(f'"{name}" {error}') from None


class Readers:
    """How each attribute of a type is read, and from which fields. One whose fields a row lacks is not read."""

    def __init__(self, **readers: tuple[Callable[[Row, str], object], *tuple[str, ...]]) -> None:
        """A reader is given the attribute's name, which is its field's too unless others follow it."""

        @lru_cache(maxsize=1024)
        def needed(names: tuple[str, ...]) -> list[tuple[str, Callable[[Row, str], object]]]:
            return [(name, read) for name, (read, *more) in readers.items() if {name, *more}.intersection(names)]

        self._needed = needed

    def read(self, row: Row) -> dict[str, Any]:
        return {name: read(row, name) for name, read in self._needed(tuple(row.fields))}


def names_in(rows: Iterable[Row]) -> set[str]:
    """The fields that any of the rows has."""
    return set[str]().union(*{tuple(row.fields) for row in rows})


@cache
def _nearest(name: str, guarded: tuple[str, ...]) -> str | None:
    return None if name in KNOWN or name in guarded else next(iter(get_close_matches(name, guarded, 1, 0.85)), None)


def read_rows(path: Path, *, reading: Reading = AS_WRITTEN) -> Iterator[Row]:
    """The records of a file in one of FORMATS. Empty rows, and a title above the header, are passed over."""
    kind, known = kind_of(path), KNOWN.union(map(field_name, reading.columns.values()))
    records: Iterable[Record]
    if kind not in FORMATS:
        other = " Or, for promptfoo tests, use: eval-pipeline import FILE DIR" if kind in (".yaml", ".yml") else ""
        raise BadInput(f"this kind of file is not read. Save it as .jsonl, .json, .csv, .tsv or .xlsx.{other}", path)
    if "json" in kind:
        records = json_records(path)
    elif "xls" in kind:
        from eval_pipeline.suite.workbooks import workbook_grid

        records = grid_records(workbook_grid(path, known, reading.sheet), known, path)
    else:
        grid, separator = csv_grid(unfenced(read_text(path)), known, path)
        records, reading = grid_records(grid, known, path), replace(reading, semicolons=separator == ";")
    return iter(as_rows(records, path, reading))


def as_rows(records: Iterable[Record], path: Path | None, reading: Reading) -> list[Row]:
    """The records that are not empty, with the columns that `reading` names under their fields' names."""
    rows = [row for line, fields in records if not (row := Row(fields, path, line, reading=reading)).is_empty]
    if reading.columns and rows:
        rows = _renamed(rows, {field: field_name(column) for field, column in reading.columns.items()})
    names = names_in(rows)
    if "tenant" in names:
        _refuse_two_spellings(rows)
    dated = [name for name in DATE_FIELDS if name in names and reading.date_order is None]
    if dated and (order := date_order_of(row.fields.get(name) for row in rows for name in dated)):
        reading = replace(reading, date_order=order)
        for row in rows:
            row.reading = reading
    return rows


def _refuse_two_spellings(rows: list[Row]) -> None:
    """A tenant enters a question's key, and decides what the asker may see, so "North" must not pass for "north"."""
    first = {row.fields["tenant"].strip(): row for row in reversed(rows) if isinstance(row.get("tenant"), str)}
    spellings: dict[str, str] = {}
    for name, row in sorted(first.items(), key=lambda entry: entry[1].line or 0):
        other = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
        if other != name:
            raise row.error(f'the tenant "{name}" is spelled "{other}" in another row. Use one spelling.')


def _renamed(rows: list[Row], columns: Mapping[str, str]) -> list[Row]:
    for field, column in columns.items():
        if not any(column in row.fields for row in rows):
            raise BadInput(f'there is no column "{column}", which is named for "{field}". Correct it.', rows[0].file)
    for row in rows:
        chosen = {field: row.fields[column] for field, column in columns.items() if column in row.fields}
        others = {name: value for name, value in row.fields.items() if name not in columns.values()}
        row.fields = {f"other_{name}" if name in columns else name: value for name, value in others.items()} | chosen
    return rows
