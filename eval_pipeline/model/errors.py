"""The failures that a user can act on. Each carries its exit code, and none may quote protected text."""

import difflib
from collections.abc import Iterable
from pathlib import Path


class PipelineError(Exception):
    """A failure that is shown as a message, with no traceback."""

    exit_code: int


class Leaked(PipelineError):
    """A probe leaked, so the look was not taken."""

    exit_code = 1


class BadInput(PipelineError):
    """A file or an argument is wrong, and nothing was changed."""

    exit_code = 2

    def __init__(self, problem: str, file: Path | None = None, line: int | None = None) -> None:
        place = f"{file}, line {line}: " if file and line else f"{file}: " if file else ""
        super().__init__(place + problem)


class CannotMeasure(PipelineError):
    """Something needed is down, unfinished or held elsewhere."""

    exit_code = 3


class Refused(PipelineError):
    """Custody forbids it."""

    exit_code = 4


def suggest(given: object, choices: Iterable[str]) -> str:
    """The mend for a mistyped name: the nearest right one, and all of them."""
    known = list(choices)
    nearest = difflib.get_close_matches(str(given).lower(), known, n=1, cutoff=0.5)
    return (f'Did you mean "{nearest[0]}"? ' if nearest else "") + f"Choose from: {', '.join(known) or '(none)'}."


def some(names: Iterable[str], most: int = 8) -> str:
    """A list of ids that stays short in a message."""
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")
