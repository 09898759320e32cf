"""What one set shares with the others, at three strengths."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from eval_pipeline.custody.entries import Seal
from eval_pipeline.model.question import Question

if TYPE_CHECKING:
    from eval_pipeline.clients.models import Vectors

Strength = Literal["copy", "same id", "same group", "near copy", "paraphrase"]
Embed = Callable[[Sequence[str]], "Vectors"]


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
    from eval_pipeline.custody.similar import near_copies, paraphrases

    # Tenant by tenant, so that another tenant's wording cannot crowd out a real twin.
    for tenant in dict.fromkeys(question.tenant for question in questions):
        ours = [question for question in questions if question.tenant == tenant]
        theirs = [question for question in other if _may_be_same(question.tenant, tenant)]
        if not theirs:
            continue
        texts, other_texts = [question.text for question in ours], [question.text for question in theirs]
        searches: dict[Strength, list[tuple[int, int, float]]] = {"near copy": near_copies(texts, other_texts)}
        if embed:
            searches["paraphrase"] = paraphrases(texts, other_texts, embed)
        for strength, matches in searches.items():
            for one, two in ((ours[left], theirs[right]) for left, right, _ in matches):
                if _may_be_same(one.as_of, two.as_of) and frozenset((one.key, two.key)) not in distinct:
                    yield Pair(one.id, name, two.id, strength)


def _may_be_same(one: object, two: object) -> bool:
    """A tenant or date that one file leaves out does not make two questions different."""
    return one is None or two is None or one == two
