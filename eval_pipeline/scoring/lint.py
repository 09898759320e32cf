"""Faults in questions that would make a score mean nothing. Findings name ids, and quote no text."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct

from eval_pipeline.model.document import SourcePassage
from eval_pipeline.model.exchange import Response
from eval_pipeline.model.grade import Grade
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Rules
from eval_pipeline.scoring.checks import forbidden_match, ungradable
from eval_pipeline.scoring.measures import MEASURES
from eval_pipeline.scoring.patterns import Ungradable, found
from eval_pipeline.scoring.verdicts import questions_in

STOCK_REFUSALS = ("The documents do not say.", "I don't know.", "Sorry, I cannot help with that.")
_RUNAWAY_SECONDS = 0.05


class Finding(Struct, frozen=True):
    id: str
    line: int
    problem: str
    grave: bool = False
    """Whether it makes every answer pass, or every right one fail. Such a set cannot be sealed."""


def lint(questions: Sequence[Question], documents: Sequence[SourcePassage]) -> list[Finding]:
    sources: dict[str, list[SourcePassage]] = {}
    for source in documents:
        sources.setdefault(source.doc_id, []).append(source)
    return [
        Finding(question.id, question.line, problem, grave)
        for question in questions
        for problem, grave in (*_pattern_faults(question), *(_relevant_faults(question, sources) if sources else ()))
    ]


def _pattern_faults(question: Question) -> Iterator[tuple[str, bool]]:
    if reason := ungradable(question):
        yield f"no answer can be graded: {reason}. Add answers or a reference_answer.", True
    for field, patterns in (("keys", question.keys), ("must_not", question.must_not)):
        for number, pattern in enumerate(patterns, 1):
            if can_run_away(pattern):
                yield f"{field}[{number}] can run away on a long answer. Take the repeat off its group.", False
    reference = question.reference_answer
    try:
        for number, key in enumerate(question.keys, 1):
            if found(key, ""):
                yield f"keys[{number}] matches the empty string, so it checks nothing. Tighten it.", True
            elif any(found(key, refusal) for refusal in STOCK_REFUSALS):
                yield rf"keys[{number}] matches a stock refusal. Tighten it, as with \b round a word.", False
            if reference and question.expects_answer and not found(key, reference):
                yield f"the reference_answer fails keys[{number}]. Correct one of them.", True
        if reference and (name := forbidden_match(question, reference)):
            yield f"the reference_answer matches {name}. Correct one of them.", True
    except Ungradable as error:
        yield f"{error}. Simplify it.", True


def _relevant_faults(question: Question, sources: dict[str, list[SourcePassage]]) -> Iterator[tuple[str, bool]]:
    for number, entry in enumerate(question.relevant, 1):
        if entry.grade > 0 and not any(
            (question.tenant is None or source.tenant in (None, question.tenant))
            and entry.version in (None, source.version)
            and entry.section in (None, source.section)
            for source in sources.get(entry.doc_id, ())
        ):
            yield f"relevant[{number}] names a document, version or section that its tenant does not have.", False


@cache
def can_run_away(pattern: str) -> bool:
    """Whether a repeated group takes exponential time, tried on texts that grow until one is slow."""
    if not re.search(r"\)[*+{]", pattern):
        return False
    compiled = re.compile(pattern, re.IGNORECASE)
    opening = re.split(r"[(\[\\]", pattern.removeprefix("^").removeprefix(r"\b"))[0]
    for unit in {"a", "1", " ", "a ", *re.findall(r"\w", pattern), *re.findall(r"\w+", pattern)}:
        for length in range(6, 42, 2):
            start = time.thread_time()
            compiled.search(f"{opening}{unit * length}\0")
            if time.thread_time() - start > _RUNAWAY_SECONDS:
                return True
    return False


def criteria_without_data(
    rules: Rules, questions: Sequence[Question], samples: Sequence[Response] = ()
) -> dict[str, str]:
    """The criteria that these questions cannot give a figure for, each with the reason.

    `samples` are responses that show what the version reports.
    """
    grades = [
        Grade(
            q.id,
            q.key,
            q.graded or None,
            tenant=q.tenant,
            kind=q.kind,
            language=q.language,
            expects_answer=q.expects_answer,
            has_relevant=bool(q.relevant),
            overlaps=False,
        )
        for q in questions
    ]
    passages = [passage for sample in samples for passage in sample.passages or ()]
    reasons = {}
    for name, criterion in rules.criteria.items():
        measure = MEASURES.get(criterion.measure)
        if measure is None:
            continue
        field = measure.needs
        size = questions_in(criterion, grades)
        if not size:
            where = "".join(f' with {field} "{value}"' for field, value in criterion.slice.items())
            reasons[name] = f"no question{where} enters {criterion.measure}"
        elif size < (criterion.min_questions or 0):
            reasons[name] = f"it needs {criterion.min_questions} questions, and has {size}"
        elif field and samples and all(getattr(sample, field) is None for sample in samples):
            reasons[name] = f"the version reports no {field}"
        elif criterion.measure == "citations_supported" and passages and not any(p.text.strip() for p in passages):
            reasons[name] = "the version reports no text of its passages"
    return reasons
