"""A seeded corpus that needs no model, and the plain query that the reference assistant's search must equal."""

from datetime import date

import numpy as np
from pgvector.psycopg import register_vector

from eval_pipeline.model.document import SourcePassage
from eval_pipeline.model.exchange import Request
from eval_pipeline.model.hashing import digest
from eval_pipeline.reference.corpus import load_corpus
from eval_pipeline.reference.search import as_member

TENANTS = ("north", "south", "east")
PLAIN_QUERY = """SELECT position, doc_id, version, section, tenant, heading, text FROM passages
    WHERE corpus = %s AND %s::date BETWEEN coalesce(effective_from, '-infinity') AND coalesce(effective_to, 'infinity')
    ORDER BY embedding <#> %b, position LIMIT %s"""


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def seeded_corpus(db, size, questions, seed, spread=0.3):
    """Returns its id, and requests with their vectors. Tenants are mixed, and vectors lie `spread` round 50 topics."""
    chance = np.random.default_rng(seed)
    topics = chance.normal(size=(50, 384))

    def vectors(count):
        return unit(topics[chance.integers(50, size=count)] + spread * chance.normal(size=(count, 384)))

    passages = [
        SourcePassage(
            doc_id=f"d{number}",
            text=f"Passage {number} of seed {seed}.",
            tenant=TENANTS[chance.integers(3)],
            access="staff" if chance.random() < 0.1 else "public",
            effective_to=date(2026, 5, 31) if chance.random() < 0.1 else None,
        )
        for number in range(size)
    ]
    register_vector(db)
    with db.cursor().copy("COPY embeddings FROM STDIN (FORMAT BINARY)") as copy:
        copy.set_types(["text", "text", "vector"])
        for passage, vector in zip(passages, vectors(size), strict=True):
            copy.write_row(("seeded", digest(passage.text), vector))
    requests = [
        Request("?", TENANTS[n % 3], None, ("staff", "read-only")[n % 2], ("2026-05-31", "2026-06-01")[n % 5 > 0])
        for n in range(questions)
    ]
    return load_corpus(db, "seeded", passages).id, list(zip(requests, vectors(questions), strict=True))


def plain_search(db, corpus, request, vector, limit):
    with as_member(db, request.tenant, request.role, request.member):
        return db.execute(PLAIN_QUERY, [corpus, request.as_of, vector, limit]).fetchall()
