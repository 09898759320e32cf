"""promptfoo's configurations and test files, as questions. Nothing in them is run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec import Struct

from eval_pipeline.model.errors import BadInput
from eval_pipeline.suite.files import kind_of, read_text
from eval_pipeline.suite.foreign import Converted
from eval_pipeline.suite.json_files import json_records, read_json
from eval_pipeline.suite.names import ALIASES, field_name
from eval_pipeline.suite.promptfoo import carry_over, cell_assertion, expected_columns
from eval_pipeline.suite.rows import read_rows

_TABLES = (".csv", ".tsv", ".xlsx")
_SETTINGS = (".yaml", ".yml", ".json", ".jsonl")


class _Test(Struct):
    vars: dict[str, Any] = {}
    assertions: list[dict[str, Any]] = msgspec.field(default_factory=list, name="assert")
    options: dict[str, Any] = {}
    threshold: float | None = None


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key. PyYAML would keep the last, and so drop the first of two `assert` lists."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [str(name.value) for name, _ in node.value]
        if len(set(names)) < len(names):
            raise yaml.MarkedYAMLError(problem="a key is used twice", problem_mark=node.start_mark)
        return super().construct_mapping(node, deep)


def from_promptfoo(path: Path, variable: str | None) -> Converted:
    """`variable` names the one that holds the question."""
    found = Converted("promptfoo")
    config = _load(path)
    if not isinstance(config, dict) or "vars" in config:
        config = {"tests": config}
    for name in sorted(config.keys() - {"tests", "defaultTest", "description"}, key=str):
        found.lose(f'the setting "{name}"')
    default = config.get("defaultTest") or {}
    shared = _test(_load(path.parent / default.removeprefix("file://")) if isinstance(default, str) else default, path)
    for number, test in enumerate(_tests(config.get("tests") or [], path, found), 1):
        name = f"test-{number}"
        variables = shared.vars | test.vars
        chosen = _question_variable(variables, variable, name, path)
        text = variables.pop(chosen)
        fields, dropped = carry_over(_flat([*shared.assertions, *test.assertions]))
        for kind in dict.fromkeys(dropped):
            found.lose(f'the assertion "{kind}"', name)
        if not isinstance(text, str | int | float) or not str(text).strip() or str(text).startswith("file://"):
            found.lose("left out: the question is empty, a list or a file", name)
        elif not {"transform", "postprocess"}.isdisjoint(shared.options | test.options):
            found.lose("left out: the output is transformed before it is checked", name)
        elif fields.keys() <= {"must_not"}:
            found.lose("left out: no assertion remains that says what a right answer holds", name)
        else:
            if variables:
                found.lose('the other variables, kept in "vars" but not sent to the assistant', name)
            if test.threshold is not None or shared.threshold is not None:
                found.lose("the threshold: here every check must pass", name)
            extra = {"vars": variables, "not_imported": dropped}
            found.questions.append({"id": name, "question": text} | fields | {k: v for k, v in extra.items() if v})
    return found


def _load(path: Path) -> Any:
    kind = kind_of(path)
    if kind in _TABLES:
        return [
            {
                "vars": {name: value for name, value in row.fields.items() if not name.startswith("__")},
                "assert": [cell_assertion(cell) for name in expected_columns(row.fields) if (cell := row.text(name))],
            }
            for row in read_rows(path)
        ]
    if kind == ".jsonl":
        return [fields for _, fields in json_records(path)]
    try:
        return read_json(path) if kind == ".json" else yaml.load(read_text(path), Loader=_Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "a value cannot be read")
        raise BadInput(f"not valid YAML: {problem}. Correct it.", path, mark.line + 1 if mark else None) from None


def _tests(entries: Any, path: Path, found: Converted, *, nested: bool = False) -> Iterator[_Test]:
    for entry in entries if isinstance(entries, list) else [entries]:
        name = (entry.get("path") if isinstance(entry, dict) else entry) or ""
        if not name:
            yield _test(entry, path)
            continue
        target = path.parent / str(name).removeprefix("file://")
        if nested or "://" in str(name).removeprefix("file://") or kind_of(target) not in (*_TABLES, *_SETTINGS):
            found.lose(f"left out: the tests of {name}, which would have to be fetched or run")
            continue
        for file in (sorted(target.parent.glob(target.name)) if "*" in target.name else []) or [target]:
            yield from _tests(_load(file), file, found, nested=True)


def _test(entry: object, path: Path) -> _Test:
    try:
        return msgspec.convert(entry, _Test)
    except msgspec.ValidationError as error:
        raise BadInput(f"a test is not in promptfoo's shape: {error}. Correct it.", path) from None


def _flat(assertions: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for assertion in assertions:
        inner = assertion.get("assert") if assertion.get("type") == "assert-set" else None
        is_set = isinstance(inner, list) and all(isinstance(item, dict) for item in inner)
        yield from _flat(assertion["assert"]) if is_set else [assertion]


def _question_variable(variables: dict[str, Any], named: str | None, test: str, path: Path) -> str:
    wanted = (field_name(named),) if named else ("question", *ALIASES["question"])
    likely = [name for name in variables if field_name(name) in wanted] or ([] if named else list(variables))
    if len(likely) != 1:
        raise BadInput(
            f"no one variable of {test} is the question. Name it with --text: {', '.join(variables) or '(none)'}.", path
        )
    return likely[0]
