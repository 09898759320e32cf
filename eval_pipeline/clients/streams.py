"""The body of a reply, read as JSON, text, server-sent events or NDJSON."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from eval_pipeline.clients.http import Reply, excerpt
from eval_pipeline.model.exchange import CallFailed
from eval_pipeline.model.versions import ReplyFormat

_STREAMS: dict[str, ReplyFormat] = {
    "text/event-stream": "sse",
    "application/x-ndjson": "ndjson",
    "application/ndjson": "ndjson",
    "application/jsonl": "ndjson",
    "application/x-jsonlines": "ndjson",
}
_PAGE = re.compile(r"\s*<(!doctype|html|head|body|h1|title|\?xml)", re.IGNORECASE)
_STRUCTURED = re.compile(r'\s*(\{\s*["}]|\[\s*(\{|"|\]\s*$))')


class Event(NamedTuple):
    """One item of a stream. A server-sent event's value is `{"event": name, "data": data}`."""

    value: Any
    after_s: float
    """When it arrived."""


def format_of(reply: Reply) -> ReplyFormat:
    if reply.content_type in _STREAMS:
        return _STREAMS[reply.content_type]
    return "text" if reply.content_type == "text/plain" and not reply.text.lstrip().startswith("{") else "json"


def read_whole(reply: Reply, kind: ReplyFormat = "json") -> Any:
    """A reply that is no stream."""
    text = reply.text
    if _PAGE.match(text):
        raise CallFailed(f"the reply is a web page: {excerpt(text, 120)}")
    try:
        return text if kind == "text" else msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        problem = f"the reply is not JSON ({reply.content_type or 'no Content-Type'}): {excerpt(text, 120)}"
        raise CallFailed(problem) from None


def read_events(reply: Reply, kind: ReplyFormat) -> list[Event]:
    """A stream's events. The caller has to tell from them whether it came to its end."""
    sizes = [size for size, _ in reply.arrivals]
    found = _server_sent(reply.body) if kind == "sse" else _json_lines(reply.body)
    return [
        Event(value, reply.arrivals[min(bisect_left(sizes, end), len(sizes) - 1)][1] if sizes else 0)
        for value, end in found
    ]


def _lines(body: bytes) -> Iterator[tuple[str, int]]:
    """Each line, and where it ends. Unlike text, bytes break only at CR and LF."""
    end = 0
    for line in body.splitlines(keepends=True):
        end += len(line)
        yield line.rstrip(b"\r\n").decode("utf-8-sig", errors="replace"), end


def _json_lines(body: bytes) -> list[tuple[Any, int]]:
    try:
        return [(msgspec.json.decode(line), end) for line, end in _lines(body) if line.strip()]
    except (msgspec.DecodeError, RecursionError):
        raise CallFailed("the stream broke off, or holds a line that is not JSON", "cut") from None


def _server_sent(body: bytes) -> list[tuple[Any, int]]:
    events: list[tuple[str, str, int]] = []
    name, data = "", []
    for line, end in _lines(body):
        field, _, value = line.partition(":")
        if field == "event":
            name = value.strip()
        elif field == "data":
            data.append(value.removeprefix(" "))
        elif not line and (name or data):
            events.append((name or "message", "\n".join(data), end))
            name, data = "", []
    if data == ["[DONE]"]:  # some servers leave out the last empty line
        events.append(("done", "[DONE]", len(body)))
    elif data:
        raise CallFailed("the stream broke off in the middle of an event", "cut")
    # Bare text such as 1.50 or [1] stays text. It is unquoted only where the server quotes all of it.
    bare = [text for _, text, _ in events if text not in ("", "[DONE]") and not _STRUCTURED.match(text)]
    quoted = all(len(text) > 1 and text[0] == text[-1] == '"' for text in bare)
    return [(_event(name, text, quoted), end) for name, text, end in events]


def _event(name: str, text: str, quoted: bool) -> dict[str, Any]:
    if text.strip() == "[DONE]":
        return {"event": "done", "data": None}
    try:
        return {"event": name, "data": msgspec.json.decode(text) if quoted or _STRUCTURED.match(text) else text}
    except (msgspec.DecodeError, RecursionError):
        return {"event": name, "data": text}
