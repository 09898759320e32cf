"""Questions and answers in, a scorecard out, with no suite, database or Dagster."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from eval_pipeline.custody.locks import locked_near
from eval_pipeline.model.errors import BadInput, Refused, some, suggest
from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.isolation import Isolation
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Rules
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.model.suite import Reading
from eval_pipeline.model.versions import Fingerprint
from eval_pipeline.scoring.checks import ungradable
from eval_pipeline.scoring.grading import grade_all
from eval_pipeline.scoring.retrieval import rank_all
from eval_pipeline.scoring.scorecard import build_scorecard
from eval_pipeline.scoring.visibility import Views
from eval_pipeline.steps.graders import Models
from eval_pipeline.suite.names import ALIASES, QUESTION_FIELDS, RESPONSE_FIELDS
from eval_pipeline.suite.questions import derived_id, questions_digest, questions_in
from eval_pipeline.suite.responses import parse_recording
from eval_pipeline.suite.rows import Row, read_rows

_SHOWS_A_RESPONSE = frozenset(
    ("answer", "outcome", "answerable", "passages", "error", *ALIASES["answer"], *ALIASES["passages"])
)


class Table(NamedTuple):
    """Rows, and the file that they came from, if any."""

    rows: list[Row]
    path: Path | None = None


def score_files(questions: Path, answers: Path | None, rules: Rules, reading: Reading) -> Scorecard:
    if answers is None or answers.resolve() == questions.resolve():
        return score_tables(read_table(questions, reading), None, rules)
    for_questions, for_answers = split_reading(reading)
    return score_tables(read_table(questions, for_questions), read_table(answers, for_answers), rules)


def read_table(path: Path, reading: Reading) -> Table:
    return Table(list(read_rows(path, reading=reading)), path)


def checked_reading(**settings: Any) -> Reading:
    """The settings that a command line or a caller gave."""
    fields = dict.fromkeys((*QUESTION_FIELDS, *RESPONSE_FIELDS))
    for field in settings["columns"]:
        if field not in fields:
            raise BadInput(f'there is no field "{field}". {suggest(field, fields)}')
    try:
        return msgspec.convert(settings, Reading)
    except msgspec.ValidationError as error:
        raise BadInput(f"{error}. Correct the value.") from None


def split_reading(reading: Reading) -> tuple[Reading, Reading]:
    """For two tables: a named column belongs to the questions if it can, and an `id` column to both."""
    asked = {field: column for field, column in reading.columns.items() if field in QUESTION_FIELDS}
    answered = {field: column for field, column in reading.columns.items() if field not in asked or field == "id"}
    return replace(reading, columns=asked), replace(reading, columns=answered)


def score_tables(asked: Table, answered: Table | None, rules: Rules) -> Scorecard:
    """With no `answered`, each question's row holds its response too."""
    questions = questions_in(asked.rows, asked.path, holds_responses=answered is None or _same(asked, answered))
    answered = answered or asked
    refuse_locked(questions, asked.path, answered.path)
    if all(_SHOWS_A_RESPONSE.isdisjoint(row.fields) for row in answered.rows):
        raise BadInput(
            'there are no answers. Add a column "answer", name the one that holds them (--column answer=...), or give'
            " a file of answers after the questions.",
            answered.path,
        )
    responses, strays = _matched(questions, parse_recording(answered.rows), answered.path)
    rules = replace(rules, passes=_passes(responses, answered.path))
    views = Views()
    rankings = rank_all(questions, responses, rules.grading.top_k)
    models = Models(rules.grading)
    grades = grade_all(
        questions, responses, rankings, rules, lambda question: views.of(question.tenant, "staff"), None, models.graders
    )
    recorded = digest(sorted(responses.items(), key=itemgetter(0)))
    card = build_scorecard(
        grades,
        rules,
        Isolation("not_applicable", note="A recording cannot be probed."),
        suite="score",
        set_name=asked.path.stem if asked.path else "questions",
        label=answered.path.stem if answered.path else "answers",
        fingerprint=Fingerprint(recorded, {"answers": recorded}),
        questions_digest=questions_digest(questions),
        timing="recorded",
    )
    return replace(card, notes=(*dict.fromkeys(models.outages), *_notes(questions, responses, strays)))


def _same(left: Table, right: Table) -> bool:
    """Whether one table is a copy of the other, whose answers must then not be their own references."""
    return len(left.rows) == len(right.rows) and all(
        a.fields == b.fields for a, b in zip(left.rows, right.rows, strict=True)
    )


def refuse_locked(questions: Sequence[Question], *paths: Path | None) -> None:
    locked = set[str]().union(*(locked_near(path) for path in {path or Path("questions") for path in paths}))
    if ids := [question.id for question in questions if question.key in locked]:
        raise Refused(
            f"these questions belong to a sealed set: {some(ids)}. Scoring them here would be a look that no ledger"
            " records. Add the answers to the suite as a recorded version, and use: eval-pipeline run SUITE VERSION"
            " --set SET"
        )


def _matched(
    questions: Sequence[Question], recording: dict[Slot, Response], path: Path | None
) -> tuple[dict[Slot, Response], list[str]]:
    """The responses to these questions, found by id or else by text, and the ids of the other responses."""
    ids = {question.id: question.id for question in questions}
    if recording and all(name in ids for name, _ in recording):
        return recording, []
    copies = Counter(question.key for question in questions)
    ids = {derived_id(question.key): question.id for question in questions if copies[question.key] == 1} | ids
    responses = {(ids[name], number): response for (name, number), response in recording.items() if name in ids}
    if len(responses) < sum(name in ids for name, _ in recording):
        raise BadInput("a question is answered twice, once by its id and once by its text. Keep one.", path)
    if not responses:
        raise BadInput('no answer belongs to any of the questions. Give each its question\'s "id" or text.', path)
    return responses, list(dict.fromkeys(name for name, _ in recording if name not in ids))


def _passes(responses: Mapping[Slot, Response], path: Path | None) -> int:
    numbers = {number for _, number in responses}
    if max(numbers) != len(numbers):
        raise BadInput('"pass" counts from 1, with no gaps. Number the passes again.', path)
    return len(numbers)


def _notes(questions: Sequence[Question], responses: Mapping[Slot, Response], strays: list[str]) -> tuple[str, ...]:
    empty = [
        name
        for (name, _), response in responses.items()
        if not (
            response.answer
            or response.text
            or response.outcome
            or response.error
            or response.values
            or response.passages
        )
    ]
    listed = {
        "Answers to no question here, left out": strays,
        "Empty answers, counted as no_answer": list(dict.fromkeys(empty)),
        'An answer to these is an error until they have "answers" or a "reference_answer" to compare it with': [
            question.id for question in questions if ungradable(question)
        ],
    }
    return tuple(f"{what} ({len(ids)}): {some(ids, 3)}." for what, ids in listed.items() if ids)
