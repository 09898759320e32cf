"""A launch's tally, kept in the database so that its limits hold across workers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from eval_pipeline.model.tally import Tally
from eval_pipeline.store.database import Database


class StoredTally:
    """It needs a connection of its own, since responses are committed while it is held."""

    def __init__(self, db: Database, launch: str, version: str) -> None:
        self._db, self._key = db, (launch, version)
        db.execute("SET synchronous_commit = off")  # a crash of the database ends the launch, and the tally's use
        db.execute("INSERT INTO tallies VALUES (%s, %s, '{}') ON CONFLICT DO NOTHING", self._key)
        [(epoch,)] = db.execute("SELECT extract(epoch FROM clock_timestamp())::float8")
        self._offset: float = epoch - time.monotonic()

    def now(self) -> float:
        """By the database's clock, since the workers' own may differ."""
        return time.monotonic() + self._offset

    @contextmanager
    def held(self) -> Iterator[Tally]:
        db, where = self._db, "WHERE (launch, version) = (%s, %s)"
        with db.transaction():
            [(before,)] = db.execute(f"SELECT tally FROM tallies {where} FOR UPDATE", self._key, binary=True)
            yield (tally := msgspec.json.decode(before, type=Tally))
            if (after := msgspec.json.encode(tally)) != before:
                db.execute(f"UPDATE tallies SET tally = %b {where}", (after, *self._key))
