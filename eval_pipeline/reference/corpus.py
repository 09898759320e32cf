"""The documents, embedded into pgvector."""

from collections.abc import Sequence
from typing import NamedTuple

from eval_pipeline.clients.embeddings import store_embeddings
from eval_pipeline.model.document import SourcePassage
from eval_pipeline.model.hashing import digest
from eval_pipeline.store.database import Database, exclusive


class Corpus(NamedTuple):
    id: str
    embedded: int
    """How many passages had to be embedded this time."""


def heading(passage: SourcePassage) -> str:
    """What a passage is about: its document's title, and its section."""
    return "\n".join(dict.fromkeys(filter(None, [passage.title, passage.section])))


def load_corpus(db: Database, model: str, passages: Sequence[SourcePassage]) -> Corpus:
    """Make the passages searchable, unless exactly these already are."""
    corpus = digest([model, passages])[:24]
    with exclusive(db, f"corpus {corpus}"):
        if db.execute("UPDATE corpora SET used_at = now() WHERE id = %s", [corpus]).rowcount:
            return Corpus(corpus, 0)
        digests, embedded = store_embeddings(db, model, [f"{heading(p)}\n{p.text}".strip() for p in passages])
        rows = [
            (corpus, position, p.tenant, p.access, p.doc_id, p.version, p.section, heading(p), p.text)  # noqa: RUF005
            + (p.effective_from, p.effective_to, p.private_to, model, key)
            for position, (p, key) in enumerate(zip(passages, digests, strict=True))
        ]
        with db.transaction(), db.cursor() as cursor:
            cursor.execute("DELETE FROM corpora WHERE used_at < now() - interval '30 days'")
            cursor.execute("INSERT INTO corpora (id) VALUES (%s)", [corpus])
            cursor.executemany(
                """INSERT INTO passages (corpus, position, tenant, access, doc_id, version, section, heading, text,
                       effective_from, effective_to, private_to, embedding)
                   SELECT %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, embedding
                   FROM embeddings WHERE model = %s AND digest = %s""",
                rows,
            )
        db.execute("ANALYZE passages")
    return Corpus(corpus, embedded)
