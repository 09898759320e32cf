"""Embeddings, cached in PostgreSQL by model and content."""

from collections.abc import Sequence

import numpy as np
from pgvector.psycopg import register_vector

from eval_pipeline.clients import models
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.progress import progress
from eval_pipeline.store.database import Database

BATCH = 256


def store_embeddings(db: Database, model: str, texts: Sequence[str]) -> tuple[list[str], int]:
    """Embed the texts that are not stored yet. Returns each text's digest, and how many were embedded."""
    register_vector(db)
    digests = [digest(text) for text in texts]
    missing = dict(zip(digests, texts, strict=True))
    for (known,) in db.execute("SELECT digest FROM embeddings WHERE model = %s AND digest = ANY(%s)", [model, digests]):
        del missing[known]
    todo = sorted(missing, key=lambda key: (len(missing[key]), key))  # like lengths together need less padding
    with progress("Embedding", len(todo)) as advance:
        for start in range(0, len(todo), BATCH):
            batch = todo[start : start + BATCH]
            vectors = models.embed(model, [missing[key] for key in batch])
            rows = sorted(zip(batch, vectors, strict=True), key=lambda row: row[0])  # one order, so no deadlock
            with db.transaction(), db.cursor() as cursor:
                statement = "INSERT INTO embeddings VALUES (%s, %s, %b) ON CONFLICT DO NOTHING"
                cursor.executemany(statement, [(model, key, vector) for key, vector in rows])
            advance(len(batch))
    return digests, len(todo)


def cached_embeddings(db: Database, model: str, texts: Sequence[str]) -> models.Vectors:
    """One row for each text. The model is loaded only if some text is new."""
    digests, _ = store_embeddings(db, model, texts)
    statement = "SELECT digest, embedding FROM embeddings WHERE model = %s AND digest = ANY(%s)"
    found = {key: vector.to_numpy() for key, vector in db.execute(statement, [model, digests], binary=True)}
    return np.array([found[key] for key in digests], dtype=np.float32)
