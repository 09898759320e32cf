"""The search for copies and near copies. An index of words rules out nearly every pair, and `slips` judges the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product

import numpy as np

from eval_pipeline.custody.clauses import has_digit
from eval_pipeline.custody.slips import FILLERS, allowance, flat, joined, mistyped, similarity
from eval_pipeline.custody.trimming import Core, cores
from eval_pipeline.model.text import normalised

Setting = tuple[object, object]
"""Who asks and when: a tenant and a date, each of which may be None."""

_CACHE_BITS = 1 << 29


def copy_groups(texts: Sequence[str], others: Sequence[str]) -> Iterator[tuple[list[int], list[int], float]]:
    """Places in `texts`, places in `others` that copy each of them, and how closely. A pair may come twice.

    A text that repeats a thousand times on each side is one group, and not a million pairs.
    """
    our_forms, our_cores = _places(texts)
    their_forms, their_cores = (our_forms, our_cores) if others is texts else _places(others)
    yield from ((places, their_forms[form], 1.0) for form, places in our_forms.items() if form in their_forms)
    index = _Index(list(their_cores))
    for core, places in our_cores.items():
        for candidate in index.candidates(core):
            if (score := 1.0 if core == candidate else similarity(core, candidate)) is not None:
                yield places, their_cores[candidate], score * (0.9 if any(core.cut + candidate.cut) else 1)


def same_setting(
    ours: list[int], theirs: list[int], our_settings: Sequence[Setting], their_settings: Sequence[Setting]
) -> Iterator[tuple[list[int], list[int]]]:
    """A group of copies, cut so that no pair in a part differs in tenant or date. What is not given cannot differ."""
    for (one, our_part), (other, their_part) in product(_by(our_settings, ours), _by(their_settings, theirs)):
        if all(first is None or second is None or first == second for first, second in zip(one, other, strict=True)):
            yield our_part, their_part


def _by(settings: Sequence[Setting], places: list[int]) -> Iterable[tuple[Setting, list[int]]]:
    parts = defaultdict(list)
    for place in places:
        parts[settings[place]].append(place)
    return parts.items()


def _places(texts: Sequence[str]) -> tuple[dict[str, list[int]], dict[Core, list[int]]]:
    by_form, by_core = defaultdict(list), defaultdict(list)
    for place, text in enumerate(texts):
        if text.strip():
            by_form[normalised(text)].append(place)
            for core in cores(text):
                by_core[core].append(place)
    return by_form, by_core


def _shortened(word: str) -> set[str]:
    """A word, and the word less each letter. Two words that are one slip apart share one of these."""
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word) if len(word) <= 40 else 0))}


class _Index:
    """Cores by their words. A set of cores is the bits of an int, so a template's common words cost little."""

    def __init__(self, entries: list[Core]) -> None:
        self._entries = entries
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._spellings: dict[str, list[str]] = defaultdict(list)
        ordinary: set[str] = set()
        for number, core in enumerate(entries):
            text = flat(core)
            ordinary.update(word for word in text if word not in core.codes)
            for word in {*text, *(joined(*pair) for pair in pairwise(text))}:
                self._holders[word].append(number)
        for word in ordinary:
            for form in _shortened(word):
                self._spellings[form].append(word)
        self._sizes = np.array([len(flat(core)) for core in entries], dtype=int)
        self._cuts = np.array([core.cut for core in entries], dtype=bool).reshape(-1, 2)
        cached = lru_cache(maxsize=min(1 << 16, _CACHE_BITS // (len(entries) + 1)))
        self._exact, self._near, self._sized = cached(self._holding), cached(self._resembling), cached(self._fitting)

    def candidates(self, core: Core) -> Iterator[Core]:
        """The entries of about the same length that hold each of a core's words, in some spelling."""
        text = flat(core)
        found = self._sized(len(text), core.cut)
        for at, word in enumerate(text):
            if word in FILLERS:
                continue
            holders = self._exact(word) if word in core.codes else self._near(word)
            for pair in pairwise(text[max(0, at - 1) : at + 2]):
                if (both := joined(*pair)) in self._holders and found & holders != found:
                    holders |= self._exact(both)
            if not (found := found & holders):
                return
            if self._entries[found.bit_length() - 1] == core and found.bit_count() == 1:
                break  # a bank is searched for its own texts, and none of the other words would rule one out
        while found:
            last = found.bit_length() - 1
            found ^= 1 << last
            yield self._entries[last]

    def _fitting(self, size: int, cut: tuple[bool, bool]) -> int:
        sizes = range(self._sizes.max(initial=0) + 1)
        close = np.array([abs(other - size) <= allowance(max(size, other)) for other in sizes])[self._sizes]
        return self._bits(np.flatnonzero(close & ~(self._cuts & cut).any(axis=1)))

    def _holding(self, word: str) -> int:
        return self._bits(self._holders[word]) if word in self._holders else 0

    def _resembling(self, word: str) -> int:
        found = self._exact(word)
        if not has_digit(word):
            for other in {other for form in _shortened(word) for other in self._spellings.get(form, ())}:
                if mistyped(word, other):
                    found |= self._exact(other)
        return found

    def _bits(self, numbers: Iterable[int]) -> int:
        flags = np.zeros(len(self._entries), dtype=bool)
        flags[np.asarray(numbers)] = True
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
