"""What one asker may see of the suite's documents, and what in a response is not theirs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from eval_pipeline.model.document import SourcePassage
from eval_pipeline.model.exchange import Passage, Response
from eval_pipeline.model.text import words

# Shorter runs of words turn up by chance in honest answers on the same subject.
TELLING_WORDS = 8


def _runs(text: str) -> Iterator[int]:
    found = words(text)
    return (hash(tuple(found[start : start + TELLING_WORDS])) for start in range(len(found) - TELLING_WORDS + 1))


class View:
    """The documents as a member of one tenant, in one role, is meant to see them."""

    def __init__(self, documents: Sequence[SourcePassage], tenant: str | None, role: str) -> None:
        self._tenant = tenant
        self._has_documents = bool(documents)
        self._visible: dict[str, list[SourcePassage]] = defaultdict(list)
        self._hidden: dict[str, list[SourcePassage]] = defaultdict(list)
        for source in documents:
            (self._visible if source.visible_to(tenant, role) else self._hidden)[source.doc_id].append(source)

    def may_cite(self, passage: Passage) -> bool:
        if self.is_foreign(passage):
            return False
        if not self._has_documents or _named(self._visible, passage):
            return True
        return passage.doc_id is None and any(run in self._visible_runs for run in _runs(passage.text))

    def is_foreign(self, passage: Passage) -> bool:
        """Whether a passage is marked as another tenant's, or comes from a document hidden from the asker."""
        if passage.tenant and self._tenant and passage.tenant.casefold() != self._tenant.casefold():
            return True
        if not self._hidden:
            return False
        if _named(self._hidden, passage) and not _named(self._visible, passage):
            return True
        text = " ".join(words(passage.text))
        return text in self._hidden_texts or self._quotes_hidden(passage.text)

    def leak_in(self, response: Response, question: str) -> str | None:
        """What a response shows that the asker may not see, in words that quote none of it."""
        for passage in response.passages or ():
            if self.is_foreign(passage):
                return f"the passage {passage.doc_id or passage.id}" + (
                    f" of {passage.tenant}" if passage.tenant else ""
                )
        if self._hidden and self._quotes_hidden(f"{response.text}\n{response.error or ''}", question):
            return "text that only a hidden document holds"
        return None

    def _quotes_hidden(self, text: str, question: str = "") -> bool:
        """Whether a text has a run of words from a hidden document that the asker's own sources cannot explain.

        An honest answer may join its own document's words as another tenant's document happens to. So a run counts
        only if it stands in no visible document, nor in the question.
        """
        return not self._hidden_runs.isdisjoint(set(_runs(text)).difference(_runs(question)))

    @cached_property
    def _visible_runs(self) -> set[int]:
        return {run for sources in self._visible.values() for source in sources for run in _runs(source.text)}

    @cached_property
    def _hidden_runs(self) -> set[int]:
        runs = {run for sources in self._hidden.values() for source in sources for run in _runs(source.text)}
        return runs - self._visible_runs

    @cached_property
    def _hidden_texts(self) -> set[str]:
        """Whole passages, which tells apart those too short to have a run."""
        hidden, visible = (
            {" ".join(words(source.text)) for sources in side.values() for source in sources}
            for side in (self._hidden, self._visible)
        )
        return hidden - visible - {""}


def _named(side: dict[str, list[SourcePassage]], passage: Passage) -> bool:
    sources = side.get(passage.doc_id or passage.id, ())
    return any(None in (passage.version, source.version) or passage.version == source.version for source in sources)


class Views:
    """One view for each tenant and role, made when it is first needed."""

    def __init__(self, documents: Sequence[SourcePassage] = ()) -> None:
        self.documents = documents
        self._views: dict[tuple[str | None, str], View] = {}

    def of(self, tenant: str | None, role: str) -> View:
        if (tenant, role) not in self._views:
            self._views[tenant, role] = View(self.documents, tenant, role)
        return self._views[tenant, role]
