"""The outcome of a response that does not state one."""

import re

from eval_pipeline.model.exchange import Response
from eval_pipeline.model.question import Outcome, Question
from eval_pipeline.model.rules import Grading

_NO_ANSWER = re.compile(
    r"(?:(?:i'?m |i am )?sorry,? (?:but )?|unfortunately,? )?"
    r"(?:i (?:do not|don't) know|i (?:could not|couldn't|cannot|can't) find"
    r"|the (?:documents?|sources?) (?:do not|don't|does not|doesn't) (?:say|mention|contain))"
    r"[^.;!?]*[.!]?",
    re.IGNORECASE,
)


def read_outcome(question: Question, response: Response, grading: Grading) -> Outcome:
    """The stated outcome, or else the one that the text shows. A label is never read as an abstention."""
    if response.outcome:
        return response.outcome
    text = response.text.strip().replace("’", "'")
    if not text:
        return "answer" if response.values else "no_answer"
    return "no_answer" if question.label is None and _NO_ANSWER.fullmatch(text) else "answer"
