"""Whether two cores are the same words, but for slips of the hand and the order of their clauses."""

from collections.abc import Iterator, Sequence
from itertools import chain

from rapidfuzz.distance import OSA

from eval_pipeline.custody.clauses import has_digit, vocabulary
from eval_pipeline.custody.trimming import Core

Words = tuple[str, ...]

FILLERS = vocabulary("a an the my i it is do to of that and but so also just please pls kindly")
"""Words whose absence leaves the question as it was."""

# Two words of one line are different words, and not a typing error.
_DISTINCT = (
    vocabulary("no not now nor none one never ever either neither can cant wont want on off in"),
    vocabulary("i ii iii iv v vi vii viii ix x xi xii"),
    vocabulary("none nine four fourth fifth fifty sixth sixty seventh seventy eight eighth eighty million billion"),
    vocabulary("jan jun jul mar may sun mon he she his him east last least"),
)
_NEGATED = vocabulary("atypical asymmetric asymmetrical asynchronous asynchronously async asymptomatic aseptic")
_SHORT = vocabulary("a am an as at be by do go he i if im in is it me my no of on or so to up we")
_OPENS_CLAUSE = vocabulary("and but because if when since although as so or while after before")
_CONTRACTIONS = {
    **{
        (verb, "not"): f"{verb}nt" for verb in vocabulary("do does did is are was were has have had could would should")
    },
    **{(word, "is"): f"{word}s" for word in vocabulary("it that there what where who how")},
    ("can", "not"): "cant",
    ("will", "not"): "wont",
    ("i", "am"): "im",
    ("i", "have"): "ive",
    ("i", "would"): "id",
}


def flat(core: Core) -> Words:
    return tuple(chain.from_iterable(core.clauses))


def allowance(size: int) -> int:
    """How many slips a text of this many words may hold."""
    return 1 + size // 5


def joined(first: str, second: str) -> str:
    """Two words written as one. Two numbers stay apart."""
    if first[-1].isdigit() and second[0].isdigit():
        return f"{first}/{second}"
    return _CONTRACTIONS.get((first, second), first + second)


def mistyped(one: str, other: str) -> bool:
    """Whether one word could be the other with a letter added, lost, changed or swapped with the next."""
    if OSA.distance(one, other, score_cutoff=1) != 1 or any(one in line and other in line for line in _DISTINCT):
        return False
    long = max(one, other, key=len)
    if len(long) <= 2:  # kg is not mg, and plan b is not plan c
        return len(long) == 2 and (one in _SHORT or other in _SHORT)
    return not (long in _NEGATED and long[1:] in (one, other)) and not has_digit(one + other)


def similarity(one: Core, other: Core) -> float | None:
    """The share of words with no slip in them, or None if the two are different questions."""
    size = max(len(flat(one)), len(flat(other)))
    codes = one.codes | other.codes
    for first, second in ((one, other), (other, one)):
        target = flat(second)
        for parts in _divisions(first):
            slips = _arrange(parts, target, codes)
            if slips is not None and slips <= allowance(size):
                return 1 - slips / (size + 1)
    return None


def _divisions(core: Core) -> Iterator[Sequence[Words]]:
    """The ways to cut a core into parts that may change places: not at all, by clause, and in two."""
    whole = flat(core)
    yield [whole]
    if len(core.clauses) > 1:
        yield core.clauses
    if not _OPENS_CLAUSE.isdisjoint(whole):
        yield [part for clause in core.clauses for part in _at_conjunctions(clause)]
    for cut in range(2, len(whole) - 1):
        yield [whole[cut:], whole[:cut]]


def _at_conjunctions(clause: Words) -> Iterator[Words]:
    start = 0
    for place, word in enumerate(clause):
        if word in _OPENS_CLAUSE and place > start:
            yield clause[start:place]
            start = place
        if word in _OPENS_CLAUSE and word in FILLERS:
            start = place + 1
    if clause[start:]:
        yield clause[start:]


def _arrange(parts: Sequence[Words], target: Words, codes: frozenset[str]) -> int | None:
    """The slips that it takes to read the target as the parts in some order, or None."""
    left, place, slips = list(parts), 0, 0
    while left:
        fits = [(*fit, part) for part in left if (fit := _read(part, target, place, codes))]
        if not fits:
            return None
        place, cost, part = max(fits, key=lambda fit: (fit[0] - fit[1], -fit[1]))
        left.remove(part)
        slips += cost
    rest = range(place, len(target))
    return slips + len(rest) if all(_spare(target, at, codes) for at in rest) else None


def _read(part: Words, target: Words, place: int, codes: frozenset[str]) -> tuple[int, int] | None:
    """Where a part ends if it is read at this place in the target, and with how many slips."""
    at = slips = 0
    while at < len(part):
        if place < len(target) and part[at] == target[place]:
            at, place = at + 1, place + 1
        elif step := _slip(part, at, target, place, codes):
            at, place, slips = at + step[0], place + step[1], slips + 1
        else:
            return None
    return place, slips


def _slip(part: Words, at: int, target: Words, place: int, codes: frozenset[str]) -> tuple[int, int] | None:
    """How many words of each side one slip accounts for."""
    ours, theirs = part[at : at + 2], target[place : place + 2]
    if theirs:
        our_pair, their_pair = (joined(*pair) if len(pair) == 2 else None for pair in (ours, theirs))
        if our_pair == theirs[0]:
            return 2, 1
        if their_pair == ours[0]:
            return 1, 2
        if our_pair and (our_pair == their_pair or (ours == theirs[::-1] and codes.isdisjoint(ours))):
            return 2, 2
        if ours[0] not in codes and theirs[0] not in codes and mistyped(ours[0], theirs[0]):
            return 1, 1
    if _spare(part, at, codes):
        return 1, 0
    return (0, 1) if theirs and _spare(target, place, codes) else None


def _spare(text: Words, at: int, codes: frozenset[str]) -> bool:
    """Whether a word is a filler, or was typed twice."""
    return text[at] not in codes and (text[at] in FILLERS or (at > 0 and text[at] == text[at - 1]))
