"""A service, or a chat-completions server, as an assistant."""

from abc import ABC, abstractmethod
from contextlib import AsyncExitStack
from urllib.parse import urlencode

import msgspec
from msgspec.structs import replace

from eval_pipeline.assistants.mapping import read_response
from eval_pipeline.assistants.members import Asker
from eval_pipeline.assistants.template import Fields, fields_of, fill, fill_header, fill_json, fill_url
from eval_pipeline.assistants.tokens import Tokens
from eval_pipeline.clients import chat
from eval_pipeline.clients.http import Call, HttpClient, Reply
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.exchange import CallFailed, Request, Response
from eval_pipeline.model.suite import Suite
from eval_pipeline.model.versions import HttpVersion, OpenAIVersion, ServedVersion
from eval_pipeline.suite.config import expand
from eval_pipeline.suite.served import placeholders

_JSON = {"Content-Type": "application/json"}


def client_for(suite: Suite, version: ServedVersion, timeout_s: float | None) -> HttpClient:
    proxy = expand(version.proxy, suite) if version.proxy else None
    return HttpClient(timeout_s=timeout_s, max_bytes=int(version.max_reply_mb * 1e6), proxy=proxy)


def web_address(url: str, suite: Suite) -> str:
    """A URL setting, with its variables read."""
    address = expand(url, suite)
    if not address.lower().startswith(("http://", "https://")):
        raise BadInput("a version's url must start with http:// or https://. Correct it.", suite.file)
    return address


class ServedAssistant(ABC):
    """What both kinds share: a connection, tokens and headers."""

    def __init__(self, suite: Suite, version: ServedVersion) -> None:
        self.concurrency = version.concurrency
        self.tokens = Tokens(suite, version)
        self.watch: list[tuple[Call, Reply | None]] | None = None
        """Set to a list to collect each call as it was sent, secrets included."""
        self._url = web_address(version.url, suite)
        self._headers = {name: expand(value, suite) for name, value in version.headers.items()}
        self._http = client_for(suite, version, timeout_s=None)  # whoever asks keeps the time
        self._bearer = "token" not in placeholders(version) and "authorization" not in map(str.lower, self._headers)

    async def __aenter__(self) -> None:
        async with AsyncExitStack() as opened:
            await opened.enter_async_context(self.tokens)
            await opened.enter_async_context(self._http)
            self._opened = opened.pop_all()

    async def __aexit__(self, *exc_info: object) -> None:
        await self._opened.aclose()

    async def ask(self, request: Request) -> Response:
        asker, secrets = Asker(request.tenant, request.member, request.role), self.tokens.secrets
        token = await self.tokens.of(asker)
        call, reply = self.call_for(request, token), None
        try:
            reply = await self._http.send(call)
            response = self._read(reply)
        except CallFailed as failure:
            failure.args = (secrets.hide(str(failure)),)
            if reply and reply.status == 401 and self.tokens.expire(asker, token):
                failure.fault, failure.retry_after_s = "busy", 0
            raise
        finally:
            if self.watch is not None:
                self.watch.append((call, reply))
        if secrets.shown_in(msgspec.json.encode(response).decode()):
            response = msgspec.convert(secrets.hide_within(msgspec.to_builtins(response)), Response)
        return replace(response, error=secrets.hide(response.error)) if response.error else response

    def headers_for(self, fields: Fields) -> dict[str, str]:
        """The version's headers. The token goes as a bearer token, unless the template has a place for it."""
        bearer = {"Authorization": f"Bearer {fields['token']}"} if self._bearer and fields["token"] else {}
        return bearer | {name: fill_header(value, fields) for name, value in self._headers.items()}

    def call_for(self, request: Request, token: str | None) -> Call:
        fields = fields_of(request, token)
        call, headers = self._call(request, fields), self.headers_for(fields)
        usual = {name: value for name, value in call.headers.items() if name.lower() not in map(str.lower, headers)}
        return call._replace(url=fill_url(call.url, fields), headers=usual | headers)

    @abstractmethod
    def _call(self, request: Request, fields: Fields) -> Call: ...

    @abstractmethod
    def _read(self, reply: Reply) -> Response: ...


class HttpAssistant(ServedAssistant):
    def __init__(self, suite: Suite, version: HttpVersion) -> None:
        super().__init__(suite, version)
        self._version = version

    def _call(self, request: Request, fields: Fields) -> Call:
        version = self._version
        if version.form is not None:
            form = urlencode({name: fill(value, fields) for name, value in version.form.items()}).encode()
            return Call(version.method, self._url, {"Content-Type": "application/x-www-form-urlencoded"}, form)
        if version.method == "GET":
            return Call("GET", self._url)
        body = request if version.body is None else fill_json(version.body, fields)
        return Call(version.method, self._url, _JSON, msgspec.json.encode(body))

    def _read(self, reply: Reply) -> Response:
        return read_response(reply, self._version)


class ChatAssistant(ServedAssistant):
    def __init__(self, suite: Suite, version: OpenAIVersion, prompt: str | None) -> None:
        super().__init__(suite, version)
        self._version, self._prompt = version, prompt

    def _call(self, request: Request, fields: Fields) -> Call:
        version, messages = self._version, [{"role": "user", "content": request.question}]
        if self._prompt is not None:
            filled = fill(self._prompt, {name: value for name, value in fields.items() if name != "token"})
            if "question" in placeholders(self._prompt):
                messages = [{"role": "user", "content": filled}]
            else:
                messages.insert(0, {"role": "system", "content": filled})
        body = chat.chat_body(version.model, messages, fill_json(version.options, fields), stream=version.stream)
        return Call("POST", chat.endpoint(self._url), _JSON, body)

    def _read(self, reply: Reply) -> Response:
        return chat.read_completion(reply).response()


def served_assistant(suite: Suite, version: ServedVersion, prompt: str | None = None) -> ServedAssistant:
    """`prompt` is the text that was fingerprinted."""
    if isinstance(version, OpenAIVersion):
        return ChatAssistant(suite, version, prompt)
    assert isinstance(version, HttpVersion)
    return HttpAssistant(suite, version)
