"""What one set shares with the others, at three strengths."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal

from msgspec import Struct

from eval_pipeline.custody.copies import copy_groups, same_setting
from eval_pipeline.custody.entries import Seal
from eval_pipeline.custody.similar import Embed, paraphrases
from eval_pipeline.model.question import Question

Strength = Literal["copy", "same id", "same group", "near copy", "paraphrase"]
Places = tuple[list[int], list[int]]
"""Of questions in one set, and of their like in another."""


class Pair(Struct, frozen=True):
    """A question, and its twin in another set."""

    id: str
    other_set: str
    other_id: str
    strength: Strength

    @property
    def blocks(self) -> bool:
        """In a narrow domain honest paraphrases abound, so meaning alone blocks nothing."""
        return self.strength != "paraphrase"

    def __str__(self) -> str:
        return f"{self.id} and {self.other_id} of {self.other_set} ({self.strength})"


def find_overlap(
    questions: Sequence[Question],
    others: Mapping[str, Sequence[Question] | Seal],
    distinct: Collection[frozenset[str]] = (),
) -> list[Pair]:
    """Each pair once, at its greatest strength. A set that is held elsewhere is known by its lock alone."""
    pairs: list[Pair] = []
    for name, other in others.items():
        pairs += _identical(questions, name, other)
        if not isinstance(other, Seal):
            copies = copy_groups([q.text for q in questions], [q.text for q in other])
            pairs += _twins(questions, name, other, distinct, (group[:2] for group in copies), "near copy")
    return _each_once(pairs)


def with_paraphrases(
    found: Sequence[Pair],
    questions: Sequence[Question],
    others: Mapping[str, Sequence[Question] | Seal],
    distinct: Collection[frozenset[str]],
    embed: Embed,
) -> list[Pair]:
    """What `find_overlap` found, and the pairs that only mean the same."""
    pairs = list(found)
    for name, other in others.items():
        if not isinstance(other, Seal):
            pairs += _twins(questions, name, other, distinct, _paraphrases(questions, other, embed), "paraphrase")
    return _each_once(pairs)


def _each_once(pairs: Iterable[Pair]) -> list[Pair]:
    found: dict[tuple[str, str, str], Pair] = {}
    for pair in pairs:
        found.setdefault((pair.id, pair.other_set, pair.other_id), pair)
    return list(found.values())


def _identical(questions: Sequence[Question], name: str, other: Sequence[Question] | Seal) -> Iterator[Pair]:
    if isinstance(other, Seal):
        keys, groups = other.questions, other.groups
    else:
        keys, groups = {q.id: q.key for q in other}, {q.id: q.group_hash for q in other if q.group_hash}
    by_key = {key: question_id for question_id, key in keys.items()}
    by_group = {group: question_id for question_id, group in groups.items()}
    for question in questions:
        if question.key in by_key:
            yield Pair(question.id, name, by_key[question.key], "copy")
        if question.id in keys:
            yield Pair(question.id, name, question.id, "same id")
        if question.group_hash and question.group_hash in by_group:
            yield Pair(question.id, name, by_group[question.group_hash], "same group")


def _twins(
    questions: Sequence[Question],
    name: str,
    other: Sequence[Question],
    distinct: Collection[frozenset[str]],
    groups: Iterable[Places],
    strength: Strength,
) -> Iterator[Pair]:
    """One twin for each question, however often a text repeats."""
    settings, other_settings = ([(q.tenant, q.as_of) for q in side] for side in (questions, other))
    for lefts, rights in groups:
        for ours, theirs in same_setting(lefts, rights, settings, other_settings):
            for one in (questions[left] for left in ours):
                twins = (other[right] for right in theirs if frozenset((one.key, other[right].key)) not in distinct)
                yield from (Pair(one.id, name, twin.id, strength) for twin in islice(twins, 1))


def _paraphrases(questions: Sequence[Question], other: Sequence[Question], embed: Embed) -> Iterator[Places]:
    """Tenant by tenant, so that another tenant's wording cannot crowd out a real twin."""
    for tenant in dict.fromkeys(question.tenant for question in questions):
        lefts = [place for place, question in enumerate(questions) if question.tenant == tenant]
        rights = [place for place, question in enumerate(other) if tenant is None or question.tenant in (tenant, None)]
        texts, other_texts = [questions[at].text for at in lefts], [other[at].text for at in rights]
        yield from (([lefts[left]], [rights[right]]) for left, right, _ in paraphrases(texts, other_texts, embed))
