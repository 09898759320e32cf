"""One request to the service: how it is sent, and how a person can send it again."""

import asyncio
import re
import shlex
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Literal, NamedTuple
from urllib.parse import quote, urlencode

import msgspec

from eval_pipeline.assistants.members import Asker
from eval_pipeline.assistants.served import HttpAssistant, client_for, web_address
from eval_pipeline.assistants.template import SECRET_NAME, Fields, fields_of, fill_header
from eval_pipeline.clients.http import Call, Reply
from eval_pipeline.model.exchange import CallFailed, Request
from eval_pipeline.model.probing import PARAMETER, Api, Route
from eval_pipeline.model.suite import Suite, slug
from eval_pipeline.model.versions import HttpVersion

Values = tuple[tuple[str, str | int], ...]
Place = Literal["query", "header", "body"]
Got = Reply | str
"""A reply, or why there was none."""

MOST_SILENCES = 10
LONGEST_WAIT_S = 10


class Visit(NamedTuple):
    route: Route
    values: Values
    asker: Asker | None
    """None for a request with no token."""
    naming: tuple[Place, ...] = ()
    """Where else the request names the tenant `named`."""
    named: str = ""

    def __str__(self) -> str:
        ids = ", ".join(f"{name}={value}" for name, value in self.values)
        claim = f", naming {self.named} in the {' and '.join(self.naming)}" if self.naming else ""
        who = f"by {self.asker}" if self.asker else "with no token"
        return f"{self.route.route}{f' ({ids})' * bool(ids)} {who}{claim}"


def status_of(got: Got) -> str:
    return got if isinstance(got, str) else f"HTTP {got.status}"


def succeeded(got: Got | None) -> bool:
    return isinstance(got, Reply) and 200 <= got.status < 300


def unsigned(visit: Visit, api: Api, base: str = "") -> Call:
    """The request, less whatever signs the asker in."""
    values = dict(visit.values)
    # A dot is escaped too where it is the whole id, or "/documents/.." would name another route.
    escaped = {name: quote(str(value), safe="") for name, value in values.items()}
    escaped = {name: text if text.strip(".") else text.replace(".", "%2E") for name, text in escaped.items()}
    url = base + PARAMETER.sub(lambda found: escaped[found[1]], visit.route.path)
    claim = dict.fromkeys(api.tenant_fields, visit.named)
    if "query" in visit.naming:
        url += ("&" if "?" in url else "?") + urlencode(claim)
    headers = dict.fromkeys(api.tenant_headers if "header" in visit.naming else (), quote(visit.named, safe=" @:"))
    if visit.route.body is None and "body" not in visit.naming:
        return Call(visit.route.method, url, headers)
    body = _filled(visit.route.body or {}, values) | (claim if "body" in visit.naming else {})
    return Call(visit.route.method, url, headers | {"Content-Type": "application/json"}, msgspec.json.encode(body))


def _filled(template: Any, values: Mapping[str, str | int]) -> Any:
    if isinstance(template, dict):
        return {key: _filled(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, values) for value in template]
    if not isinstance(template, str):
        return template
    whole = PARAMETER.fullmatch(template)
    return values[whole[1]] if whole else PARAMETER.sub(lambda found: str(values[found[1]]), template)


class Service:
    """The service behind `version.url`. Members sign in to it as they do to `signer`."""

    def __init__(
        self, suite: Suite, api: Api, version: HttpVersion, signer: HttpAssistant, command: str | None = None
    ) -> None:
        self.api, self.base = api, web_address(version.url, suite).rstrip("/")
        self._suite, self._version, self._signer, self._command = suite, version, signer, command
        self._http = client_for(suite, version, api.timeout_s)
        self._silences = 0

    async def __aenter__(self) -> "Service":
        await self._signer.__aenter__()
        await self._http.__aenter__()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._http.__aexit__()
        await self._signer.__aexit__()

    async def send_all(self, visits: Iterable[Visit]) -> dict[Visit, Got]:
        """Returns when the last has been answered."""
        queue, got = iter(dict.fromkeys(visits)), dict[Visit, Got]()

        async def work() -> None:
            for visit in queue:
                got[visit] = await self.send(visit)

        await asyncio.gather(*(work() for _ in range(self.api.concurrency)))
        return got

    async def send(self, visit: Visit) -> Got:
        """A reading request waits out a rate limit. A service that has stopped answering is left alone."""
        if self._silences >= MOST_SILENCES:
            return "not sent, since the service had stopped answering"
        try:
            call = await self._signed(visit)
            reply = await self._http.send(call)
            for _ in range(0 if visit.route.writes else self._version.retries):
                if reply.status == 429 and (failure := reply.failure()):
                    await asyncio.sleep(min(failure.retry_after_s or 1, LONGEST_WAIT_S))
                    reply = await self._http.send(call)
        except CallFailed as failed:
            self._silences += 1
            return f"no reply ({failed.fault or 'it could not be sent'})"
        self._silences = 0
        return reply

    def hide(self, text: str) -> str:
        return self._signer.tokens.secrets.hide(text)

    def command(self, visit: Visit) -> str:
        """A curl command. Variables stay variables, and a secret that suite.toml spells out becomes one."""
        if self._command:
            return self._command
        base = re.sub(r"//[^/]*@", "//", self._version.url.rstrip("/"))
        call, headers = unsigned(visit, self.api), dict[str, str]()
        if visit.asker:
            member = self._suite.members.get(visit.asker.member or "")
            variable = (member and member.token_env) or self._version.token_env
            token = f"${{{variable or 'TOKEN'}}}" if variable or self._version.token_from else None
            fields = _fields(visit.asker, token)
            headers = self._signer.headers_for(fields)
            for name, value in self._version.headers.items():
                spelled_out = SECRET_NAME.search(name) and not re.search(r"\$\{|\{\{", value)
                headers[name] = f"${{{slug(name).upper()}}}" if spelled_out else fill_header(value, fields)
        words = ["curl", "-i", *["-X", call.method] * (call.method != "GET"), _expanding(base + call.url)]
        words += [f"-H {_expanding(f'{name}: {value}')}" for name, value in _merged(headers, call.headers).items()]
        return " ".join(words + ([f"-d {shlex.quote(call.body.decode())}"] if call.body else []))

    async def _signed(self, visit: Visit) -> Call:
        call = unsigned(visit, self.api, self.base)
        if visit.asker is None:
            return call
        headers = self._signer.headers_for(_fields(visit.asker, await self._signer.tokens.of(visit.asker)))
        return call._replace(headers=_merged(headers, call.headers))


def _fields(asker: Asker, token: str | None) -> Fields:
    return fields_of(Request("", *asker, date.today().isoformat()), token)


def _merged(headers: Mapping[str, str], over: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.lower() not in map(str.lower, over)} | dict(over)


def _expanding(text: str) -> str:
    """One shell word, in which only `${NAME}` is expanded."""
    parts = re.split(r"\$\{(\w+)\}", text)
    return "".join(f'"${part}"' if place % 2 else shlex.quote(part) for place, part in enumerate(parts) if part)
