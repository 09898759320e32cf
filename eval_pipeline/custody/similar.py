"""Texts that are nearly the same, in their wording or in their meaning."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice, product

import numpy as np

from eval_pipeline.clients.models import Vectors
from eval_pipeline.custody.copies import copy_groups
from eval_pipeline.model.text import words

Embed = Callable[[Sequence[str]], Vectors]

PARAPHRASE_COSINE = 0.89
"""Chosen for all-MiniLM-L6-v2 by benchmarks/leakage_quality.py."""

_BEST = 3
_NEAREST = 20
_COSINES_AT_ONCE = 1 << 22
_ASKS_FOR = re.compile(
    r"\b(?:(?P<time>^when|(?:what|which) (?:year|date|day|time|century|decade|month)s?|how long ago)"
    r"|(?P<amount>how (?:many|much|old|far|large|big))|(?P<person>^who|whom|whose|who$)|(?P<place>^where)"
    r"|(?P<reason>^why))\b"
)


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
    texts: Sequence[str], others: Sequence[str], embed: Embed, least: float = PARAPHRASE_COSINE
) -> list[tuple[int, int, float]]:
    """For each text, up to three others that seem to mean the same: (index in texts, index in others, cosine)."""
    if not texts or not others:
        return []
    theirs = embed(others)
    step = max(1, min(4096, _COSINES_AT_ONCE // len(others)))
    found = []
    for start in range(0, len(texts), step):
        for place, cosines in enumerate(embed(texts[start : start + step]) @ theirs.T, start):
            close = np.flatnonzero(cosines >= least)
            nearest = close[np.argsort(-cosines[close], kind="stable")[:_NEAREST]].tolist()
            best = islice((other for other in nearest if not _ask_apart(texts[place], others[other])), _BEST)
            found += [(place, other, min(1.0, float(cosines[other]))) for other in best]
    return found


def _ask_apart(one: str, other: str) -> bool:
    """What an embedding hardly sees: that the numbers differ, or that one asks who and the other when."""
    (our_kind, our_numbers), (their_kind, their_numbers) = _asked(one), _asked(other)
    if our_kind and their_kind and our_kind != their_kind:
        return True
    return not (our_numbers <= their_numbers or their_numbers <= our_numbers)


@lru_cache(maxsize=1 << 14)
def _asked(text: str) -> tuple[str | None, frozenset[str]]:
    found = words(text)
    kind = _ASKS_FOR.search(" ".join(found))
    return kind.lastgroup if kind else None, frozenset(word for word in found if word[-1].isdigit())
