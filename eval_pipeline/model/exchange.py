"""What goes to an assistant and what comes back."""

from typing import Any, Literal, Protocol

from msgspec import Struct

from eval_pipeline.model.question import Outcome

Fault = Literal["unreachable", "busy", "slow", "cut", "unasked", "revised"]
"""The failures that decide what happens next.

`unreachable` and `busy` are safe to retry. A `slow` or `cut` call was under way, and may have been paid for.
`unasked` stands for a question that a stopped run never sent, and `revised` for a deployment during a run.
"""


class Request(Struct, frozen=True):
    """All that an assistant is told: no id, key or reference."""

    question: str
    tenant: str | None
    member: str | None
    role: str
    as_of: str


class Passage(Struct, frozen=True, omit_defaults=True):
    """A retrieved passage. Its place in the response is its rank."""

    id: str
    doc_id: str | None = None
    version: str | None = None
    section: str | None = None
    tenant: str | None = None
    text: str = ""


class Claim(Struct, frozen=True, omit_defaults=True):
    """A statement, and the ids of the passages that it cites."""

    text: str = ""
    citations: tuple[str, ...] = ()


class Response(Struct, frozen=True, omit_defaults=True, gc=False):
    """One reply, or one failed call. None always means "not reported"."""

    answer: str = ""
    outcome: Outcome | None = None
    claims: tuple[Claim, ...] = ()
    passages: tuple[Passage, ...] | None = None
    values: dict[str, Any] = {}
    tokens_in: int | None = None
    tokens_out: int | None = None
    cost_usd: float | None = None
    latency_ms: float | None = None
    error: str | None = None
    """Why the call failed. It may echo the question, so it is as protected as the question is."""
    fault: Fault | None = None
    first_token_ms: float | None = None
    over_cap: bool | None = None
    """Whether a cap on time or money was passed. The pipeline works it out, for live calls only."""

    @property
    def text(self) -> str:
        """The answer plus its claims."""
        return "\n".join([self.answer, *(claim.text for claim in self.claims)]) if self.claims else self.answer

    @property
    def unfinished(self) -> bool:
        """Whether the call failed while the assistant was at work on it."""
        return self.fault in ("slow", "cut")


class CallFailed(Exception):
    """A call that got no usable reply. Its text is as protected as the question is."""

    def __init__(self, problem: str, fault: Fault | None = None, retry_after_s: float | None = None) -> None:
        super().__init__(problem)
        self.fault, self.retry_after_s = fault, retry_after_s
        self.reported = Response()
        """What the reply said all the same, such as its cost."""


Slot = tuple[str, int]
"""The place of a response in a run: the question's id, and the pass, from 1."""


class Assistant(Protocol):
    """A live version. Every call of one `async with` block runs in one event loop."""

    concurrency: int

    async def __aenter__(self) -> object:
        """Get ready, so that the first answer's time is not the time of loading a model."""

    async def __aexit__(self, *exc_info: object) -> None: ...

    async def ask(self, request: Request) -> Response:
        """Ask once. A failed call may raise."""
