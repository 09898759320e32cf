"""Cuts a reply into clauses, and tells the question's own words from new ones."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Literal

from eval_pipeline.scoring.wording.english import spelled_out

Joint = Literal["stop", "line", "list", "item", "colon", "contrast", "link", "comma", "aside"]
"""What stands between a clause and the one before it."""

_PRONOUN = r"(?:i|we|it|my|you|they|there|please|this|that is)\b"
_ITEM = rf"(?!{_PRONOUN}|(?:but|so|however|which)\b)(?:[\w'&/-]+ ){{0,4}}?[\w'&/-]+"
_PATTERNS = {
    "word": r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+",
    "citation": r"</?(?:b|i|p|br|em|strong) ?/?>?| ?[\[【](?:[^\]】\[]{1,80}\.(?:pdf|md|txt|docx?|html?|json"
    r"|csv)[^\]】]{0,40}|\d[\d, ]{0,20})[\]】]"
    r"|[\[(](?:sources?|doc|document|passage|chunk|page|context)s?:? ?\d[^\])]{0,40}[\])]|\[source: [^\]]{1,80}\]"
    r"|(?m:^(?:sources?|citations?|references?|confidence): ?(?:none|n/a|low|\[\]|[^\n]{0,80}\.[a-z]{2,4}\b.{0,20})?$)",
    "sources": r"(?m)\n(?:sources?|citations?|references?):(?:\s*(?:[-•]|\d\.) [^\n]{0,80}\.[a-z]{2,4}\b[^\n]{0,20}$)+",
    "quotation": r'"[^"\n]{1,300}"|“[^”\n]{1,300}”',
    "aside": r" ?[(（]([^()（）]{1,200})[)）]",
    "list": rf"(?<!\bthat)(?<!\bthis)(?<!\bknow)(?<!\bsure)(?<!sorry)(?<!however)(?:, {_ITEM}){{1,10}}?,? (?:and|or)"
    rf" (?!{_PRONOUN})|, (?!{_PRONOUN}|but )[^,.;]{{1,80}}, (?=(?:is|are|was|were) not |but (?:do|does) not )",
    "joint": r"(?P<list>(?:[:：]|(?<=\?)) ?\n\s*)|(?P<line>[.!]? ?\n\s*)"
    r"|(?P<stop>(?<!\b[a-z])(?<!\b(?:mr|ms|dr|st|vs|co|jr))[.!]+ ?[\"”]?(?: |$)|(?<=[?？])|[;。；！…]|\.\.\."
    r"|(?<=[\u3400-\u9fff])[.!])"
    r"|(?P<colon>: |：|—| [-–] )"
    r"|(?P<contrast>,? \b(?:(?=(?:but|however|(?:even |al)?though(?!,)|aber)\b)|whereas|sondern)"
    r"|, (?:yet\b|doch\b|(?=while\b))|[，,]?(?=但是|不过|然而|可是)|[，,](?=但))"
    r"|(?P<link>,? \b(?:(?=because)|which means|weil|(?:and )?(?:therefore|thus|hence)(?! be\b))\b|, (?:so|nor|da)\b"
    rf"|,? (?:and|so(?: that)?|as|since) (?={_PRONOUN})|,? (?:as|since|so) (?=the (?:\w+ ){{1,3}}(?:is|are|do|does)\b)"
    r"| and (?=(?:can|could|did|do|does|am|is) not\b|the (?:\w+ ){1,3}(?:do|does) not\b)"
    r"| und (?=(?:es|sie|ich|die|der|das|\w+ (?:ist|sind|bleibt|gilt|kostet|beträgt)) )"
    r"|(?:(?<=\bthat)|(?<=\bthis)|(?<=\bknow)|(?<=\bsure)) and )"
    r"|(?P<comma>, (?!(?:such as|including|like|especially|particularly|as well as|let alone|inc|ltd|llc|ob|wie|was"
    r"|wann|wo|wer|welche\w*|warum|um|oder)\b|\d{4}\b|(?:die|der|das) (?:\w+ ){1,9}\w+(?:en|t)[.,])|，"
    r"|(?<=[\u3400-\u9fff]),)",
    "bullet": r"^(?:[-•]|\d{1,2}[.)]) ",
}
_KEPT_COMMA = "\ufdd8"
_FUNCTION_WORDS = (
    "a an and are at be by can did do does for from has have how i in is it many me much my of on or s tell that the"
    " their there this to was we were what when where which who why will with you your"
)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[name])


def words_of(text: str) -> list[str]:
    return _pattern("word").findall(text)


class Asked:
    """A question in lower case. Words are compared by their first five letters."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _run(self) -> str:
        return f" {' '.join(words_of(spelled_out(self.text)))} "

    @cached_property
    def _stems(self) -> set[str]:
        return {word[:5] for word in self._run.split()}

    def has(self, words: list[str]) -> bool:
        """Whether the question has these words in a row."""
        return f" {' '.join(words)} " in self._run

    def is_echoed_by(self, text: str, share: float = 1) -> bool:
        """Whether this share of a text's words are the question's."""
        known = [word[:5] in self._stems for word in words_of(text)]
        return sum(known) >= share * len(known)

    def is_subject_of(self, text: str) -> bool:
        """Whether a text names half of what the question does."""
        named = {word[:5] for word in set(self._run.split()).difference(_FUNCTION_WORDS.split())}
        return 2 * len(named & {word[:5] for word in words_of(text)}) >= len(named)


def clauses_of(text: str, asked: Asked) -> Iterator[tuple[Joint, str]]:
    """Each clause with the joint before it. What stood in brackets follows the clause that it stood in."""
    text = _pattern("citation").sub("", _pattern("sources").sub("", spelled_out(text)))
    heading, colon, rest = text.partition(": ")
    if colon and " " in heading and asked.is_echoed_by(heading):  # it only names the question's subject
        text = rest
    text = _pattern("quotation").sub(lambda quoted: _unquoted(quoted[0], asked), text)
    asides: list[str] = []
    text = _pattern("aside").sub(lambda aside: _set_aside(aside, asked, asides), text)
    text = _pattern("list").sub(lambda items: items[0].replace(",", _KEPT_COMMA), text)
    waiting = iter(asides)
    in_list = False
    for joint, part in _parts(text, asked):
        clause, bullets = _pattern("bullet").subn("", part.replace(_KEPT_COMMA, ",").replace("\0", "").strip())
        in_list = joint == "list" or (in_list and (bullets > 0 or joint != "line"))
        yield "item" if bullets and in_list else joint, clause.strip(" ,.!\"'")
        for _ in range(part.count("\0")):
            for _, inner in _parts(next(waiting, ""), asked):
                yield "aside", inner.strip()


def _parts(text: str, asked: Asked) -> Iterator[tuple[Joint, str]]:
    joint: Joint = "stop"
    start = 0
    for found in _pattern("joint").finditer(text):
        before, after = text[max(start, found.start() - 40) : found.start()], text[found.end() : found.end() + 40]
        if found.lastgroup == "stop" and before.strip().isdigit() and joint in ("line", "list"):
            continue  # the number of a list's item
        # A mark inside the question's own words ("Phoenix, Arizona") ends no clause.
        around = [*words_of(before)[-1:], *words_of(found[0]), *words_of(after)[:1]]
        if found.lastgroup in ("comma", "colon", "link") and len(around) > 1 and after.isascii() and asked.has(around):
            continue
        if (part := text[start : found.start()]).strip():
            yield joint, part
            joint = "stop"
        if joint not in ("line", "list"):
            joint = found.lastgroup  # type: ignore[assignment]
        start = found.end()
    yield joint, text[start:]


def _unquoted(quoted: str, asked: Asked) -> str:
    """A quotation of the question says nothing new."""
    return "it" + ("." if quoted[:-1].rstrip()[-1] in ".?!" else "") if asked.is_echoed_by(quoted, 0.75) else quoted


def _set_aside(aside: re.Match[str], asked: Asked, asides: list[str]) -> str:
    """Drops an echo or an abbreviation of the words before it. Any other aside is kept, and leaves a mark."""
    before = words_of(aside.string[max(0, aside.start() - 60) : aside.start()])
    initials = iter(word[0] for word in before)
    spells_out = "".join(word[0] for word in words_of(aside[1])) in before[-1:]
    if spells_out or asked.is_echoed_by(aside[1]) or all(letter in initials for letter in aside[1].replace("&", "")):
        return ""
    asides.append(aside[1])
    return "\0"
