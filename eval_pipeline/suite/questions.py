"""Question files."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec.structs import replace

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.question import INJECTION_BAIT, STAFF_ONLY, Match, Outcome, Question, Relevant, question_key
from eval_pipeline.model.suite import Reading
from eval_pipeline.suite.aliases import with_own_names
from eval_pipeline.suite.names import ALIASES, CHECKS, KNOWN, QUESTION_FIELDS
from eval_pipeline.suite.patterns import read_patterns
from eval_pipeline.suite.promptfoo import carry_over, cell_assertion, expected_columns
from eval_pipeline.suite.rows import AS_WRITTEN, Readers, Row, names_in, read_rows

_FIELDS = frozenset(QUESTION_FIELDS)
_ANY_CHECK = frozenset((*CHECKS, *ALIASES["reference_answer"]))
_OUTCOMES, _MATCHES = get_args(Outcome), get_args(Match)
# Mistyped, each of these would be kept as an unknown field, and a wrong answer could then pass.
_GUARDED = ("must_not", "keys", "abstain", "relevant", "tenant", "as_of", "values", "tolerance")
_SECOND_COLUMN = re.compile(
    r"(must_?not|key|answers|values|label|relevant)s?[._/(\[]*\d+[)\]]?([._/]\w+)?|(values)\..+"
)


def read_questions(path: Path, *, reading: Reading = AS_WRITTEN, holds_responses: bool = False) -> list[Question]:
    """All questions of a file, or the first fault in it."""
    return questions_in(read_rows(path, reading=reading), path, holds_responses=holds_responses)


def questions_in(rows: Iterable[Row], path: Path | None, *, holds_responses: bool) -> list[Question]:
    questions = parse_questions(rows, holds_responses=holds_responses)
    if not questions:
        raise BadInput("there are no questions. Add one.", path)
    return questions


def parse_questions(rows: Iterable[Row], *, holds_responses: bool = False) -> list[Question]:
    """In a table with no other check, `answer` is the reference, unless it `holds_responses` that are to be graded."""
    rows = list(rows)
    if not holds_responses and not has_checks(names_in(rows)):
        rows = [row.with_fields(row.fields | {"reference_answer": row.get("answer")}) for row in rows]
    parsed = [parse_question(row) for row in rows]
    found: dict[str, Question] = {}
    for row, question, question_id in zip(rows, parsed, told_apart(rows, [q.id for q in parsed]), strict=True):
        check_question(question, row)
        first = found.get(question_id)
        if first is None:
            found[question_id] = question if question.id == question_id else replace(question, id=question_id)
        elif holds_responses and row.get("pass") is not None and _content(first) == _content(question):
            continue
        elif row.get("id") is None:
            raise row.error(f"this repeats the question on line {first.line}. Remove one, or give each an id.")
        else:
            raise row.error(
                f'duplicate id "{first.id}", first used on line {first.line}. Give each question its own id.'
            )
    return list(found.values())


def has_checks(names: Collection[str]) -> bool:
    return not _ANY_CHECK.isdisjoint(names) or bool(expected_columns(names))


def told_apart(rows: Sequence[Row], ids: Sequence[str]) -> list[str]:
    """The rows' ids. Where a question with no id stands twice, a hash of the rest of each row is added."""
    counts = Counter(ids)
    if len(counts) == len(ids):
        return list(ids)
    return [
        f"{name}-{digest([row.get(field) for field in sorted(row.fields) if row.get(field) is not None])[:6]}"
        if counts[name] > 1 and row.get("id") is None and row.get("pass") is None and has_checks(row.fields)
        else name
        for row, name in zip(rows, ids, strict=True)
    ]


def parse_question(row: Row) -> Question:
    """One row's fields, whether or not they are enough to grade it by."""
    if _is_foreign(tuple(row.fields)):
        row = _with_assertions(with_own_names(row, ("question", "reference_answer")))
    text, fields = row.text("question") or question_text(row), _READERS.read(row)
    key = question_key(text, fields.get("tenant"), fields.get("as_of"))
    extra = {name: row.fields[name] for name in _unknown(tuple(row.fields))}
    return Question(row.text("id") or derived_id(key), text, key, row.line or 0, extra=extra, **fields)


@lru_cache(maxsize=1024)
def _is_foreign(names: tuple[str, ...]) -> bool:
    return bool(expected_columns(names) or {*ALIASES["question"], *ALIASES["reference_answer"]}.intersection(names))


@lru_cache(maxsize=1024)
def _unknown(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if name not in _FIELDS]


def question_text(row: Row) -> str:
    row = with_own_names(row, ("question",))
    if "question" not in row.fields:
        raise row.error(
            '"question" is missing. Add it, or name its column with the setting columns = { question = "..." }'
            " (--column question=... on the command line)."
        )
    return row.required("question")


def derived_id(key: str) -> str:
    return f"q-{key[:12]}"


def questions_digest(questions: Iterable[Question]) -> str:
    """A hash of the questions and their checks, whatever their order or their file's format."""
    return digest([_content(question) for question in sorted(questions, key=attrgetter("id"))])


def _content(question: Question) -> Question:
    """Its JSON leaves out each field at its default, so a field that a later release adds breaks no lock.

    But locks hash `expect` always. msgspec knows a default by its identity, so that gets a tuple of its own.
    """
    return replace(question, line=0, extra={}, expect=(*question.expect,))


def check_question(question: Question, row: Row) -> None:
    """Refuse a question that a wrong answer could pass, or that nothing could grade."""
    if not KNOWN.issuperset(question.extra):
        for name in question.extra:
            if _SECOND_COLUMN.fullmatch(name) and row.get(name) is not None:
                raise row.error(f'the field "{name}" would be ignored. Put all items in one field, or rename it.')
        row.refuse_near_misses(_GUARDED)
    if not question.graded and (question.must_not or not question.relevant):
        raise row.error(
            'nothing says what a right answer holds. Add "keys", "answers", "label", "values" or "reference_answer",'
            ' or set "abstain" to true.'
        )
    if question.kind == INJECTION_BAIT and not question.must_not:
        raise row.error('an injection-bait question needs a "must_not" that matches the injected text. Add one.')


def _with_assertions(row: Row) -> Row:
    """The row with promptfoo's `__expected` columns as checks."""
    columns = expected_columns(row.fields)
    if not columns:
        return row
    fields, dropped = carry_over(cell_assertion(cell) for name in columns if (cell := row.text(name)))
    if dropped:
        raise row.error(
            f'promptfoo\'s "{dropped[0]}" assertion cannot be checked here. Write it as "keys" or "must_not", or'
            " carry over the rest with: eval-pipeline import FILE DIR"
        )
    if "reference_answer" in fields and any(row.get(name) is not None for name in _ANY_CHECK):
        raise row.error('an "__expected" column and another column both say what the answer means. Keep one.')
    lists = {name: [*read_patterns(row, name), *fields.get(name, ())] for name in ("keys", "must_not")}
    return row.with_fields(row.fields | fields | lists)


@lru_cache(maxsize=1024)
def _kind(kind: str | None) -> str | None:
    spelled = kind and re.sub(r"[\s_]+", "-", kind.lower())
    return spelled if spelled in (INJECTION_BAIT, STAFF_ONLY) else kind


def _expected(row: Row) -> tuple[Outcome, ...]:
    expect: Outcome | None = row.choice("expect", _OUTCOMES)
    abstain = row.flag("abstain")
    if expect and abstain and expect not in ("no_answer", "refusal"):
        raise row.error(f'"abstain" is true, but "expect" is "{expect}". Keep one of the two.')
    return (expect,) if expect else ("no_answer", "refusal") if abstain else ("answer",)


def _values(row: Row) -> dict[str, Any]:
    """Each expected value with the row's options, so that whatever seals the values seals how they are compared."""
    values, ordered, tolerance = row.mapping("values"), row.flag("ordered"), row.amount("tolerance")
    if not values:
        return {}
    try:
        values = msgspec.json.decode(msgspec.json.encode(values))
    except (TypeError, ValueError):
        raise row.error('"values" must hold only numbers, text, lists and objects.') from None
    return {
        name: {"value": value, "ordered": ordered is not False, "tolerance": tolerance}
        for name, value in values.items()
    }


def _relevant(entry: Row) -> Relevant:
    grade = entry.amount("grade")
    return Relevant(
        entry.required("doc_id"), entry.text("version"), entry.text("section"), 1.0 if grade is None else grade
    )


_READERS = Readers(
    tenant=(Row.text,),
    as_of=(Row.day,),
    kind=(lambda row, name: _kind(row.text(name)),),
    language=(Row.text,),
    group=(Row.text,),
    expect=(lambda row, _: _expected(row), "abstain"),
    keys=(read_patterns,),
    must_not=(read_patterns,),
    answers=(Row.texts,),
    match=(lambda row, name: row.choice(name, _MATCHES) or "contains",),
    label=(Row.text,),
    values=(lambda row, _: _values(row), "ordered", "tolerance"),
    reference_answer=(Row.text,),
    relevant=(lambda row, name: tuple(dict.fromkeys(map(_relevant, row.records(name, "doc_id")))),),
)
