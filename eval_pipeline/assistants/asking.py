"""Asking a live assistant many questions, and keeping each response as it arrives."""

import asyncio
import time
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from msgspec.structs import replace

from eval_pipeline.model.exchange import Assistant, Request, Response
from eval_pipeline.model.progress import progress

Key = TypeVar("Key")


async def ask_once(assistant: Assistant, request: Request) -> Response:
    """One timed call. Whatever goes wrong comes back as a response with an error."""
    start = time.perf_counter()
    try:
        response = await assistant.ask(request)
    except (Exception, SystemExit) as error:
        response = Response(error=f"{type(error).__name__}: {error}".encode(errors="replace").decode())
    return replace(response, latency_ms=1000 * (time.perf_counter() - start))


class _Keeper(Generic[Key]):
    """Commits in groups: what arrives during one commit goes into the next."""

    def __init__(self, keep: Callable[[list[tuple[Key, Response]]], object]) -> None:
        self._keep = keep
        self._waiting: list[tuple[Key, Response]] = []
        self._turn = asyncio.Lock()

    async def commit(self, key: Key, response: Response) -> None:
        self._waiting.append((key, response))
        async with self._turn:
            batch, self._waiting = self._waiting, []
            if batch:
                await asyncio.to_thread(self._keep, batch)

    def flush(self) -> None:
        if self._waiting:
            self._keep(self._waiting)


async def ask_all(
    assistant: Assistant,
    requests: Mapping[Key, Request],
    keep: Callable[[list[tuple[Key, Response]]], object],
    advance: Callable[[int], object],
) -> None:
    """Ask an open assistant. A worker asks its next question only when its last response is kept."""
    queue, keeper = iter(requests.items()), _Keeper(keep)

    async def work() -> None:
        for key, request in queue:
            await keeper.commit(key, await ask_once(assistant, request))
            advance(1)

    workers = [asyncio.create_task(work()) for _ in range(min(assistant.concurrency, len(requests)))]
    try:
        await asyncio.gather(*workers)
    except asyncio.CancelledError:
        keeper.flush()
        raise
    finally:
        for worker in workers:
            worker.cancel()


def ask_now(assistant: Assistant, requests: Mapping[Key, Request], what: str) -> dict[Key, Response]:
    """Open an assistant, ask, and return the responses without storing them."""
    responses: dict[Key, Response] = {}

    async def session() -> None:
        async with assistant:
            with progress(what, len(requests)) as advance:
                await ask_all(assistant, requests, responses.update, advance)

    if requests:
        asyncio.run(session())
    return responses
