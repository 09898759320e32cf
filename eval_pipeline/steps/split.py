"""One bank of questions, dealt out to a suite's sets."""

import math
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from eval_pipeline.custody.locks import lock_path
from eval_pipeline.custody.split import place
from eval_pipeline.model.errors import BadInput, Refused, suggest
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.question import Question
from eval_pipeline.model.suite import Reading, Suite
from eval_pipeline.suite.appending import Addition, append_questions
from eval_pipeline.suite.config import set_path
from eval_pipeline.suite.names import QUESTION_FIELDS
from eval_pipeline.suite.questions import parse_questions, questions_digest
from eval_pipeline.suite.rows import Row, read_rows
from eval_pipeline.suite.sets import read_set, set_reading

_TUNING_SHARE, _OTHER_SHARE = 60, 40

_Bank = list[tuple[Row, Question]]


class SetSize(Struct, frozen=True):
    """A set after a split."""

    questions: int
    added: int
    sealed: bool


class Split(Struct, frozen=True, kw_only=True):
    """What a split did. It names questions by id alone."""

    format: int = 1
    seed: int
    sets: dict[str, SetSize]
    repeated: int
    """Rows that repeat another row of the bank in every field, and so count once."""
    changed: list[str]
    """A set has this id with another text or other checks, and keeps its own."""
    bridging: list[str]
    tied_to_sealed: list[str]
    overlapping: list[str]


def split_bank(
    bank: Path,
    suite: Suite,
    *,
    seed: int = 0,
    shares: Mapping[str, float] | None = None,
    columns: Mapping[str, str] | None = None,
    grow_sealed: bool = False,
) -> Split:
    """Add the bank's new questions to the sets. No question that is in a set is moved, changed or removed."""
    paths = _paths(suite, bank)
    sealed = [name for name in suite.sets if lock_path(suite, name).exists()]
    open_shares = _open_shares(suite, shares, [] if grow_sealed else sealed)
    existing = {name: _existing(suite, name, name in sealed) for name in suite.sets}
    questions, repeated = _read_bank(bank, replace(suite.reading, columns=_checked(columns or {})))
    new, changed = _sort_out(questions, existing)
    # What the bank now says of a question ties others to it, as well as what its set says.
    known = {name: [*existing[name], *changed[name]] for name in suite.sets}
    placement = place([question for _, question in new], known, open_shares, seed)
    added = {name: [entry for entry in new if placement.sets.get(entry[1].id) == name] for name in suite.sets}
    for name, share in open_shares.items():
        if share and not existing[name] and not added[name]:
            raise BadInput(
                f'the set "{name}" would be empty: too few of these questions are new, and apart from each other.'
                " Add questions, or change --shares.",
                bank,
            )
    append_questions(
        {paths[name]: Addition(set_reading(suite, name), existing[name], rows) for name, rows in added.items() if rows}
    )
    return Split(
        seed=seed,
        sets={
            name: SetSize(len(existing[name]) + len(rows), len(rows), name in sealed) for name, rows in added.items()
        },
        repeated=repeated,
        changed=[question.id for questions in changed.values() for question in questions],
        bridging=placement.bridging,
        tied_to_sealed=placement.tied_to_closed,
        overlapping=placement.overlapping,
    )


def _paths(suite: Suite, bank: Path) -> dict[str, Path]:
    if len(suite.sets) < 2:
        raise BadInput('a split needs two sets. Add [sets.heldout] with role = "held-out" and a file.', suite.file)
    paths = {name: set_path(suite, name) for name in suite.sets}
    users = {bank.resolve(): "the bank"}
    for name, path in paths.items():
        if (first := users.setdefault(path.resolve(), f'the set "{name}"')) != f'the set "{name}"':
            raise BadInput(f'this is the file of both {first} and the set "{name}". Give each its own.', path)
    return paths


def _open_shares(suite: Suite, given: Mapping[str, float] | None, closed: list[str]) -> dict[str, float]:
    """The share of each set that may be written to."""
    usual = {name: _TUNING_SHARE if entry.role == "tuning" else _OTHER_SHARE for name, entry in suite.sets.items()}
    shares = usual if given is None else given
    for name, share in shares.items():
        if name not in suite.sets:
            raise BadInput(f'--shares names "{name}", which is not a set. {suggest(name, suite.sets)}')
        if not 0 <= share < math.inf:
            raise BadInput(f'the share of "{name}" must be a number, 0 or more.')
        if given and share and name in closed:
            raise Refused(f'"{name}" is sealed. Set its share to 0, or pass --grow-sealed and then seal it again.')
    if missing := [name for name in suite.sets if name not in shares and name not in closed]:
        raise BadInput(f"--shares leaves out {', '.join(missing)}. Give each set a share; it may be 0.")
    if not any(shares.values()):
        raise BadInput("every share is 0. Give some set more.")
    open_shares = {name: float(share) for name, share in shares.items() if name not in closed}
    if not any(open_shares.values()):
        raise Refused("Every set is sealed. Add a set, or pass --grow-sealed and then seal them again.")
    return open_shares


def _existing(suite: Suite, name: str, sealed: bool) -> list[Question]:
    path = set_path(suite, name)
    if path.exists() and any(read_rows(path, reading=set_reading(suite, name))):
        return read_set(suite, name)
    if sealed:
        raise Refused(
            f'"{name}" is sealed, but its questions are not in {path}, so they could be dealt to another set.'
            " Split where that file is."
        )
    return []


def _checked(columns: Mapping[str, str]) -> dict[str, str]:
    for field in columns:
        if field not in QUESTION_FIELDS:
            raise BadInput(f'--column names "{field}", which is not a field. {suggest(field, QUESTION_FIELDS)}')
    return dict(columns)


def _read_bank(bank: Path, reading: Reading) -> tuple[_Bank, int]:
    """The bank's different rows, and how many more there were."""
    rows = list(read_rows(bank, reading=reading))
    if not rows:
        raise BadInput("there are no questions. Add some.", bank)
    distinct = list({digest(row.fields): row for row in rows}.values())
    return list(zip(distinct, parse_questions(distinct), strict=True)), len(rows) - len(distinct)


def _sort_out(bank: _Bank, existing: Mapping[str, list[Question]]) -> tuple[_Bank, dict[str, list[Question]]]:
    """The questions that no set has yet; and, for each set, the bank's differing forms of those that it has."""
    homes = {question.id: (name, _content(question)) for name, questions in existing.items() for question in questions}
    contents = {content for _, content in homes.values()}
    new: _Bank = []
    changed: dict[str, list[Question]] = {name: [] for name in existing}
    for row, question in bank:
        if row.get("id") is None and _content(question) in contents:
            continue  # a derived id changes when a copy joins the bank
        if question.id not in homes:
            new.append((row, question))
        elif homes[question.id][1] != _content(question):
            changed[homes[question.id][0]].append(question)
    return new, changed


def _content(question: Question) -> str:
    return questions_digest([replace(question, id="")])
