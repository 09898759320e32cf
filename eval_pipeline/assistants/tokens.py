"""Each asker's token, and keeping secrets out of whatever is stored or shown."""

import asyncio
import json
import os
import re
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import quote

from eval_pipeline.assistants.members import Asker
from eval_pipeline.assistants.python import load_function
from eval_pipeline.assistants.template import SECRET_NAME
from eval_pipeline.assistants.threads import OwnCode
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.exchange import CallFailed
from eval_pipeline.model.suite import Suite
from eval_pipeline.model.versions import ServedVersion
from eval_pipeline.suite.config import expand

HIDDEN = "[secret]"

# Hiding a shorter value, such as the key "none" of a local server, would change honest answers.
_SHORTEST_IN_ANSWERS = 8


class Secrets:
    """Values that must not be shown, in each of the ways that they are written."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._forms: list[str] = []
        for value in values:
            self.add(value)

    def add(self, value: str) -> None:
        if value and value not in self._forms:
            escaped = json.dumps(value)[1:-1]
            forms = {value, quote(value, safe=""), escaped, escaped.replace("/", r"\/")}
            self._forms = sorted({*self._forms, *forms}, key=len, reverse=True)

    def hide(self, text: str, *, shortest: int = 3) -> str:
        for form in self._forms:
            if len(form) >= shortest:
                text = text.replace(form, HIDDEN)
        return text

    def hide_within(self, value: Any) -> Any:
        """In each text of a JSON value."""
        if isinstance(value, dict):
            return {key: self.hide_within(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.hide_within(item) for item in value]
        return self.hide(value, shortest=_SHORTEST_IN_ANSWERS) if isinstance(value, str) else value

    def shown_in(self, text: str) -> bool:
        return any(len(form) >= _SHORTEST_IN_ANSWERS and form in text for form in self._forms)


def token_in(variable: str | None, suite: Suite) -> str | None:
    if variable and not os.environ.get(variable, "").strip():
        raise BadInput(f"the token in {variable} is needed, but is not set. Set it in the environment.", suite.file)
    return os.environ[variable].strip() if variable else None


class Tokens:
    """A member's own variable comes first, then the version's hook, then the version's variable."""

    def __init__(self, suite: Suite, version: ServedVersion) -> None:
        self._suite, self._version = suite, version
        self._issued: dict[Asker, str] = {}
        self.secrets = Secrets(_secrets_in_settings(suite, version))

    async def __aenter__(self) -> "Tokens":
        self._code, self._turn = OwnCode(), asyncio.Lock()
        if hook := self._version.token_from:
            self._hook: Callable[..., Any] = await self._code.call(load_function, self._suite, hook)
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self._code.close()

    def fixed(self, asker: Asker) -> str | None:
        """The asker's token in the environment. Raises BadInput if its variable is not set."""
        member = self._suite.members.get(asker.member or "")
        shared = None if self._version.token_from else self._version.token_env
        return token_in((member and member.token_env) or shared, self._suite)

    async def of(self, asker: Asker) -> str | None:
        token = self.fixed(asker)
        if token is None and self._version.token_from:
            async with self._turn:
                if asker not in self._issued:
                    self._issued[asker] = await self._issue(asker)
                token = self._issued[asker]
        self.secrets.add(token or "")
        return token

    def expire(self, asker: Asker, token: str | None) -> bool:
        """Forget a token that was refused. Returns whether the hook can give another."""
        if token is not None and self._issued.get(asker) == token:
            del self._issued[asker]
        return bool(self._version.token_from) and self.fixed(asker) is None

    async def _issue(self, asker: Asker) -> str:
        try:
            token = await self._code.call(self._hook, asker._asdict())
        except Exception as error:  # its message may hold a password
            raise CallFailed(f"{self._version.token_from} raised {type(error).__name__}") from None
        if not isinstance(token, str) or not token.strip():
            raise CallFailed(f"{self._version.token_from} returned no token")
        return token.strip()


def _secrets_in_settings(suite: Suite, version: ServedVersion) -> list[str]:
    urls = [version.url, version.proxy or "", version.revision_from.url if version.revision_from else ""]
    variables = [name for text in [*urls, *version.headers.values()] for name in re.findall(r"\$\{(\w+)\}", text)]
    named = [(name, os.environ.get(name, "")) for name in variables]
    named += [(name, expand(value, suite).split(" ")[-1]) for name, value in version.headers.items()]
    for url in (re.sub(r"\$\{(\w+)\}", lambda found: os.environ.get(found[1], ""), url) for url in urls):
        named += re.findall(r"[?&]([^=&]+)=([^&]+)", url)
        named += [("password", password) for password in re.findall(r"//[^/@:]*:([^/@]+)@", url)]
    return [value for name, value in named if SECRET_NAME.search(name) and "{{" not in value]
