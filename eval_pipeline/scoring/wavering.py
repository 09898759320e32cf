"""Whether an answer that holds its reference also stands by it, or offers a rival to it, or takes it back.

An entailment model reads "three or five years" as bearing out "three years". It does better on one piece at a time.
So grammar finds the pieces, and then numbers are compared by rule, and all else is put to the model.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from eval_pipeline.model.text import words
from eval_pipeline.scoring.clauses import (
    BUT,
    CONDITION,
    CORRECTION,
    MARKER,
    PAST,
    REPORTED,
    TURN,
    UNSURE,
    clauses,
    content,
    items,
)
from eval_pipeline.scoring.excerpts import stems
from eval_pipeline.scoring.facts import facts, is_number, is_value, negates, other_amount
from eval_pipeline.scoring.graders import Case, Pair

Doubts = dict[Pair, float]
"""For each pair, the probability of contradiction from which the answer fails."""
MOST_WORDS = 12
"""The model reads this much of a piece, since a correction or a rival comes at its start."""
_COMMAS = (",", "、")
_ASKS_FOR_SEVERAL = re.compile(r"\b(?:are|were|sind)\b|哪些", re.IGNORECASE)
_COURTESY = re.compile(r"\b(?:if|wenn|falls)\b|如果|\b(?:sorry|apologi\w+) (?:for|about) [\w ]+\W*$", re.IGNORECASE)
_EPITHET = re.compile(r"the [A-Z]\w+ of [A-Z]|.*\b(?:calls?|called|known)\b")


def doubts(case: Case, reference: str) -> Doubts | None:
    """What the model must clear before the answer passes. None if it plainly wavers."""
    reading = _Reading(case, reference)
    if reading.superseded():
        return None
    found = {(_opening(clause), "That is correct."): 0.9 for clause in reading.afterthoughts()}
    for rival in (*reading.alternatives(), *reading.rival_clauses()):
        if reading.values and facts(rival):
            if all(other_amount(ref, rival) for ref in case.references if facts(ref)):
                return None
        elif _terms(rival) - reading.known:
            stated = _opening(MARKER.sub("", rival).rstrip("?"))
            premise = f"Question: {_opening(case.question, 60)} Answer: {stated}"
            found[premise, f"The answer is {_opening(reference, 60).removesuffix('.')}."] = 0.5
    return found


def _opening(text: str, most: int = MOST_WORDS) -> str:
    return " ".join(text.split()[:most])[: 15 * most]


def _terms(text: str) -> set[object]:
    """What a text speaks of, with numbers by their value."""
    return {*facts(text), *stems(" ".join(word for word in content(text) if not is_number(word)))}


class _Reading:
    """An answer's clauses, and which of them give the reference."""

    def __init__(self, case: Case, reference: str) -> None:
        self.question, self.reference = case.question, reference
        self.known = _terms(" ; ".join((case.question, *case.references)))
        self.telling = _terms(reference) - _terms(case.question) or _terms(reference)
        self.values = self.telling & facts(reference)
        self.clauses = clauses(case.answer) or [case.answer]
        held = [(len(self.values & terms), len(self.telling & terms)) for terms in map(_terms, self.clauses)]
        most = max(held)
        self.giving = [index for index, found in enumerate(held) if found == most != (0, 0)] or [0]
        self.given, *self.later = self.clauses[self.giving[-1] :]
        self.in_the_past = bool(PAST.search(self.given) and not PAST.search(f"{case.question} {reference}"))

    def superseded(self) -> bool:
        """Whatever follows "it was X, but now", the answer does not say that it is X."""
        after = " ".join(self.later[:2])
        turns = "no longer" in after or (BUT.match(after) and TURN.search(after) and "still" not in words(after))
        return self.in_the_past and not TURN.search(self.given) and bool(turns)

    def afterthoughts(self) -> Iterator[str]:
        """What may take the reference back. A denial of someone else's answer does not, nor one that restates a no."""
        is_no = negates(self.reference)
        if len(self.giving) > 1 and negates(self.given) and not is_no:
            yield self.given
        for before, clause in pairwise(["", *self.later]):
            restates = is_no and negates(clause) and not TURN.search(clause)
            if not (restates or REPORTED.search(before) or _COURTESY.search(clause)):
                yield clause

    def alternatives(self) -> Iterator[str]:
        """What "or", a range or a list joins to the reference, on either side."""
        for index in self.giving:
            parts = items(self.clauses[index])
            is_list = self._is_list(parts[::2])
            for at in range(0, len(parts), 2):
                found = content(parts[at])
                if self.values and self.values.isdisjoint(facts(parts[at])):
                    continue
                is_set_off = "".join(parts[at + 1 : at + 2]).startswith(", ")  # ", or" reaches over a whole clause
                ends_with_it = self.telling & _terms(" ".join(found[0 if is_set_off else -2 if self.values else -1 :]))
                if (
                    ends_with_it
                    and self._is_choice(parts[at:], is_list)
                    and not self._is_aside(*parts[at + 1 : at + 3])
                ):
                    yield parts[at + 2]
                if self.telling & _terms(" ".join(found[:1])) and self._is_choice(parts[at::-1], is_list):
                    yield " ".join(parts[at - 2].split()[-3:]) if self.values else parts[at - 2]

    def _is_list(self, found: list[str]) -> bool:
        """Like items and nothing else. A date, an address and a list that ends in "and" are each one answer."""
        sizes = {len(content(item)) for item in found}
        if len(sizes) > 1 or {"where", "wo"} & set(words(self.question)) or "and" in words(found[-1]):
            return False
        return (len(found) > 2 or (bool(self.values) and sizes == {2})) and all(map(self._bare, found))

    def _is_choice(self, parts: list[str], is_list: bool) -> bool:
        """Whether the first two items are alternatives, as in "A or B" and "A, B or C"."""
        if len(parts) < 3 or parts[1] not in _COMMAS or is_list:
            return len(parts) >= 3
        is_alike = self._bare(parts[2]) or len({len(words(item)) for item in parts[::2]}) == 1
        return is_alike and any(joint not in _COMMAS for joint in parts[3::2])

    def _is_aside(self, joint: str, item: str) -> bool:
        """After a comma, "or" may bring in an exception, or another name: "Paris, or the City of Light"."""
        renames = _EPITHET.match(item) and not _EPITHET.match(self.reference)
        ahead, *condition = CONDITION.split(item, maxsplit=1)
        limits = condition and (content(ahead) or words(item)[0] in ("if", "when"))
        return joint[0] in ",(" and joint not in _COMMAS and bool(renames or limits) and not UNSURE.search(item)

    def rival_clauses(self) -> Iterator[str]:
        """Other clauses that answer the question. One with a subject or a condition of its own is an exception."""
        given = self.given
        distant = not TURN.search(given) and (self.in_the_past or UNSURE.search(given) or REPORTED.search(given))
        for index, (clause, after) in enumerate(pairwise([*self.clauses, ""])):
            if index in self.giving or (REPORTED.search(clause) and negates(after)):
                continue
            if index < self.giving[-1]:
                is_rival = self._bare(clause) and self._bare(given) and not MARKER.search(f"{clause} {given}")
            else:
                is_history = PAST.search(clause) and not PAST.search(given)
                turns = TURN.search(clause) if distant else CORRECTION.match(clause)
                is_rival = bool(turns) or (self._bare(clause, given) and not is_history)
            if is_rival or any(kind.search(clause) and kind.search(given) for kind in (UNSURE, REPORTED)):
                yield clause

    def _bare(self, text: str, context: str = "") -> bool:
        """Whether the text brings in nothing but a value of the reference's kind: a number, a date or a name."""
        known = self.known | _terms(context)
        new = [word for word in content(text) if is_value(word) or not _terms(word) <= known]
        if self.values:
            return all(map(is_value, new))
        if not self.reference[0].isupper() or _ASKS_FOR_SEVERAL.search(self.question):
            return False
        return len(new) <= 3 and set(new) <= set(words(" ".join(re.findall(r"\b[A-ZÀ-Ý]\w+", text))))
