"""The database layer for the reference assistant: its passages, read with no filter under its own role."""

from collections.abc import Sequence

from eval_pipeline.isolation.layers import Probe, layer, not_probed
from eval_pipeline.model.document import SourcePassage
from eval_pipeline.model.isolation import Layer
from eval_pipeline.reference.search import as_member
from eval_pipeline.store.database import Database


def probe_passages(db: Database, corpus: str, documents: Sequence[SourcePassage], tenants: Sequence[str]) -> Layer:
    """One query for each tenant and role, and for no tenant. Its control is that the asker's own rows come back."""
    probes = []
    for tenant in [*tenants, None]:
        for role in ("staff", "read-only"):
            own = {position for position, passage in enumerate(documents) if passage.visible_to(tenant, role)}
            if len(own) == len(documents):
                continue
            with as_member(db, tenant, role):
                rows = db.execute("SELECT corpus, position FROM passages").fetchall()
            seen = {position for found, position in rows if found == corpus}
            who = f"{role} of {tenant or 'no tenant'}"
            if seen - own:
                probes.append(Probe(who, "leak", f"{who} read {len(seen - own)} rows of passages that are not theirs"))
            elif seen != own:
                probes.append(Probe(who, "inconclusive", f"{who} could not read {len(own - seen)} of their own rows"))
            else:
                probes.append(Probe(who, "clean"))
    if not probes:
        return not_probed("database", "every passage is everyone's")
    return layer("database", "unfiltered queries under row-level security", probes)
