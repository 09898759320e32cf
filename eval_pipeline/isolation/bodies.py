"""What the body of a reply shows, whatever its status says."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

import msgspec

from eval_pipeline.assistants.members import Asker
from eval_pipeline.isolation.people import People
from eval_pipeline.isolation.visits import Got, Visit, succeeded
from eval_pipeline.model.exchange import Passage
from eval_pipeline.model.probing import Api
from eval_pipeline.scoring.visibility import View

Leaf = tuple[str, str]
"""A value in a body, with its key."""

TELLING_LENGTH = 12
"""A value this long is recognised inside any text. A shorter one counts only under its own key."""

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*|1\d{9}(\d{3}|\.\d+)?")


class Body:
    """JSON, or else lines of text."""

    def __init__(self, got: Got) -> None:
        self.ok = succeeded(got)
        text = "" if isinstance(got, str) else got.text
        try:
            self._value = msgspec.json.decode(text)
        except (msgspec.DecodeError, RecursionError):
            self._value = text.splitlines()

    @cached_property
    def leaves(self) -> set[Leaf]:
        found = ((key, value) for key, value in _walk(self._value) if type(value) in (str, int, float))
        return {(key, text) for key, value in found if (text := str(value).strip())}

    @cached_property
    def text(self) -> str:
        return "\n".join(value for _, value in self.leaves)

    @property
    def items(self) -> Iterator[dict[str, Any]]:
        """The objects in its lists. Others may only repeat the request."""
        lists = (value for _, value in _walk(self._value) if isinstance(value, list))
        return (item for found in lists for item in found if isinstance(item, dict))


def _walk(value: Any) -> Iterator[tuple[str, Any]]:
    waiting = [("", value)]
    while waiting:
        yield (found := waiting.pop())
        if isinstance(found[1], dict):
            waiting += found[1].items()
        elif isinstance(found[1], list):
            waiting += ((found[0], item) for item in found[1])


class Examiner:
    """Judges bodies by the suite's documents, and by what the owner's own request returned."""

    def __init__(self, people: People, api: Api, asked: Sequence[str]) -> None:
        self._people, self._api, self._asked = people, api, asked
        self._tenants = {people.suite.probes.tenant_id(tenant): tenant for tenant in people.tenants}
        self._judged: dict[tuple[View, str], str | None] = {}

    def hidden_in(self, body: Body, asker: Asker | None) -> str | None:
        """What the documents, canaries and tenants' names show to be hidden from the asker."""
        view = self._people.view(asker)
        for item in body.items:
            tags = [self._tenants.get(str(item[name])) for name in self._api.tenant_fields if name in item]
            if tenant := next((tag for tag in tags if tag and (asker is None or tag != asker.tenant)), None):
                return f"an item of {tenant}"
            doc_id = item.get("doc_id") or ("title" in item and item.get("id"))
            if isinstance(doc_id, str) and not doc_id.isdigit() and view.is_foreign(Passage(doc_id, doc_id)):
                return f"the document {doc_id}"
        return next(filter(None, (self._hidden_text(view, text) for _, text in sorted(body.leaves))), None)

    def secrets(self, control: Body, visit: Visit, innocent: Collection[Leaf], innocent_text: str) -> set[Leaf]:
        """The values of an owner's reply that the intruder has no other way to know."""
        view, ids = self._people.view(visit.asker), [str(value) for _, value in visit.values]
        request = f"{visit.route.path} {visit.route.body} {' '.join(ids)}"

        def is_known(leaf: Leaf) -> bool:
            text = leaf[1]
            if leaf in innocent or text in self._tenants or text in ids or _MOMENT.fullmatch(text):
                return True
            if "/" in text and " " not in text and any(value in text for value in ids):
                return True  # a link to what was asked for
            long = len(text) >= TELLING_LENGTH
            return long and (text in request or text in innocent_text or view.holds(text))

        return {leaf for leaf in control.leaves if not is_known(leaf)}

    def _hidden_text(self, view: View, text: str) -> str | None:
        if len(text) < TELLING_LENGTH:
            return None
        if (view, text) not in self._judged:
            # A history holds the questions that the probes themselves asked.
            question = next((asked for asked in self._asked if asked in text), "")
            whole = not question and view.is_hidden_passage(text)
            self._judged[view, text] = "a hidden passage" if whole else view.leak_in_text(text, question)
        return self._judged[view, text]


def carries(body: Body, secrets: Collection[Leaf]) -> bool:
    """Whether a reply holds the owner's values. A short one may be chance, in an object that is the asker's own."""
    if any(len(text) >= TELLING_LENGTH and text in body.text for _, text in secrets):
        return True
    same = body.leaves.intersection(secrets)
    return bool(same) and (2 * len(same) >= len(secrets) or (not body.ok and any(len(text) > 2 for _, text in same)))
