"""Lock files, and what differs from them."""

from collections.abc import Sequence
from pathlib import Path

from eval_pipeline.custody import git
from eval_pipeline.custody.entries import Damaged, Seal, decode, encode
from eval_pipeline.custody.receipts import read_receipts
from eval_pipeline.custody.record import Record
from eval_pipeline.model.errors import Refused
from eval_pipeline.model.hashing import digest, file_digest
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Rules
from eval_pipeline.model.suite import Suite
from eval_pipeline.model.writing import write_file
from eval_pipeline.store import places
from eval_pipeline.suite.config import set_path
from eval_pipeline.suite.files import read_text
from eval_pipeline.suite.questions import questions_digest


def lock_path(suite: Suite, set_name: str) -> Path:
    return suite.folder / f"{set_name}.lock"


def read_lock(suite: Suite, set_name: str) -> Seal | None:
    path = lock_path(suite, set_name)
    if not path.exists():
        return None
    try:
        entry = decode(read_text(path))
    except Damaged as error:
        raise Refused(f"{path} {error}. Restore it from git, or remove it and seal again.") from None
    if not isinstance(entry, Seal):
        raise Refused(f"{path} is not a lock. Restore it from git, or remove it and seal again.")
    return entry


def write_lock(suite: Suite, set_name: str, seal: Seal) -> None:
    write_file(lock_path(suite, set_name), encode(seal))
    if not suite.practice_ledger:
        write_file(_known_suites() / digest(str(suite.folder))[:16], str(suite.folder))


def seal_for(suite: Suite, set_name: str, questions: Sequence[Question], why: str | None = None) -> Seal:
    """What a seal of the set would hold now."""
    path, role = set_path(suite, set_name), suite.sets[set_name].role
    if role == "sealed" and path.resolve().is_relative_to(tree := git.work_tree(suite.folder)):
        raise Refused(f"The file of the sealed set {set_name} must lie outside {tree}. Move it, and correct its path.")
    return Seal(
        set=set_name,
        role=role,
        why=why,
        sha256=file_digest(path),
        questions_digest=questions_digest(questions),
        rules=suite.rules(set_name),
        questions={question.id: question.key for question in questions},
        groups={question.id: question.group_hash for question in questions if question.group_hash},
    )


def changes(sealed: Seal, current: Seal) -> list[str]:
    """What differs between two states of a set, in words."""
    found = []
    if sealed.sha256 != current.sha256:
        old, new = set(sealed.questions.values()), set(current.questions.values())
        found.append(f"the file ({len(new - old)} questions added, {len(old - new)} removed)")
    elif sealed.questions_digest != current.questions_digest:
        found.append("how the file is read")
    if sealed.role != current.role:
        found.append(f"the role ({sealed.role} to {current.role})")
    return found + rule_changes(sealed.rules, current.rules)


def rule_changes(old: Rules, new: Rules) -> list[str]:
    names = old.criteria | new.criteria
    found = [f"criterion {name}" for name in names if old.criteria.get(name) != new.criteria.get(name)]
    for before, after, fields in (
        (old.grading, new.grading, old.grading.__struct_fields__),
        (old, new, ("passes", "max_looks")),
    ):
        found += [name for name in fields if getattr(before, name) != getattr(after, name)]
    return found


def locked_near(path: Path) -> set[str]:
    """The keys locked by suites above a file or the working folder, or sealed on this machine. Needs no database."""
    above = {folder for start in (path.resolve(), Path.cwd()) for folder in (start, *start.parents)}
    folders = {folder for folder in above if (folder / "suite.toml").is_file()}
    folders |= {Path(read_text(note)) for note in _known_suites().glob("[0-9a-f]*")}
    return Record([entry for folder in folders for entry in read_receipts(folder).entries.values()]).locked


def _known_suites() -> Path:
    return places.home() / "sealed-suites"
