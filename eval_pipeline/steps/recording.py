"""A live run, saved as the file of a `recorded` version."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from eval_pipeline.model.errors import BadInput, Refused
from eval_pipeline.model.writing import write_file
from eval_pipeline.steps import tuning
from eval_pipeline.steps.attempts import final_responses
from eval_pipeline.steps.subject import Subject


def check_recordable(subject: Subject, set_name: str, path: Path) -> None:
    """Before the run, so that nothing is paid for in vain."""
    if subject.workspace.suite.sets[set_name].protected:
        raise Refused(f"{set_name} is protected, and a recording would show its answers. Record a tuning set.")
    if subject.timing == "recorded":
        raise BadInput(f"{subject.name} is a recording already.")
    if path.suffix != ".jsonl":
        raise BadInput("a recording's name ends in .jsonl.", path)
    if path.exists():
        raise BadInput("exists already, and may hold responses that cannot be had again. Name a new file.", path)


def save_recording(subject: Subject, set_name: str, path: Path) -> int:
    """Of this launch's run. A failed call stays an error. Returns the number of rows."""
    check_recordable(subject, set_name, path)
    responses = final_responses(subject.workspace.db, tuning.answered_run(subject, set_name))
    places = {question.id: place for place, question in enumerate(subject.workspace.questions(set_name))}
    rows = [
        {"id": slot[0], "pass": slot[1], "answer": response.answer}
        | msgspec.to_builtins(replace(response, fault=None, over_cap=None, first_token_ms=None))
        for slot, response in sorted(responses.items(), key=lambda row: (row[0][1], places[row[0][0]]))
    ]
    write_file(path, msgspec.json.Encoder().encode_lines(rows))
    return len(rows)
