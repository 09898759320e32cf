"""A request's fields put into a URL, headers or a body. What is put in is never read as a template again."""

import re
import uuid
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

import msgspec

from eval_pipeline.model.exchange import Request
from eval_pipeline.suite.served import PLACEHOLDER

Fields = Mapping[str, str | None]

SECRET_NAME = re.compile(r"auth|token|key|secret|passw|cookie|credential|signature|session", re.IGNORECASE)
"""A header or variable whose value is taken for a secret."""

_PRINTABLE = "".join(map(chr, range(32, 127)))


def fields_of(request: Request, token: str | None = None) -> Fields:
    """`uuid` is new for each call, for a service that would otherwise keep all questions in one conversation."""
    return msgspec.structs.asdict(request) | {"token": token, "uuid": str(uuid.uuid4())}


def fill(template: str, fields: Fields, escape: Callable[[str], str] = str) -> str:
    return PLACEHOLDER.sub(lambda found: escape(fields[found[1]] or "") if found[1] in fields else found[0], template)


def fill_url(template: str, fields: Fields) -> str:
    return fill(template, fields, lambda text: quote(text, safe=""))


def fill_header(template: str, fields: Fields) -> str:
    """A header cannot hold a line break, so all but printable ASCII is percent-encoded."""
    return fill(template, fields, lambda text: quote(text, safe=_PRINTABLE))


def fill_json(template: Any, fields: Fields) -> Any:
    """A text that is one placeholder becomes null where the field has no value."""
    if isinstance(template, dict):
        return {key: fill_json(value, fields) for key, value in template.items()}
    if isinstance(template, list):
        return [fill_json(value, fields) for value in template]
    if not isinstance(template, str):
        return template
    whole = PLACEHOLDER.fullmatch(template)
    return fields.get(whole[1], template) if whole else fill(template, fields)
