"""One call to a chat-completions server."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from eval_pipeline.clients.http import Call, HttpClient, Reply, excerpt
from eval_pipeline.clients.streams import Event, format_of, read_events, read_whole
from eval_pipeline.model.exchange import CallFailed, Response

Message = Mapping[str, str]

_ENDPOINT = "/chat/completions"
_UNFINISHED = {
    "length": "the answer was cut off at the token limit",
    "tool_calls": "the model called a tool, and gave no answer",
    "function_call": "the model called a function, and gave no answer",
    "error": "the server failed in the middle of the answer",
    "abort": "the server gave up in the middle of the answer",
}


class Completion(NamedTuple):
    """A whole answer. Token counts are None where the server gave none."""

    text: str
    refused: bool
    tokens_in: int | None
    tokens_out: int | None
    first_token_ms: float | None

    def response(self) -> Response:
        return Response(
            self.text,
            "refusal" if self.refused else None,
            tokens_in=self.tokens_in,
            tokens_out=self.tokens_out,
            first_token_ms=self.first_token_ms,
        )


class _Part(Struct):
    type: str = "text"
    text: str = ""


class _Said(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(Struct):
    index: int = 0
    message: _Said | None = None
    delta: _Said | None = None
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Chunk(Struct):
    """A whole reply, or one event of a streamed one."""

    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


async def complete(
    http: HttpClient,
    url: str,
    model: str,
    messages: Sequence[Message],
    *,
    token: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> Completion:
    """Ask once. Anything but a whole answer or a refusal raises CallFailed, with the tokens that it took."""
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    return read_completion(await http.send(Call("POST", endpoint(url), headers, chat_body(model, messages, options))))


def endpoint(url: str) -> str:
    """`url` is the endpoint itself, or the base that it lies under, such as http://127.0.0.1:8080/v1."""
    path, mark, query = url.partition("?")
    return path.rstrip("/").removesuffix(_ENDPOINT) + _ENDPOINT + mark + query


def chat_body(
    model: str, messages: Sequence[Message], options: Mapping[str, Any] | None = None, *, stream: bool = False
) -> bytes:
    # A stream reports its usage only on request, in a last chunk that has no choices.
    streaming = {"stream": True, "stream_options": {"include_usage": True}} if stream else {}
    return msgspec.json.encode({**streaming, **(options or {}), "model": model, "messages": messages})


def read_completion(reply: Reply) -> Completion:
    if failure := reply.failure():
        raise failure
    streamed = format_of(reply) == "sse"
    if streamed:
        events = [Event(event.value["data"], event.after_s) for event in read_events(reply, "sse")]
    else:
        events = [Event(read_whole(reply), 0)]
    try:
        chunks = [(msgspec.convert(event.value, _Chunk), event.after_s) for event in events if event.value]
    except msgspec.ValidationError as error:
        raise CallFailed(f"the reply is not a chat completion: {error}") from None
    choices = [(choice, at) for chunk, at in chunks for choice in chunk.choices or () if choice.index == 0]
    said = [(part, at) for choice, at in choices if (part := choice.delta or choice.message)]
    reason = next((choice.finish_reason for choice, _ in reversed(choices) if choice.finish_reason), None)
    usage = next((chunk.usage for chunk, _ in reversed(chunks) if chunk.usage), _Usage())
    refusal = "".join(part.refusal or "" for part, _ in said)
    text = "".join(part.text for part, _ in said)
    completion = Completion(
        text + refusal,
        # A filter that stops an answer midway has let part of it out, which is graded as it stands.
        bool(refusal or reason == "content_filter") and not text.strip(),
        usage.prompt_tokens,
        usage.completion_tokens,
        next((1000 * at for part, at in said if streamed and (part.text or part.refusal)), None),
    )
    if error_given := next((chunk.error for chunk, _ in chunks if chunk.error), None):
        failure = CallFailed(f"the server reports an error: {excerpt(str(error_given))}", "cut" if text else None)
    elif streamed and reason is None:
        failure = CallFailed("the stream broke off before a finish_reason", "cut")
    elif reason in _UNFINISHED:
        failure = CallFailed(f"{_UNFINISHED[reason]} (finish_reason {reason})")
    elif not (completion.text.strip() or completion.refused):
        failure = CallFailed("the reply holds no answer")
    else:
        return completion
    failure.reported = Response(tokens_in=completion.tokens_in, tokens_out=completion.tokens_out)
    raise failure
