"""What a text asks, without its greeting and signature. The word lists are English, with a few common others."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from eval_pipeline.custody.clauses import Clause, clauses_of, has_digit, vocabulary

_HELLO = vocabulary("hi hiya hello hey heya howdy dear greetings yo hallo hej hola bonjour ciao namaste salut")
_WELL_WISHING = _HELLO | vocabulary(
    "thanks thank thankyou thx tnx thanx ty tia cheers regards rgds sincerely sorry apologies apologise"
    " apologize hope hoping appreciate appreciated grateful obliged happy enjoy wishes wishing bye goodbye attn"
)
_POLITE = _WELL_WISHING | vocabulary(
    "good morning afternoon evening excuse please pls question help advise urgent wondering ok okay concern re fw fwd"
    " idea ideas thoughts advice suggestions"
)
_SOMEONE = vocabulary("anyone anybody someone somebody")
_SMALL_TALK = (_POLITE | _SOMEONE) | vocabulary(
    "a advance again all am an and any are ask asap be bother can could day doing everyone folks for great greatly"
    " guys have i id im in is it just kind lot madam many may me much need one or quick really sir so some support"
    " team the there this time to trouble very was well whom with would you your youre"
)
_TELLS = vocabulary("i im ive my we our how what why when where which who not no cant")
_SPEAKS = _TELLS | vocabulary("the is are was can do does")
_COMMON = (_SMALL_TALK | _SPEAKS) | vocabulary(
    "about answer back get going happen happening know let look into mind reply should tell that today us"
    " did fix go on wrong"
)
_QUALIFIES = vocabulary(
    "after and as at before but by during except for from if in not on only or since to under unless until when with"
    " within without according besides"
)
_ASKS = vocabulary("can could would is are do does did will")
_STARTS = _ASKS | vocabulary("i im ive my how what whats why when where which who")
_GREETING = re.compile(
    rf"(?:{'|'.join(sorted(_HELLO))}|good (?:morning|afternoon|evening|day))"
    r"(?: (?:there(?! is| are| was| were| has| seems)|again|team|support|all|everyone|folks|guys|sir|madam))*(?: |$)"
)
_THANKS = r"(?:(?:many|with|kind|kindest|best|warm|warmest|yours) )*(?:thanks(?! to)|thank you|thx|tnx|cheers|regards)"
_SIGN_OFF = re.compile(
    rf"(?:{_THANKS}|(?:yours )?(?:sincerely|faithfully)|\w+ wishes|rgds|danke|merci|gracias|saludos|cordialement)\b"
    r"|(?:all the )?best$|yours(?: truly)?$|take care|sent (?:from|via|with|using) |get outlook"
    r"|mit freundlichen|(?:viele|beste|liebe) grüsse"
)
_LAST_THANKS = re.compile(rf" (?:{_THANKS}(?: in advance| a \w+| \w+ much| again)?|xx+)$")
_REFERENCE = re.compile(r"\b(?:order|invoice|account|reference|code|model|error|item|booking|sku)\b\D{0,12}\d|\bref ")
_CONTACT = re.compile(
    r"\S+@\S+|(?:\+\d|\b0\d+ )[\d ()-]{6,}|\b(?:tel|phone|mob|mobile|ext)\b\W*[\d ()-]+", re.IGNORECASE
)
_DATE = re.compile(r"\Bday\b|\b(?:tomorrow|\w+uary|march|april|may|june|july|august|october|\w+ember)\b")
_SETS_OFF_NAME = re.compile(r"[.!?].*(?:[-–—~]|\n\s*\n)", re.DOTALL)
_LETTER_COMMA = re.compile(r",\s*\n")
_DASHES = re.compile(r"\n--")
_SIGNATURE_WORDS = 30


class Core(NamedTuple):
    """The part of a text that is compared."""

    clauses: tuple[tuple[str, ...], ...]
    codes: frozenset[str]
    """The words that must match to the letter."""
    cut: tuple[bool, bool]
    """Whether what was taken from its start, and from its end, may be part of the question.

    Two cores that were so cut at the same end are not compared: "I bought a tent." and "I bought a kayak." are no
    greetings, but only the two together show that. A core that lost half of its words counts as cut at both.
    """


def cores(text: str) -> list[Core]:
    """The text as it is; without what are surely courtesies; and without outer clauses that may be.

    One sure courtesy makes the text a letter, and in a letter any outer fragment is taken for another.
    """
    clauses, shouted = clauses_of(text), text.isupper()
    if not clauses:
        return []
    kept = _unsigned(_ungreeted(clauses)) or clauses
    letter = kept != clauses
    parts = {tuple(clauses): (False, False), tuple(kept): (False, False)}
    for whole in (kept, clauses) if letter else (clauses,):
        for before, part, after in _cuts(whole):
            said = [word for clause in part for word in clause.words]
            if len(said) < 3 or _COMMON.issuperset(said):
                continue
            doubtful = [
                bool(ends) and not (letter and ":" not in part[-1].end and all(map(_fragment, ends)))
                for ends in (before, after)
            ]
            minor = any(doubtful) and 2 * len(said) <= sum(len(clause.words) for clause in kept)
            parts.setdefault(tuple(part), (minor or doubtful[0], minor or doubtful[1]))
    codes = {clause.text: tuple(clause.codes(shouted=shouted)) for clause in clauses}
    return [
        Core(tuple(c.words for c in part), frozenset(code for c in part for code in codes[c.text]), cut)
        for part, cut in parts.items()
    ]


def _fragment(clause: Clause) -> bool:
    """Whether a whole clause, with no code, date or condition, is as slight as a name, a title or a farewell."""
    if not clause.text or any(clause.codes(shouted=False)) or _DATE.search(clause.line):
        return False
    said = clause.words
    return said[0] not in _QUALIFIES and ((len(said) <= 5 and _SPEAKS.isdisjoint(said)) or _COMMON.issuperset(said))


def _courtesy(clause: Clause) -> bool:
    """Whether a clause is all small talk, or a few words of well-wishing that tell of no problem."""
    said = clause.words
    if _SMALL_TALK.issuperset(said) and not (_POLITE.isdisjoint(said) and _SOMEONE.isdisjoint(said)):
        return True
    if "?" in clause.end or len(said) > 8 or has_digit(clause.line) or _GREETING.match(clause.line):
        return False
    said = said[1:] if said[0] == "i" else said
    return not _WELL_WISHING.isdisjoint(said[:2]) and _TELLS.isdisjoint(said)


def _few_words(clause: Clause) -> bool:
    return len(clause.words) <= 4 and _SPEAKS.isdisjoint(clause.words) and not has_digit(clause.line)


def _ungreeted(clauses: list[Clause]) -> list[Clause]:
    for place, clause in enumerate(clauses):
        if _courtesy(clause) or (_LETTER_COMMA.match(clause.end) and _few_words(clause) and _opens(clause)):
            continue
        if not (greeting := _GREETING.match(clause.line)):
            return clauses[place:]
        rest = clause._replace(words=tuple(clause.line[greeting.end() :].split()), greeted=True)
        addressee = _few_words(rest) and "?" not in clause.end and place + 1 < len(clauses)
        if rest.words and not addressee:
            return [rest, *clauses[place + 1 :]]
    return []


def _unsigned(clauses: list[Clause]) -> list[Clause]:
    stop, size, numbered = len(clauses), 0, False
    for place in range(len(clauses) - 1, 0, -1):
        clause = clauses[place]
        size += len(clause.words)
        if size > _SIGNATURE_WORDS or _REFERENCE.search(clause.line) or ("?" in clause.end and not _courtesy(clause)):
            break
        # A number counts, unless it stands on a line below the sign-off.
        numbered = (numbered and "\n" not in clause.end) or (_numbered(clause) and clause.words[0] != "sent")
        if not numbered and (_opens_signature(clauses[place - 1], clause) or (place + 1 == stop and _courtesy(clause))):
            stop = place
    return [*clauses[: stop - 1], _unthanked(clauses[stop - 1])] if clauses else []


def _opens_signature(before: Clause, clause: Clause) -> bool:
    if _SIGN_OFF.match(clause.line) or _DASHES.search(before.end) or _unthanked(before) != before:
        return True
    farewell = "\n" in before.end and _LETTER_COMMA.match(clause.end)
    name = _SETS_OFF_NAME.match(before.end) and clause.text.istitle()
    return bool(farewell or name) and _few_words(clause)


def _unthanked(clause: Clause) -> Clause:
    thanks = _LAST_THANKS.search(clause.line)
    return clause._replace(words=clause.words[: -len(thanks[0].split())]) if thanks else clause


def _numbered(clause: Clause) -> bool:
    return has_digit(clause.text) and has_digit(_CONTACT.sub("", clause.text))


def _aside(clause: Clause) -> bool:
    """Whether a clause could be a greeting or signature: it gives no number, and asks little."""
    if "?" in clause.end and (len(clause.words) > 7 or sum(word not in _COMMON for word in clause.words) > 2):
        return False
    return not _numbered(clause)


def _opens(clause: Clause) -> bool:
    """Whether a clause is an aside that sets no condition on the sentence which it starts."""
    return _aside(clause) and not (clause.end.strip() == "," and clause.words[0] in _QUALIFIES)


def _cuts(clauses: list[Clause]) -> Iterator[tuple[list[Clause], list[Clause], list[Clause]]]:
    """Each way to read the clauses as a greeting, a question and a signature. Words cut off a clause have no text."""
    for before, rest in _openings(clauses):
        for part, after in _endings(rest):
            yield before, part, after


def _halves(clause: Clause, size: int) -> tuple[Clause, Clause]:
    return clause._replace(words=clause.words[:size]), clause._replace(words=clause.words[size:])


def _openings(clauses: list[Clause]) -> Iterator[tuple[list[Clause], list[Clause]]]:
    yield [], clauses
    for start, _ in enumerate(takewhile(_opens, clauses[:-1][:4]), 1):
        yield clauses[:start], clauses[start:]
    first, chunks = clauses[0], clauses[0].text.split()
    for size in range(1, min(4, len(first.words), len(chunks))):  # a greeting or a name, with no mark after it
        head, rest = _halves(first, size)
        capital = chunks[size].istitle() and "".join(chunks[:size]).islower()
        starts = (capital or (size < 3 and rest.words[0] in _STARTS)) and head.words[0] not in _QUALIFIES
        if (starts or (size < 3 and first.greeted)) and _few_words(head):
            yield [head._replace(text="")], [rest, *clauses[1:]]


def _endings(clauses: list[Clause]) -> Iterator[tuple[list[Clause], list[Clause]]]:
    yield clauses, []
    count = len(clauses)
    for stop in range(max(1, count - 7), count + 1):
        last, rest = clauses[stop - 1], clauses[stop:]
        if rest and not _signature_like(rest, in_block="\n" in last.end):
            continue
        if rest and last.end.strip(" ") != ",":
            yield clauses[:stop], rest
        for size in _run_ons(last):
            if "?" not in last.end or last.words[-size] in _ASKS:
                head, tail = _halves(last, -size)
                yield [*clauses[: stop - 1], head], [tail._replace(text=""), *rest]


def _signature_like(clauses: list[Clause], *, in_block: bool) -> bool:
    """Lower down in a block of lines, a number is taken for a phone's or a street's."""
    first, *rest = clauses
    return _aside(first) and all(not _REFERENCE.search(later.line) if in_block else _aside(later) for later in rest)


def _run_ons(clause: Clause) -> Iterator[int]:
    """How many last words could be a sign-off with no mark before it: they start with a capital, or are polite."""
    chunks = clause.text.split()
    for size in range(1, min(5, len(clause.words) - 2, len(chunks))):
        before, first, *rest = clause.words[-size - 1 :]
        capital = chunks[-size].lstrip("(").istitle() and not chunks[-size - 1].istitle()
        if (first in _POLITE or (capital and before not in _QUALIFIES)) and not has_digit("".join([first, *rest])):
            yield size
