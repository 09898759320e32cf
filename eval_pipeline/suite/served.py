"""What is checked in the settings of a version behind a URL."""

import re
from pathlib import Path

import msgspec

from eval_pipeline.model.errors import BadInput, suggest
from eval_pipeline.model.exchange import Request
from eval_pipeline.model.versions import HttpVersion, OpenAIVersion, ServedVersion
from eval_pipeline.suite.files import read_text
from eval_pipeline.suite.toml import Keys, TomlFile

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
FUNCTION = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")

_IN_PROMPTS = (*Request.__struct_fields__, "uuid")
_IN_REQUESTS = (*_IN_PROMPTS, "token")


def placeholders(template: object) -> list[str]:
    return PLACEHOLDER.findall(msgspec.json.encode(template).decode())


def check_served(toml: TomlFile, keys: Keys, version: ServedVersion) -> None:
    if bool(version.revision) == bool(version.revision_from):
        raise toml.error(
            keys,
            'the pipeline cannot see the code behind a URL, so give exactly one of revision = "..." and'
            ' revision_from = { url = "...", path = "..." }.',
        )
    if version.token_from is not None and not FUNCTION.fullmatch(version.token_from):
        raise toml.error((*keys, "token_from"), 'write it as "module:function".')
    for name in ("url", "headers", "body", "form", "options"):
        for unknown in set(placeholders(getattr(version, name, None))).difference(_IN_REQUESTS):
            raise toml.error((*keys, name), f"{{{{{unknown}}}}} is no placeholder. {suggest(unknown, _IN_REQUESTS)}")
    for name in ("body", "form", "options", "model"):
        if re.search(rb"\$\{\w+\}", msgspec.json.encode(getattr(version, name, None))):
            raise toml.error((*keys, name), "${...} is not read here. Write the value, or {{token}} for a secret.")
    source = version.revision_from
    paths: dict[Keys, str | None] = {("revision_from", "path"): source.path if source else None}
    if isinstance(version, HttpVersion):
        _check_request(toml, keys, version)
        paths |= {("reply", name): path for name, path in msgspec.structs.asdict(version.reply).items()}
    if isinstance(version, OpenAIVersion):
        for name in version.options.keys() & {"model", "messages", "stream"}:
            raise toml.error((*keys, "options", name), "use the version's own model, prompt and stream settings.")
    for place, path in paths.items():
        if path is not None:
            _check_path(toml, (*keys, *place), path)


def read_prompt(path: Path) -> str:
    text = read_text(path).replace("\r\n", "\n")
    for unknown in set(PLACEHOLDER.findall(text)).difference(_IN_PROMPTS):
        raise BadInput(f"{{{{{unknown}}}}} is no placeholder. {suggest(unknown, _IN_PROMPTS)}", path)
    return text


def _check_request(toml: TomlFile, keys: Keys, version: HttpVersion) -> None:
    given = [name for name in ("body", "form") if getattr(version, name) is not None]
    if len(given) > 1:
        raise toml.error((*keys, "form"), "give a body or a form, not both.")
    if given and version.method == "GET":
        raise toml.error((*keys, given[0]), "a GET has no body. Put {{question}} in the url.")
    sent = placeholders([version.url, version.headers, version.body, version.form])
    if (given or version.method == "GET") and "question" not in sent:
        raise toml.error((*keys, *given), "the question is never sent. Put {{question}} where it belongs.")


def _check_path(toml: TomlFile, keys: Keys, path: str) -> None:
    import jmespath

    try:
        jmespath.compile(path)
    except ValueError as error:
        raise toml.error(keys, f"not a valid JMESPath. {str(error).splitlines()[0].rstrip(':')}") from None
