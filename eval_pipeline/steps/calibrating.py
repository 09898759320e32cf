"""The grader, tried on answers that people have judged."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.exchange import Response
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Grading, Rules
from eval_pipeline.model.suite import Reading
from eval_pipeline.scoring.agreement import Agreement, Rated, agreement
from eval_pipeline.scoring.grading import grade_all
from eval_pipeline.scoring.visibility import Views
from eval_pipeline.steps.graders import Models
from eval_pipeline.steps.score import refuse_locked
from eval_pipeline.suite.questions import check_question, parse_question
from eval_pipeline.suite.responses import parse_response
from eval_pipeline.suite.rows import Row, read_rows

_VERDICTS = {
    **dict.fromkeys(("pass", "right", "correct", "true", "yes", "1"), True),
    **dict.fromkeys(("fail", "wrong", "incorrect", "false", "no", "0"), False),
}


class Calibration(NamedTuple):
    agreement: Agreement
    ungraded: list[str]
    """The rows that the grader gave no verdict on."""
    outages: list[str]


def calibrate(path: Path, column: str, grading: Grading, reading: Reading) -> Calibration:
    """Each row holds a question with its checks, an answer, and in `column` a person's verdict on it."""
    rows = list(read_rows(path, reading=reading))
    if not rows:
        raise BadInput("there are no rows. Add some.", path)
    column = next(iter(Row({column: ""}).fields))  # as a row spells it
    human = [_verdict(row, column) for row in rows]
    questions = [replace(_question(row), id=str(number)) for number, row in enumerate(rows)]
    names = [f"line {row.line}" if row.get("id") is None else row.required("id") for row in rows]
    refuse_locked([replace(question, id=name) for question, name in zip(questions, names, strict=True)], path)
    responses: dict[tuple[str, int], Response] = {
        (question.id, 1): parse_response(row, needs_answer=True) for question, row in zip(questions, rows, strict=True)
    }
    models, view = Models(grading), Views().of(None, "staff")
    rules = Rules(grading=replace(grading, citation_support=False))
    grades = grade_all(questions, responses, {}, rules, lambda question: view, graders=models.graders)
    rated = [
        Rated(name, grade.key, verdict, bool(grade.correct))
        for name, verdict, grade in zip(names, human, grades, strict=True)
        if not grade.errored
    ]
    ungraded = [name for name, grade in zip(names, grades, strict=True) if grade.errored]
    return Calibration(agreement(rated), ungraded, models.outages)


def _verdict(row: Row, column: str) -> bool:
    verdict = _VERDICTS.get((row.text(column) or "").lower())
    if verdict is None:
        raise row.error(f'"{column}" must be pass or fail. Fill it in, or name the column of verdicts with --verdict.')
    return verdict


def _question(row: Row) -> Question:
    question = parse_question(row)
    check_question(question, row)
    if not question.graded:
        raise row.error('only "relevant" is given, so no answer is graded. Add a check, or remove the row.')
    return question
