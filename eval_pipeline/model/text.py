"""Text with what does not count taken out: case, spacing and punctuation, but not a number's sign or decimals."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


@cache
def _reader(is_ascii: bool, symbols: bool) -> Callable[[str], list[str]]:
    """One grammar in two alphabets. Python's own engine is three times as fast, but knows no Unicode properties."""
    if is_ascii:
        compiled, letter, in_word, joined = re.compile, "[a-z]", "a-z0-9", "[a-z0-9]"
        money, alone = "[$]", ["[$+<=>|~]"] * symbols
    else:
        import regex

        def compiled(pattern: str) -> re.Pattern[str]:  # type: ignore[misc]
            return regex.compile(pattern, regex.VERSION1)  # type: ignore[return-value]

        letter, in_word, joined = (
            rf"[\p{{L}}\p{{M}}--[{_UNSPACED}]]",
            r"\p{L}\p{N}",
            rf"[\p{{L}}\p{{N}}--[{_UNSPACED}]]",
        )
        money, alone = r"\p{Sc}", [f"[{_UNSPACED}]", *[r"[\p{Sc}\p{Sm}]"] * symbols]
    word = rf"{letter}+(?:(?:\+\+|#)(?!\w))?"  # C++ is not C#
    sign = rf"(?:(?<!{joined})-)?"  # unless it joins two words or numbers
    number = rf"{sign}(?:\d+(?:[.,]\d+)*|(?<![{in_word}.])\.\d+)"
    find, signed_money = compiled("|".join([word, number, *alone])).findall, compiled(rf"(?<!\w)-({money})(?=\d)")
    return lambda text: find(signed_money.sub(r"\1-", text) if "-" in text else text)


def words(text: str, *, symbols: bool = False) -> list[str]:
    """The words and numbers of a text. In scripts without spaces, each character is a word.

    With `symbols`, currency and mathematical signs are words too.
    """
    text = unicodedata.normalize("NFKC", text).casefold().replace("\N{MINUS SIGN}", "-")
    found = _reader(text.isascii(), symbols)(text)
    if "," not in text:
        return found
    return [word.replace(",", "") if "," in word and _THOUSANDS.fullmatch(word) else word for word in found]


def normalised(text: str) -> str:
    """The form in which two copies of a question are equal. Question keys, and so locks, depend on it."""
    parts = [f" {word} " if word[-1].isdigit() else word for word in words(text, symbols=True)]
    return "".join(parts) or text.strip()
