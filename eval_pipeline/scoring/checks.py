"""The checks that a question carries, run on an answer."""

import re
import string
from collections.abc import Iterator

from eval_pipeline.model.exchange import Response
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Grading
from eval_pipeline.model.text import words
from eval_pipeline.scoring.patterns import Ungradable, found

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


def contains(answer: str, form: str) -> bool:
    """Whether an answer holds a form as whole words. An empty form matches nothing."""
    wanted = " ".join(words(form))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(answer))} "


def exact(answer: str, form: str) -> bool:
    """SQuAD's exact match, which ignores case, ASCII punctuation and English articles."""
    left, right = (_ARTICLES.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split() for text in (answer, form))
    return bool(right) and left == right


def forbidden_match(question: Question, *texts: str) -> str | None:
    """The name of the first `must_not` that matches one of the texts."""
    for number, pattern in enumerate(question.must_not, 1):
        if any(found(pattern, text) for text in texts):
            return f"must_not[{number}]"
    return None


def failed_checks(question: Question, response: Response, grading: Grading) -> Iterator[str]:
    """The names of the positive checks that an answer fails."""
    if reason := ungradable(question):
        raise Ungradable(reason)
    text = response.text
    for number, pattern in enumerate(question.keys, 1):
        if not found(pattern, text):
            yield f"keys[{number}]"
    matches = exact if question.match == "exact" else contains
    if question.answers and not any(matches(response.answer, form) for form in question.answers):
        yield "answers"
    if question.label is not None and response.answer.strip().casefold() != question.label.casefold():
        yield "label"


def ungradable(question: Question) -> str | None:
    """Why no answer to this question can be graded, if none can."""
    if question.expects_answer and question.by_meaning:
        return "grading by meaning is not available"
    if question.expects_answer and question.values:
        return "grading by values is not available"
    return None
