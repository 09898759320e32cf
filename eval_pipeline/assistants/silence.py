"""Keeps an assistant's own prints and logs, which may echo a protected question, off every screen and log."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path


@contextmanager
def silenced() -> Iterator[None]:
    streams = [sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__]

    def flush() -> None:
        for stream in filter(None, streams):
            stream.flush()

    with ExitStack() as undo:
        nowhere = undo.enter_context(Path(os.devnull).open("w", errors="ignore"))
        flush()
        for descriptor in (1, 2):
            saved = os.dup(descriptor)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, descriptor)
            os.dup2(nowhere.fileno(), descriptor)
        undo.callback(flush)
        undo.callback(logging.disable, logging.root.manager.disable)
        logging.disable(sys.maxsize)
        undo.enter_context(redirect_stdout(nowhere))
        undo.enter_context(redirect_stderr(nowhere))
        yield
