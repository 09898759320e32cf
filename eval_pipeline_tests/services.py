"""A real HTTP service on loopback, and the lab's suite pointed at it."""

import asyncio
import json
import re
import threading
from collections import Counter
from typing import NamedTuple

from aiohttp import web

from eval_pipeline.steps import tuning
from eval_pipeline.steps.subject import Subject


class Seen(NamedTuple):
    path: str
    query: dict
    headers: dict
    body: str

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def number(self):
        """Of the lab's question, wherever in the request it is."""
        found = re.search(r"item (\d+)", f"{self.body} {self.query}")
        return int(found[1]) if found else 0


def right(seen, **more):
    return {"answer": f"It is in aisle {seen.number}.", **more}


def stream(*lines, kind="text/event-stream", pause=0.0):
    """A reply that is sent piece by piece."""

    async def send(request):
        response = web.StreamResponse(headers={"Content-Type": kind})
        await response.prepare(request)
        for line in lines:
            await response.write(line if isinstance(line, bytes) else line.encode())
            await asyncio.sleep(pause)
        return response

    return send


def event(data, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"


def after(seconds, reply):
    async def send(request):
        await asyncio.sleep(seconds)
        return reply

    return send


async def cut(request):
    request.transport.abort()
    return web.Response()


def completion(text, finish_reason="stop", **message):
    return {
        "choices": [{"index": 0, "message": {"content": text, **message}, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 100},
    }


class Service:
    """`reply(seen)` returns JSON, a status, a response, or an async function of the request that gives one of them."""

    def __init__(self):
        self.reply, self.revision = right, "r1"
        self.seen, self.revision_reads, self.port = [], 0, 0
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def calls(self, least=0):
        return Counter(seen.number for seen in self.seen if seen.number >= least)

    def start(self):
        async def serve():
            self._runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True), shutdown_timeout=0.05)
            await self._runner.setup()
            await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
            self.port = self._runner.addresses[0][1]

        asyncio.run_coroutine_threadsafe(serve(), self._loop).result()

    def stop(self):
        if self._runner.server:
            asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()

    def close(self):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _handle(self, request):
        if request.path == "/version":
            self.revision_reads += 1
            return web.json_response({"build": {"sha": self.revision}})
        self.seen.append(seen := Seen(request.path, dict(request.query), dict(request.headers), await request.text()))
        reply = self.reply(seen)
        if callable(reply):
            reply = await reply(request)
        if isinstance(reply, int):
            return web.Response(status=reply, text=f"could not answer {seen.body}")
        return reply if isinstance(reply, web.StreamResponse) else web.json_response(reply)


class Served:
    """The lab, with a version "web" on a service."""

    def __init__(self, lab, service):
        self.lab, self.service, self.folder = lab, service, lab.folder
        self._settings = (lab.folder / "suite.toml").read_text()

    def configure(self, more="", *, kind="http", path="/ask", revision='revision = "r1"', criteria=""):
        version = f'[versions.web]\nkind = "{kind}"\nurl = "{self.service.url}{path}"\n{revision}\n{more}\n'
        self.lab.write("suite.toml", self._settings.replace("[criteria]", f"[criteria]\n{criteria}") + version)
        return self

    def reading_revision(self, more=""):
        source = f'revision_from = {{ url = "{self.service.url}/version", path = "build.sha" }}'
        return self.configure(more, revision=source)

    def run(self, version="web", resume=False):
        """What a tuning set's job does, without Dagster round it."""
        with self.lab.workspace() as workspace:
            subject = Subject(workspace, version)
            tuning.collect_responses(subject, "dev", resume=resume)
            return tuning.make_scorecard(subject, "dev")

    def fingerprint(self):
        with self.lab.workspace() as workspace:
            return Subject(workspace, "web").fingerprint()
