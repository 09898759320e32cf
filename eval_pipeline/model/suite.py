"""A suite: its sets, members and versions."""

import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from eval_pipeline.model.errors import BadInput, suggest
from eval_pipeline.model.probing import Probing
from eval_pipeline.model.rules import Criterion, Grading, Positive, Rules
from eval_pipeline.model.versions import Version

Role = Literal["tuning", "validation", "held-out", "sealed"]
DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal[".", ","]


class Reading(Struct, frozen=True):
    """What a file cannot say about itself."""

    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    columns: dict[str, str] = {}
    """The column that holds a field, by the field's name."""
    sheet: str | None = None
    semicolons: bool = False
    """Set by the reader of a CSV file: where semicolons separate cells, a point may set off thousands."""


class Layout(Struct, frozen=True):
    """Where the fields of a suite's recordings are."""

    columns: dict[str, str] = {}
    sheet: str | None = None


class QuestionSet(Struct, frozen=True):
    """A file of questions with one role."""

    role: Role
    file: str
    passes: Positive = 1
    max_looks: Positive | None = None
    columns: dict[str, str] = {}
    sheet: str | None = None

    @property
    def protected(self) -> bool:
        return self.role in ("held-out", "sealed")


class Member(Struct, frozen=True):
    """Someone who may ask."""

    tenant: str | None = None
    role: Literal["staff", "read-only"] = "staff"
    token_env: str | None = None


class Suite(Struct, frozen=True, kw_only=True):
    """A folder, and what its suite.toml says."""

    folder: Path
    name: str
    sets: dict[str, QuestionSet]
    versions: dict[str, Version]
    criteria: dict[str, Criterion] = {}
    members: dict[str, Member] = {}
    grading: Grading = Grading()
    documents: str | None = None
    paraphrases: bool = True
    """Whether to look for paraphrases between sets, which takes a model."""
    practice_ledger: str | None = None
    """The name of a throw-away ledger, for a demo or a tutorial."""
    reading: Reading = Reading()
    """How dates and numbers are written, in all of the suite's files."""
    recordings: Layout = Layout()
    probes: Probing = Probing()

    @property
    def file(self) -> Path:
        return self.folder / "suite.toml"

    @property
    def protected_sets(self) -> list[str]:
        return [name for name, entry in self.sets.items() if entry.protected]

    @property
    def open_sets(self) -> list[str]:
        """The sets that may be run at will."""
        return [name for name, entry in self.sets.items() if not entry.protected]

    def rules(self, set_name: str) -> Rules:
        entry = self.sets[set_name]
        max_looks = 1 if entry.role == "sealed" else entry.max_looks or Rules().max_looks
        return Rules(self.criteria, self.grading, entry.passes, max_looks)

    def choose_set(self, name: str | None) -> str:
        """The named set, or the tuning set. A protected set is never a default."""
        if name is None:
            if not self.open_sets:
                raise BadInput(f"there is no tuning set. Name a set with --set: {', '.join(self.sets)}.", self.file)
            return min(self.open_sets, key=lambda name: self.sets[name].role != "tuning")
        if name not in self.sets:
            raise BadInput(f'there is no set "{name}". {suggest(name, self.sets)}', self.file)
        return name

    def choose_version(self, label: str) -> str:
        """The name of the version that a label, `name` or `name@revision`, stands for."""
        name = label.partition("@")[0]
        if name not in self.versions:
            raise BadInput(f'there is no version "{name}". {suggest(name, self.versions)}', self.file)
        return name


def slug(name: str) -> str:
    """A name in the letters that Dagster and PostgreSQL allow."""
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
