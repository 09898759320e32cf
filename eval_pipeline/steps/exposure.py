"""The one way by which a question comes to be asked unprotected."""

from eval_pipeline.custody.entries import FirstRun
from eval_pipeline.model.question import Question
from eval_pipeline.steps.subject import Subject


def expose(subject: Subject, set_name: str, *, only: int | None = None) -> list[Question]:
    """The set's questions that are not locked, or the first few, put on the record so that none can be sealed later."""
    questions, fingerprint = subject.workspace.questions(set_name), subject.set_fingerprint(set_name).hash
    return expose_questions(subject, set_name, questions, fingerprint, only)


def expose_questions(
    subject: Subject, set_name: str, questions: list[Question], fingerprint: str, only: int | None = None
) -> list[Question]:
    """The same for questions that are in no set, such as guard-rails."""
    workspace = subject.workspace
    with workspace.ledger.writing() as record:
        askable = [question for question in questions if question.key not in record.locked][:only]
        earlier = workspace.ledger.with_receipts(FirstRun)
        new = {question.key for question in askable}.difference(*(run.keys for run in earlier))
        if new or (askable and all(run.fingerprint != fingerprint for run in earlier)):
            entry = FirstRun(set=set_name, version=subject.label, fingerprint=fingerprint, keys=tuple(sorted(new)))
            workspace.ledger.append(entry)
    return askable
