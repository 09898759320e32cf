"""A progress bar for long work, on a terminal only."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(what: str, total: int) -> Iterator[Callable[[int], object]]:
    """Yields a function that moves the bar on. The bar stays visible while an assistant's output is silenced."""
    if not os.isatty(2):
        yield lambda steps: None
        return
    from tqdm import tqdm

    with (
        os.fdopen(os.dup(2), "w") as terminal,
        tqdm(desc=what, total=total, file=terminal, delay=1, leave=False) as bar,
    ):
        yield bar.update
