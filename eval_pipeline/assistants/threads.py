"""Threads for a team's own code, which may hang. None of them keeps the process from ending."""

import asyncio
import ctypes
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

_Job = tuple[Future[Any], Callable[[], Any]]


class _Abandoned(SystemExit):
    """Raised in a call that nobody waits for, so that it neither spends nor prints a question later."""


def _abandon(thread: threading.Thread) -> None:
    """It takes effect when the thread next runs Python code."""
    if thread.ident and thread.is_alive():
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(_Abandoned))


class Threads(ThreadPoolExecutor):
    """Calls made one at a time share one thread. Cancelling a call gives up its thread.

    The standard pool joins its threads at exit. This is its subclass only because an event loop accepts no other.
    """

    def __init__(self) -> None:
        super().__init__()
        self._idle: list[tuple[threading.Thread, SimpleQueue[_Job | None]]] = []
        self._inboxes: list[SimpleQueue[_Job | None]] = []

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self._idle:
            thread, inbox = self._idle.pop()
        else:
            self._inboxes.append(inbox := SimpleQueue())
            thread = threading.Thread(target=self._serve, args=[inbox], daemon=True)
            thread.start()

        def settle(done: Future[Any]) -> None:
            if done.cancelled():
                _abandon(thread)
            else:
                self._idle.append((thread, inbox))

        future: Future[Any] = Future()
        future.add_done_callback(settle)
        inbox.put((future, lambda: function(*args, **kwargs)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for inbox in self._inboxes:
            inbox.put(None)

    @staticmethod
    def _serve(inbox: SimpleQueue[_Job | None]) -> None:
        with suppress(_Abandoned, InvalidStateError):
            while job := inbox.get():
                future, call = job
                try:
                    result = call()
                except BaseException as error:
                    future.set_exception(_ordinary(error))
                else:
                    future.set_result(result)


class OwnCode:
    """Runs plain and async functions. The latter get a loop of their own, so one that blocks stops no time-out."""

    def __init__(self) -> None:
        self._threads = Threads()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._abandoned = False

    async def call(self, function: Callable[..., Any], *args: Any) -> Any:
        result = await asyncio.wrap_future(self._threads.submit(function, *args))
        if not isinstance(result, Awaitable):
            return result
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            self._thread = threading.Thread(target=self._serve, args=[self._loop], daemon=True)
            self._thread.start()
        try:
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(result), self._loop))
        except asyncio.CancelledError:
            self._abandoned = True
            raise

    def close(self) -> None:
        self._threads.shutdown()
        if self._loop is not None:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join(0.5)
            if self._abandoned:
                _abandon(self._thread)

    @staticmethod
    def _serve(loop: asyncio.AbstractEventLoop) -> None:
        loop.set_default_executor(Threads())
        loop.set_exception_handler(lambda loop, context: None)  # it would log a question after a look has ended
        with suppress(_Abandoned), asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.get_loop().run_forever()


async def _awaited(result: Awaitable[Any]) -> Any:
    try:
        return await result
    except (SystemExit, KeyboardInterrupt) as error:
        raise _ordinary(error) from None


def _ordinary(error: BaseException) -> Exception:
    """Exits and StopIteration cannot cross into an event loop."""
    return error if isinstance(error, Exception) and not isinstance(error, StopIteration) else RuntimeError(repr(error))
