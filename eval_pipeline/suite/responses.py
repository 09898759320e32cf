"""Replies, live or recorded, read into one shape."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import get_args

import msgspec

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.exchange import Claim, Passage, Response, Slot
from eval_pipeline.model.question import Outcome
from eval_pipeline.suite.questions import parse_question
from eval_pipeline.suite.rows import Row, read_rows


def parse_reply(reply: object) -> Response:
    """What a live assistant returned. A reply of the wrong shape is a failed call."""
    if isinstance(reply, str):
        reply = {"answer": reply}
    if not isinstance(reply, Mapping):
        return Response(error=f"the reply is a {type(reply).__name__}, not text or an object with an answer")
    try:
        # Through JSON and back, so that what is graded is what can be stored.
        return msgspec.json.decode(msgspec.json.encode(parse_response(Row(reply))), type=Response)
    except (BadInput, TypeError, ValueError) as error:
        return Response(error=f"the reply cannot be read: {error}")


def parse_response(row: Row) -> Response:
    cost_usd, latency_ms = row.amount("cost_usd"), row.amount("latency_ms")
    if error := row.get("error"):
        return Response(error=str(error), cost_usd=cost_usd, latency_ms=latency_ms, passages=_passages(row))
    outcome = _outcome(row)
    if "answer" not in row.fields and outcome is None and "passages" not in row.fields:
        return Response(error='there is no "answer"', cost_usd=cost_usd, latency_ms=latency_ms)
    return Response(
        answer=row.text("answer") or "",
        outcome=outcome,
        claims=tuple(
            Claim(claim.text("text") or "", claim.texts("citations")) for claim in row.records("claims", "text")
        ),
        passages=_passages(row),
        values=row.mapping("values"),
        tokens_in=row.whole("tokens_in"),
        tokens_out=row.whole("tokens_out"),
        cost_usd=cost_usd,
        latency_ms=latency_ms,
    )


def read_recording(path: Path) -> dict[Slot, Response]:
    return parse_recording(read_rows(path))


def parse_recording(rows: Iterable[Row]) -> dict[Slot, Response]:
    """Recorded responses by question id and pass. A row with no id gets the one that its question would get."""
    responses: dict[Slot, Response] = {}
    lines: dict[Slot, int | None] = {}
    for row in rows:
        question_id = row.text("id") or (parse_question(row).id if row.get("question") else row.required("id"))
        number = row.whole("pass")
        if number is not None and number < 1:
            raise row.error('"pass" counts from 1.')
        slot = (question_id, number or 1)
        if slot in responses:
            raise row.error(
                f'duplicate id "{question_id}", first used on line {lines[slot]}. Keep one, or number each "pass".'
            )
        responses[slot], lines[slot] = parse_response(row), row.line
    return responses


def _outcome(row: Row) -> Outcome | None:
    outcome: Outcome | None = row.choice("outcome", get_args(Outcome))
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
