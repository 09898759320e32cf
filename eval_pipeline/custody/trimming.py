"""What a text asks, without its greeting and signature. The word lists are English, with a few common others."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from eval_pipeline.model.text import words


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HELLO = vocabulary("hi hiya hello hey howdy dear greetings yo hallo hej hola bonjour ciao")
_POLITE = _HELLO | vocabulary(
    "good morning afternoon evening thanks thank thx ty tia cheers regards sincerely sorry apologies excuse please pls"
    " question help hope appreciate appreciated grateful advise urgent wondering ok okay concern re fw fwd"
    " idea ideas thoughts advice suggestions"
)
_SMALL_TALK = _POLITE | vocabulary(
    "a advance again all am an and any anyone are ask asap be bother can could day doing everyone folks for great"
    " greatly guys have i id im in is it just kind lot madam many may me much need one or quick really sir so some"
    " someone support team the there this time to trouble very was well whom with would you your youre"
)
_GREETING = re.compile(
    rf"(?:{'|'.join(sorted(_HELLO))}|good (?:morning|afternoon|evening|day))"
    r"(?: (?:there(?! is| are| was| were| has| seems)|again|team|support|all|everyone|folks|guys|sir|madam))*(?: |$)"
)
_SIGN_OFF = re.compile(
    r"(?:(?:many|with|kind|kindest|best|warm|warmest|yours) )*"
    r"(?:thanks(?! to)|thank you|thx|cheers|regards|wishes|sincerely|faithfully|danke|merci|gracias|saludos)\b"
    r"|(?:all the )?best$|yours(?: truly)?$|take care|sent (?:from my|via|with|using) |get outlook|cordialement"
    r"|mit freundlichen|(?:viele|beste|liebe) grüsse"
)
_LAST_THANKS = re.compile(r" (?:many thanks|thanks|thank you|thx|cheers)(?: in advance| a lot| so much| very much)?$")
_SPEAKS = vocabulary("i im ive my we our the is are was can cant do does how what why when where which who not no")
_QUALIFIES = vocabulary(
    "after and as at before but by during except for from if in not on only or since to under unless until when with"
    " within without according besides"
)
_REFERENCE = re.compile(r"\b(?:order|invoice|account|ref|reference|code|model|error|item|booking|sku)\b\D{0,12}\d")
_CONTACT = re.compile(r"\S+@\S+|\+\d[\d ()-]{6,}|\b(?:tel|phone|mob|mobile|ext)\b\W*[\d ()-]+", re.IGNORECASE)
_BREAK = re.compile(
    r"(\s*\n\s*|[.!?;:]+[\"')]*(?:\s+|$)|,(?:\s+(?!\d)|(?=[^\W\d]))|\s[-–—|~]+(?:\s+|(?=[^\W\d]))|[。—])"
)
_APOSTROPHE = re.compile("['’‘`](?=[^\\W\\d])")
_DIGIT = re.compile(r"\d")
_SIGNATURE_WORDS = 30


class Core(NamedTuple):
    """The part of a text that is compared."""

    clauses: tuple[tuple[str, ...], ...]
    codes: frozenset[str]
    """The words that must match to the letter: those with a digit, and those in capitals."""
    whole: bool
    """False if more was cut than a known greeting or sign-off. Two such cores are never compared."""


class _Clause(NamedTuple):
    words: tuple[str, ...]
    text: str
    end: str
    greeted: bool = False
    """Whether a greeting ran straight into it, so that its first words may be a name."""


def cores(text: str) -> Iterator[Core]:
    """The text without the courtesies that we know; then without outer clauses that may be ones that we do not."""
    text = _APOSTROPHE.sub("", unicodedata.normalize("NFKC", text))
    pieces = [*_BREAK.split(text), ""]
    clauses = [_Clause(_words(part), part, end) for part, end in zip(pieces[::2], pieces[1::2], strict=True)]
    clauses = [clause for clause in clauses if clause.words]
    kept = _unsigned(_ungreeted(clauses)) or clauses
    shouted = text.isupper()
    total = sum(len(clause.words) for clause in kept)
    for part in _cuts(kept):
        size = sum(len(clause.words) for clause in part)
        if size and (size == total or size >= max(3, min(6, total - size))):
            codes = frozenset(code for clause in part for code in _codes(clause, shouted))
            yield Core(tuple(clause.words for clause in part), codes, size == total)


def has_digit(word: str) -> bool:
    return not word.isalpha() and bool(_DIGIT.search(word))


@lru_cache(maxsize=1 << 16)
def _chunk(chunk: str) -> tuple[str, ...]:
    """The words between two spaces. A code or date such as XA-100 or 03/04 stays one word."""
    found = words(chunk, symbols=True)
    if has_digit(chunk) and chunk.isascii():
        return (re.sub(r"(?<!\d)/|/(?!\d)", "", "/".join(found)),)
    return tuple("cant" if word == "cannot" else word for word in found)


def _words(text: str) -> tuple[str, ...]:
    return tuple(word for chunk in text.split() for word in _chunk(chunk))


def _codes(clause: _Clause, shouted: bool) -> Iterator[str]:
    for place, chunk in enumerate(clause.text.split()):
        ordinary = shouted or chunk == "I" or (chunk == "A" and place == 0)
        if has_digit(chunk) or (chunk.isupper() and not ordinary):
            yield from _chunk(chunk)


def _small_talk(clause: _Clause) -> bool:
    return _SMALL_TALK.issuperset(clause.words) and not _POLITE.isdisjoint(clause.words)


def _ungreeted(clauses: list[_Clause]) -> list[_Clause]:
    for place, clause in enumerate(clauses):
        if _small_talk(clause):
            continue
        line = " ".join(clause.words)
        if not (greeting := _GREETING.match(line)):
            return clauses[place:]
        rest = tuple(line[greeting.end() :].split())
        addressee = len(rest) <= 4 and _SPEAKS.isdisjoint(rest) and "?" not in clause.end and not has_digit(line)
        if rest and not (addressee and clauses[place + 1 :]):
            return [clause._replace(words=rest, greeted=True), *clauses[place + 1 :]]
    return []


def _unsigned(clauses: list[_Clause]) -> list[_Clause]:
    stop, size = len(clauses), 0
    for place in range(len(clauses) - 1, 0, -1):
        clause, line = clauses[place], " ".join(clauses[place].words)
        size += len(clause.words)
        if size > _SIGNATURE_WORDS or _REFERENCE.search(line) or ("?" in clause.end and not _small_talk(clause)):
            break
        before = clauses[place - 1]
        signed = _SIGN_OFF.match(line) or "--" in before.end or _unthanked(before) != before
        if signed or (place + 1 == stop and _small_talk(clause)):
            stop = place
    return [*clauses[: stop - 1], _unthanked(clauses[stop - 1])] if clauses else []


def _unthanked(clause: _Clause) -> _Clause:
    thanks = _LAST_THANKS.search(" ".join(clause.words))
    return clause._replace(words=clause.words[: -len(thanks[0].split())]) if thanks else clause


def _aside(clause: _Clause, *, in_block: bool = False) -> bool:
    """Whether a clause could be a greeting or signature: it asks nothing, and sets no condition or number.

    Lower down in a block of lines, a number is taken for a phone's or a street's.
    """
    if "?" in clause.end:
        return _SMALL_TALK.issuperset(clause.words)
    if in_block:
        return not _REFERENCE.search(" ".join(clause.words))
    return clause.words[0] not in _QUALIFIES and not has_digit(_CONTACT.sub("", clause.text))


def _cuts(clauses: list[_Clause]) -> Iterator[list[_Clause]]:
    """The clauses, less any number of asides at either end."""
    count = len(clauses)
    starts = [start for start in range(min(4, count)) if all(map(_aside, clauses[:start]))]
    stops = [stop for stop in range(max(1, count - 7), count + 1) if _ends_at(clauses, stop)]
    for start, stop in product(starts, stops):
        yield clauses[start:stop]
    if clauses and (first := clauses[0]).greeted:
        for size in range(1, min(3, len(first.words))):
            if _SPEAKS.isdisjoint(first.words[:size]) and not has_digit("".join(first.words[:size])):
                yield from ([first._replace(words=first.words[size:]), *clauses[1:stop]] for stop in stops)


def _ends_at(clauses: list[_Clause], stop: int) -> bool:
    if stop == len(clauses):
        return True
    end, first, rest = clauses[stop - 1].end, clauses[stop], clauses[stop + 1 :]
    return end.strip(" ") != "," and _aside(first) and all(_aside(later, in_block="\n" in end) for later in rest)
