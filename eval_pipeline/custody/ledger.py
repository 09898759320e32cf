"""The append-only record in PostgreSQL, kept in step with a suite's receipts."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property

from msgspec.structs import replace

from eval_pipeline.custody import git
from eval_pipeline.custody.entries import AnyEntry, Damaged, Entry, Kind, decode, encode, with_hash
from eval_pipeline.custody.receipts import read_receipts, receipt_files, receipt_name, write_receipt
from eval_pipeline.custody.record import Record
from eval_pipeline.model.errors import Refused
from eval_pipeline.model.suite import Suite
from eval_pipeline.store.database import Database, exclusive


def link(previous: str, entry_hash: str) -> str:
    """The chain value of a row, which vouches for every row before it."""
    return hashlib.sha256(f"{previous}{entry_hash}".encode()).hexdigest()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Ledger:
    """One suite's way into the ledger."""

    def __init__(self, db: Database, suite: Suite) -> None:
        self._db, self._suite = db, suite
        self._entries: list[AnyEntry] = []
        self._written_here: set[str] = set()
        self._in_folder: list[AnyEntry] = []
        self._position = 0

    @cached_property
    def identity(self) -> str:
        [(identity,)] = self._db.execute("SELECT id::text FROM ledger_identity")
        return str(identity)

    def read(self) -> Record:
        """The record, after taking in the receipts and locks that the database does not have."""
        with self.writing() as record:
            return record

    @contextmanager
    def writing(self) -> Iterator[Record]:
        """Yields the record, which nobody else can add to until the block ends. Decide and `append` inside it."""
        with exclusive(self._db, "ledger"):
            self._fetch()
            found = read_receipts(self._suite.folder, skip={receipt_name(entry) for entry in self._entries})
            on_disk = {entry.hash: entry for entry in found.entries.values()}
            for entry in sorted(on_disk.values(), key=lambda entry: entry.at):
                self._insert(entry)
            self._fetch()
            names = {path.name for path in receipt_files(self._suite.folder)}
            self._in_folder = [e for e in self._entries if e.hash in on_disk or receipt_name(e) in names]
            own = self._written_here | {entry.hash for entry in self._in_folder}
            yield Record(sorted(self._entries, key=lambda entry: entry.at), own, found.damaged)

    def with_receipts(self, kind: type[Kind]) -> list[Kind]:
        """The entries that a clone of the suite would have, as of the last `writing`."""
        return [entry for entry in self._in_folder if isinstance(entry, kind)]

    def stamp(self, entry: Kind) -> Kind:
        """An entry with its time, author, parents and hash. Call it inside `writing`."""
        named = {parent for earlier in self._in_folder for parent in earlier.parents}
        # The order of entries decides what a reveal counts for, so it must not depend on this machine's clock.
        after = [datetime.fromisoformat(e.at) + timedelta(microseconds=1) for e in self._in_folder]
        return with_hash(
            replace(
                entry,
                suite=self._suite.name,
                at=max([now(), *(time.isoformat(timespec="microseconds") for time in after)]),
                by=git.person(self._suite.folder),
                commit=git.commit(self._suite.folder),
                parents=tuple(earlier.hash for earlier in self._in_folder if earlier.hash not in named),
            )
        )

    def append(self, entry: Kind, claim: str | None = None) -> Kind:
        """Add one entry, inside `writing`. The database takes each `claim` once.

        The receipt is written before the commit. If it cannot be, nothing is recorded; if the commit is lost, the
        next reader takes the receipt in.
        """
        entry = entry if entry.hash else self.stamp(entry)
        with self._db.transaction():
            self._insert(entry, claim)
            write_receipt(self._suite.folder, entry)
        return entry

    def _insert(self, entry: Entry, claim: str | None = None) -> None:
        last = self._db.execute("SELECT position, chain FROM ledger ORDER BY position DESC LIMIT 1").fetchone()
        position, chain = last or (0, "")
        self._db.execute(
            "INSERT INTO ledger VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (hash) DO NOTHING",
            [position + 1, entry.hash, link(chain, entry.hash), str(self._suite.folder), encode(entry), claim],
        )

    def _fetch(self) -> None:
        statement = "SELECT position, folder, entry FROM ledger WHERE position > %s ORDER BY position"
        for position, folder, text in self._db.execute(statement, [self._position]).fetchall():
            try:
                entry = decode(text)
            except Damaged as error:
                raise Refused(f"Row {position} of the ledger {error}. Run `eval-pipeline verify`.") from None
            self._entries.append(entry)
            self._position = position
            if (folder, entry.suite) == (str(self._suite.folder), self._suite.name):
                self._written_here.add(entry.hash)
