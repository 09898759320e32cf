"""What a launch has used of a version's limits."""

from contextlib import AbstractContextManager
from typing import Protocol

from msgspec import Struct


class Tally(Struct):
    """Times are in seconds, on one clock for all who share the tally."""

    spent_usd: float = 0
    started: float | None = None
    next_turn: float = 0
    paused_until: float = 0
    answers: int = 0
    priced: int = 0
    answers_s: float = 0
    answers_usd: float = 0
    under_way: list[float] = []
    """Under a cap on the run's money: for each call that is not yet charged, when it must have ended."""
    resumed: list[str] = []
    """The runs whose earlier cost is in `spent_usd`."""

    @property
    def usual_usd(self) -> float:
        return self.answers_usd / max(self.priced, 1)


class SharedTally(Protocol):
    """A tally that several processes keep."""

    def now(self) -> float: ...

    def held(self) -> AbstractContextManager[Tally]:
        """The tally, which nobody else can change until the block ends. Changes are kept."""
