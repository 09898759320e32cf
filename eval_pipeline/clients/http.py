"""HTTP calls that go only where they are sent, once, and come back within a time and a size."""

import asyncio
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from urllib.parse import quote

import aiohttp
from yarl import URL

from eval_pipeline.model.exchange import CallFailed, Fault

MAX_REPLY_BYTES = 10_000_000
MAX_REDIRECTS = 5
CONNECT_TIMEOUT_S = 10

# 408 and 504 say that the call was slow, and it may still be running.
_FAULTS: dict[int, Fault] = {429: "busy", 500: "busy", 502: "busy", 503: "busy", 529: "busy", 408: "slow", 504: "slow"}


class Call(NamedTuple):
    """A request. Percent-escapes and dots in its URL are sent as they are."""

    method: str
    url: str
    headers: Mapping[str, str] = {}
    body: bytes | None = None


class Reply(NamedTuple):
    """A whole reply, of any status."""

    status: int
    headers: Mapping[str, str]
    body: bytes
    arrivals: tuple[tuple[int, float], ...] = ()
    """For each piece of the body: how many bytes had come with it, and after how many seconds."""

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "").partition(";")[0].strip().lower()

    @property
    def text(self) -> str:
        charset = re.search(r'charset="?([\w-]+)', self.headers.get("Content-Type", ""), re.IGNORECASE)
        try:
            text = self.body.decode(charset[1] if charset else "utf-8", errors="replace")
        except LookupError:
            text = self.body.decode(errors="replace")
        return text.removeprefix("\ufeff")

    def failure(self) -> CallFailed | None:
        """What a status other than 2xx means."""
        if 200 <= self.status < 300:
            return None
        if 300 <= self.status < 400:
            place = self.headers.get("Location", "").partition("?")[0]
            return CallFailed(f"HTTP {self.status}: a redirect to {place} is not followed. Correct the url.")
        problem = f"HTTP {self.status}: {excerpt(self.text)}"
        return CallFailed(problem, _FAULTS.get(self.status), _seconds_until(self.headers.get("Retry-After")))


class HttpClient:
    """Keeps no cookies, so that one member's session is never another's. Reads no proxy variable and no .netrc."""

    def __init__(
        self, *, timeout_s: float | None = 120, max_bytes: int = MAX_REPLY_BYTES, proxy: str | None = None
    ) -> None:
        self._timeout_s, self._max_bytes, self._proxy = timeout_s, max_bytes, proxy

    async def __aenter__(self) -> "HttpClient":
        self._session = aiohttp.ClientSession(
            # Servers close idle connections after as little as 2 s, and a call that meets one closing is lost.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=1),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_TIMEOUT_S),
            headers={"User-Agent": "eval-pipeline"},
            middlewares=[_once],
            proxy=self._proxy,
            trust_env=False,
        )
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._session.close()

    async def send(self, call: Call) -> Reply:
        """Raises CallFailed if no whole reply comes. A redirect to another origin is returned, not followed."""
        try:
            async with asyncio.timeout(self._timeout_s):
                return await self._follow(call)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _explained(error, self._timeout_s) from None

    async def _follow(self, call: Call) -> Reply:
        url, start = _as_written(call.url), time.perf_counter()
        for _ in range(MAX_REDIRECTS):
            reply = await self._fetch(call, url, start)
            repeats = reply.status in (307, 308) or (reply.status in (301, 302, 303) and call.method == "GET")
            if not repeats or "Location" not in reply.headers:
                break
            target = url.join(URL(reply.headers["Location"]))
            if (target.scheme, target.host, target.port) != (url.scheme, url.host, url.port):
                break
            url = target
        return reply

    async def _fetch(self, call: Call, url: URL, start: float) -> Reply:
        body, arrivals = bytearray(), []
        async with self._session.request(
            call.method, url, headers=call.headers, data=call.body, allow_redirects=False
        ) as response:
            async for piece in response.content.iter_any():
                body += piece
                arrivals.append((len(body), time.perf_counter() - start))
                if len(body) > self._max_bytes:
                    raise CallFailed(f"the reply is over the limit of {self._max_bytes / 1e6:g} MB", "cut")
            return Reply(response.status, response.headers, bytes(body), tuple(arrivals))


def excerpt(text: str, most: int = 300) -> str:
    """The start of a reply, on one line. It ends at a space, so that no secret is cut in two and missed."""
    line = " ".join(text[: 20 * most].split())
    return line if len(line) <= most else line[:most].rpartition(" ")[0] + " ..."


async def _once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """On these errors, aiohttp would quietly send a GET or PUT again."""
    try:
        return await send(request)
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise _explained(error, None) from None


def _as_written(url: str) -> URL:
    return URL(quote(url, safe="%/:?#[]@!$&'()*+,;="), encoded=True)


def _explained(error: Exception, timeout_s: float | None) -> CallFailed:
    """The library's own messages may hold the URL, and with it a key or a question."""
    if isinstance(error, aiohttp.ClientConnectorError):
        return CallFailed(f"cannot connect to {error.host}:{error.port} ({error.os_error})", "unreachable")
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        return CallFailed(f"no connection within {CONNECT_TIMEOUT_S} s", "unreachable")
    if isinstance(error, TimeoutError):
        return CallFailed(f"no whole reply within {timeout_s:g} s" if timeout_s else "timed out", "slow")
    if isinstance(error, ValueError | aiohttp.NonHttpUrlClientError):
        return CallFailed(f"the URL or a header is not valid ({type(error).__name__})")
    return CallFailed(f"the reply broke off ({type(error).__name__})", "cut")


def _seconds_until(retry_after: str | None) -> float | None:
    """Retry-After is a number of seconds, or a date."""
    if retry_after is None:
        return None
    if re.fullmatch(r"\d+(\.\d+)?", retry_after.strip()):
        return float(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
