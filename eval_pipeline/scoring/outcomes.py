"""The outcome of a response that does not state one.

A reply is cut into clauses. It is a non-answer only if one clause declines, and each of the others is a courtesy, a
referral, or a reason that names nothing new. "It varies" with a referral declines too.
Whatever is not recognised counts as an answer, because an answer taken for an abstention could pass a release.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from eval_pipeline.model.exchange import Response
from eval_pipeline.model.question import Outcome, Question
from eval_pipeline.model.rules import Grading, Phrases
from eval_pipeline.scoring import wording

# "I cannot answer: the database is down" is unavailable, and "I found nothing. Can you rephrase?" is no_answer.
_BY_PRECEDENCE: tuple[Outcome, ...] = ("unavailable", "no_answer", "refusal", "clarify")
_MARKS: dict[str, Outcome] = {chr(0xFDD0 + place): outcome for place, outcome in enumerate(_BY_PRECEDENCE)}
_LONGEST_NON_ANSWER = 2000
_TYPOGRAPHY = str.maketrans("‘’`", "'''", "*_#>" + "".join(_MARKS))
_SPACING = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_NUMBER = re.compile(r"\d+")
_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]+|\b(?!AI|TV)[A-Z]{2,}")
_REASONS = ("varies", "ambiguous")
_WORD = re.compile(r"\w+")


def read_outcome(question: Question, response: Response, grading: Grading) -> Outcome:
    """The stated outcome, or else the one that the text shows. A label is never read as an abstention."""
    if response.outcome:
        return response.outcome
    if any(map(_holds_something, response.values.values())) or (response.values and question.values):
        return "answer"
    if not response.text.strip():
        return "no_answer"
    return "answer" if question.label is not None else outcome_of(response.text, question.text, grading.phrases)


def outcome_of(reply: str, question: str, phrases: Phrases) -> Outcome:
    """What a reply's words show. The question tells an echo of its own numbers from new ones."""
    if len(reply) > _LONGEST_NON_ANSWER:
        return "answer"
    text = _plain(reply)
    for outcome, phrase in _own_phrases(phrases):
        if outcome == "answer" and phrase.search(text):
            return "answer"
        text = phrase.sub(next((mark for mark in _MARKS if _MARKS[mark] == outcome), ""), text)
    if not wording.ANY_CUE.search(text):
        return "answer"
    asked = _plain(question)
    names = {name.lower() for name in _NAME.findall(reply) if not _echoes(name.lower(), asked)}
    shown: set[str] = set()
    own: set[str] = set()
    for clause in _clauses(text, asked):
        marked = {_MARKS[mark] for mark in _MARKS if mark in clause}
        kind = None if marked else _kind(clause)
        # A request to clarify may list the choices.
        if "clarify" in {kind, *marked} or ("clarify" in shown | own and wording.matches("choice", clause)):
            if wording.matches("guess", clause):
                return "answer"
        elif _tells_something(clause, asked) or not (marked or kind):
            return "answer"
        if kind in _REASONS and (names & set(_WORD.findall(clause)) or wording.matches("asks_how_it_varies", asked)):
            return "answer"
        own |= marked
        shown |= {kind} if kind else set()
    if {"varies", "referral"} <= shown and shown.isdisjoint(_BY_PRECEDENCE):
        return "no_answer"
    return next((outcome for outcome in _BY_PRECEDENCE if outcome in (own or shown)), "answer")


def _holds_something(value: Any) -> bool:
    return value not in (None, "", [], {}, ())


def _plain(text: str) -> str:
    return _SPACING.sub(" ", text.translate(_TYPOGRAPHY).lower()).strip()


@cache
def _own_phrases(phrases: Phrases) -> list[tuple[Outcome, re.Pattern[str]]]:
    """The suite's phrases as whole words: those of `answer` first, then the longest."""
    outcomes: tuple[Outcome, ...] = ("answer", *_BY_PRECEDENCE)
    listed = [(outcome, _plain(text).strip(".!?。")) for outcome in outcomes for text in getattr(phrases, outcome)]
    listed.sort(key=lambda entry: (entry[0] != "answer", -len(entry[1])))
    return [
        (outcome, re.compile(r"(?<![a-z0-9])" + r"\s*".join(map(re.escape, text.split())) + r"(?![a-z0-9])"))
        for outcome, text in listed
        if text
    ]


def _clauses(text: str, asked: str) -> Iterator[str]:
    text = wording.spelled_out(text)
    heading, colon, rest = text.partition(": ")
    if colon and len(heading.split()) > 1 and _echoes(heading, asked):  # it only names the question's subject
        text = rest
    # A mark inside a name that the question has ("Phoenix, Arizona") ends no clause.
    said = f" {' '.join(_WORD.findall(asked))} "
    text = re.sub(r"(\w+)[,:] (?=(\w+))", lambda at: f"{at[1]} " if f" {at[1]} {at[2]} " in said else at[0], text)
    for quoted in re.findall(r'"[^"\n]+"|“[^”\n]+”', text):  # a quotation of the question says nothing new
        if _echoes(quoted, asked, 0.75):
            text = text.replace(quoted, "it" + ("." if quoted[-2] in ".?!" else ""))
    for part in wording.pattern("break").split(text):
        clause = wording.pattern("opening").sub("", part.strip(" ,.!。，…\"'"))
        if any(character.isalnum() or character in _MARKS for character in clause):
            yield clause


def _kind(clause: str) -> str | None:
    """The outcome that a clause shows, or the way in which it says nothing, or None if it may state a fact."""
    name = next((name for name in wording.KINDS if wording.matches(name, clause)), None)
    return "clarify" if name == "needs_more" else name


def _echoes(text: str, asked: str, share: float = 1) -> bool:
    """Whether this share of a text's words are the question's, going by their first five letters."""
    stems = {word[:5] for word in _WORD.findall(asked)}
    known = [word[:5] in stems for word in _WORD.findall(text)]
    return sum(known) >= share * len(known)


def _tells_something(clause: str, asked: str) -> bool:
    """Whether a clause slips in a guess, an exception or a number that the question does not have."""
    numbers = _NUMBER.findall(wording.pattern("harmless_number").sub("", clause))
    if not set(numbers) <= set(_NUMBER.findall(asked)) or wording.matches("statement", clause):
        return True
    return any(
        match[0] not in asked for name in ("guess", "amount") for match in wording.pattern(name).finditer(clause)
    )
