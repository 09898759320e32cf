"""Whether an answer says what its reference says, by an entailment model and by rules that outrank it."""

import re
from collections.abc import Sequence

from eval_pipeline.model.grade import Inference
from eval_pipeline.model.text import normalised, words
from eval_pipeline.scoring.clauses import MARKER, clauses
from eval_pipeline.scoring.excerpts import excerpt, sentences, statements, stems
from eval_pipeline.scoring.facts import conflicts, missing_facts, negates
from eval_pipeline.scoring.graders import Case, Infer, Pair, inferences
from eval_pipeline.scoring.wavering import Doubts, doubts

SHORT_WORDS = 8
"""A reference of up to this many words is a name or a value, and not a statement."""
_SMALL_WORDS = frozenset(stems("a an the of in on at to by for from with and or as is are was were it its"))
_YES_OR_NO = re.compile(r"\W*(yes|no)\s*(?:[,.!;:—–]|$)", re.IGNORECASE)


def same_meaning(cases: Sequence[Case], infer: Infer, threshold: float) -> list[bool | None]:
    """None where the model was needed, and gave nothing."""
    equal = [normalised(case.answer) in map(normalised, case.references) for case in cases]
    open_questions = [
        {} if same else {ref: _pairs(case, ref) for ref in case.references if not _ruled_out(case, ref)}
        for case, same in zip(cases, equal, strict=True)
    ]
    found = inferences(infer, [pair for asked in open_questions for pairs in asked.values() for pair in pairs])
    if found is None:
        return [same or (None if asked else False) for same, asked in zip(equal, open_questions, strict=True)]
    # For each reference that an answer agrees with and does not plainly waver on, what is left to clear.
    doubted = [
        [
            raised
            for ref, pairs in asked.items()
            if _agrees(case, ref, [found[pair] for pair in pairs], threshold)
            and (raised := doubts(case, ref)) is not None
        ]
        for case, asked in zip(cases, open_questions, strict=True)
    ]
    tested = inferences(infer, [pair for agreed in doubted for raised in agreed for pair in raised])

    def verdict(agreed: list[Doubts]) -> bool | None:
        if tested is None:
            return None if agreed else False
        return any(all(tested[pair].contradicted < most for pair, most in raised.items()) for raised in agreed)

    return [same or verdict(agreed) for same, agreed in zip(equal, doubted, strict=True)]


def _ruled_out(case: Case, reference: str) -> bool:
    if not words(reference) or not words(case.answer):
        return True
    said = [_yes_or_no(case.answer), *(_yes_or_no(MARKER.sub("", clause)) for clause in clauses(case.answer))]
    opposed = _yes_or_no(reference) is not None and {_yes_or_no(reference), *said} >= {"yes", "no"}
    return opposed or conflicts(reference, case.answer, case.question)


def _yes_or_no(text: str) -> str | None:
    opening = _YES_OR_NO.match(text)
    return opening[1].lower() if opening else None


def _content(text: str) -> set[str]:
    return set(stems(text)) - _SMALL_WORDS


def _pairs(case: Case, reference: str) -> list[Pair]:
    def premise(statement: str) -> str:
        answer = excerpt(case.answer, f"{case.question} {statement}")
        # The model takes a question for a fact, so a reference that echoes it would follow from any answer.
        content = _content(statement)
        if 2 * len(content - _content(case.question)) < len(content) and not _yes_or_no(case.answer):
            return answer
        return f"Question: {excerpt(case.question, statement)} Answer: {answer}"

    return [(premise(part), f"The answer is {part.removesuffix('.')}.") for part in statements(reference)]


def _agrees(case: Case, reference: str, found: Sequence[Inference], threshold: float) -> bool:
    if all(inference.entailed >= threshold for inference in found):
        return True
    # The model undervalues a name inside a long answer. So its words are enough, unless the model objects.
    held = _share_held(case, reference)
    return held >= 0.5 and all(inference.contradicted < (0.9 if held == 1 else 0.5) for inference in found)


def _share_held(case: Case, reference: str) -> float:
    """How much of a short reference the answer holds, with all its numbers and with no negation added or lost."""
    if len(words(reference)) > SHORT_WORDS or missing_facts(reference, case.answer, case.question):
        return 0
    if len(words(reference)) == 1 and _yes_or_no(reference):
        return float(_yes_or_no(reference) == _yes_or_no(case.answer))
    telling = _content(reference) - _content(case.question)
    holding = [sentence for sentence in sentences(case.answer) if not telling.isdisjoint(stems(sentence))]
    if not holding or any(negates(sentence) != negates(reference) for sentence in holding):
        return 0
    held = len(telling.intersection(stems(case.answer))) / len(telling)
    # A surname stands for its bearer, but "credit" does not stand for "store credit".
    is_name = all(word[0].isupper() for word in re.findall(r"[^\W\d]{2,}", reference) if _content(word))
    return held if held == 1 or is_name else 0
