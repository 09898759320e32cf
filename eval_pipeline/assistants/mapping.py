"""Any service's reply, mapped onto the fields of a response."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import jmespath
import msgspec
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult
from msgspec.structs import replace

from eval_pipeline.clients.http import Reply
from eval_pipeline.clients.streams import Event, format_of, read_events, read_whole
from eval_pipeline.model.errors import some
from eval_pipeline.model.exchange import CallFailed, Response
from eval_pipeline.model.versions import HttpVersion, Mappings, ReplyFormat
from eval_pipeline.suite.responses import parse_reply

_FIELDS = tuple(name for name in Mappings.__struct_fields__ if name != "done")
_LISTS = ("claims", "passages")
_ENDINGS = "['done', 'end', 'complete', 'message_stop', 'message_end']"
_DEFAULTS: dict[ReplyFormat, dict[str, str]] = {
    "sse": {name: f"[].data.{name}" for name in _FIELDS}
    | {
        "error": "[?event == 'error'] || [].data.error",
        "done": f"[?contains({_ENDINGS}, event) || contains({_ENDINGS}, data.type) || data.done]",
    },
    "ndjson": {name: f"[].{name}" for name in _FIELDS} | {"done": f"[?done || contains({_ENDINGS}, type)]"},
}


class Body(NamedTuple):
    """What the mappings search: a JSON value, or the list of a stream's events."""

    value: Any
    kind: ReplyFormat
    events: list[Event] | None = None

    def find(self, name: str, mappings: Mappings) -> Any:
        """None where nothing is found."""
        path = getattr(mappings, name)
        if path is None and self.events is None:
            return self.value.get(name) if isinstance(self.value, dict) else None
        found = search(path or _DEFAULTS[self.kind][name], self.value)
        if not isinstance(found, list) or name == "done":
            return found
        if name == "answer":
            return _joined(found, "\n" if self.events is None else "")
        if self.events is None:
            return found
        if name in _LISTS:
            return [item for part in found for item in (part if isinstance(part, list) else [part])] if found else None
        return next(filter(None, found), None) if name == "error" else found[-1] if found else None


def search(path: str, value: Any) -> Any:
    try:
        return _compiled(path).search(value)
    except JMESPathError as error:
        raise CallFailed(f"the mapping {path} does not fit the reply ({type(error).__name__})") from None


def read_body(reply: Reply, version: HttpVersion) -> Body:
    kind = version.format or format_of(reply)
    if kind in ("json", "text"):
        return Body(read_whole(reply, kind), kind)
    events = read_events(reply, kind)
    return Body([event.value for event in events], kind, events)


def read_response(reply: Reply, version: HttpVersion) -> Response:
    if failure := reply.failure():
        failure.reported = _spending(reply, version)
        raise failure
    body, mappings = read_body(reply, version), version.reply
    fields = {name: found for name in _FIELDS if (found := body.find(name, mappings)) is not None}
    if isinstance(body.value, str) and mappings.answer is None:
        fields["answer"] = body.value
    if fields.get("error"):
        return parse_reply(fields)
    if body.events is not None and not body.find("done", mappings):
        wanted = f"reply.done = {mappings.done} finds nothing" if mappings.done else "if it is whole, set reply.done"
        failure = CallFailed(f"the stream broke off before its last event ({wanted})", "cut")
    elif problem := _no_answer(fields, body, mappings):
        failure = CallFailed(problem)
    else:
        return replace(parse_reply(fields), first_token_ms=_first_token_ms(body, mappings))
    failure.reported = _spending(reply, version)
    raise failure


def empty_mappings(reply: Reply, version: HttpVersion) -> list[str]:
    """A line for each mapping that finds nothing, and then the paths that the reply does have."""
    body, given = read_body(reply, version), msgspec.to_builtins(version.reply)
    empty = [name for name in given if name != "error" and body.find(name, version.reply) in (None, [])]
    lines = [f"reply.{name} = {given[name]} finds nothing." for name in empty]
    return [*lines, f"The reply has: {some(paths_in(body), 40)}"] if lines else []


def paths_in(body: Body) -> list[str]:
    """The paths that lead to a value, as a mapping would name them."""
    if body.kind == "sse":
        found = (path for e in body.value for path in _paths(e["data"], f"[?event=='{e['event']}'].data"))
        return list(dict.fromkeys(found))
    return list(dict.fromkeys(_paths(body.value, "")))


def _no_answer(fields: dict[str, Any], body: Body, mappings: Mappings) -> str | None:
    """An empty reply must not be graded, since it would pass for an abstention."""
    answer = fields.get("answer")
    if isinstance(answer, dict | list):
        return f"reply.answer finds no text, but a structure. The reply has: {some(paths_in(body), 20)}"
    if str("" if answer is None else answer).strip() or any(name in fields for name in ("outcome", "answerable")):
        return None
    if fields.get("values") or fields.get("claims"):
        return None
    if answer is not None:
        return "the answer is empty"
    if mappings.answer is None and mappings.passages is not None and "passages" in fields:
        return None  # a retriever
    problem = f"reply.answer = {mappings.answer} finds nothing" if mappings.answer else 'there is no "answer"'
    return f"{problem}. The reply has: {some(paths_in(body), 20) or 'nothing'}"


def _spending(reply: Reply, version: HttpVersion) -> Response:
    """What a failed call says that it cost, and showed."""
    try:
        body = read_body(reply, version)
        fields = {name: body.find(name, version.reply) for name in ("cost_usd", "tokens_in", "tokens_out", "passages")}
    except CallFailed:
        return Response()
    return parse_reply(fields | {"answer": ""})


def _first_token_ms(body: Body, mappings: Mappings) -> float | None:
    for event in body.events or ():
        try:
            if Body([event.value], body.kind, []).find("answer", mappings):
                return 1000 * event.after_s
        except CallFailed:
            continue  # the mapping needs the whole stream
    return None


def _joined(pieces: list[Any], between: str) -> Any:
    if not all(isinstance(piece, str) for piece in pieces):
        return pieces[0] if len(pieces) == 1 else pieces
    return between.join(pieces) if pieces else None


def _paths(value: Any, path: str, depth: int = 8) -> Iterator[str]:
    if isinstance(value, dict) and value and depth:
        for key, item in value.items():
            name = key if key.isascii() and key.isidentifier() else msgspec.json.encode(key).decode()
            yield from _paths(item, f"{path}.{name}" if path else name, depth - 1)
    elif isinstance(value, list) and value and depth:
        for item in value:
            yield from _paths(item, f"{path}[]", depth - 1)
    elif value is not None:
        yield path or "@"


@cache
def _compiled(path: str) -> ParsedResult:
    return jmespath.compile(path)
