"""Text with what does not count taken out: case, spacing and punctuation, but not a number's sign or decimals."""

import re
import unicodedata

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = (
    rf"(?:(?<![\p{{L}}\p{{N}}--[{_UNSPACED}]])-)?"  # a sign, unless it joins two words or numbers
    r"(?:\d+(?:[.,]\d+)*|(?<![\p{L}\p{N}.])\.\d+)"
    rf"|[{_UNSPACED}]"
    rf"|[\p{{L}}\p{{M}}--[{_UNSPACED}]]+(?:(?:\+\+|#)(?!\w))?"  # C++ is not C#
)
_WORDS = regex.compile(_WORD, regex.VERSION1)
_WORDS_AND_SYMBOLS = regex.compile(_WORD + r"|[\p{Sc}\p{Sm}]", regex.VERSION1)
_SIGNED_MONEY = regex.compile(r"(?<!\w)-(\p{Sc})(?=\d)")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def words(text: str, *, symbols: bool = False) -> list[str]:
    """The words and numbers of a text. In scripts without spaces, each character is a word.

    With `symbols`, currency and mathematical signs are words too.
    """
    text = unicodedata.normalize("NFKC", text).casefold().replace("\N{MINUS SIGN}", "-")
    if "-" in text:
        text = _SIGNED_MONEY.sub(r"\1-", text)
    found: list[str] = (_WORDS_AND_SYMBOLS if symbols else _WORDS).findall(text)
    return [word.replace(",", "") if "," in word and _THOUSANDS.fullmatch(word) else word for word in found]


def normalised(text: str) -> str:
    """The form in which two copies of a question are equal. Question keys, and so locks, depend on it."""
    parts = [f" {word} " if word[-1].isdigit() else word for word in words(text, symbols=True)]
    return "".join(parts) or text.strip()
