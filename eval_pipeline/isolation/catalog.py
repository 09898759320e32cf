"""What PostgreSQL's catalog says about the tables that the current role can reach."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eval_pipeline.store.database import Database


class Relation(NamedTuple):
    oid: int
    schema: str
    table: str
    kind: str
    columns: list[str]
    partition: bool
    secured: bool
    """Whether row-level security is enabled."""
    unforced_owner: bool
    """Whether the current role counts as its owner, and FORCE is off."""
    parents: list[int]
    """The tables that it refers to or, for a view, reads."""
    exempt_from: list[int]
    """For a view that runs as its owner: the tables whose policies that owner is not held to."""
    filters: bool
    """Whether a view has a WHERE of its own."""
    open_policies: list[str]

    @property
    def name(self) -> str:
        return self.table if self.schema == "public" else f"{self.schema}.{self.table}"

    @property
    def is_table(self) -> bool:
        return self.kind in ("r", "p")


_RELATIONS = """
WITH reads AS (
    SELECT DISTINCT r.ev_class AS view, d.refobjid AS source FROM pg_rewrite r
    JOIN pg_depend d ON d.objid = r.oid AND d.classid = 'pg_rewrite'::regclass AND d.refclassid = 'pg_class'::regclass
    WHERE d.refobjid <> r.ev_class
), policies AS (
    SELECT p.*, pg_get_expr(polqual, polrelid) AS reading, pg_get_expr(polwithcheck, polrelid) AS writing
    FROM pg_policy p
    WHERE EXISTS (SELECT FROM unnest(polroles) r WHERE CASE WHEN r = 0 THEN true ELSE pg_has_role(r, 'USAGE') END)
)
SELECT c.oid, n.nspname, c.relname, c.relkind::text,
    ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
    c.relispartition, c.relrowsecurity, pg_has_role(c.relowner, 'USAGE') AND NOT c.relforcerowsecurity,
    ARRAY(SELECT confrelid FROM pg_constraint WHERE conrelid = c.oid AND contype = 'f'
          UNION SELECT source FROM reads WHERE view = c.oid),
    ARRAY(SELECT t.oid FROM reads JOIN pg_class t ON t.oid = source WHERE view = c.oid AND t.relkind IN ('r', 'p')
          AND NOT EXISTS (SELECT FROM pg_options_to_table(c.reloptions)
                          WHERE CASE WHEN option_name = 'security_invoker' THEN option_value::boolean END)
          AND (o.rolsuper OR o.rolbypassrls OR NOT t.relrowsecurity
               OR pg_has_role(o.oid, t.relowner, 'USAGE') AND NOT t.relforcerowsecurity)),
    c.relkind = 'v' AND pg_get_viewdef(c.oid) ~ 'WHERE|current_setting',
    ARRAY(SELECT DISTINCT p.polname::text
          FROM policies p, (VALUES ('r', 'SELECT'), ('a', 'INSERT'), ('w', 'UPDATE'), ('d', 'DELETE')) AS v(cmd, verb)
          WHERE p.polrelid = c.oid AND p.polpermissive AND p.polcmd::text IN ('*', cmd)
          AND has_table_privilege(c.oid, verb)
          AND CASE WHEN cmd = 'a' THEN coalesce(writing, reading) = ANY(%(true)s)
                   ELSE reading = ANY(%(true)s) END
          AND NOT EXISTS (SELECT FROM policies q
                          WHERE q.polrelid = c.oid AND NOT q.polpermissive AND q.polcmd::text IN ('*', cmd)))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_roles o ON o.oid = c.relowner
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_|^information_schema$'
    AND (cardinality(%(schemas)s::text[]) = 0 OR n.nspname = ANY(%(schemas)s::text[]))
    AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
ORDER BY 2, 3
"""
_WITH_COLUMN = "SELECT attrelid FROM pg_attribute WHERE attname = ANY(%s) AND NOT attisdropped"

EXEMPTION_QUERY = "SELECT current_user, rolsuper, rolbypassrls FROM pg_roles WHERE rolname = current_user"


def relations(db: Database, schemas: Sequence[str]) -> list[Relation]:
    rows = db.execute(_RELATIONS, {"schemas": list(schemas), "true": ["true", "(1 = 1)"]})
    return [Relation(*row) for row in rows]


def with_column(db: Database, names: Sequence[str]) -> set[int]:
    """The relations that have one of the columns, also those that the role cannot read."""
    return {oid for (oid,) in db.execute(_WITH_COLUMN, [list(names)])}


def exemption(db: Database) -> str | None:
    """Why no policy holds for the current role, if none does."""
    [(role, is_superuser, bypasses)] = db.execute(EXEMPTION_QUERY)
    return (
        f"the role {role} {'is a superuser' if is_superuser else 'has BYPASSRLS'}" if is_superuser or bypasses else None
    )


def flaws(relation: Relation, guarded: set[int]) -> Iterator[str]:
    """What makes row-level security void for a relation that holds tenants' rows, whatever is in it today."""
    if relation.is_table and not relation.secured:
        yield "has no row-level security"
    elif relation.is_table:
        if relation.unforced_owner:
            yield "is owned by the application's role, without FORCE ROW LEVEL SECURITY"
        yield from (f"has the policy {name}, which is always true" for name in relation.open_policies)
    elif relation.kind == "m":
        yield "is a materialised view, to which no policy applies"
    elif guarded.intersection(relation.exempt_from) and not relation.filters:
        yield "is a view that runs as its owner, without security_invoker"
