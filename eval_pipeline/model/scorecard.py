"""A result, as `--json` prints it and `reports/` keeps it. It holds no question or answer text."""

from typing import Literal

from msgspec import Struct, field

from eval_pipeline.model.grade import Category, Grade
from eval_pipeline.model.isolation import Isolation
from eval_pipeline.model.rules import Criterion, Grading, MeasureName
from eval_pipeline.model.suite import Role

CriterionVerdict = Literal["met", "not_met", "inconclusive"]
Verdict = Literal[CriterionVerdict, "measured"]

STALE = "Changed since this result"
"""How a note on a stored result starts, if the suite has moved on."""

EXIT_CODES: dict[Verdict, int] = {"met": 0, "measured": 0, "not_met": 1, "inconclusive": 3}


class Figure(Struct, frozen=True, omit_defaults=True):
    """The value of a measure."""

    value: float | None
    """None for no data."""
    count: int | None = None
    of: int | None = None
    interval: tuple[float, float] | None = None
    """The 95% Wilson interval of a share."""
    unknown: int = 0
    """How many values errored or were not reported."""
    source: Literal["live", "recorded"] | None = None
    """Where a time comes from."""


class Judgement(Struct, frozen=True):
    """A criterion's verdict."""

    measure: MeasureName
    mark: str
    """In words, such as "at least 75%"."""
    verdict: CriterionVerdict
    figure: Figure
    reason: str | None = None
    criterion: Criterion | None = None


class Failure(Struct, frozen=True):
    """A question that failed in one pass or more."""

    id: str
    tenant: str | None
    kind: str | None
    category: Category
    check: str | None
    passes: tuple[int, ...]


class EarlierLook(Struct, frozen=True):
    """A look that stays on the record of later ones."""

    set: str
    version: str
    at: str
    verdict: Literal[Verdict, "unfinished"]
    correct: Figure | None


class Custody(Struct, frozen=True, kw_only=True):
    """What a result is evidence of, and who vouches for it."""

    role: Role
    evidence: Literal["building", "selection", "held_out", "independent"]
    run_by: str
    run_at: str
    commit: str | None
    """The suite's git commit, ending in "+changes" if the work tree differed from it."""
    look: int | None = None
    max_looks: int | None = None
    sealed_by: str | None = None
    sealed_at: str | None = None
    sha256: str | None = None
    earlier_looks: tuple[EarlierLook, ...] = ()
    notes: tuple[str, ...] = ()


class Scorecard(Struct, frozen=True, kw_only=True):
    """One version on one set."""

    format: int = 1
    suite: str
    set: str
    version: str
    fingerprint: str
    ran_with: dict[str, str] = {}
    """What the fingerprint covers."""
    replayed: bool = False
    verdict: Verdict
    measures: dict[str, Figure]
    """All passes pooled."""
    passes: list[dict[str, Figure]]
    criteria: dict[str, Judgement]
    slices: dict[str, dict[str, dict[str, Figure]]]
    """By field (`kind`, `tenant`, `language`), then by its value, then by measure."""
    isolation: Isolation
    failures: list[Failure]
    custody: Custody | None = None
    notes: tuple[str, ...] = ()
    grading: Grading
    questions_digest: str
    """A hash of the questions and their checks, which tells whether two results are on the same test."""
    grades: list[Grade] = field(name="questions")
