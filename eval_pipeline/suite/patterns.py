"""Users' patterns, checked when they are read and compiled once."""

import re
import warnings
from functools import cache

from eval_pipeline.suite.limits import MAX_PATTERN_CHARS
from eval_pipeline.suite.rows import Row

_SYNTAX = frozenset("\\.^$*+?{}[]|()")


@cache
def is_literal(pattern: str) -> bool:
    return _SYNTAX.isdisjoint(pattern)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    if "[" not in pattern:
        return re.compile(pattern, re.IGNORECASE)
    with warnings.catch_warnings(action="error", category=FutureWarning):
        try:
            return re.compile(pattern, re.IGNORECASE)
        except FutureWarning:  # such as [[:digit:]], which Python does not read as its writer meant it
            raise re.error("a set inside a set") from None


def read_patterns(row: Row, name: str) -> tuple[str, ...]:
    """A list of patterns, or one text with a pattern on each line."""
    patterns = row.texts(name, patterns=True)
    if len(patterns) == 1 and patterns[0] == row.fields[name]:
        patterns = tuple(line for line in patterns[0].split("\n") if line.strip())
        if any(pattern != pattern.strip() for pattern in patterns):
            raise row.error(rf'"{name}" starts or ends with a space, which would have to match. Remove it, or use \s.')
    for pattern in patterns:
        if fault := _fault(pattern):
            raise row.error(f'pattern {patterns.index(pattern) + 1} of "{name}" {fault}')
    return patterns


@cache
def _fault(pattern: str) -> str | None:
    if not pattern:
        return "is empty, so it matches everything. Remove it."
    if "\b" in pattern:
        return r"holds a backspace character. In JSON, write \\b for a word boundary."
    if len(pattern) > MAX_PATTERN_CHARS:
        return f"is over the limit of {MAX_PATTERN_CHARS:,} characters. Shorten it."
    try:
        if not is_literal(pattern):
            compiled(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        cause = re.sub(r" (['\"].*|\S+-\S+|\\.*)$", "", getattr(error, "msg", "too large"))  # less what it quotes
        place = f" at character {error.pos + 1}" if isinstance(error, re.error) and error.pos is not None else ""
        return f"does not compile: {cause}{place}. Put a backslash before ( [ * + ? to match them as text."
    return None
