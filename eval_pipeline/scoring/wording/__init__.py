"""How assistants decline: one grammar for each language, and a quick test of which ones a reply needs.

A grammar maps names to patterns for one clause in lower case, each matched from the clause's start. Most replies hold
no cue and need no pattern, so each is compiled at its first use.
"""

import re
from functools import cache

from eval_pipeline.scoring.wording import chinese, doubt, english, german

_GRAMMARS = {"en": english.GRAMMAR, "de": german.GRAMMAR, "zh": chinese.GRAMMAR}
LANGUAGES = tuple(_GRAMMARS)

# Lower-cases ASCII letters and blanks all else, at a fraction of the cost of any pattern. "Don't" gives "don" and "t".
_LETTERS = bytes(ord(chr(byte).lower()) if byte < 128 and chr(byte).isalpha() else 32 for byte in range(256))


def _words(text: str) -> list[bytes]:
    return text.encode("ascii", "replace").translate(_LETTERS).split()


_CUES = [
    (language, frozenset(_words(signs)), frozenset(_words(topics)))
    for language, cues in (("en", english.CUES), ("de", german.CUES))
    for signs, topics in cues
]
_SIGNS = frozenset(_words(doubt.WORDS)).union(*(signs for _, signs, _ in _CUES))


def languages_cued(reply: str) -> tuple[str, ...] | None:
    """The languages in which a reply might decline. A cue is a sign, such as "not", together with one of its topics.

    None if the reply has not even a sign.
    """
    words = _words(reply)
    found: tuple[str, ...] | None = None
    if not _SIGNS.isdisjoint(words):
        held = set(words)
        found = tuple({name: 0 for name, signs, topics in _CUES if signs & held and topics & held})
    if "?" in reply:
        found = ("en", "de")
    if reply.isascii():
        return found
    return (*(found or ()), "zh") if pattern("zh", "cue").search(reply) else found or ()


@cache
def pattern(language: str, name: str) -> re.Pattern[str]:
    """A grammar's pattern. One that it lacks matches nothing."""
    return re.compile(_GRAMMARS[language].get(name, "(?!)"))


def holds(name: str, text: str, languages: tuple[str, ...]) -> bool:
    """Whether the pattern of this name is found anywhere in a text."""
    return any(pattern(language, name).search(text) for language in languages)
