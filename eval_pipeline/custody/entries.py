"""The entries of the ledger. Each is one JSON object, named by its hash, and holds no question or answer text."""

import hashlib
import json
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from eval_pipeline.model.isolation import Isolation
from eval_pipeline.model.rules import Rules
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.model.suite import Role
from eval_pipeline.model.versions import Fingerprint

FORMAT = 1


class Entry(Struct, frozen=True, kw_only=True, tag_field="kind", dict=True):
    """What every entry has. The ledger fills these in."""

    format: int = FORMAT
    hash: str = ""
    """Of the rest of the entry: see `content_hash`."""
    parents: tuple[str, ...] = ()
    """The suite's latest entries when this was written. After a git merge there are several."""
    suite: str = ""
    at: str = ""
    by: str = ""
    commit: str | None = None

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class Seal(Entry, frozen=True, kw_only=True, tag="seal"):
    """A set was locked. The same object is the set's lock file."""

    set: str
    role: Role
    why: str | None = None
    sha256: str
    questions_digest: str
    rules: Rules
    questions: dict[str, str]
    """Each question's key, by id."""
    groups: dict[str, str] = {}
    """A hash of each question's group, by id."""


class FirstRun(Entry, frozen=True, kw_only=True, tag="run"):
    """A fingerprint ran unprotected for the first time, or questions were asked so for the first time."""

    set: str
    version: str
    fingerprint: str
    keys: tuple[str, ...]
    """The keys that no earlier receipt of the suite has."""


class Look(Entry, frozen=True, kw_only=True, tag="look"):
    """A look was claimed. It counts from here on, whether or not it is finished."""

    set: str
    role: Role
    version: str
    fingerprint: Fingerprint
    number: int
    seal: str
    ledger: str
    """The identity of the database that holds its responses."""
    isolation: Isolation
    questions: dict[str, str]


class Result(Entry, frozen=True, kw_only=True, tag="result"):
    """A look was finished."""

    look: str
    scorecard: Scorecard


class Reveal(Entry, frozen=True, kw_only=True, tag="reveal"):
    """Protected questions were shown."""

    set: str
    why: str
    questions: dict[str, str]


class Distinct(Entry, frozen=True, kw_only=True, tag="distinct"):
    """A person found that two near copies are different questions."""

    why: str
    ids: tuple[str, str]
    keys: tuple[str, str]


AnyEntry = Seal | FirstRun | Look | Result | Reveal | Distinct
Kind = TypeVar("Kind", bound=Entry)


class Damaged(Exception):
    """A stored entry cannot be trusted. The message says why."""


def content_hash(fields: dict[str, Any]) -> str:
    """Taken from the JSON as it is stored, so that fields which later releases add do not change it."""
    rest = {name: value for name, value in fields.items() if name != "hash"}
    return hashlib.sha256(json.dumps(rest, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def with_hash(entry: Kind) -> Kind:
    return msgspec.structs.replace(entry, hash=content_hash(json.loads(msgspec.json.encode(entry))))


def encode(entry: Entry) -> str:
    """An entry's text. One that was read keeps its own, since a later release's fields would not match its hash."""
    stored: str | None = vars(entry).get("text")
    return stored or msgspec.json.format(msgspec.json.encode(entry), indent=1).decode() + "\n"


def decode(text: str) -> AnyEntry:
    """An entry whose hash has been checked."""
    try:
        fields = json.loads(text)
        if fields["format"] > FORMAT:
            raise Damaged("was written by a later release of eval-pipeline")
        if fields["hash"] != content_hash(fields):
            raise Damaged("was changed after it was written")
        entry: AnyEntry = msgspec.convert(fields, AnyEntry)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError):
        raise Damaged("is not a whole ledger entry") from None
    vars(entry)["text"] = text
    return entry
