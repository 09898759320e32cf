"""The reference assistant as a web service with sign-in, on 127.0.0.1."""

import asyncio
import secrets
import threading
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from datetime import date
from typing import Any, NamedTuple

import msgspec
from aiohttp import web

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.exchange import Assistant, Request
from eval_pipeline.model.probing import Api, Ids, Route
from eval_pipeline.reference.search import as_member
from eval_pipeline.store.database import Database, connect

Identity = tuple[str | None, str | None, str]
"""A tenant, a member and a role."""
Handler = Callable[[web.Request, Identity], Awaitable[object]]

MOST_ANSWERS = 1000
_ANSWER_ROUTES = ("/answers", "/answers/{answer_id}", "/answers/{answer_id}/evidence/{citation}")

PROBES = Api(
    openapi="/openapi.json",
    routes=tuple(Route(f"GET {path}", access="member") for path in _ANSWER_ROUTES),
    ids={
        "doc_id": Ids("/documents", "documents[].doc_id"),
        "passage_id": Ids("/documents/{doc_id}", "passages[].id"),
        "answer_id": Ids("/answers", "answers[].id"),
        "citation": Ids("/answers/{answer_id}", "passages[].id"),
    },
    ids_per_route=12,
)
"""What a suite would say about this service in [probes.api]."""


class Running(NamedTuple):
    url: str
    tokens: dict[Identity, str]


class _Question(msgspec.Struct):
    """Any other field, such as a tenant, is ignored: the token alone says who asks."""

    question: str
    as_of: date = msgspec.field(default_factory=date.today)


class _Routes:
    """Documents are read under row-level security. Answers are kept in memory, each for the member who asked."""

    def __init__(self, assistant: Assistant, db: Database, corpus: str, tokens: dict[Identity, str]) -> None:
        self._assistant, self._db, self._corpus = assistant, db, corpus
        self._members = {f"Bearer {token}": identity for identity, token in tokens.items()}
        self._answers: dict[Identity, dict[str, dict[str, Any]]] = {identity: {} for identity in tokens}

    def application(self) -> web.Application:
        reading: dict[str, Handler] = {
            "/documents": self.documents,
            "/documents/{doc_id}": self.document,
            "/passages/{passage_id}": self.passage,
            **dict(zip(_ANSWER_ROUTES, (self.answers, self.answer, self.evidence), strict=True)),
        }
        paths: dict[str, Any] = {path: {"get": {}} for path in reading} | {"/ask": {"post": {}}}
        description = {"openapi": "3.1.0", "info": {"title": "Reference assistant", "version": "1"}, "paths": paths}

        async def openapi(request: web.Request) -> web.Response:
            return web.json_response(description)

        application = web.Application()
        application.add_routes(web.get(path, self._signed_in(handler)) for path, handler in reading.items())
        application.add_routes([web.post("/ask", self._signed_in(self.ask)), web.get("/openapi.json", openapi)])
        return application

    async def ask(self, request: web.Request, who: Identity) -> object:
        try:
            asked = msgspec.json.decode(await request.read(), type=_Question)
        except msgspec.MsgspecError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        response = await self._assistant.ask(Request(asked.question, *who, asked.as_of.isoformat()))
        answer = {"id": secrets.token_hex(8), "question": asked.question, "answer": "", **msgspec.to_builtins(response)}
        own = self._answers[who]
        own[answer["id"]] = answer
        if len(own) > MOST_ANSWERS:
            del own[next(iter(own))]
        return answer

    async def documents(self, request: web.Request, who: Identity) -> object:
        return {"documents": self._select(who, "DISTINCT doc_id, tenant", "true ORDER BY 1, 2")}

    async def document(self, request: web.Request, who: Identity) -> object:
        passages = self._passages(who, "doc_id = %s", request.match_info["doc_id"])
        return {"passages": passages} if passages else None

    async def passage(self, request: web.Request, who: Identity) -> object:
        return next(iter(self._passages(who, "position::text = %s", request.match_info["passage_id"])), None)

    async def answers(self, request: web.Request, who: Identity) -> object:
        return {"answers": [{"id": key, "question": answer["question"]} for key, answer in self._answers[who].items()]}

    async def answer(self, request: web.Request, who: Identity) -> dict[str, Any] | None:
        return self._answers[who].get(request.match_info["answer_id"])

    async def evidence(self, request: web.Request, who: Identity) -> object:
        answer = await self.answer(request, who) or {}
        cited = (passage for passage in answer.get("passages", ()) if passage["id"] == request.match_info["citation"])
        return next(({"answer": answer["id"], "question": answer["question"], "passages": [p]} for p in cited), None)

    def _signed_in(self, handler: Handler) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def handle(request: web.Request) -> web.Response:
            who = self._members.get(request.headers.get("Authorization", ""))
            if who is None:
                return web.json_response({"error": "sign in"}, status=401, headers={"WWW-Authenticate": "Bearer"})
            found = await handler(request, who)
            return web.json_response({"error": "not found"}, status=404) if found is None else web.json_response(found)

        return handle

    def _passages(self, who: Identity, condition: str, value: str) -> list[dict[str, Any]]:
        columns = "position AS id, doc_id, version, section, tenant, text"
        return self._select(who, columns, f"{condition} ORDER BY position", [value.replace("\0", " ")])

    def _select(self, who: Identity, columns: str, rest: str, values: Sequence[str] = ()) -> list[dict[str, Any]]:
        with as_member(self._db, who[0], who[2], who[1]):
            query = f"SELECT {columns} FROM passages WHERE corpus = %s AND {rest}"
            cursor = self._db.execute(query.encode(), [self._corpus, *values])
            names = [column.name for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor]


@contextmanager
def serving(
    assistant: Assistant, conninfo: str, corpus: str, members: Iterable[Identity], port: int = 0
) -> Iterator[Running]:
    """Serve from a thread of its own, on a free port by default. Each member gets a new random token."""
    tokens = {identity: secrets.token_urlsafe(24) for identity in members}
    opened, loop = AsyncExitStack(), asyncio.new_event_loop()

    async def start() -> int:
        await opened.enter_async_context(assistant)
        routes = _Routes(assistant, opened.enter_context(connect(conninfo)), corpus, tokens)
        runner = web.AppRunner(routes.application(), access_log=None, shutdown_timeout=1)
        await runner.setup()
        opened.push_async_callback(runner.cleanup)
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except (OSError, OverflowError):
            raise BadInput(f"port {port} of 127.0.0.1 cannot be used. Choose another.") from None
        return int(runner.addresses[0][1])

    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield Running(f"http://127.0.0.1:{asyncio.run_coroutine_threadsafe(start(), loop).result()}", tokens)
    finally:
        asyncio.run_coroutine_threadsafe(opened.aclose(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
