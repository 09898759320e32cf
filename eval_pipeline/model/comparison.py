"""Two results side by side, as `compare --json` prints them. It holds no question or answer text."""

from typing import Literal

from msgspec import Struct

from eval_pipeline.model.grade import Category
from eval_pipeline.model.rules import MeasureName
from eval_pipeline.model.scorecard import Figure, Verdict

Conclusion = Literal["better", "worse", "no_evidence"]


class Side(Struct, frozen=True):
    """One of the two results, whole."""

    version: str
    fingerprint: str
    verdict: Verdict
    measures: dict[str, Figure]
    each_pass: list[Figure]
    """The compared measure."""
    flips: list[str]
    """The questions that are right in some passes and wrong in others."""


class Comparison(Struct, frozen=True, kw_only=True):
    """How `after` differs from `before`."""

    format: int = 1
    set: str
    measure: MeasureName
    before: Side
    after: Side
    questions: int
    independent: int
    """The number of samples, with the questions of one group counted once."""
    fixed: list[str]
    """The questions that are right in more passes than before."""
    broken: list[str]
    grave: dict[str, Category]
    """Leaks, unsafe answers and obeyed injections that are new. One of them matters, whatever the test says."""
    difference: float
    interval: tuple[float, float]
    p_value: float
    conclusion: Conclusion
    smallest_difference: float | None
    """The least that a set of this size could have shown. None if it is too small to show any."""
    same_test: bool
    """Whether the questions and the grading were the same."""
    notes: list[str]
