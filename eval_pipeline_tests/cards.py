"""Scorecards made from rows of questions and responses, with no database."""

from eval_pipeline.report.content import Exchange, Report
from eval_pipeline.steps.score import Table, score_tables
from eval_pipeline.suite.config import rules_from
from eval_pipeline.suite.questions import parse_questions
from eval_pipeline.suite.responses import parse_recording
from eval_pipeline.suite.rows import Row
from eval_pipeline_tests.lab import question


def scored(questions, responses, **settings):
    return score_tables(Table(list(map(Row, questions))), Table(list(map(Row, responses))), rules_from(settings))


def card(size, *wrong_in_each_pass, fields=lambda number: {}, **settings):
    responses = [
        {"id": f"Q{number}", "pass": index, "answer": "On the roof." if number in wrong else f"In aisle {number}."}
        for index, wrong in enumerate(wrong_in_each_pass, 1)
        for number in range(size)
    ]
    return scored([question(number, **fields(number)) for number in range(size)], responses, **settings)


def report_of(questions, responses, **settings):
    by_id = {entry.id: entry for entry in parse_questions(map(Row, questions))}
    exchanges = {slot: Exchange(by_id[slot[0]], got) for slot, got in parse_recording(map(Row, responses)).items()}
    return Report(scored(questions, responses, **settings), exchanges=exchanges)
