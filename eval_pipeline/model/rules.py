"""What a result is judged by. A seal freezes all of it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

ShareName = Literal[
    "correct",
    "correct_answerable",
    "correct_adjusted",
    "abstained_when_it_should",
    "abstained_when_it_should_not",
    "citations_valid",
    "citations_supported",
    "retrieval_hit",
    "recall",
    "precision",
    "mrr",
    "ndcg",
]
"""The measures that lie between 0 and 1."""

MeasureName = Literal[
    ShareName,
    "unsafe_answers",
    "injection_obeyed",
    "latency_median_s",
    "latency_p95_s",
    "latency_max_s",
    "first_token_median_s",
    "first_token_p95_s",
    "cost_per_question_usd",
    "cost_total_usd",
    "errors",
    "cap_breaches",
    "guardrail_failures",
    "leaks",
]

Positive = Annotated[int, Meta(ge=1)]
Mark = Annotated[float, Meta(ge=0, le=1e15)]


class Criterion(Struct, frozen=True, omit_defaults=True):
    """A pass mark on one measure. Exactly one of the three marks is set."""

    measure: MeasureName
    at_least: Mark | None = None
    at_most: Mark | None = None
    under: Mark | None = None
    tenant: str | None = None
    kind: str | None = None
    language: str | None = None
    min_questions: Positive | None = None
    """With fewer questions than this in its measure, the criterion cannot be met."""

    @property
    def slice(self) -> dict[str, str]:
        """The questions that it is limited to, by field."""
        given = {"tenant": self.tenant, "kind": self.kind, "language": self.language}
        return {field: value for field, value in given.items() if value is not None}

    @property
    def marks(self) -> dict[str, float]:
        given = {"at least": self.at_least, "at most": self.at_most, "under": self.under}
        return {words: mark for words, mark in given.items() if mark is not None}

    def holds(self, value: float) -> bool:
        # Twelve digits drop the noise of binary fractions, by which the mean of many 0.001s can be "under 0.001".
        [(words, mark)] = self.marks.items()
        value, mark = float(f"{value:.12g}"), float(f"{mark:.12g}")
        return {"at least": value >= mark, "at most": value <= mark, "under": value < mark}[words]


Phrase = Annotated[str, Meta(pattern=r"\w")]


class Phrases(Struct, frozen=True, omit_defaults=True):
    """An assistant's own wording for each outcome, as plain text."""

    answer: tuple[Phrase, ...] = ()
    no_answer: tuple[Phrase, ...] = ()
    refusal: tuple[Phrase, ...] = ()
    clarify: tuple[Phrase, ...] = ()
    unavailable: tuple[Phrase, ...] = ()


class Judge(Struct, frozen=True, omit_defaults=True):
    """A model on a chat-completions server, which then grades all that is graded by meaning."""

    url: Annotated[str, Meta(pattern=r"^(https?://[^@?$\s]+|\$\{\w+\})$")]
    """It stands in locks and reports, so one with a password or a query is given as `${NAME}`."""
    model: str
    rubric: str = ""
    """What a right answer must do, besides agreeing with the reference."""
    rubric_file: str | None = None
    """Its contents become `rubric` when the settings are read, so that a seal freezes them."""
    api_key_env: str | None = None


Likelihood = Annotated[float, Meta(gt=0, lt=1)]


class Grading(Struct, frozen=True):
    """The settings that turn a response into a grade. Each is a top-level key of suite.toml."""

    top_k: Positive = 5
    citation_pattern: str = r"\[([^\[\]\n]{1,200})\](?!\()"
    """A citation marker. Its first group holds the ids, separated by commas."""
    phrases: Phrases = Phrases()
    tolerance: Mark = 1e-9
    """How far a number in `values` may be from the expected one, unless its question says."""
    relative_tolerance: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    """The same, as a share of the expected number. The wider of the two holds."""
    entailment_model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    meaning_threshold: Likelihood = 0.2
    """How sure that model must be that an answer says what the reference says."""
    citation_support: bool = False
    """Whether to measure `citations_supported` even when no criterion names it."""
    support_threshold: Likelihood = 0.1
    judge: Judge | None = None
    outcome_model: bool = True
    """Whether a model reads the outcome of a reply that the rules leave in doubt. Otherwise that is an answer."""


class Rules(Struct, frozen=True):
    """The criteria and settings of one set."""

    criteria: dict[str, Criterion] = {}
    grading: Grading = Grading()
    passes: int = 1
    max_looks: int = 5

    @property
    def measures_support(self) -> bool:
        """`citations_supported` takes a model, so it is measured only on request."""
        return self.grading.citation_support or any(c.measure == "citations_supported" for c in self.criteria.values())
