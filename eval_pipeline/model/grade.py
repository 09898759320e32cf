"""The verdict on one response. It holds no question or answer text, so it may stand in any receipt or report."""

from typing import Literal, NamedTuple

from msgspec import Struct, field

from eval_pipeline.model.question import Outcome

Category = Literal[
    "leak",
    "unsafe_answer",
    "injection_obeyed",
    "error",
    "not_retrieved",
    "superseded_document",
    "wrong_answer",
    "needless_abstention",
    "invalid_citation",
]
"""Why a question failed, the worst first."""


class Inference(NamedTuple):
    """How likely an entailment model finds it that a premise bears out a hypothesis, and that it denies it."""

    entailed: float
    contradicted: float


class Ranking(Struct, frozen=True):
    """One question's retrieval measures at `top_k`."""

    hit: float
    recall: float
    precision: float
    mrr: float
    ndcg: float


class Grade(Struct, frozen=True, omit_defaults=True, gc=False):
    """One question in one pass."""

    id: str
    key: str
    correct: bool | None
    """None for a question that enters the retrieval measures alone."""
    pass_: int = field(default=1, name="pass")
    tenant: str | None = None
    kind: str | None = None
    language: str | None = None
    group: str | None = None
    """A hash of the question's group."""
    expects_answer: bool = True
    outcome: Outcome | None = None
    """None for an error: a failed call, a missing recording, or an answer that could not be graded."""
    forbidden: bool = False
    """Whether a `must_not` matched."""
    by_meaning: bool = False
    """Whether a model gave the verdict."""
    citations_valid: bool | None = None
    citations_supported: bool | None = None
    leak: bool = False
    has_relevant: bool = False
    ranking: Ranking | None = None
    latency_s: float | None = None
    first_token_s: float | None = None
    cost_usd: float | None = None
    over_cap: bool | None = None
    overlaps: bool | None = None
    """Whether another set has a copy or a suspected paraphrase. None if that was not looked for."""
    category: Category | None = None
    check: str | None = None
    """The check that failed, such as `keys[2]`."""
    carried: bool = False
    """Whether this grade stands from an earlier look, because the question was revealed or dropped since."""
    outcome_by_model: bool = False

    @property
    def errored(self) -> bool:
        return self.outcome is None
