"""Showing protected questions and answers, on the record."""

from collections.abc import Sequence

from msgspec import Struct

from eval_pipeline.custody.entries import Reveal, Seal
from eval_pipeline.custody.locks import read_lock
from eval_pipeline.custody.record import Record
from eval_pipeline.model.errors import BadInput, CannotMeasure, Refused, some
from eval_pipeline.model.exchange import Response
from eval_pipeline.model.grade import Grade
from eval_pipeline.model.question import Question
from eval_pipeline.steps.stages import final_responses
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import runs


class Answered(Struct):
    version: str
    grade: Grade
    response: Response


class Revealed(Struct):
    question: Question
    answers: list[Answered]


def reveal(workspace: Workspace, set_name: str, ids: Sequence[str], why: str) -> list[Revealed]:
    """The text is returned only once the reveal is recorded, and nothing is recorded unless there is text to show."""
    with workspace.ledger.writing() as record:
        keys = _keys(workspace, record, set_name, ids)
        shown = {q.key: Revealed(q, []) for q in _in_file(workspace, set_name) if keys.get(q.id) == q.key}
        looks = record.looks(keys.values())
        for look in looks:
            run, result = runs.by_id(workspace.db, look.hash), record.result(look)
            if run and not result:
                raise Refused(f"The look of {look.version} is unfinished. Resume it, or close it with --finish, first.")
            if run and result:
                responses = final_responses(workspace.db, run)
                for question in runs.questions_of(workspace.db, run):
                    if question.key in keys.values():
                        shown.setdefault(question.key, Revealed(question, [])).answers += [
                            Answered(
                                look.version, grade, responses.get((grade.id, grade.pass_), Response(error="none"))
                            )
                            for grade in result.scorecard.grades
                            if grade.id == question.id
                        ]
        looked_at = {key for look in looks for key in look.questions.values()}
        absent = [i for i, key in keys.items() if key not in shown or (key in looked_at and not shown[key].answers)]
        if absent:
            raise CannotMeasure(f"The text or responses of {some(absent)} are held elsewhere. Reveal them there.")
        workspace.ledger.append(Reveal(set=set_name, why=why, questions=keys))
    return [shown[key] for key in keys.values()]


def _keys(workspace: Workspace, record: Record, set_name: str, ids: Sequence[str]) -> dict[str, str]:
    """By the set's lock or, for a question that has since been dropped, by an earlier seal."""
    lock = read_lock(workspace.suite, set_name)
    seals = [seal for seal in record.of_suite(Seal) if seal.set == set_name] + ([lock] if lock else [])
    if not seals:
        raise BadInput(f'no set "{set_name}" was sealed, so there is nothing to reveal.', workspace.suite.file)
    known = {question_id: key for seal in seals for question_id, key in seal.questions.items()}
    if unknown := [question_id for question_id in ids if question_id not in known]:
        raise BadInput(f"{set_name} has no question {some(unknown)}. Use the ids on its scorecard.")
    return {question_id: known[question_id] for question_id in ids}


def _in_file(workspace: Workspace, set_name: str) -> list[Question]:
    here = set_name in workspace.suite.sets and workspace.is_here(set_name)
    return workspace.questions(set_name) if here else []
