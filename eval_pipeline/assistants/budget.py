"""What one launch may spend on a version: its rate, its time and its money."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from eval_pipeline.model.exchange import Response
from eval_pipeline.model.tally import SharedTally, Tally
from eval_pipeline.model.versions import LiveVersion

FRESH_S = 0.1
"""With no limit to count calls against, workers share only pauses, and read those this often."""
GRACE_S = 10
"""A call that is not charged this long after its time-out has died with its worker."""


class Budget:
    """Questions, probes and the question before a look all draw on it."""

    def __init__(self, version: LiveVersion, shared: SharedTally | None = None) -> None:
        self.version, self._shared = version, shared
        self._now = shared.now if shared else time.monotonic
        self._tally, self._read_at = Tally(), -math.inf
        self._own_calls: deque[float] = deque()
        self._caps_money = bool(version.max_question_usd or version.max_run_usd)
        self._counts_calls = self._caps_money or bool(version.max_per_minute or version.max_run_s)

    async def turn(self) -> str | None:
        """Wait until the rate limit, the money and any pause that the server asked for allow a call.

        Returns the cap that allows no more, in words. Otherwise the call is under way until it is charged.
        """
        version = self.version
        while True:
            with self._held(self._counts_calls or self._now() > self._read_at + FRESH_S) as tally:
                now = self._now()
                if cap := self._reached(tally):
                    return cap
                wait_s = max(tally.next_turn, tally.paused_until) - now
                if wait_s <= 0 and self._has_room(tally):
                    tally.started = tally.started or now
                    if version.max_per_minute:
                        tally.next_turn = now + 60 / version.max_per_minute
                    if version.max_run_usd:
                        self._own_calls.append(now + version.timeout_s + GRACE_S)
                        tally.under_way.append(self._own_calls[-1])
                    return None
            await asyncio.sleep(min(wait_s, 1) if wait_s > 0 else 0.01)

    def pause(self, seconds: float) -> None:
        with self._held() as tally:
            tally.paused_until = max(tally.paused_until, self._now() + seconds)

    def resume(self, run_id: str, spent_usd: float) -> None:
        """Count what a run had cost before this launch, once."""
        with self._held() as tally:
            if run_id not in tally.resumed:
                tally.resumed.append(run_id)
                tally.spent_usd += spent_usd

    def charge(self, response: Response, earlier_usd: float) -> Response:
        """Price a call and count it. `earlier_usd` is what the question's failed attempts have cost."""
        version, cost, seconds = self.version, response.cost_usd, (response.latency_ms or 0) / 1000
        if cost is None and version.prices:
            cost = version.prices.cost(response.tokens_in, response.tokens_out)
        with self._held(self._counts_calls) as tally:
            with suppress(IndexError, ValueError):
                tally.under_way.remove(self._own_calls.popleft())
            if response.error is None:
                tally.answers, tally.answers_s = tally.answers + 1, tally.answers_s + seconds
                if cost is not None:
                    tally.priced, tally.answers_usd = tally.priced + 1, tally.answers_usd + cost
            tally.spent_usd += tally.usual_usd if cost is None and response.unfinished else cost or 0
        over: bool | None = (
            seconds >= version.timeout_s
            or _over(earlier_usd + (cost or 0), version.max_question_usd)
            or _over(tally.spent_usd, version.max_run_usd)
        )
        if not over and cost is None and self._caps_money and (response.error is None or response.unfinished):
            over = None
        return replace(response, cost_usd=cost, over_cap=over)

    def shortfall(self, calls: int) -> str | None:
        """Why a cap would stop so many more calls, going by those made so far."""
        version = self.version
        with self._held() as tally:
            elapsed_s = self._elapsed_s(tally)
        if self._caps_money and tally.answers and not tally.priced:
            return "a cap on money is set, but the version reports no cost. Give it prices, or remove the cap"
        if _over(needed := tally.spent_usd + calls * tally.usual_usd, version.max_run_usd):
            return (
                f"{calls} calls would bring the run to about ${needed:.4g}, and max_run_usd = {version.max_run_usd:g}"
            )
        at_the_rate = (calls - 1) * 60 / version.max_per_minute if version.max_per_minute else 0
        at_the_pace = calls / version.concurrency * tally.answers_s / max(tally.answers, 1)
        if _over(needed := elapsed_s + max(at_the_rate, at_the_pace), version.max_run_s):
            return f"{calls} calls would bring the run to about {needed:.1f} s, and max_run_s = {version.max_run_s:g}"
        return None

    @contextmanager
    def _held(self, fresh: bool = True) -> Iterator[Tally]:
        if self._shared and fresh:
            with self._shared.held() as self._tally:
                self._read_at = self._now()
                yield self._tally
        else:
            yield self._tally

    def _reached(self, tally: Tally) -> str | None:
        version = self.version
        while tally.under_way and tally.under_way[0] < self._now():  # it may have been paid for
            tally.under_way.pop(0)
            tally.spent_usd += tally.usual_usd
        if version.max_run_usd and not _over(version.max_run_usd, tally.spent_usd):
            return f"max_run_usd = {version.max_run_usd:g}"
        if version.max_run_s and self._elapsed_s(tally) >= version.max_run_s:
            return f"max_run_s = {version.max_run_s:g}"
        return None

    def _has_room(self, tally: Tally) -> bool:
        """Whether the calls under way leave money for another. Until one has shown a cost, they go one at a time."""
        cap, expected = self.version.max_run_usd, tally.spent_usd + len(tally.under_way) * tally.usual_usd
        return not cap or not tally.under_way or (tally.answers > 0 and _over(cap, expected))

    def _elapsed_s(self, tally: Tally) -> float:
        return self._now() - tally.started if tally.started else 0


def _over(amount: float, cap: float | None) -> bool:
    """Ten calls at $0.001 are not over a cap of $0.01, whatever binary fractions make of them."""
    return cap is not None and amount > cap * (1 + 1e-9)
