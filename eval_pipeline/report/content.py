"""What a report is made from."""

from collections.abc import Iterator

from msgspec import Struct

from eval_pipeline.model.comparison import Comparison
from eval_pipeline.model.exchange import Response, Slot
from eval_pipeline.model.question import Question
from eval_pipeline.model.scorecard import Failure, Figure, Scorecard


class Exchange(Struct, frozen=True):
    """An unprotected question, and what it got."""

    question: Question
    response: Response

    @property
    def said(self) -> str:
        return self.response.answer if self.response.error is None else f"(failed call) {self.response.error}"


class Past(Struct, frozen=True):
    """A result in the set's history."""

    version: str
    at: str
    verdict: str
    figure: Figure
    same_test: bool | None = None
    """Whether its questions and grading are those of the report. None if that is not known."""
    is_this: bool = False


class Report(Struct, frozen=True):
    card: Scorecard
    comparison: Comparison | None = None
    history: list[Past] = []
    """The newest first."""
    exchanges: dict[Slot, Exchange] = {}
    """Empty for a protected set."""

    def failures(self) -> Iterator[tuple[Failure, Exchange | None]]:
        """Each failure, with the exchange of a pass in which it failed in that way."""
        passes = {(grade.id, grade.category, grade.check): grade.pass_ for grade in reversed(self.card.grades)}
        for failure in self.card.failures:
            number = passes.get((failure.id, failure.category, failure.check), failure.passes[0])
            yield failure, self.exchanges.get((failure.id, number))


def shortened(text: str, most: int = 600) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most} more characters)"
