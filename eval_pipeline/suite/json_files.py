"""The records of JSON and JSONL files."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eval_pipeline.model.errors import BadInput
from eval_pipeline.suite.files import kind_of, read_text, unfenced
from eval_pipeline.suite.limits import MAX_RECORD_CHARS
from eval_pipeline.suite.names import KNOWN, field_name, repeat_in

Record = tuple[int | None, dict[Any, Any]]
"""The line on which a record starts, and its fields."""

_GAP = re.compile(r"[\s,\ufeff]*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class RepeatedName(Exception):
    """JSON parsers keep the last of two values with one name, which could drop a check."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise RepeatedName(repeat_in(name for name, _ in pairs) or "an empty name is used twice. Remove one.")
    return fields


# pandas writes NaN for an empty cell.
DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_constant=lambda name: None if name == "NaN" else float(name)
)


def read_json(path: Path) -> Any:
    """A file's one JSON value."""
    values = [value for _, value in _values(read_text(path), path, as_records=False)]
    if len(values) != 1:
        raise BadInput("this must hold one JSON value. Check the path.", path)
    return values[0]


def json_records(path: Path) -> list[Record]:
    """Objects one after another or in an array. In a `.json` file, also the shapes that `_unwrapped` lists."""
    found: list[Record] = list(_values(unfenced(read_text(path)), path, as_records=True))
    if len(found) == 1 and kind_of(path) == ".json" and isinstance(found[0][1], dict):
        return list(_unwrapped(found[0], path))
    for line, value in found:
        if not isinstance(value, dict):
            raise BadInput("this is not a JSON object. Write each record as {...}.", path, line)
    return found


def _values(text: str, path: Path, *, as_records: bool) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line. `as_records` opens a top-level array."""
    text, start, line, counted = text.rstrip(), _skip(text, 0), 1, 0
    in_array = as_records and text.startswith("[", start)
    if in_array:
        if not text.endswith("]"):
            raise BadInput("the array is never closed. Add the rest of the file.", path, text.count("\n") + 1)
        text, start = text[:-1], _skip(text, start + 1)
    is_lines = in_array or kind_of(path) != ".json"
    has_surrogates = "\\" in text and _ESCAPED_SURROGATE.search(text)
    while start < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = DECODER.raw_decode(text, start)
            if has_surrogates and _ESCAPED_SURROGATE.search(text, start, end):
                json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            place = error.lineno if kind_of(path) == ".json" else line
            cause = f"{error.msg.removesuffix(' at')} at column {error.colno}" if place == error.lineno else error.msg
            raise BadInput(f"not valid JSON: {cause}. Check the quotes, commas and braces.", path, place) from None
        except RepeatedName as error:
            raise BadInput(str(error), path, line) from None
        except UnicodeEncodeError:
            raise BadInput(r"a \u escape holds half of a character. Remove it.", path, line) from None
        except (RecursionError, ValueError):
            raise BadInput("a value is nested too deeply, or a number is too long. Remove it.", path, line) from None
        if as_records and is_lines and end - start > MAX_RECORD_CHARS:
            raise BadInput(f"this record is over the limit of {MAX_RECORD_CHARS:,} characters. Shorten it.", path, line)
        yield line, value
        start = end + 1 if text.startswith("\n{", end) else _skip(text, end)


def _skip(text: str, start: int) -> int:
    gap = _GAP.match(text, start)
    return gap.end() if gap else start


def _unwrapped(record: Record, path: Path) -> Iterator[Record]:
    """One record; a list under one name; columns, as pandas writes them; or records or answers by id."""
    whole = record[1]
    values, known = list(whole.values()), KNOWN.intersection(map(field_name, whole))
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if known and all(isinstance(value, list) and len(value) == len(values[0]) for value in values) and len(whole) > 1:
        yield from ((None, dict(zip(whole, row, strict=True))) for row in zip(*values, strict=True))
    elif len(known) > 1 and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        yield from ((None, {name: column[index] for name, column in whole.items()}) for index in values[0])
    elif known - {"name", "answers"} and not (len(lists) == 1 and known <= {"name", "id", "language"}):
        yield record
    elif len(lists) == 1 and all(isinstance(item, dict) for item in lists[0]):
        if "paragraphs" in lists[0][0]:
            raise BadInput("this is a SQuAD file. Turn it into a suite with: eval-pipeline import FILE DIR", path)
        yield from ((None, item) for item in lists[0])
    elif all(isinstance(value, dict) for value in values):
        yield from ((None, {"id": name, **value}) for name, value in whole.items())
    elif all(isinstance(value, str | None) for value in values):
        yield from ((None, {"id": name, "answer": value}) for name, value in whole.items())
    else:
        raise BadInput("there is no one list of records in this object. Save the file as an array of objects.", path)
