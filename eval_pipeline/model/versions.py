"""The settings of each kind of version, as suite.toml gives them."""

from typing import ClassVar, Literal

from msgspec import Struct

from eval_pipeline.model.rules import Positive

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class Version(Struct, frozen=True, kw_only=True):
    """What every kind has. A setting enters the fingerprint unless it is listed in NOT_HASHED."""

    NOT_HASHED: ClassVar[tuple[str, ...]] = ("nightly", "concurrency")

    kind: str
    revision: str | None = None
    nightly: bool = False


class ReferenceVersion(Version, frozen=True, kw_only=True):
    """The built-in assistant."""

    retrieval: Literal["dense", "hybrid", "dense_rerank", "hybrid_rerank"] = "dense"
    embedder: str = EMBEDDING_MODEL
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    answerer: str = "deepset/tinyroberta-squad2"
    """An extractive question-answering model, or "none" for retrieval alone."""


class RecordedVersion(Version, frozen=True, kw_only=True):
    """Responses that were saved earlier."""

    NOT_HASHED = (*Version.NOT_HASHED, "answers")

    answers: str


class PythonVersion(Version, frozen=True, kw_only=True):
    """A function, called in the pipeline's process."""

    NOT_HASHED = (*Version.NOT_HASHED, "sources")

    call: str
    sources: tuple[str, ...] | None = None
    concurrency: Positive = 1


KINDS: dict[str, type[Version]] = {"reference": ReferenceVersion, "recorded": RecordedVersion, "python": PythonVersion}


class Fingerprint(Struct, frozen=True):
    """A hash of all that decides a version's answers."""

    hash: str
    parts: dict[str, str]
    """What was hashed: each setting's value, and each file's hash."""
