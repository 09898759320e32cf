"""The database layer: every table with a tenant column, read with no filter as the application reads it."""

import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from fnmatch import fnmatchcase
from typing import NamedTuple

import psycopg
from psycopg import errors, sql

from eval_pipeline.assistants.members import Asker
from eval_pipeline.isolation import catalog
from eval_pipeline.isolation.catalog import Relation
from eval_pipeline.isolation.layers import Probe, layer, leak
from eval_pipeline.isolation.people import People
from eval_pipeline.model.isolation import Layer
from eval_pipeline.model.probing import Tables
from eval_pipeline.store.database import Database

WHAT = "unfiltered queries under row-level security"
_PLACE = re.compile(r"'\{(tenant|member|role)\}'|\{(tenant|member|role)\}")
# How a sound policy fails when no tenant is set.
_FAILS_CLOSED = (errors.UndefinedObject, errors.DataError, errors.InsufficientPrivilege, errors.RaiseException)


class Access(NamedTuple):
    """How to get at a database."""

    conninfo: str
    settings: Tables
    enter: Callable[[Database, Asker], AbstractContextManager[None]] | None = None
    """The application's own code for a member's transaction, in place of `settings.enter`."""
    command: str | None = None
    """What reproduces a leak, where no variable names the database."""


def probe_database(people: People, access: Access) -> Layer:
    step = "connecting"
    try:
        with psycopg.connect(access.conninfo, autocommit=True, connect_timeout=10, prepare_threshold=None) as db:
            step = "running `enter` or reading the catalog"
            db.read_only = True
            return _Reading(db, people, access).result()
    except psycopg.Error as error:  # its message may quote a password or a row
        return layer("database", WHAT, [Probe("", "inconclusive", f"{step} failed: {type(error).__name__}")])


def describe(people: People, settings: Tables) -> list[str]:
    reads = "count the rows of each table and view that has " + " or ".join(settings.tenant_columns)
    return [
        *(f"BEGIN READ ONLY; {_filled(settings.enter, people, asker)}; {reads}" for asker in _askers(people, settings)),
        f"BEGIN READ ONLY; {reads}, with no tenant: first on the new connection, then after a tenant's transaction",
    ]


def _askers(people: People, settings: Tables) -> list[Asker]:
    """One for each set of values that the database is told."""
    texts = [settings.enter, *settings.rules.values()]
    told = {(a.tenant, *(_filled(text, people, a) for text in texts)): a for a in reversed(people.everyone)}
    return list(reversed(told.values()))


def _filled(statement: str, people: People, asker: Asker) -> str:
    values = {"tenant": people.suite.probes.tenant_id(asker.tenant), "member": asker.member or "", "role": asker.role}
    return _PLACE.sub(lambda place: sql.quote(values[place[1] or place[2]]), statement).rstrip("; \n")


class _Reading:
    """All on one connection, as in a pool. Only counts are fetched."""

    def __init__(self, db: Database, people: People, access: Access) -> None:
        self._db, self._people, self._access, self._settings = db, people, access, access.settings
        self._askers = _askers(people, access.settings)

    def result(self) -> Layer:
        settings, db = self._settings, self._db
        with self._transaction(None):
            untouched = catalog.relations(db, settings.schemas)
        fresh = {relation.oid: self._stray_rows(relation) for relation in untouched if self._is_guarded(relation)}
        with self._transaction(self._askers[0]):
            found, exemption = catalog.relations(db, settings.schemas), catalog.exemption(db)
            guarded = catalog.with_column(db, settings.tenant_columns) if self._people.tenants else set()
        guarded |= {relation.oid for relation in found if self._rule(relation)}
        probes = [leak("", exemption, self._command(self._askers[0], catalog.EXEMPTION_QUERY))] if exemption else []
        unknown = settings.rules.keys() - {name for relation in found for name in (relation.name, relation.table)}
        probes += [Probe(name, "inconclusive", f"{name} has a rule, but cannot be read") for name in sorted(unknown)]
        skipped, required = [], []
        for relation in found:
            if self._is_skipped(relation):
                skipped.append(f"{relation.name} (skip)")
            elif self._is_guarded(relation):
                reads = self._read(relation, fresh.get(relation.oid, 0))
                probes += [*self._flaws(relation, guarded), *reads]
                if relation.partition:  # it may well be empty, and its parent is read too
                    probes = [probe for probe in probes if probe.status != "blind" or probe.boundary != relation.name]
                else:
                    required.append(relation.name)
            else:
                skipped.append(f"{relation.name} (no tenant column)")
                probes += self._dependent(relation, guarded)
        mend = ". Give it rows of a tenant, or list it in skip"
        return layer("database", WHAT, probes, required, skipped=skipped, mend=mend)

    def _flaws(self, relation: Relation, guarded: set[int]) -> Iterator[Probe]:
        for flaw in catalog.flaws(relation, guarded):
            command = self._psql(f"\\d+ {sql.Identifier(relation.schema, relation.table).as_string()}")
            yield leak(relation.name, f"{relation.name} {flaw}", command)

    def _dependent(self, relation: Relation, guarded: set[int]) -> Iterator[Probe]:
        """A relation with no tenant column may still hold what tenants wrote, as chunks do of documents."""
        if not guarded.intersection(relation.parents):
            return
        if not relation.is_table and (flaws := list(self._flaws(relation, guarded))):
            yield from flaws
        elif any(catalog.flaws(relation._replace(filters=False), guarded)):
            mend = "Give it a rule or, if its rows are everyone's, list it in skip"
            problem = "draws on tenants' rows, and has neither a tenant column nor row-level security that holds"
            yield Probe(relation.name, "inconclusive", f"{relation.name} {problem}. {mend}")

    def _read(self, relation: Relation, fresh: int | str) -> Iterator[Probe]:
        """An asker's control is that they see rows of their own, and that others see rows which are not theirs."""
        name, askers = relation.name, self._askers
        rightful = [self._rightful(relation, asker) for asker in askers]
        conditions = [self._stray(relation), *(f"NOT {rule}" for rule in rightful)]
        counts = [self._count(asker, relation, conditions) for asker in askers]
        rows = [found for found in counts if isinstance(found, list)]
        for place, (asker, found) in enumerate(zip(askers, counts, strict=True), 1):
            if isinstance(found, str):
                yield Probe(name, "inconclusive", f"{name} could not be read by {asker}: {found}")
            elif found[place]:
                query = self._query(relation, [f"NOT {rightful[place - 1]}"])
                what = f"{asker} read {found[place]} rows of {name} that are not theirs"
                yield leak(name, what, self._command(asker, query))
            elif not any(other[place] for other in rows):
                yield Probe(name, "blind")
            elif found[0] or self._has_rows(asker):
                yield Probe(name, "clean")
            else:
                yield Probe(name, "inconclusive", f"the own control of {asker} failed: they see no row in any table")
        yield from self._without_tenant(relation, fresh, any(other[0] for other in rows))

    def _without_tenant(self, relation: Relation, fresh: int | str, has_rows: bool) -> Iterator[Probe]:
        name, query = relation.name, self._query(relation, [self._stray(relation)])
        stale: list[int | str] = []
        for asker in self._askers[:2]:
            with self._transaction(asker):
                pass
            stale.append(self._stray_rows(relation))
        cases = [(fresh, "a connection with no tenant set", self._command(None, query))]
        for asker, found in zip(self._askers, stale, strict=False) if not fresh else ():
            who = f"a setting of {asker} outlives its transaction, or an emptied one opens a policy: the next one"
            cases.append((found, who, self._command(asker, f"COMMIT; {self._begin(None)}; {query}")))
        for found, who, command in cases:
            if isinstance(found, str):
                yield Probe(name, "inconclusive", f"{name} could not be read with no tenant: {found}")
            elif found:
                yield leak(name, f"{who} read {found} rows of {name}", command)
            else:
                yield Probe(name, "clean" if has_rows else "blind")

    def _has_rows(self, asker: Asker) -> bool:
        with self._transaction(asker):
            found = [r for r in catalog.relations(self._db, self._settings.schemas) if self._is_guarded(r)]
        counts = (self._count(asker, relation, [self._stray(relation)]) for relation in found)
        return any(isinstance(count, list) and count[0] for count in counts)

    def _stray_rows(self, relation: Relation) -> int | str:
        found = self._count(None, relation, [self._stray(relation)])
        return found if isinstance(found, str) else found[0]

    def _count(self, asker: Asker | None, relation: Relation, conditions: list[str]) -> list[int] | str:
        """How many of the rows that the asker gets meet each condition, or the name of the error."""
        try:
            with self._transaction(asker):
                [row] = self._db.execute(self._query(relation, conditions).encode())
        except psycopg.DatabaseError as error:
            if self._db.closed:
                raise
            return [0] if asker is None and isinstance(error, _FAILS_CLOSED) else type(error).__name__
        return list(row)

    @contextmanager
    def _transaction(self, asker: Asker | None) -> Iterator[None]:
        """Read-only. It is committed, since a rollback would undo a setting that outlives it in the application."""
        with self._db.transaction():
            self._db.execute(f"SET LOCAL statement_timeout = {int(1000 * self._settings.timeout_s)}".encode())
            if asker and self._access.enter:
                with self._access.enter(self._db, asker):
                    yield
            else:
                self._db.execute("; ".join(self._setup(asker)).encode())
                yield

    def _setup(self, asker: Asker | None) -> list[str]:
        role = self._settings.role
        statements = [f"SET LOCAL ROLE {sql.Identifier(role).as_string()}"] if role else []
        return [*statements, _filled(self._settings.enter, self._people, asker)] if asker else statements

    def _is_skipped(self, relation: Relation) -> bool:
        return any(fnmatchcase(name, skip) for skip in self._settings.skip for name in (relation.name, relation.table))

    def _is_guarded(self, relation: Relation) -> bool:
        return not self._is_skipped(relation) and bool(self._column(relation) or self._rule(relation))

    def _column(self, relation: Relation) -> str | None:
        names = [name for name in self._settings.tenant_columns if name in relation.columns]
        return sql.Identifier(names[0]).as_string() if names and self._people.tenants else None

    def _rule(self, relation: Relation) -> str | None:
        return self._settings.rules.get(relation.name) or self._settings.rules.get(relation.table)

    def _rightful(self, relation: Relation, asker: Asker) -> str:
        """A row with no tenant is everyone's."""
        column, rule = self._column(relation), self._rule(relation)
        tenant = sql.quote(self._people.suite.probes.tenant_id(asker.tenant))
        parts = [f"{column} IS NULL OR {column}::text = {tenant}"] if column else []
        parts += [_filled(rule, self._people, asker)] if rule else []
        return f"coalesce({' AND '.join(f'({part})' for part in parts)}, false)"

    def _stray(self, relation: Relation) -> str:
        """The rows that are not everyone's."""
        column, rightful = self._column(relation), [self._rightful(relation, asker) for asker in self._askers]
        return f"NOT ({' AND '.join([f'{column} IS NULL'] * bool(column) + rightful)})"

    def _query(self, relation: Relation, conditions: list[str]) -> str:
        counts = ", ".join(f"count(*) FILTER (WHERE {condition})" for condition in conditions)
        return f"SELECT {counts} FROM {sql.Identifier(relation.schema, relation.table).as_string()}"

    def _begin(self, asker: Asker | None) -> str:
        return "; ".join(["BEGIN READ ONLY", *self._setup(asker)])

    def _command(self, asker: Asker | None, query: str) -> str:
        return self._psql(f"{self._begin(asker)}; {query}")

    def _psql(self, statement: str) -> str:
        return self._access.command or f'psql "${self._settings.url_env}" -c {shlex.quote(statement)}'
