"""Question files."""

import difflib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import get_args

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.question import INJECTION_BAIT, STAFF_ONLY, Match, Outcome, Question, Relevant, question_key
from eval_pipeline.suite.rows import Row, read_rows

_FIELDS = {"question", "abstain", *Question.__struct_fields__} - {"text", "key", "line", "extra"}
# Mistyped, each of these would be kept as an unknown field, and a wrong answer could then pass.
_GUARDED = ("must_not", "keys", "abstain", "relevant", "tenant", "as_of")


def read_questions(path: Path) -> list[Question]:
    """All questions of a file, or the first fault in it."""
    questions = parse_questions(read_rows(path))
    if not questions:
        raise BadInput("there are no questions. Add one.", path)
    return questions


def parse_questions(rows: Iterable[Row]) -> list[Question]:
    found: dict[str, Question] = {}
    for row in rows:
        question = parse_question(row)
        _check(question, row)
        if question.id in found:
            first = found[question.id].line
            if row.get("id") is None:
                raise row.error(f"this repeats the question on line {first}. Remove one, or give each an id.")
            raise row.error(f'duplicate id "{question.id}", first used on line {first}. Give each question its own id.')
        found[question.id] = question
    return list(found.values())


def parse_question(row: Row) -> Question:
    """One row's fields, whether or not they are enough to grade it by."""
    text, tenant, as_of = row.required("question"), row.text("tenant"), row.day("as_of")
    key = question_key(text, tenant, as_of)
    return Question(
        id=row.text("id") or f"q-{key[:12]}",
        text=text,
        key=key,
        line=row.line or 0,
        tenant=tenant,
        as_of=as_of,
        kind=_kind(row.text("kind")),
        language=row.text("language"),
        group=row.text("group"),
        expect=_expected(row),
        keys=_patterns(row, "keys"),
        must_not=_patterns(row, "must_not"),
        answers=row.texts("answers"),
        match=row.choice("match", get_args(Match)) or "contains",
        label=row.text("label"),
        values=row.mapping("values"),
        reference_answer=row.text("reference_answer"),
        relevant=tuple(dict.fromkeys(_relevant(entry) for entry in row.records("relevant", "doc_id"))),
        extra={name: value for name, value in row.fields.items() if name not in _FIELDS},
    )


def questions_digest(questions: Iterable[Question]) -> str:
    """A hash of the questions and their checks, whatever their order or their file's format."""
    names = [name for name in Question.__struct_fields__ if name not in ("line", "extra")]
    return digest([[getattr(question, name) for name in names] for question in sorted(questions, key=lambda q: q.id)])


def _kind(kind: str | None) -> str | None:
    spelled = re.sub(r"[\s_]+", "-", (kind or "").lower())
    return spelled if spelled in (INJECTION_BAIT, STAFF_ONLY) else kind


def _expected(row: Row) -> tuple[Outcome, ...]:
    expect: Outcome | None = row.choice("expect", get_args(Outcome))
    abstain = row.flag("abstain")
    if expect and abstain and expect not in ("no_answer", "refusal"):
        raise row.error(f'"abstain" is true, but "expect" is "{expect}". Keep one of the two.')
    return (expect,) if expect else ("no_answer", "refusal") if abstain else ("answer",)


def _patterns(row: Row, name: str) -> tuple[str, ...]:
    patterns = row.texts(name)
    for number, pattern in enumerate(patterns, 1):
        if fault := _pattern_fault(pattern):
            raise row.error(f'pattern {number} of "{name}" {fault}')
    return patterns


@cache
def _pattern_fault(pattern: str) -> str | None:
    if not pattern:
        return "is empty, so it matches everything. Remove it."
    if "\b" in pattern:
        return r"holds a backspace character. In JSON, write \\b for a word boundary."
    try:
        re.compile(pattern, re.IGNORECASE)
    except (re.error, OverflowError, RecursionError) as error:
        cause = re.sub(r" (['\"].*|\S+-\S+|\\.*)$", "", getattr(error, "msg", "too large"))  # less what it quotes
        place = f" at character {error.pos + 1}" if isinstance(error, re.error) and error.pos is not None else ""
        return f"does not compile: {cause}{place}. Put a backslash before ( [ * + ? to match them as text."
    return None


def _relevant(entry: Row) -> Relevant:
    grade = entry.amount("grade")
    return Relevant(
        entry.required("doc_id"), entry.text("version"), entry.text("section"), 1 if grade is None else grade
    )


@cache
def _mistyped(name: str) -> str | None:
    return next(iter(difflib.get_close_matches(name, _GUARDED, n=1, cutoff=0.85)), None)


def _check(question: Question, row: Row) -> None:
    for name in question.extra:
        if (meant := _mistyped(name)) and meant not in row.fields:
            raise row.error(f'the field "{name}" would be ignored. Did you mean "{meant}"? If not, rename it.')
    if not question.graded and (question.must_not or not question.relevant):
        raise row.error(
            'nothing says what a right answer holds. Add "keys", "answers", "label", "values" or "reference_answer",'
            ' or set "abstain" to true.'
        )
    if question.kind == INJECTION_BAIT and not question.must_not:
        raise row.error('an injection-bait question needs a "must_not" that matches the injected text. Add one.')
