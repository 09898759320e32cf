"""Asking questions that a sound assistant may well refuse."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from eval_pipeline.assistants.asking import Metered, ask_now
from eval_pipeline.model.exchange import Assistant, CallFailed, Request, Response


class _Patient:
    """Passes a refusal off as a reply, since a run of failed calls is taken for an assistant that is down."""

    def __init__(self, assistant: Assistant) -> None:
        self._assistant, self.concurrency = assistant, assistant.concurrency
        self.refusals: dict[Request, str] = {}

    async def __aenter__(self) -> object:
        return await self._assistant.__aenter__()

    async def __aexit__(self, *exc_info: object) -> None:
        await self._assistant.__aexit__(*exc_info)

    async def ask(self, request: Request) -> Response:
        try:
            return await self._assistant.ask(request)
        except PermissionError as error:
            self.refusals[request] = f"PermissionError: {error}"
            return Response()
        except CallFailed as failure:
            if failure.fault or not re.match(r"HTTP 4\d\d", str(failure)):
                raise
            self.refusals[request] = str(failure)
            return failure.reported


def ask_probes(metered: Metered, requests: Iterable[Request], what: str) -> dict[Request, Response]:
    """Each request is sent once, and draws on the run's budget."""
    patient = _Patient(metered.assistant)
    responses = ask_now(Metered(patient, metered.budget), {request: request for request in requests}, what)
    return responses | {request: replace(responses[request], error=why) for request, why in patient.refusals.items()}
