"""What the ledger says, at one moment. Custody follows question keys, so names and ids decide nothing here."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from eval_pipeline.custody.entries import AnyEntry, Distinct, FirstRun, Kind, Look, Result, Reveal, Seal


@dataclass(frozen=True)
class Record:
    entries: Sequence[AnyEntry]
    """Of every suite that shares the database, the oldest first."""
    own: Collection[str] = ()
    """The hashes of this suite's entries."""
    damaged: dict[Path, str] = field(default_factory=dict)
    """The receipts that could not be taken in."""

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [entry for entry in self.entries if isinstance(entry, kind)]

    def of_suite(self, kind: type[Kind]) -> list[Kind]:
        return [entry for entry in self.all(kind) if entry.hash in self.own]

    def concerning_suite(self) -> list[AnyEntry]:
        """This suite's entries, and the looks that its questions have had in other folders."""
        looks = {look.hash for seal in self.of_suite(Seal) for look in self.looks(seal.questions.values())}
        wanted = looks.union(self.own, (result.hash for result in self.all(Result) if result.look in looks))
        return [entry for entry in self.entries if entry.hash in wanted]

    def seals(self, keys: Iterable[str]) -> list[Seal]:
        """The seals that share a question with these."""
        wanted = set(keys)
        return [seal for seal in self.all(Seal) if not wanted.isdisjoint(seal.questions.values())]

    def looks(self, keys: Iterable[str]) -> list[Look]:
        """The looks that share a question with these."""
        wanted = set(keys)
        return [look for look in self.all(Look) if not wanted.isdisjoint(look.questions.values())]

    def result(self, look: Look) -> Result | None:
        return next((result for result in self.all(Result) if result.look == look.hash), None)

    def seal_of(self, look: Look) -> Seal | None:
        return next((seal for seal in self.all(Seal) if seal.hash == look.seal), None)

    @cached_property
    def revealed(self) -> set[str]:
        return {key for reveal in self.all(Reveal) for key in reveal.questions.values()}

    @cached_property
    def locked(self) -> set[str]:
        """A question that was ever sealed stays locked until it is revealed."""
        holders: list[Seal | Look] = [*self.all(Seal), *self.all(Look)]
        return {key for entry in holders for key in entry.questions.values()} - self.revealed

    @cached_property
    def exposed(self) -> set[str]:
        """The questions that were asked unprotected, with no reveal to account for it."""
        return {key for run in self.all(FirstRun) for key in run.keys} - self.revealed

    @cached_property
    def distinct(self) -> set[frozenset[str]]:
        return {frozenset(entry.keys) for entry in self.all(Distinct)}

    def missing(self) -> list[str]:
        """The hashes of entries that this suite's entries name, and that are nowhere.

        A lock may travel without receipts, so what came before a seal is not asked for.
        """
        later = [entry for entry in self.entries if entry.hash in self.own and not isinstance(entry, Seal)]
        return sorted({parent for entry in later for parent in entry.parents} - {entry.hash for entry in self.entries})
