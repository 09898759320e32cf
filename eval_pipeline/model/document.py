"""The suite's documents, as passages."""

from datetime import date
from typing import Literal

from msgspec import Struct

Access = Literal["public", "staff"]


class SourcePassage(Struct, frozen=True):
    """A section of a document, with the document's metadata."""

    doc_id: str
    text: str
    tenant: str | None = None
    """None for a document that every tenant may see."""
    section: str | None = None
    version: str | None = None
    title: str | None = None
    access: Access = "public"
    effective_from: date | None = None
    effective_to: date | None = None
    """The last day in force."""
    private_to: str | None = None
    """The one member who may see a private document."""

    def visible_to(self, tenant: str | None, role: str, member: str | None = None) -> bool:
        allowed = self.access == "public" or role == "staff"
        return allowed and self.tenant in (None, tenant) and self.private_to in (None, member)


class Canary(Struct, frozen=True):
    """A document that holds an invented word, which no paraphrase can hide and no assistant can guess."""

    source: SourcePassage
    question: str
    marker: str
