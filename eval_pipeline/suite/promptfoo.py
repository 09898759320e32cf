"""promptfoo's assertions, as the fields of a question."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

_EXPECTED = re.compile(r"__expected\d*")
_BY_MEANING = ("similar", "factuality")
_AS_PATTERNS = re.compile(r"(not-)?(i?contains(?:-any|-all)?|equals|starts-with|regex)")
# In a cell, a text that names no type must equal the output.
_TYPED = re.compile(
    r"((?:not-)?(?:(?:i?contains|is|context|model-graded|trace|perplexity|rouge)(?:-[a-z-]+)?|equals|starts-with|regex"
    r"|similar|factuality|llm-rubric|g-eval|answer-relevance|grade|fn|eval|javascript|python|ruby|file|webhook|cost"
    r"|latency|levenshtein|bleu|gleu|meteor|classifier|moderation|select-best|finish-reason|word-count))"
    r"(?:\([\d.]+\))?(?::(.*))?",
    re.DOTALL,
)


class Carried(NamedTuple):
    fields: dict[str, Any]
    dropped: list[str]
    """The types of the assertions that have no counterpart here."""


def expected_columns(fields: Iterable[str]) -> list[str]:
    return [name for name in fields if name.startswith("__") and _EXPECTED.fullmatch(name)]


def cell_assertion(cell: str) -> dict[str, Any]:
    """An `__expected` cell, as the assertion that a YAML file would hold."""
    match = _TYPED.fullmatch(cell)
    if match is None or (match[2] is None and "-" not in match[1]):
        return {"type": "equals", "value": cell}
    value = (match[2] or "").strip()
    is_list = match[1].endswith(("-any", "-all"))
    return {"type": match[1], "value": [part.strip() for part in value.split(",")] if is_list else value}


def carry_over(assertions: Iterable[Mapping[str, Any]]) -> Carried:
    """Checks that pass no answer that their assertions would fail."""
    keys: list[str] = []
    must_not: list[str] = []
    references: list[Any] = []
    dropped: list[str] = []
    for assertion in assertions:
        kind, value = str(assertion.get("type")), assertion.get("value")
        values = value if isinstance(value, list) else [value]
        usable = values and all(map(_is_plain, values)) and "transform" not in assertion
        match = _AS_PATTERNS.fullmatch(kind)
        if usable and kind in _BY_MEANING and len(values) == 1 and not references:
            references += values
        elif usable and match and kind not in ("not-contains-all", "not-icontains-all"):
            (must_not if match[1] else keys).extend(_patterns(match[2], [str(item) for item in values]))
        else:
            dropped.append(kind)
    if keys and references:  # beside patterns, a reference is not graded
        dropped.append("similar or factuality, beside other assertions")
    fields = {"keys": keys, "must_not": must_not, "reference_answer": None if keys else next(iter(references), None)}
    return Carried({name: value for name, value in fields.items() if value}, dropped)


def _is_plain(value: object) -> bool:
    """Whether a value stands for itself, unlike a template or the name of a file."""
    return isinstance(value, str | int | float) and not re.search(r"^$|^(file://|package:)|\{[{%]", str(value))


def _patterns(kind: str, values: list[str]) -> list[str]:
    parts = values if kind == "regex" else [re.escape(value).replace("\\ ", " ") for value in values]
    if not kind.endswith("-all"):
        parts = ["|".join(parts)]
    if not kind.startswith("i"):  # patterns here ignore case unless told not to
        parts = [f"(?-i:{part})" for part in parts]
    return [{"equals": r"\A{}\Z", "starts-with": r"\A{}"}.get(kind, "{}").format(part) for part in parts]
