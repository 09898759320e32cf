"""Texts that are nearly the same, in their wording or in their meaning."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from eval_pipeline.clients.models import Vectors
from eval_pipeline.custody.copies import copy_groups

PARAPHRASE_COSINE = 0.85
_BEST = 3
_COSINES_AT_ONCE = 1 << 22


def near_copies(texts: Sequence[str], others: Sequence[str]) -> list[tuple[int, int, float]]:
    """Each (index in texts, index in others, similarity) that is one question typed twice, exact copies included.

    Typing errors, a greeting, a signature and the order of clauses do not count. A number, code or date does, and
    so does any other word. Whether two texts are near copies never depends on the other texts.
    """
    found: dict[tuple[int, int], float] = {}
    for ours, theirs, score in copy_groups(texts, others):
        for pair in product(ours, theirs):
            found[pair] = max(score, found.get(pair, 0))
    return [(*pair, score) for pair, score in sorted(found.items())]


def paraphrases(
    texts: Sequence[str], others: Sequence[str], embed: Callable[[Sequence[str]], Vectors]
) -> list[tuple[int, int, float]]:
    """For each text, up to three others that seem to mean the same: (index in texts, index in others, cosine)."""
    if not texts or not others:
        return []
    theirs = embed(others)
    step = max(1, _COSINES_AT_ONCE // len(others))
    found = []
    for start in range(0, len(texts), step):
        for place, cosines in enumerate(embed(texts[start : start + step]) @ theirs.T, start):
            close = np.flatnonzero(cosines >= PARAPHRASE_COSINE)
            best = close[np.argsort(-cosines[close], kind="stable")[:_BEST]]
            found += [(place, int(other), min(1.0, float(cosines[other]))) for other in best]
    return found
