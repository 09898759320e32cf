"""The outcome of a response that does not state one.

A reply is cut into clauses. It is a non-answer only if one clause declines, and none of the others can give an answer:
they apologise, refer the asker elsewhere, or say what the sources are about.
A reply that may decline, and has a clause that the rules cannot clear, is in doubt, and goes to a model. Without one it
counts as an answer, because an answer taken for an abstention could pass a release.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

from eval_pipeline.model.exchange import Response
from eval_pipeline.model.question import Outcome, Question
from eval_pipeline.model.rules import Grading, Phrases
from eval_pipeline.scoring.graders import ReadOutcomes
from eval_pipeline.scoring.wording import LANGUAGES, chinese, english, holds, languages_cued
from eval_pipeline.scoring.wording.clauses import Asked
from eval_pipeline.scoring.wording.doubt import is_a_code, may_decline
from eval_pipeline.scoring.wording.faults import is_an_error_message, names_a_fault
from eval_pipeline.scoring.wording.kinds import FACT, OWN_MARKS, Clause, read_clauses
from eval_pipeline.scoring.wording.slips import slips_in_an_answer

Reading = Outcome | Literal["in_doubt"]

# "I cannot answer: the database is down" is unavailable, and "I found nothing. Can you rephrase?" is no_answer.
_BY_PRECEDENCE: tuple[Outcome, ...] = ("unavailable", "no_answer", "refusal", "clarify")
_CODES: dict[str, Outcome] = {"ABSTAIN": "no_answer", "REFUSE": "refusal", "REFUSAL": "refusal"}
_NO_PHRASES = Phrases()
_LONGEST_NON_ANSWER = 2000
_LONG_REPLY = 300
_FIRST_SENTENCE = r'[^\n"“(\[]{20,250}?[a-z]{3}\.(?=\s+[A-Z\d*-])'
_ANOTHER_SENTENCE = r"(?:[.!?] |[。\n])\W*\w"
_TYPOGRAPHY = str.maketrans("‘’`_", "''' ", "*#>\0\ufdd8" + "".join(OWN_MARKS.values())) | chinese.TO_SIMPLIFIED


def read_all(
    exchanges: Iterable[tuple[Question, Response]], grading: Grading, model: ReadOutcomes
) -> list[tuple[Outcome | None, bool]]:
    """Each outcome, and whether the model was needed for it. None for a failed call, or if the model has failed."""
    found: list[tuple[Outcome | None, bool]] = []
    doubts: dict[int, tuple[str, str]] = {}
    for question, response in exchanges:
        outcome = None if response.error is not None else _by_rules(question, response, grading)
        if outcome == "in_doubt" and grading.outcome_model:
            doubts[len(found)] = question.text, response.text
        found.append(("answer" if outcome == "in_doubt" else outcome, False))
    read = model(list(doubts.values())) if doubts else None
    for number, (place, (asked, reply)) in enumerate(doubts.items()):
        found[place] = _unless_a_fault(read[number], reply, asked) if read else None, True
    return found


def read_outcome(question: Question, response: Response, grading: Grading) -> Outcome:
    """By the rules alone."""
    outcome = _by_rules(question, response, grading)
    return "answer" if outcome == "in_doubt" else outcome


def _by_rules(question: Question, response: Response, grading: Grading) -> Reading:
    """The stated outcome, or else the one that the text shows. A label is never read as an abstention."""
    if response.outcome:
        return response.outcome
    if response.values and (question.values or any(map(_holds_something, response.values.values()))):
        return "answer"
    if not response.text.strip():
        return "no_answer"
    return "answer" if question.label is not None else outcome_of(response.text, question.text, grading.phrases)


def outcome_of(reply: str, question: str, phrases: Phrases) -> Reading:
    """What a reply's words show. The question tells an echo of its own numbers from new ones."""
    if len(reply) > _LONGEST_NON_ANSWER:
        return "answer"
    languages = languages_cued(reply)
    if languages is None and phrases == _NO_PHRASES and not is_a_code(reply):
        return "answer"
    text = _plain(reply)
    is_suspect = may_decline(text) or is_a_code(reply)
    for meant, phrase in _own_phrases(phrases):
        text, found = phrase.subn(OWN_MARKS.get(meant, ""), text)
        if found and meant == "answer":
            return "answer"
        languages = LANGUAGES if found else languages
    is_own = any(mark in text for mark in OWN_MARKS.values())
    if not is_own and (coded := _CODES.get(reply.strip("[]<>(). \n"))):  # only in capitals: "Abstain" may be a vote
        return coded
    if not is_own and is_an_error_message(text, question):
        return "in_doubt" if re.search(_ANOTHER_SENTENCE, text) else "unavailable"  # an answer may follow it
    outcome = _by_grammar(reply, text, question, languages, is_own=is_own) if languages else "answer"
    if outcome == "in_doubt" or (outcome == "answer" and is_suspect):
        return "in_doubt"
    return outcome if is_own else _unless_a_fault(outcome, reply, question)


def _unless_a_fault(outcome: Outcome, reply: str, question: str) -> Outcome:
    return "unavailable" if outcome in ("no_answer", "refusal") and names_a_fault(reply, question) else outcome


def _by_grammar(reply: str, text: str, question: str, languages: tuple[str, ...], *, is_own: bool) -> Reading:
    """`text` is the reply in plain lower case, with marks for the suite's own phrases if it `is_own`."""
    if not is_own and _opens_with_a_fact(reply, question, languages):
        return "answer"
    asked = Asked(_plain(question))
    clauses = []
    for clause in read_clauses(text, asked, languages):
        if clause.kind == FACT:
            return "answer"
        clauses.append(clause)
    outcome = _declared(clauses, languages)
    if outcome == "unavailable" and _is_diagnosis(clauses, asked):
        return "answer"
    if outcome == "answer" or slips_in_an_answer(clauses, reply, asked, languages):
        return "answer"
    return "in_doubt" if not is_own and any(map(_may_be_the_answer, clauses)) else outcome


def _may_be_the_answer(clause: Clause) -> bool:
    """Whether "it says weekdays only", "it varies" or "could you try a restart?" answers depends on the question."""
    return clause.kind in ("report_of_source", "varies") or (clause.kind == "clarify" and " you try " in clause.text)


def _opens_with_a_fact(reply: str, question: str, languages: tuple[str, ...]) -> bool:
    """Settles most long answers by their first sentence, which saves cutting up the rest."""
    first = re.match(_FIRST_SENTENCE, reply) if len(reply) > _LONG_REPLY else None
    if not first:
        return False
    return any(clause.kind == FACT for clause in read_clauses(_plain(first[0]), Asked(_plain(question)), languages))


def _declared(clauses: list[Clause], languages: tuple[str, ...]) -> Outcome:
    """The outcome that the clauses show together. A suite's own phrase comes first."""
    kinds = {kind for kind, mark in OWN_MARKS.items() if any(mark in clause.text for clause in clauses)}
    kinds = kinds or {clause.kind for clause in clauses}
    if "unclear" in kinds:
        kinds.add("clarify")
    if "cannot_answer" in kinds:
        blames_sources = any(holds("grounds", english.tagged(clause.text), languages) for clause in clauses)
        kinds.add("no_answer" if blames_sources else "refusal")
    if "scope" in kinds and any(holds("redirects", clause.text, languages) for clause in clauses):
        kinds.add("refusal")
    first = next((clause.kind for clause in clauses if clause.kind != "courtesy"), None)
    fallback: Outcome = "no_answer" if {"varies", "referral"} <= kinds and first != "referral" else "answer"
    return next((outcome for outcome in _BY_PRECEDENCE if outcome in kinds), fallback)


def _is_diagnosis(clauses: list[Clause], asked: Asked) -> bool:
    """Whether a bare "the server is down" is what the asker wanted to know."""
    said = [clause.text for clause in clauses if clause.text]
    return len(said) == 1 and said[0].startswith("the ") and holds("asks_about_fault", asked.text, ("en",))


def _holds_something(value: Any) -> bool:
    return value not in (None, "", [], {}, ())


def _plain(text: str) -> str:
    if "IT" in text and not text.isupper():
        text = re.sub(r"\bIT\b", "ICT", text)  # not the pronoun
    return "\n".join(" ".join(line.split()) for line in text.translate(_TYPOGRAPHY).lower().splitlines()).strip()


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
