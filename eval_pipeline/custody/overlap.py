"""What one set shares with the others, at three strengths."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal

from msgspec import Struct

from eval_pipeline.custody.copies import copy_groups, same_setting
from eval_pipeline.custody.entries import Seal
from eval_pipeline.custody.similar import Embed, paraphrases
from eval_pipeline.model.question import Question

Strength = Literal["copy", "same id", "same group", "near copy", "paraphrase"]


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
    embed: Embed | None = None,
) -> list[Pair]:
    """Each pair once, at its greatest strength. A set that is held elsewhere is known by its lock alone."""
    found: dict[tuple[str, str, str], Pair] = {}
    for name, other in others.items():
        pairs = list(_identical(questions, name, other))
        if not isinstance(other, Seal):
            pairs += _similar(questions, name, other, distinct, embed)
        for pair in pairs:
            found.setdefault((pair.id, name, pair.other_id), pair)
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


def _similar(
    questions: Sequence[Question],
    name: str,
    other: Sequence[Question],
    distinct: Collection[frozenset[str]],
    embed: Embed | None,
) -> Iterator[Pair]:
    texts, other_texts = [question.text for question in questions], [question.text for question in other]
    settings, other_settings = ([(q.tenant, q.as_of) for q in side] for side in (questions, other))

    def pairs(lefts: list[int], rights: list[int], strength: Strength) -> Iterator[Pair]:
        """One twin for each question, however often a text repeats."""
        for ours, theirs in same_setting(lefts, rights, settings, other_settings):
            for one in (questions[left] for left in ours):
                twins = (other[right] for right in theirs if frozenset((one.key, other[right].key)) not in distinct)
                yield from (Pair(one.id, name, twin.id, strength) for twin in islice(twins, 1))

    for lefts, rights, _ in copy_groups(texts, other_texts):
        yield from pairs(lefts, rights, "near copy")
    if embed is None:
        return
    # Tenant by tenant, so that another tenant's wording cannot crowd out a real twin.
    for tenant in dict.fromkeys(question.tenant for question in questions):
        lefts = [place for place, question in enumerate(questions) if question.tenant == tenant]
        rights = [place for place, question in enumerate(other) if tenant is None or question.tenant in (tenant, None)]
        for left, right, _ in paraphrases([texts[at] for at in lefts], [other_texts[at] for at in rights], embed):
            yield from pairs([lefts[left]], [rights[right]], "paraphrase")
