"""A question and the checks that it carries."""

from datetime import date
from typing import Any, Literal

from msgspec import Struct

from eval_pipeline.model.hashing import digest
from eval_pipeline.model.text import normalised

Outcome = Literal["answer", "no_answer", "refusal", "clarify", "unavailable"]
Match = Literal["contains", "exact", "meaning"]

INJECTION_BAIT = "injection-bait"
STAFF_ONLY = "staff-only"


class Relevant(Struct, frozen=True, omit_defaults=True):
    """A judgement on a document. A passage matches when it agrees on each field given."""

    doc_id: str
    version: str | None = None
    section: str | None = None
    grade: float = 1


class Question(Struct, frozen=True, omit_defaults=True, gc=False):
    """One row of a set."""

    id: str
    text: str
    key: str
    """What custody follows: see `question_key`."""
    line: int = 0
    """Where it stands in its file, for messages."""
    tenant: str | None = None
    as_of: date | None = None
    kind: str | None = None
    language: str | None = None
    group: str | None = None
    expect: tuple[Outcome, ...] = ("answer",)
    """The outcomes that are right."""
    keys: tuple[str, ...] = ()
    must_not: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    match: Match = "contains"
    label: str | None = None
    values: dict[str, Any] = {}
    reference_answer: str | None = None
    relevant: tuple[Relevant, ...] = ()
    extra: dict[str, Any] = {}
    """The fields of the row that mean nothing to the pipeline."""

    @property
    def expects_answer(self) -> bool:
        return "answer" in self.expect

    @property
    def group_hash(self) -> str | None:
        """What stands for the group in locks and reports, where a customer's name must not."""
        return digest(self.group)[:12] if self.group else None

    @property
    def has_own_checks(self) -> bool:
        """Whether anything but a `reference_answer` says what a right answer holds."""
        return bool(self.keys or self.answers or self.values) or self.label is not None

    @property
    def by_meaning(self) -> bool:
        """Whether an answer has to be graded by its meaning."""
        return self.match == "meaning" or (self.reference_answer is not None and not self.has_own_checks)

    @property
    def graded(self) -> bool:
        """False for a question that enters the retrieval measures alone."""
        return not self.expects_answer or self.has_own_checks or self.reference_answer is not None


def question_key(text: str, tenant: str | None = None, as_of: date | None = None) -> str:
    """A hash of the normalised text, with the tenant and date as the file gives them."""
    return digest([normalised(text), tenant, as_of])[:20]
