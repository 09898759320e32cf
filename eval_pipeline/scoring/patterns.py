"""Users' patterns, run so that none can hang the pipeline."""

from functools import cache

import regex

PATTERN_SECONDS = 1.0


class Ungradable(Exception):
    """A response could not be graded, so it is an error. The message names the check, and quotes nothing."""


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.IGNORECASE | regex.VERSION0)


def found(pattern: str, text: str) -> bool:
    """Whether a pattern matches anywhere in a text, ignoring case."""
    try:
        return _compiled(pattern).search(text, timeout=PATTERN_SECONDS) is not None
    except TimeoutError:
        raise Ungradable(f"a pattern ran for more than {PATTERN_SECONDS:g} s") from None
