"""Asking a live assistant many questions, and keeping each response as it arrives."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from eval_pipeline.assistants.budget import Budget
from eval_pipeline.assistants.interrupts import deferred_interrupt
from eval_pipeline.model.exchange import Assistant, CallFailed, Request, Response
from eval_pipeline.model.progress import progress

Key = TypeVar("Key")
Keep = Callable[[list[tuple[Key, Response]]], object]

FIRST_BACKOFF_S = 0.25
LONGEST_WAIT_S = 60

# An assistant is down when this many calls in a row have failed. A failure that is surer, or dearer, counts as more.
DOWN_AFTER = 12
_WEIGHTS = {"unreachable": 2, "slow": 2}
_CUT = Response(error="interrupted while the call was under way", fault="cut")


class Metered(NamedTuple):
    """An assistant, and the budget that its calls draw on."""

    assistant: Assistant
    budget: Budget


class Stop(NamedTuple):
    """Why some questions were not asked."""

    cap: str | None
    """The cap that was reached. With none, the assistant is down."""

    def stand_in(self) -> Response:
        """For a question that was not asked."""
        why = f"the run reached {self.cap}" if self.cap else "the assistant is down"
        return Response(error=f"not asked: {why}", fault="unasked", over_cap=bool(self.cap))


async def ask_once(assistant: Assistant, request: Request, timeout_s: float | None = None) -> Response:
    """One timed call. Whatever goes wrong comes back as a response with an error."""
    return (await _attempt(assistant, request, timeout_s))[0]


async def _attempt(assistant: Assistant, request: Request, timeout_s: float | None) -> tuple[Response, float | None]:
    """Also returns how long the server asked to be left alone."""
    start, wait_s, limit = time.perf_counter(), None, asyncio.timeout(timeout_s)
    try:
        async with limit:
            response = await assistant.ask(request)
    except CallFailed as failure:
        response = replace(failure.reported, error=_storable(str(failure)), fault=failure.fault)
        wait_s = failure.retry_after_s
    except (Exception, SystemExit) as error:
        response = Response(error=_storable(f"{type(error).__name__}: {error}"))
    except asyncio.CancelledError:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        response = Response(error="the assistant cancelled its own call")
    taken_s = time.perf_counter() - start
    if timeout_s and limit.expired() and response.error is not None:
        response = Response(error=f"no reply within timeout_s = {timeout_s:g}", fault="slow")
        taken_s = max(taken_s, timeout_s)
    return replace(response, latency_ms=1000 * taken_s), wait_s


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


class _Keeper(Generic[Key]):
    """Commits in groups: what arrives during one commit goes into the next. No cancellation reaches a commit."""

    def __init__(self, keep: Keep[Key]) -> None:
        self._keep = keep
        self._waiting: list[tuple[Key, Response]] = []
        self._next: asyncio.Task[None] | None = None
        self._last: asyncio.Task[None] | None = None

    def add(self, key: Key, response: Response) -> asyncio.Future[None]:
        """The result is done when the response is committed."""
        self._waiting.append((key, response))
        if self._next is None:
            self._next = self._last = asyncio.create_task(self._commit(after=self._last))
        committed = asyncio.shield(self._next)
        committed.add_done_callback(lambda done: done.cancelled() or done.exception())  # `drain` reports a failure
        return committed

    async def drain(self) -> None:
        if self._last:
            await asyncio.shield(self._last)

    async def _commit(self, after: asyncio.Task[None] | None) -> None:
        if after:
            await after
        batch, self._waiting, self._next = self._waiting, [], None
        await asyncio.to_thread(self._keep, batch)


class _Session(Generic[Key]):
    """One list of questions on its way through an open assistant."""

    def __init__(self, metered: Metered, requests: Mapping[Key, Request], keep: Keep[Key]) -> None:
        self._assistant, self._budget = metered
        self.queue, self.keeper = deque(requests.items()), _Keeper(keep)
        self.stop: Stop | None = None
        self._under_way = self._answers = self._failures = 0
        self._first_in_line = asyncio.Lock()

    async def work(self, advance: Callable[[int], object], overlap: bool) -> None:
        earlier = None
        while await self._may_ask():
            self._under_way += 1
            try:
                commit = await self._ask(*self.queue.popleft())
            finally:
                self._under_way -= 1
            if awaited := earlier if overlap else commit:
                await awaited
            earlier = commit
            advance(1)

    async def _may_ask(self) -> bool:
        """In doubt about the assistant, the calls under way decide."""
        while self.queue and not self.stop:
            if self._failures < DOWN_AFTER:
                return True
            if self._under_way:
                await asyncio.sleep(0.01)
            else:
                self.stop = Stop(None)
        return False

    async def _has_turn(self, is_retry: bool) -> bool:
        async with self._first_in_line:
            if self.stop or (self._failures >= DOWN_AFTER and not is_retry):
                return False
            if cap := await self._budget.turn():
                self.stop = Stop(cap)
        return not cap

    async def _ask(self, key: Key, request: Request) -> asyncio.Future[None] | None:
        """Returns the commit of the response, if there is one. Failed attempts are committed by then."""
        budget, answers_before = self._budget, self._answers
        spent_usd, weight = 0.0, 0
        for retry in range(budget.version.retries + 1):
            if not await self._has_turn(retry > 0):
                self.queue.append((key, request))
                return None
            try:
                response, wait_s = await _attempt(self._assistant, request, budget.version.timeout_s)
            except asyncio.CancelledError:
                self.keeper.add(key, _CUT)
                budget.charge(_CUT, spent_usd)
                raise
            response = budget.charge(response, spent_usd)
            if response.error is None:
                self._answers, self._failures = self._answers + 1, 0
                return self.keeper.add(key, response)
            await self.keeper.add(key, response)
            spent_usd, weight = spent_usd + (response.cost_usd or 0), weight + _WEIGHTS.get(response.fault or "", 1)
            hopeless = response.over_cap or (wait_s or 0) > LONGEST_WAIT_S or self._failures >= DOWN_AFTER
            if response.fault not in ("unreachable", "busy") or hopeless:
                break
            if wait_s is not None:
                budget.pause(wait_s)
            elif retry < budget.version.retries:
                await asyncio.sleep(min(FIRST_BACKOFF_S * 2**retry * random.uniform(1, 1.5), LONGEST_WAIT_S))
        if self._answers == answers_before:
            self._count_failure(weight)
        return None

    def _count_failure(self, weight: int) -> None:
        before, self._failures = self._failures, self._failures + weight
        if before < DOWN_AFTER / 2 <= self._failures:
            # Neighbours in a file are often alike, and may all meet one bug. Questions from elsewhere tell.
            self.queue = deque(random.Random(0).sample(list(self.queue), len(self.queue)))


async def ask_all(
    metered: Metered,
    requests: Mapping[Key, Request],
    keep: Keep[Key],
    advance: Callable[[int], object],
    *,
    overlap: bool = False,
    at_most: int | None = None,
) -> tuple[Stop | None, list[Key]]:
    """Ask an open assistant. `keep` gets every attempt, and a worker goes on only when its last one is kept.

    With `overlap`, a worker's next call runs during that commit, so a crash can cost it two calls and not one.
    `at_most` lowers the number of calls at once. Returns why it stopped early, if it did, and what it left unasked.
    """
    session = _Session(metered, requests, keep)
    count = min(metered.assistant.concurrency, len(requests), at_most or len(requests))
    workers = [asyncio.create_task(session.work(advance, overlap and count > 1)) for _ in range(count)]

    def cancel() -> None:
        for worker in workers:
            worker.cancel()

    with deferred_interrupt(cancel):
        try:
            if workers:
                await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
        finally:
            cancel()
            endings = await asyncio.gather(*workers, return_exceptions=True)
            await session.keeper.drain()
    for ending in filter(None, endings):
        raise ending
    return session.stop, [key for key, _ in session.queue]


def ask_now(metered: Metered, requests: Mapping[Key, Request], what: str) -> dict[Key, Response]:
    """Open an assistant, ask, and return each request's last attempt without storing it."""
    responses: dict[Key, Response] = {}

    async def session() -> None:
        async with metered.assistant:
            with progress(what, len(requests)) as advance:
                stop, unasked = await ask_all(metered, requests, responses.update, advance)
        if stop:
            responses.update(dict.fromkeys(unasked, stop.stand_in()))

    if requests:
        asyncio.run(session())
    return responses
