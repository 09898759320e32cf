"""What each clause of a reply does: decline, talk around the question, or possibly state a fact."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from eval_pipeline.scoring.wording import english, holds, pattern
from eval_pipeline.scoring.wording.clauses import Asked, Joint, clauses_of, words_of

FACT = "fact"
"""The kind of a clause that no pattern knows."""

OWN_MARKS = {"unavailable": "\ufdd0", "no_answer": "\ufdd1", "refusal": "\ufdd2", "clarify": "\ufdd3"}
"""Non-characters that stand in a reply for a suite's own phrases."""

DECLINES = ("unavailable", "unclear", "no_answer", "cannot_answer", "refusal", "clarify")
_KINDS = (
    *DECLINES,
    *("scope", "referral", "offer", "condition", "purpose", "courtesy"),
    *("subject_of_source", "report_of_source", "varies", "ambiguous"),
)
# These may go on in a list, or in a phrase with no verb.
_OPEN_ENDED = ("clarify", "scope", "referral", "offer", "subject_of_source", "report_of_source")
_PRONOUN = r"^(?:it|they)\b(?! (?:is|are|would|may|might|can|will)\b(?! \w*(?:ly )?about))"
_BARE_VERB = r"CANNOT|(?:do|does|did|am) not|(?:only|focus|lack|makes? no|found)\w* "


class Clause(NamedTuple):
    kind: str
    joint: Joint
    text: str
    tagged: str


def read_clauses(reply: str, asked: Asked, languages: tuple[str, ...]) -> Iterator[Clause]:
    """The clauses of a reply in lower case, each read only when the one before it has not settled the matter."""
    last = Clause("courtesy", "stop", "", "")
    subject = ""
    turned = False
    for joint, text in clauses_of(reply, asked):
        if own := next((kind for kind, mark in OWN_MARKS.items() if mark in text), None):
            yield (last := Clause(own, joint, text, text))
            continue
        tagged = _opened(english.tagged(text) if "en" in languages else text, languages)
        if text == "though":  # it closes a clause
            continue
        if turned or re.match(r"but\b|however|(?:al)?though|aber|但|不过|然而", text):
            joint = "contrast"
        is_lead_in = not any(map(str.isalnum, tagged))
        turned = is_lead_in and joint == "contrast"
        if is_lead_in:
            yield Clause("courtesy", joint, text, tagged)
            continue
        tagged = _with_subject(tagged, subject, joint)
        kind = _kind(text, tagged, languages) or _kind_after(last, joint, text, tagged, asked, languages)
        if joint != "aside" and (named := re.match(r"(?:i|SRC|DOC)\b", tagged)):
            subject = named[0]
        yield (last := Clause(kind, joint, text, tagged))


def _opened(clause: str, languages: tuple[str, ...]) -> str:
    """A clause without the words that only lead in to it."""
    for language in languages:
        clause = pattern(language, "opening").sub("", clause, count=1)
    return clause


def _with_subject(clause: str, subject: str, joint: Joint) -> str:
    """Fills in the subject that a clause takes over from the one before it."""
    if subject in ("SRC", "DOC"):
        clause = re.sub(_PRONOUN, subject, clause)
        clause = re.sub(r"^(do|does) (?:it|they)\b", rf"{subject} \1 not", clause)
    if subject and joint != "stop" and re.match(_BARE_VERB, clause):
        return f"{subject} {clause}"
    return clause


def _kind(text: str, tagged: str, languages: tuple[str, ...]) -> str | None:
    for kind in _KINDS:
        clause = _opened(text, languages) if kind == "unavailable" else tagged
        for language in languages:
            if found := pattern(language, kind).match(clause):
                rest = clause if language == "de" else clause[found.end() :]
                if not pattern(language, "statement").search(rest):
                    return kind
    return None


def _kind_after(last: Clause, joint: Joint, text: str, tagged: str, asked: Asked, languages: tuple[str, ...]) -> str:
    """The kind of a clause that means nothing without the one before it."""
    if last.kind == "clarify" and _starts("choice", text, languages):
        return "clarify"
    if last.kind == "purpose" and pattern("en", "need").match(tagged) and re.search("calcul|comput|answer", last.text):
        return "offer"
    if last.kind in ("refusal", "cannot_answer", "objection") and joint != "contrast":
        is_disclaimer = "advice" in last.text
        if not is_disclaimer and _starts("objection", text, languages):
            return "objection"
    if joint in ("comma", "aside"):
        return last.kind if _goes_on(last, joint, text, tagged, asked, languages) else FACT
    after_colon = joint in ("colon", "list") and not last.text.endswith(("?", "？"))
    is_listed = (joint == "item" or after_colon) and last.kind in _OPEN_ENDED
    if last.kind == "offer" and last.joint != "item" and not holds("starts_a_list", last.text, languages):
        return FACT
    is_short = len(words_of(text)) <= (12 if joint == "item" else 5) and not holds("verb", tagged, languages)
    return last.kind if is_listed and (is_short or text.endswith("?")) else FACT


def _goes_on(last: Clause, joint: Joint, text: str, tagged: str, asked: Asked, languages: tuple[str, ...]) -> bool:
    """Whether what follows a comma, or stands in brackets, is more of the same clause."""
    if holds("verb", tagged, languages):
        return joint == "comma" and bool(re.match(r"(?:is|are|was|has) ", text)) and last.joint == "comma"
    if holds("subordinate", last.text, languages) or last.kind in ("condition", "purpose", "courtesy"):
        return joint == "comma" and _starts("goes_on", text, languages) and last.kind in ("condition", "purpose")
    if _starts("goes_on", text, languages) or re.match(r"(?:[^ ]+ ){0,2}INFO (?:about|on) ", tagged):
        return True
    if last.kind in _OPEN_ENDED:
        is_topic = last.kind in ("scope", "subject_of_source") and text.count(" ") < 3 and text.isascii()
        return joint == "aside" or is_topic or _starts("noun_phrase", text, languages)
    if last.kind != "no_answer" or holds("complete", last.tagged, languages):
        return False
    # "The hours for Phoenix, Arizona" names something new, unless it is one item of several.
    is_item = not re.search(r"\bnot?\b|CANNOT", last.tagged) or re.search(r"such as|including|like|,", last.text)
    if text.count(" ") < 2:
        return asked.is_echoed_by(text) or bool(is_item and text.isascii())
    return _starts("noun_phrase", text, languages) or bool(is_item and re.search(r"\b(?:and|or)\b", text))


def _starts(name: str, clause: str, languages: tuple[str, ...]) -> bool:
    return any(pattern(language, name).match(clause) for language in languages)
