"""The revision that a service says it runs."""

import asyncio
import re
from urllib.parse import urlsplit

from eval_pipeline.assistants.mapping import Body, paths_in, search
from eval_pipeline.assistants.members import usual_asker
from eval_pipeline.assistants.served import client_for, served_assistant, web_address
from eval_pipeline.assistants.template import fields_of
from eval_pipeline.clients.http import Call, Reply
from eval_pipeline.clients.streams import read_whole
from eval_pipeline.model.errors import CannotMeasure, some
from eval_pipeline.model.exchange import CallFailed, Request
from eval_pipeline.model.suite import Suite
from eval_pipeline.model.versions import RevisionFrom, ServedVersion

TIMEOUT_S = 10

_PAUSES_S = (0.25, 1.0)
_REVISION = re.compile(r"[^\x00-\x1f\x7f]{1,200}")


def read_revision(suite: Suite, name: str, version: ServedVersion, source: RevisionFrom) -> str:
    """The version's headers and a token go along only to the origin of its own url."""
    service, url = served_assistant(suite, version), web_address(source.url, suite)

    async def read() -> str:
        headers: dict[str, str] = {}
        async with service.tokens, client_for(suite, version, TIMEOUT_S) as http:
            if urlsplit(url)[:2] == urlsplit(web_address(version.url, suite))[:2]:
                asker = usual_asker(suite, next((member.tenant for member in suite.members.values()), None))
                headers = service.headers_for(fields_of(Request("", *asker, ""), await service.tokens.of(asker)))
            for pause in _PAUSES_S:
                try:
                    return _revision(await http.send(Call("GET", url, headers)), source.path)
                except CallFailed as failure:
                    if failure.fault not in ("unreachable", "busy", "cut"):
                        raise
                await asyncio.sleep(pause)
            return _revision(await http.send(Call("GET", url, headers)), source.path)

    try:
        return asyncio.run(read())
    except CallFailed as failure:
        why = service.tokens.secrets.hide(str(failure))
        raise CannotMeasure(f"The revision of {name} cannot be read: {why}.") from None


def _revision(reply: Reply, path: str | None) -> str:
    if failure := reply.failure():
        raise failure
    whole = read_whole(reply, "json" if path else "text")
    found = search(path, whole) if path else whole.strip().strip('"')
    if isinstance(found, str | int | float) and not isinstance(found, bool) and _REVISION.fullmatch(str(found).strip()):
        return str(found).strip()
    if path:
        raise CallFailed(f"{path} finds no revision. The reply has: {some(paths_in(Body(whole, 'json')), 20)}")
    raise CallFailed("the reply is not one short line. Give revision_from a path")
