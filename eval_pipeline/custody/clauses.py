"""A text as clauses of words."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from eval_pipeline.model.text import words

# With a capital, these start a sentence even where the last one has no full stop.
_OPENS_SENTENCE = (
    "Any|Appreciate|Best|Bye|Can|Cheers|Could|Enjoy|Have|Hope|Kind|Let|Looking|Many|Much|Please|Regards|See|Sent|Sorry"
    "|Speak|Ta|Take|Talk|Thanks?|I (?:look forward|appreciate|hope|await)"
)
_BREAKS = (
    r"\s*\n\s*",
    r"[.!?;:]+[\"')]*(?:\s+[-–—~]+\s*(?=[^\W\d])|\s+|$)",
    r",(?:\s+(?![\s\d])|(?=[^\W\d]))",  # not inside a list of numbers
    r"\s[-–—|~/]+(?:\s+|(?=[^\W\d]))",  # not a minus sign
    r"[。—]",
    rf" (?=(?:{_OPENS_SENTENCE})\b)",
)
_BREAK = re.compile(f"({'|'.join(_BREAKS)})")
_APOSTROPHE = re.compile(r"['’‘`](?=[^\W\d])")
_DIGIT = re.compile(r"\d")


class Clause(NamedTuple):
    """The words between two marks."""

    words: tuple[str, ...]
    text: str
    end: str
    """The marks and spaces after it."""
    greeted: bool = False
    """Whether a greeting ran straight into it, so that its first words may be a name."""

    @property
    def line(self) -> str:
        return " ".join(self.words)

    def codes(self, *, shouted: bool) -> Iterator[str]:
        """The words with a digit, and those in capitals unless the whole text is."""
        for place, chunk in enumerate(self.text.split()):
            ordinary = shouted or chunk == "I" or (chunk == "A" and place == 0)
            if has_digit(chunk) or (chunk.isupper() and not ordinary):
                yield from _chunk(chunk)


def clauses_of(text: str) -> list[Clause]:
    pieces = [*_BREAK.split(_APOSTROPHE.sub("", unicodedata.normalize("NFKC", text))), ""]
    clauses: list[Clause] = []
    for part, end in zip(pieces[::2], pieces[1::2], strict=True):
        if found := tuple(word for chunk in part.split() for word in _chunk(chunk)):
            clauses.append(Clause(found, part, end))
        elif clauses:
            clauses[-1] = clauses[-1]._replace(end=clauses[-1].end + part + end)
    return clauses


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


def has_digit(word: str) -> bool:
    return not word.isalpha() and bool(_DIGIT.search(word))


@lru_cache(maxsize=1 << 16)
def _chunk(chunk: str) -> tuple[str, ...]:
    """The words between two spaces. A code or date such as XA-100 or 03/04 stays one word."""
    found = words(chunk, symbols=True)
    if has_digit(chunk) and chunk.isascii():
        return (re.sub(r"(?<!\d)/|/(?!\d)", "", "/".join(found)),)
    return tuple("cant" if word == "cannot" else word for word in found)
