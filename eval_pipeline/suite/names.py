"""The names of fields: how they may be spelled, and what other tools call them."""

import re
from collections.abc import Iterable
from functools import lru_cache

CHECKS = ("keys", "must_not", "answers", "label", "values", "reference_answer", "relevant", "expect", "abstain")
QUESTION_FIELDS = (
    *("id", "question", "tenant", "as_of", "kind", "language", "group"),
    *(*CHECKS, "match", "ordered", "tolerance"),
)
RESPONSE_FIELDS = (
    *("id", "question", "pass", "answer", "outcome", "answerable", "claims", "passages", "values"),
    *("tokens_in", "tokens_out", "cost_usd", "latency_ms", "error"),
)
DATE_FIELDS = ("as_of", "effective_from", "effective_to")

ALIASES = {
    "question": ("user_input", "input", "query"),
    "reference_answer": ("reference", "ground_truth", "expected_output", "expected_answer", "truth"),
    "answer": ("response", "actual_output", "output"),
    "passages": ("retrieved_contexts", "retrieval_context", "contexts"),
}
"""The columns of Ragas, DeepEval, promptfoo and the Azure evaluators."""

KNOWN = frozenset(
    (*QUESTION_FIELDS, *RESPONSE_FIELDS, *DATE_FIELDS, "name", "member", "role", "file", "doc_id", "access", "text")
).union(*ALIASES.values())
"""The names by which a header is told from a title. Only these are quoted in messages: any other may be a text."""


@lru_cache(maxsize=4096)
def field_name(name: object) -> str:
    """`Must Not`, `must-not` and `mustNot` are all `must_not`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|[-\ufeff\u200b]", " ", str(name))
    return "_".join(spaced.lower().split())


def repeat_in(names: Iterable[object]) -> str | None:
    """A message about the first name that is used twice, if one is."""
    places: dict[str, int] = {}
    for place, name in enumerate(map(field_name, names), 1):
        if name and (first := places.setdefault(name, place)) != place:
            what = f'"{name}"' if name in KNOWN else "a name"
            return f"{what} is used twice, by fields {first} and {place}. Rename one, or join the two in one list."
    return None
