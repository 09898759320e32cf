"""Retrieval. No query here names a tenant or an access level: row-level security does that."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eval_pipeline.clients import models
from eval_pipeline.model.exchange import Request
from eval_pipeline.model.versions import ReferenceVersion
from eval_pipeline.reference.shortlist import Part, read_parts, shortlist
from eval_pipeline.store.database import Database

CANDIDATES_PER_RESULT = 3
FUSION_CONSTANT = 60  # of reciprocal rank fusion

_IN_FORCE = """corpus = %(corpus)s
    AND (effective_from IS NULL OR effective_from <= %(day)s) AND (effective_to IS NULL OR effective_to >= %(day)s)"""
_SELECT = "SELECT position, doc_id, version, section, tenant, heading, text FROM passages"
_VISIBLE = f"SELECT coalesce(array_agg(position), '{{}}') FROM passages WHERE {_IN_FORCE}"
# Exact, with no index: an approximate one loses recall under row-level security, and scores must be repeatable.
_DENSE = f"""{_SELECT} WHERE {_IN_FORCE} AND position = ANY(%(shortlist)s::int[])
    ORDER BY embedding <#> %(vector)b, position LIMIT %(limit)s"""
_KEYWORD = f"""{_SELECT}, CAST(replace(plainto_tsquery('english', %(text)s)::text, ' & ', ' | ') AS tsquery) AS query
    WHERE {_IN_FORCE} AND words @@ query ORDER BY ts_rank(words, query, 1) DESC, position LIMIT %(limit)s"""


class Hit(NamedTuple):
    position: int
    doc_id: str
    version: str | None
    section: str | None
    tenant: str | None
    heading: str
    text: str


@contextmanager
def as_member(db: Database, tenant: str | None, role: str, member: str | None = None) -> Iterator[None]:
    """A read-only transaction that sees what one member may see, under a role that cannot bypass the policy."""
    with db.transaction():
        db.execute(
            """SELECT set_config('role', 'eval_pipeline_reader', true), set_config('transaction_read_only', 'on', true),
               set_config('eval_pipeline.tenant', %s, true), set_config('eval_pipeline.role', %s, true),
               set_config('eval_pipeline.member', %s, true)""",
            [tenant or "", role, member or ""],
        )
        yield


class Index:
    """One corpus, open for searching. Its vectors in memory only narrow a query that runs under the policy."""

    def __init__(self, db: Database, corpus: str) -> None:
        self._db, self._corpus, self._parts = db, corpus, read_parts(db, corpus)
        self._visible = lru_cache(maxsize=64)(self._read_visible)

    def rankings(self, request: Request, vector: models.Vectors, limit: int, *, keywords: bool) -> list[list[Hit]]:
        """By meaning and, if wanted, by keywords."""
        asker = (request.tenant, request.role, request.member)
        values = {
            "corpus": self._corpus,
            "day": request.as_of,
            "vector": vector,
            "shortlist": shortlist(self._visible(*asker, request.as_of), vector, limit),
            "text": request.question.replace("\0", " "),
            "limit": limit,
        }
        with as_member(self._db, *asker):
            return [
                [Hit(*row) for row in self._db.execute(query, values)] for query in [_DENSE, *[_KEYWORD] * keywords]
            ]

    def _read_visible(self, tenant: str | None, role: str, member: str | None, day: str) -> list[Part]:
        with as_member(self._db, tenant, role, member):
            [(positions,)] = self._db.execute(_VISIBLE, {"corpus": self._corpus, "day": day}, binary=True)
        wanted = np.array(positions)
        return [own for part in self._parts if (own := part.only(wanted)).rows.size]


def search(index: Index, version: ReferenceVersion, request: Request, top_k: int) -> list[Hit]:
    """The best passages that the asker may see, among those in force on the question's date."""
    [vector] = models.embed(version.embedder, [request.question])
    limit = top_k if version.retrieval == "dense" else top_k * CANDIDATES_PER_RESULT
    hits = fuse(index.rankings(request, vector, limit, keywords=version.retrieval.startswith("hybrid")))[:limit]
    if hits and version.retrieval.endswith("rerank"):
        pairs = [(request.question, f"{hit.heading}\n{hit.text}") for hit in hits]
        scores = models.cross_encoder(version.reranker).predict(pairs, batch_size=4, show_progress_bar=False)
        hits = [hit for _, hit in sorted(zip(-scores, hits, strict=True))]
    return hits[:top_k]


def fuse(rankings: list[list[Hit]]) -> list[Hit]:
    """Reciprocal rank fusion. Ties keep the order of the first ranking."""
    scores: dict[Hit, float] = defaultdict(float)
    for ranking in rankings:
        for place, hit in enumerate(ranking, 1):
            scores[hit] += 1 / (FUSION_CONSTANT + place)
    return sorted(scores, key=lambda hit: -scores[hit])
