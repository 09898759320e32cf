"""The rows of a table file, and their fields as typed values."""

import csv
import io
import math
from collections.abc import Iterator, Mapping
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from eval_pipeline.model.errors import BadInput, suggest
from eval_pipeline.suite.files import read_text

Choice = TypeVar("Choice", bound=str)
Value = TypeVar("Value")


@lru_cache(maxsize=1024)
def _field_name(name: object) -> str:
    return "_".join(str(name).lower().replace("-", " ").split())


class Row:
    """A record that knows where it came from. No message quotes a field's text, which may be protected."""

    __slots__ = ("fields", "file", "line")

    def __init__(self, fields: Mapping[Any, Any], file: Path | None = None, line: int | None = None) -> None:
        self.fields = {_field_name(name): value for name, value in fields.items() if value is not None}
        self.file, self.line = file, line

    def error(self, problem: str) -> BadInput:
        return BadInput(problem, self.file, self.line)

    def get(self, name: str) -> Any:
        """A field as it is, or None if it is absent or empty."""
        value = self.fields.get(name)
        return None if isinstance(value, str) and not value.strip() else value

    def as_text(self, name: str, value: Any) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, int | float | date):
            return str(value)
        raise self.error(f'"{name}" must be text. Put it in quotes.')

    def text(self, name: str) -> str | None:
        value = self.get(name)
        return None if value is None else self.as_text(name, value).strip()

    def required(self, name: str) -> str:
        value = self.text(name)
        if value is None:
            raise self.error(f'"{name}" is missing or empty. Add it.')
        return value

    def items(self, name: str) -> list[Any]:
        """A list. One value alone is a list of one."""
        value = self.get(name)
        return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]

    def texts(self, name: str) -> tuple[str, ...]:
        return tuple(self.as_text(name, item) for item in self.items(name))

    def records(self, name: str, shorthand: str) -> list["Row"]:
        """A list of objects, in which a bare value stands for an object with the one field `shorthand`."""
        objects = [item if isinstance(item, Mapping) else {shorthand: item} for item in self.items(name)]
        return [Row(fields, self.file, self.line) for fields in objects]

    def mapping(self, name: str) -> dict[str, Any]:
        return self._converted(name, dict[str, Any], "an object of named values") or {}

    def flag(self, name: str) -> bool | None:
        return self._converted(name, bool, "true or false")

    def day(self, name: str) -> date | None:
        return self._converted(name, date, "a date, written as 2026-03-31")

    def whole(self, name: str) -> int | None:
        return self._converted(name, int, "a whole number")

    def amount(self, name: str) -> float | None:
        value: float | None = self._converted(name, float, "a number")
        if value is not None and not 0 <= value < math.inf:
            raise self.error(f'"{name}" must be a number, 0 or more.')
        return value

    def choice(self, name: str, choices: tuple[Choice, ...]) -> Choice | None:
        value = self.text(name)
        if value is None:
            return None
        for choice in choices:
            if _field_name(choice) == _field_name(value):
                return choice
        raise self.error(f'"{name}" has an unknown value. {suggest(value, choices)}')

    def _converted(self, name: str, kind: type[Value], wanted: str) -> Value | None:
        value = self.get(name)
        if value is None:
            return None
        try:
            return msgspec.convert(value.strip() if isinstance(value, str) else value, kind, strict=False)
        except msgspec.ValidationError:
            raise self.error(f'"{name}" must be {wanted}.') from None


def read_rows(path: Path) -> Iterator[Row]:
    """The records of a `.jsonl` or `.csv` file. Empty lines are passed over."""
    readers = {".jsonl": _json_lines, ".csv": _csv_rows}
    if path.suffix.lower() not in readers:
        raise BadInput(f"this kind of file is not read. Save it as one of: {', '.join(readers)}.", path)
    return readers[path.suffix.lower()](path)


def _json_lines(path: Path) -> Iterator[Row]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                yield Row(msgspec.json.decode(line, type=dict), path, number)
            except msgspec.DecodeError as error:
                raise BadInput(f"{error}. Write one whole JSON object on each line.", path, number) from None


def _csv_rows(path: Path) -> Iterator[Row]:
    reader = csv.DictReader(io.StringIO(read_text(path)))
    for fields in reader:
        if any(fields.values()):
            yield Row(fields, path, reader.line_num)
