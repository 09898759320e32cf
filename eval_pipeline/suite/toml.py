"""A TOML file read into typed settings, with errors that name the line."""

import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import msgspec.inspect

from eval_pipeline.model.errors import BadInput, suggest
from eval_pipeline.suite.files import read_text

Keys = tuple[str, ...]
Settings = TypeVar("Settings", bound=msgspec.Struct)


class TomlFile:
    """A parsed file. A place in it is the tuple of keys that lead there."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = read_text(path)
        try:
            self._root = tomllib.loads(self._text)
        except tomllib.TOMLDecodeError as error:
            line = re.search(r"at line (\d+)", str(error))
            number = int(line[1]) if line else self._text.count("\n") + 1
            raise BadInput(f"not valid TOML: {error}. Check the quotes and brackets.", path, number) from None

    def error(self, keys: Keys, problem: str) -> BadInput:
        return BadInput(f"{'.'.join(keys)}: {problem}" if keys else problem, self.path, self._line(keys))

    def table(self, keys: Keys) -> dict[str, Any]:
        """The table at a place, empty if there is none."""
        value = _find(self._root, keys)
        if value is not None and not isinstance(value, dict):
            raise self.error(keys, f"must be a table. Write it as [{'.'.join(keys)}].")
        return value or {}

    def refuse_unknown(self, keys: Keys, known: Iterable[str]) -> None:
        names = list(known)
        for name in self.table(keys):
            if name not in names:
                raise self.error((*keys, name), f"unknown setting. {suggest(name, names)}")

    def settings(self, keys: Keys, kind: type[Settings], *, shared: bool = False) -> Settings:
        """The table at a place as a struct. A `shared` table may hold other keys too."""
        if not shared:
            self.refuse_unknown(keys, kind.__struct_encode_fields__)
        table, values = self.table(keys), {}
        for field in msgspec.structs.fields(kind):
            if field.encode_name in table:
                values[field.name] = self.value((*keys, field.encode_name), field.type)
            elif field.required:
                raise self.error(keys, f'"{field.encode_name}" is missing. Add it.')
        return kind(**values)

    def value(self, keys: Keys, kind: Any) -> Any:
        """The value at a place, as the given type."""
        value, info = _find(self._root, keys), msgspec.inspect.type_info(kind)
        for option in info.types if isinstance(info, msgspec.inspect.UnionType) else [info]:
            if isinstance(option, msgspec.inspect.StructType) and isinstance(value, dict):
                return self.settings(keys, option.cls)
            if isinstance(option, msgspec.inspect.LiteralType) and value not in option.values:
                raise self.error(keys, f'unknown value "{value}". {suggest(value, map(str, option.values))}')
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            raise self.error(keys, f"{error}. Correct the value.") from None

    def _line(self, keys: Keys) -> int | None:
        """tomllib keeps no positions, so this finds the first lines that, parsed alone, hold the place."""
        lines = self._text.split("\n")
        start = 1
        for end in range(1, len(lines) + 1 if keys else 0):
            with suppress(tomllib.TOMLDecodeError):
                if _find(tomllib.loads("\n".join(lines[:end])), keys) is not None:
                    return start
                start = end + 1
        return None


def _find(value: Any, keys: Keys) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
