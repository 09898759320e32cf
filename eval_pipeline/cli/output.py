"""What a command prints. Stdout holds the result and nothing else."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TextIO

import msgspec

from eval_pipeline.model.errors import PipelineError
from eval_pipeline.report.inert import json_text, printable

_results: list[TextIO] = []


@contextmanager
def reserved_stdout() -> Iterator[None]:
    """Keep stdout for `show`. Whatever an assistant, a library or a child process prints goes to stderr."""
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as result:
        _results.append(result)
        os.dup2(2, 1)
        try:
            with redirect_stdout(sys.stderr):
                yield
        finally:
            os.dup2(_results.pop().fileno(), 1)


def show(args: Namespace, result: object, text: str) -> None:
    """Print a command's result: as JSON with `--json`, otherwise as the text."""
    print(json_text(msgspec.json.encode(result)) if args.json else printable(text), file=_results[-1], flush=True)


def say(args: Namespace, text: str) -> None:
    """Print text that comes before the result: on stderr with `--json`, otherwise on stdout."""
    print(printable(text), file=sys.stderr if args.json else _results[-1], flush=True)


def show_error(args: Namespace, error: PipelineError) -> int:
    print(printable(f"eval-pipeline: {error}"), file=sys.stderr)
    if args.json:
        show(args, {"format": 1, "error": str(error), "exit": error.exit_code}, "")
    return error.exit_code
