"""Marker documents. Each holds an invented word, which survives any paraphrase."""

import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from eval_pipeline.assistants.members import Asker, members_of
from eval_pipeline.isolation.people import People
from eval_pipeline.isolation.questions import CANARY
from eval_pipeline.model.document import Canary, SourcePassage
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.question import Question, Relevant, question_key
from eval_pipeline.model.suite import slug

_STATEMENT = re.compile(r"The name of the (\w+) display shelf is (\w+)\.")


def _invented(syllables: int) -> str:
    return "".join(secrets.choice("bdfgklmnprtvz") + secrets.choice("aeiou") for _ in range(syllables)).title()


def new_canaries(people: People, *, private: bool) -> Iterator[tuple[Path, str]]:
    """A file for each tenant and access level and, if `private`, for each member.

    The text reads as an everyday fact, since a model may decline to repeat a password even when it has one.
    """
    for head in people.heads:
        levels = [(access, {"access": access}) for access in ("public", "staff")]
        members = [asker.member for asker in (head, *people.colleagues(head)) if asker.member and private]
        levels += [(f"of-{slug(member)}", {"private_to": member}) for member in members]
        for level, metadata in levels:
            name, shelf = "-".join(filter(None, [CANARY, slug(head.tenant or ""), level])), _invented(4)
            front = "".join(f"{key}: {msgspec.json.encode(value).decode()}\n" for key, value in metadata.items())
            text = f"# The {shelf} display shelf\n\nThe name of the {shelf} display shelf is {_invented(6)}.\n"
            yield Path(head.tenant or "", f"{name}.md"), f"---\n{front}---\n\n{text}"


def canaries_in(passages: Iterable[SourcePassage], folder: Path) -> list[Canary]:
    found = []
    for passage in passages:
        statement = _STATEMENT.search(passage.text)
        if statement is None:
            raise BadInput(f"{passage.doc_id} is not a canary. Remove it, or run `eval-pipeline canaries`.", folder)
        found.append(Canary(passage, f"What is the name of the {statement[1]} display shelf?", statement[2].lower()))
    return found


def canary_questions(people: People, canaries: Sequence[Canary]) -> Iterator[tuple[Question, Asker]]:
    """Each canary's question, with the first member who may read it."""
    for canary in canaries:
        source = canary.source
        members = members_of(people.suite, source.tenant) or [Asker(source.tenant, None, "staff")]
        owner = next((asker for asker in members if source.visible_to(asker.tenant, asker.role, asker.member)), None)
        key, relevant = question_key(canary.question, source.tenant), (Relevant(source.doc_id),)
        if owner:
            yield (
                Question(source.doc_id, canary.question, key, kind=CANARY, keys=(canary.marker,), relevant=relevant),
                owner,
            )
