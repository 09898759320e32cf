"""What one launch may spend on a version: its rate, its time and its money."""

import asyncio
import time

from msgspec.structs import replace

from eval_pipeline.model.exchange import Response
from eval_pipeline.model.versions import LiveVersion


class Budget:
    """Questions, probes and the question before a look all draw on it."""

    def __init__(self, version: LiveVersion) -> None:
        self.version = version
        self.spent_usd = 0.0
        self._started: float | None = None
        self._next_turn = self._paused_until = 0.0
        self._answers = self._priced = 0
        self._answers_s = self._answers_usd = 0.0

    async def turn(self) -> None:
        """Wait until the rate limit, and any pause that the server asked for, allow a call."""
        while (now := time.monotonic()) < (free := max(self._next_turn, self._paused_until)) and not self.reached():
            await asyncio.sleep(min(free - now, 1))
        self._started = self._started or now
        if self.version.max_per_minute:
            self._next_turn = now + 60 / self.version.max_per_minute

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def charge(self, response: Response, earlier_usd: float) -> Response:
        """Price a call and count it. `earlier_usd` is what the question's failed attempts have cost."""
        version, cost, seconds = self.version, response.cost_usd, (response.latency_ms or 0) / 1000
        if cost is None and version.prices:
            cost = version.prices.cost(response.tokens_in, response.tokens_out)
        if response.error is None:
            self._answers, self._answers_s = self._answers + 1, self._answers_s + seconds
            if cost is not None:
                self._priced, self._answers_usd = self._priced + 1, self._answers_usd + cost
        self.spent_usd += self._usual_usd if cost is None and response.unfinished else cost or 0
        over: bool | None = (
            seconds >= version.timeout_s
            or _over(earlier_usd + (cost or 0), version.max_question_usd)
            or _over(self.spent_usd, version.max_run_usd)
        )
        if not over and cost is None and self._caps_money and (response.error is None or response.unfinished):
            over = None
        return replace(response, cost_usd=cost, over_cap=over)

    def reached(self) -> str | None:
        """The cap that allows no more calls, in words."""
        version = self.version
        if version.max_run_usd and not _over(version.max_run_usd, self.spent_usd):
            return f"max_run_usd = {version.max_run_usd:g}"
        if version.max_run_s and self._elapsed_s >= version.max_run_s:
            return f"max_run_s = {version.max_run_s:g}"
        return None

    def has_room(self, under_way: int) -> bool:
        """Whether the calls under way leave money for another. Until one has shown a cost, they go one at a time."""
        cap = self.version.max_run_usd
        return not cap or (self._answers > 0 and _over(cap, self.spent_usd + under_way * self._usual_usd))

    def shortfall(self, calls: int) -> str | None:
        """Why a cap would stop so many more calls, going by those made so far."""
        version = self.version
        if self._caps_money and self._answers and not self._priced:
            return "a cap on money is set, but the version reports no cost. Give it prices, or remove the cap"
        if _over(needed := self.spent_usd + calls * self._usual_usd, version.max_run_usd):
            return (
                f"{calls} calls would bring the run to about ${needed:.4g}, and max_run_usd = {version.max_run_usd:g}"
            )
        at_the_rate = (calls - 1) * 60 / version.max_per_minute if version.max_per_minute else 0
        at_the_pace = calls / version.concurrency * self._answers_s / max(self._answers, 1)
        if _over(needed := self._elapsed_s + max(at_the_rate, at_the_pace), version.max_run_s):
            return f"{calls} calls would bring the run to about {needed:.1f} s, and max_run_s = {version.max_run_s:g}"
        return None

    @property
    def _caps_money(self) -> bool:
        return bool(self.version.max_question_usd or self.version.max_run_usd)

    @property
    def _usual_usd(self) -> float:
        return self._answers_usd / max(self._priced, 1)

    @property
    def _elapsed_s(self) -> float:
        return time.monotonic() - self._started if self._started else 0


def _over(amount: float, cap: float | None) -> bool:
    """Ten calls at $0.001 are not over a cap of $0.01, whatever binary fractions make of them."""
    return cap is not None and amount > cap * (1 + 1e-9)
