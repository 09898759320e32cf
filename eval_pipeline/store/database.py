"""Connections, and the migrations that run on the first one."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from eval_pipeline.model.errors import BadInput, CannotMeasure
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.shipped import MIGRATIONS
from eval_pipeline.store import places

Database = psycopg.Connection[tuple[Any, ...]]


def locate(practice_ledger: str | None = None) -> str:
    """The connection string of a suite's database. A practice ledger never touches a team's server."""
    url = places.team_url()
    if url and not practice_ledger:
        try:
            return make_conninfo(**{"connect_timeout": "10", **conninfo_to_dict(url)})  # type: ignore[arg-type]
        except psycopg.ProgrammingError:  # its message would quote the password
            raise BadInput("EVAL_PIPELINE_DATABASE_URL must look like postgresql://user:password@host/name") from None
    from eval_pipeline.store.embedded import server

    conninfo = server(places.home()).acquire()
    if not practice_ledger:
        return conninfo
    name = f"practice_{digest(practice_ledger)[:16]}"
    with psycopg.connect(conninfo, autocommit=True) as admin, exclusive(admin, "create database"):
        if not admin.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
            admin.execute(sql.SQL("CREATE DATABASE {} TEMPLATE template0").format(sql.Identifier(name)))
    return make_conninfo(conninfo, dbname=name)


def connect(conninfo: str) -> Database:
    """An autocommit connection to a database whose schema is up to date."""
    with explained():
        db = psycopg.connect(conninfo, autocommit=True, client_encoding="utf8")
        # A stored response or claim must survive a power cut, whatever the server's default is.
        db.execute("SET search_path = eval_pipeline, public, extensions; SET synchronous_commit = on")
        # The locks of a machine that has vanished are freed within a minute.
        db.execute("SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 4")
        migrate(db)
    return db


@contextmanager
def explained() -> Iterator[None]:
    """Turn the loss of the database into a message."""
    try:
        yield
    except psycopg.OperationalError as error:
        cause = str(error).partition("\n")[0]
        raise CannotMeasure(
            f"The database cannot be reached: {cause}\nWhat was stored is safe. Run this again."
        ) from None


def migrate(db: Database, folder: Path = MIGRATIONS) -> list[str]:
    """Apply the numbered files that this database has not had, and return their names."""
    files = {path.name: path for path in sorted(folder.glob("[0-9]*.sql"))}
    if _applied(db) == files.keys():
        return []
    with exclusive(db, "migrate"), db.transaction():
        applied = _applied(db)
        if applied - files.keys():
            raise CannotMeasure("This database was written by a later release of eval-pipeline. Upgrade to use it.")
        due = [name for name in files if name not in applied]
        try:
            db.execute("CREATE SCHEMA IF NOT EXISTS eval_pipeline")
            db.execute("CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY, at timestamptz DEFAULT now())")
            for name in due:
                db.execute(files[name].read_bytes())
                db.execute("INSERT INTO migrations (name) VALUES (%s)", [name])
        except (psycopg.errors.InsufficientPrivilege, psycopg.NotSupportedError, psycopg.errors.UndefinedFile) as error:
            raise CannotMeasure(
                f"The database cannot be set up: {error.diag.message_primary}.\nAn administrator must install pgvector"
                " and run, in a database that you own: CREATE EXTENSION vector; CREATE ROLE eval_pipeline_reader;"
                f" GRANT eval_pipeline_reader TO {sql.Identifier(db.info.user).as_string()};"
            ) from None
    return due


def _applied(db: Database) -> set[str]:
    table = "SELECT FROM pg_tables WHERE schemaname = 'eval_pipeline' AND tablename = 'migrations'"
    return {name for (name,) in db.execute("SELECT name FROM migrations")} if db.execute(table).rowcount else set()


def exclusive(db: Database, name: str, busy: str | None = None) -> AbstractContextManager[None]:
    """Hold a named lock, which a crash releases. Wait for it or, given a `busy` message, fail with that."""
    return _locked(db, name, busy, "")


def shared(db: Database, name: str, busy: str | None = None) -> AbstractContextManager[None]:
    """The same, but it shuts out only those who want it exclusively."""
    return _locked(db, name, busy, "_shared")


def is_held(db: Database, name: str) -> bool:
    """Whether another connection holds a lock."""
    with suppress(CannotMeasure), exclusive(db, name, busy="held"):
        return False
    return True


@contextmanager
def _locked(db: Database, name: str, busy: str | None, mode: Literal["", "_shared"]) -> Iterator[None]:
    number = int(digest(["eval-pipeline", name])[:15], 16)
    if busy is None:
        db.execute(f"SELECT pg_advisory_lock{mode}(%s)", [number])
    elif db.execute(f"SELECT pg_try_advisory_lock{mode}(%s)", [number]).fetchone() != (True,):
        raise CannotMeasure(busy)
    try:
        yield
    finally:
        with suppress(psycopg.Error):
            db.execute(f"SELECT pg_advisory_unlock{mode}(%s)", [number])
