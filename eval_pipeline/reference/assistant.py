"""The reference assistant: retrieve under row-level security, then answer with a citation or abstain."""

from collections.abc import Sequence

from pgvector.psycopg import register_vector

from eval_pipeline.clients import models
from eval_pipeline.clients.http import HttpClient
from eval_pipeline.model.document import SourcePassage
from eval_pipeline.model.exchange import Claim, Passage, Request, Response
from eval_pipeline.model.versions import ChatAnswerer, ReferenceVersion
from eval_pipeline.reference import reader, writer
from eval_pipeline.reference.corpus import load_corpus
from eval_pipeline.reference.search import Index, search
from eval_pipeline.store.database import connect

ABSTENTION = "The documents do not say."


class ReferenceAssistant:
    """It has a connection of its own, so that the pipeline's writes never run under the reader's role."""

    def __init__(
        self,
        version: ReferenceVersion,
        conninfo: str,
        documents: Sequence[SourcePassage],
        top_k: int,
        token: str | None = None,
    ) -> None:
        """`token` is for a chat server that answers."""
        # A local model holds the event loop, so calls made at once would only add to each other's time.
        self.concurrency = version.concurrency if isinstance(version.answerer, ChatAnswerer) else 1
        self._http, self._token = HttpClient(timeout_s=None), token
        self._version, self._conninfo, self._documents, self._top_k = version, conninfo, documents, top_k

    async def __aenter__(self) -> None:
        models.embed(self._version.embedder, ["ready"])
        if self._version.retrieval.endswith("rerank"):
            models.cross_encoder(self._version.reranker)
        if isinstance(self._version.answerer, str) and self._version.answerer != "none":
            reader.load_reader(self._version.answerer)
        self._db = connect(self._conninfo)
        register_vector(self._db)
        self._index = Index(self._db, load_corpus(self._db, self._version.embedder, self._documents).id)
        await self._http.__aenter__()

    async def __aexit__(self, *exc_info: object) -> None:
        self._db.close()
        await self._http.__aexit__()

    async def ask(self, request: Request) -> Response:
        hits = search(self._index, self._version, request, self._top_k)
        passages = tuple(
            Passage(f"p{place}", hit.doc_id, hit.version, hit.section, hit.tenant, hit.text)
            for place, hit in enumerate(hits, 1)
        )
        if isinstance(self._version.answerer, ChatAnswerer):
            return await writer.write(self._http, self._version.answerer, self._token, request, passages, ABSTENTION)
        if self._version.answerer == "none":
            return Response(outcome="no_answer", passages=passages, cost_usd=0.0)
        reading = reader.read(self._version.answerer, request.question, hits)
        if reading is None:
            return Response(ABSTENTION, "no_answer", passages=passages, cost_usd=0.0)
        claim = Claim(reading.sentence, (passages[reading.place].id,))
        return Response(reading.sentence, "answer", (claim,), passages, cost_usd=0.0)
