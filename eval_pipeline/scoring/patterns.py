"""Users' patterns, run so that none can hang the pipeline."""

import math
import re
import unicodedata
from functools import cache, lru_cache

import regex

from eval_pipeline.suite.limits import PATTERN_SECONDS
from eval_pipeline.suite.patterns import compiled, is_literal

# A search that cannot take more steps than this needs no time limit, and so no second, slower compilation.
_SAFE_STEPS = 3e7
_UNBOUNDED = re.compile(r"\)[*+{]|\\[1-9]|\(\?(P=|[a-z]*x)")  # a repeated group, a back-reference, or verbose mode
_UNSPACED = "[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]"
_HAS_UNSPACED = re.compile(_UNSPACED)
_ESCAPE_OR_SET = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", re.DOTALL)
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\u00a0\u2009\u202f\u3000\u2010\u2011‘’“”", "    --''\"\"", "\u00ad\u200b"
)

_ran_out: set[str] = set()


class Ungradable(Exception):
    """A response could not be graded, so it is an error. The message names the check, and quotes nothing."""


def found(pattern: str, text: str) -> bool:
    """Whether a pattern matches anywhere in a text, or in its plain typography, ignoring case."""
    if text.isascii():
        if is_literal(pattern) and pattern.isascii():
            return pattern.lower() in text.lower()
        return _search(pattern, text)
    if r"\b" in pattern and _HAS_UNSPACED.search(text):
        pattern = _with_unspaced_boundaries(pattern)
    return _search(pattern, text) or (_plain(text) != text and _search(pattern, _plain(text)))


@lru_cache(maxsize=4)
def _plain(text: str) -> str:
    """With composed accents, and ASCII for full-width characters, no-break spaces and curly quotes."""
    return unicodedata.normalize("NFC", text).translate(_PLAIN)


@cache
def _with_unspaced_boundaries(pattern: str) -> str:
    r"""In a script without spaces a word may end at any character, so `\b30\b` has to match in 为30天."""
    boundary = rf"(?:\b|(?={_UNSPACED})|(?<={_UNSPACED}))"
    return _ESCAPE_OR_SET.sub(lambda part: boundary if part[0] == r"\b" else part[0], pattern)


def _search(pattern: str, text: str) -> bool:
    if len(text) <= _longest_safe_text(pattern):
        return compiled(pattern).search(text) is not None
    # A runaway pattern that many questions share must not cost the whole limit for each of them.
    seconds = PATTERN_SECONDS / 50 if pattern in _ran_out else PATTERN_SECONDS
    try:
        return _interruptible(pattern).search(text, timeout=seconds) is not None
    except TimeoutError:
        _ran_out.add(pattern)
        raise Ungradable(f"a pattern ran for more than {PATTERN_SECONDS:g} s") from None
    except regex.error:
        raise Ungradable("a pattern could not be run; put a backslash before each { that is text") from None


@cache
def _longest_safe_text(pattern: str) -> float:
    """At worst, each choice doubles the work and each repeat multiplies it by the text's length."""
    if _UNBOUNDED.search(pattern):
        return -1
    choices, repeats = (sum(map(pattern.count, marks)) for marks in ("?|", "*+{"))
    return math.pow(math.ldexp(_SAFE_STEPS, -choices), 1 / (1 + repeats))


@cache
def _interruptible(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.IGNORECASE | regex.VERSION0)
