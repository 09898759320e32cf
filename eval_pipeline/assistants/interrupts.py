"""Ctrl-C, taken at a point where nothing that has arrived can be lost."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def deferred_interrupt(stop: Callable[[], object]) -> Iterator[None]:
    """Ctrl-C calls `stop` in the event loop, and is passed on when the block has ended. A second one does not wait.

    Dagster's own handler raises wherever the main thread happens to be, which may be the middle of a commit.
    """
    previous = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(previous):
        yield
        return
    loop = asyncio.get_running_loop()
    received: list[int] = []

    def handle(number: int, frame: object) -> None:
        if received:
            raise KeyboardInterrupt
        received.append(number)
        loop.call_soon_threadsafe(stop)

    # Dagster also takes SIGTERM, which is how a run is cancelled from its UI.
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    taken = {number: handler for number, handler in handlers.items() if callable(handler)}
    for number in taken:
        signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in taken.items():
            signal.signal(number, handler)
    if received:
        taken[signal.Signals(received[0])](received[0], None)
        raise asyncio.CancelledError  # the handler may only have noted it
