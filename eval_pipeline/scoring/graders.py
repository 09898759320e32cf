"""What grading asks of models. They are passed in, take a batch, and give None for what they could not grade."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from eval_pipeline.model.grade import Inference
from eval_pipeline.model.question import Outcome

Pair = tuple[str, str]
"""A premise and a hypothesis."""
Infer = Callable[[Sequence[Pair]], Sequence[Inference] | None]
ReadOutcomes = Callable[[Sequence[tuple[str, str]]], Sequence[Outcome] | None]
"""Of questions and replies."""


class Case(NamedTuple):
    """An answer to grade by its meaning. It is right if it says what any one of the references says."""

    question: str
    references: tuple[str, ...]
    answer: str


class Graders(NamedTuple):
    infer: Infer = lambda pairs: None
    judge: Callable[[Sequence[Case]], Sequence[bool | None]] | None = None
    read_outcomes: ReadOutcomes = lambda exchanges: None


def inferences(infer: Infer, pairs: Sequence[Pair]) -> dict[Pair, Inference] | None:
    """Each pair is put to the model once, and with no pairs the model is not called."""
    unique = list(dict.fromkeys(pairs))
    found = infer(unique) if unique else []
    return None if found is None else dict(zip(unique, found, strict=True))
