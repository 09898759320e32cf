"""Replies, live or recorded, read into one shape."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import get_args

import msgspec

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.exchange import Claim, Passage, Response, Slot
from eval_pipeline.model.question import Outcome, question_key
from eval_pipeline.model.suite import Reading
from eval_pipeline.suite.aliases import with_own_names
from eval_pipeline.suite.limits import MAX_REPLY_CHARS
from eval_pipeline.suite.names import ALIASES
from eval_pipeline.suite.questions import derived_id, question_text, told_apart
from eval_pipeline.suite.rows import AS_WRITTEN, Readers, Row, names_in, read_rows

_OUTCOMES = get_args(Outcome)
_FOREIGN = frozenset((*ALIASES["answer"], *ALIASES["passages"], "truth"))


def parse_reply(reply: object) -> Response:
    """What a live assistant returned. A reply of the wrong shape is a failed call."""
    if isinstance(reply, str):
        reply = {"answer": reply}
    if not isinstance(reply, Mapping):
        return Response(error=f"the reply is a {type(reply).__name__}, not text or an object with an answer")
    try:
        response = parse_response(Row(reply), needs_answer="answer" in reply)
        # Through JSON and back, so that what is graded is what can be stored.
        return msgspec.json.decode(msgspec.json.encode(response), type=Response)
    except (BadInput, TypeError, ValueError) as error:
        return Response(error=f"the reply cannot be read: {error}")


def parse_response(row: Row, *, needs_answer: bool = False) -> Response:
    """Passages alone are the response of a retriever, unless the row's source gives answers (`needs_answer`)."""
    if "error" in row.fields and (error := row.get("error")):
        return _failed(row, str(error), _passages(row))
    if "answer" not in row.fields and _outcome(row) is None and (needs_answer or row.get("passages") is None):
        return _failed(row, 'there is no "answer"')
    response = Response(row.text("answer") or "", **_READERS.read(row))
    if len(response.text) > MAX_REPLY_CHARS:
        return _failed(row, f"the answer is over the limit of {MAX_REPLY_CHARS:,} characters", response.passages)
    return response


def _failed(row: Row, error: str, passages: tuple[Passage, ...] | None = None) -> Response:
    return Response(
        error=error, cost_usd=row.amount("cost_usd"), latency_ms=row.amount("latency_ms"), passages=passages
    )


def read_recording(path: Path, *, reading: Reading = AS_WRITTEN) -> dict[Slot, Response]:
    return parse_recording(read_rows(path, reading=reading))


def parse_recording(rows: Iterable[Row]) -> dict[Slot, Response]:
    """Recorded responses by question id and pass. A row with no id gets the one that its question would get."""
    responses: dict[Slot, Response] = {}
    rows = list(rows)
    ids = told_apart(rows, [row.text("id") or _derived_id(row) for row in rows])
    if not _FOREIGN.isdisjoint(names_in(rows)):
        rows = [_from_azure(with_own_names(row, ("answer", "passages"))) for row in rows]
    has_answers = any("answer" in row.fields for row in rows)
    for row, question_id in zip(rows, ids, strict=True):
        number = row.whole("pass") if "pass" in row.fields else None
        if number is not None and number < 1:
            raise row.error('"pass" counts from 1.')
        slot = (question_id, number or 1)
        if slot in responses:
            first = rows[list(responses).index(slot)].line
            raise row.error(
                f'duplicate id "{question_id}", first used on line {first}. Keep one, or number each "pass".'
            )
        responses[slot] = parse_response(row, needs_answer=has_answers)
    return responses


def _derived_id(row: Row) -> str:
    if with_own_names(row, ("question",)).get("question") is None:
        raise row.error('"id" is missing or empty. Add the id of the question, or its text as "question".')
    return derived_id(question_key(question_text(row), row.text("tenant"), row.day("as_of")))


def _from_azure(row: Row) -> Row:
    """The Azure RAG evaluator gives `latency` in seconds. For a failed call it is -1, and the answer is the error."""
    seconds = row.number("latency") if "truth" in row.fields and "latency_ms" not in row.fields else None
    if seconds is None:
        return row
    return row.with_fields(row.fields | ({"error": "failed"} if seconds < 0 else {"latency_ms": 1000 * seconds}))


def _outcome(row: Row) -> Outcome | None:
    outcome: Outcome | None = row.choice("outcome", _OUTCOMES)
    answerable = row.flag("answerable")
    return outcome or (None if answerable is None else "answer" if answerable else "no_answer")


def _passages(row: Row) -> tuple[Passage, ...] | None:
    if row.get("passages") is None:
        return None
    return tuple(
        Passage(
            id=entry.text("id") or entry.text("doc_id") or str(rank),
            doc_id=entry.text("doc_id"),
            version=entry.text("version"),
            section=entry.text("section"),
            tenant=entry.text("tenant"),
            text=entry.text("text") or "",
        )
        for rank, entry in enumerate(row.records("passages", "text"), 1)
    )


def _claims(row: Row, name: str) -> tuple[Claim, ...]:
    return tuple(Claim(claim.text("text") or "", claim.texts("citations")) for claim in row.records(name, "text"))


_READERS = Readers(
    cost_usd=(Row.amount,),
    latency_ms=(Row.amount,),
    outcome=(lambda row, _: _outcome(row), "answerable"),
    claims=(_claims,),
    passages=(lambda row, _: _passages(row),),
    values=(Row.mapping,),
    tokens_in=(Row.whole,),
    tokens_out=(Row.whole,),
)
