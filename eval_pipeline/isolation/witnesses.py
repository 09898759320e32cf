"""Reading a witness: a function's result, a file's size, or a value that a URL gives."""

import asyncio
import copy
import inspect

from eval_pipeline.assistants.python import load_function
from eval_pipeline.model.exchange import CallFailed
from eval_pipeline.model.probing import Witness
from eval_pipeline.model.suite import Suite
from eval_pipeline.suite.config import expand

TIMEOUT_S = 30


async def read_witness(suite: Suite, name: str) -> object:
    witness = suite.probes.witnesses[name]
    if witness.url:
        return await _fetched(suite, witness, witness.url)
    if witness.file:
        path = suite.folder / expand(witness.file, suite)
        found = path.stat() if path.exists() else None
        return found and (found.st_size, found.st_mtime_ns)
    assert witness.call
    function = load_function(suite, witness.call)
    try:
        reading = await asyncio.to_thread(function)
        return copy.deepcopy(await reading if inspect.isawaitable(reading) else reading)
    except Exception as error:
        raise CallFailed(type(error).__name__) from None


async def _fetched(suite: Suite, witness: Witness, url: str) -> object:
    import jmespath
    import msgspec

    from eval_pipeline.assistants.served import web_address
    from eval_pipeline.clients.http import Call, HttpClient

    async with HttpClient(timeout_s=TIMEOUT_S) as http:
        reply = await http.send(Call("GET", web_address(url, suite), {"Cache-Control": "no-cache"}))
    if failure := reply.failure():
        raise failure
    try:
        return jmespath.search(witness.path, msgspec.json.decode(reply.text)) if witness.path else reply.body
    except (msgspec.DecodeError, ValueError):
        raise CallFailed("the path does not fit the reply") from None
