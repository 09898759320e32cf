"""An assistant on loopback that takes a fixed time over each answer."""

import asyncio
import multiprocessing
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from aiohttp import web

CALL_S = 0.05
AT_ONCE = 32


def _serve(listener: socket.socket, answer_to: Callable[[str], str]) -> None:
    async def answer(request: web.Request) -> web.Response:
        question = (await request.json())["question"]
        await asyncio.sleep(CALL_S)
        return web.json_response({"answer": answer_to(question), "cost_usd": 0.0001})

    app = web.Application()
    app.router.add_post("/ask", answer)
    web.run_app(app, sock=listener, print=None)


@contextmanager
def slow_service(answer_to: Callable[[str], str]) -> Iterator[str]:
    """Yields its URL. It has a process of its own."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.get_context("fork").Process(target=_serve, args=[listener, answer_to])
        server.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/ask"
        finally:
            server.kill()
