"""The settings of each kind of version, as suite.toml gives them."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

Cap = Annotated[float, Meta(gt=0, le=1e9)]
Price = Annotated[float, Meta(ge=0, le=1e9)]
ReplyFormat = Literal["json", "text", "sse", "ndjson"]


class Version(Struct, frozen=True, kw_only=True):
    """What every kind has. A setting enters the fingerprint unless it is listed in NOT_HASHED."""

    NOT_HASHED: ClassVar[tuple[str, ...]] = ("nightly",)

    kind: str
    revision: str | None = None
    nightly: bool = False


class Prices(Struct, frozen=True):
    """US dollars for a million tokens."""

    input: Price
    output: Price

    def cost(self, tokens_in: int | None, tokens_out: int | None) -> float | None:
        if tokens_in is None or tokens_out is None:
            return None
        return (tokens_in * self.input + tokens_out * self.output) / 1e6


class LiveVersion(Version, frozen=True, kw_only=True):
    """A version that is asked, and how."""

    NOT_HASHED = (
        *Version.NOT_HASHED,
        *("concurrency", "max_per_minute", "retries", "timeout_s"),
        *("max_question_usd", "max_run_usd", "max_run_s", "prices"),
    )

    concurrency: Annotated[int, Meta(ge=1, le=1000)] = 1
    max_per_minute: Cap | None = None
    retries: Annotated[int, Meta(ge=0, le=10)] = 2
    timeout_s: Cap = 120
    max_question_usd: Cap | None = None
    max_run_usd: Cap | None = None
    max_run_s: Cap | None = None
    prices: Prices | None = None
    """For replies that give token counts and no cost."""


class ChatAnswerer(Struct, frozen=True, kw_only=True):
    """A chat-completions server that answers from the reference assistant's passages."""

    url: str
    model: str
    token_env: str | None = None
    options: dict[str, Any] = {}


class ReferenceVersion(LiveVersion, frozen=True, kw_only=True):
    """The built-in assistant."""

    retrieval: Literal["dense", "hybrid", "dense_rerank", "hybrid_rerank"] = "dense"
    embedder: str = EMBEDDING_MODEL
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    answerer: str | ChatAnswerer = "deepset/tinyroberta-squad2"
    """An extractive question-answering model, a chat server, or "none" for retrieval alone."""


class RecordedVersion(Version, frozen=True, kw_only=True):
    """Responses that were saved earlier."""

    NOT_HASHED = (*Version.NOT_HASHED, "answers")

    answers: str


class PythonVersion(LiveVersion, frozen=True, kw_only=True):
    """A function, called in the pipeline's process."""

    NOT_HASHED = (*LiveVersion.NOT_HASHED, "sources")

    call: str
    sources: tuple[str, ...] | None = None


class RevisionFrom(Struct, frozen=True):
    """Where a service says which revision it runs."""

    url: str
    path: str | None = None
    """A JMESPath into a JSON reply. Without one, the whole reply is the revision."""


class ServedVersion(LiveVersion, frozen=True, kw_only=True):
    """A version behind a URL."""

    NOT_HASHED = (*LiveVersion.NOT_HASHED, "url", "proxy", "token_env", "token_from", "revision_from", "max_reply_mb")

    url: str
    headers: dict[str, str] = {}
    token_env: str | None = None
    """For an asker who has no token of their own."""
    token_from: str | None = None
    """A `module:function` that gives an asker's token, and is called again when one has expired."""
    revision_from: RevisionFrom | None = None
    proxy: str | None = None
    max_reply_mb: Cap = 10
    concurrency: Annotated[int, Meta(ge=1, le=1000)] = 4


class Mappings(Struct, frozen=True, omit_defaults=True):
    """Where a reply holds each field of a response, as JMESPath. The default is the field's own name."""

    answer: str | None = None
    outcome: str | None = None
    answerable: str | None = None
    claims: str | None = None
    passages: str | None = None
    values: str | None = None
    tokens_in: str | None = None
    tokens_out: str | None = None
    cost_usd: str | None = None
    error: str | None = None
    done: str | None = None
    """What only a stream that has come to its end holds."""


class HttpVersion(ServedVersion, frozen=True, kw_only=True):
    """A service with request and reply shapes of its own."""

    method: Literal["POST", "GET", "PUT"] = "POST"
    body: dict[str, Any] | None = None
    """Sent as JSON. The default is the request's own fields."""
    form: dict[str, str] | None = None
    """Sent URL-encoded, in place of a body."""
    format: ReplyFormat | None = None
    """The default is what the reply's Content-Type says."""
    reply: Mappings = Mappings()


class OpenAIVersion(ServedVersion, frozen=True, kw_only=True):
    """A chat-completions server."""

    model: str
    prompt: str | None = None
    """A file: the system message or, if it holds `{{question}}`, the user's."""
    stream: bool = False
    options: dict[str, Any] = {}
    """More fields of the request, such as `temperature`."""


KINDS: dict[str, type[Version]] = {
    "reference": ReferenceVersion,
    "recorded": RecordedVersion,
    "python": PythonVersion,
    "http": HttpVersion,
    "openai": OpenAIVersion,
}


class Fingerprint(Struct, frozen=True):
    """A hash of all that decides a version's answers."""

    hash: str
    parts: dict[str, str]
    """What was hashed: each setting's value, and each file's hash."""
