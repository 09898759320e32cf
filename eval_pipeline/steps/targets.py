"""The service and the database that a version's probes go to. They go nowhere that the suite does not name."""

import asyncio
import os
import re
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from eval_pipeline.assistants.members import Asker
from eval_pipeline.isolation import database
from eval_pipeline.isolation.layers import not_probed
from eval_pipeline.isolation.people import People
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.isolation import Layer
from eval_pipeline.model.probing import Api, Tables, for_version
from eval_pipeline.model.versions import HttpVersion, ReferenceVersion, ServedVersion
from eval_pipeline.steps.subject import Subject
from eval_pipeline.suite.config import expand

if TYPE_CHECKING:
    from eval_pipeline.assistants.served import HttpAssistant
    from eval_pipeline.isolation.visits import Service

REFERENCE_TABLES = Tables(
    url_env="",
    enter="SELECT set_config('eval_pipeline.tenant', {tenant}, true), set_config('eval_pipeline.role', {role}, true)",
    role="eval_pipeline_reader",
    rules={"passages": "(access = 'public' OR {role} = 'staff') AND (private_to IS NULL OR private_to = {member})"},
    schemas=("eval_pipeline",),
)


class Site(NamedTuple):
    """A service's routes, its address, and how its members sign in."""

    api: Api
    version: HttpVersion
    signer: "HttpAssistant"
    command: str | None = None


def command(subject: Subject, layer: str) -> str:
    """To be run in the suite's folder: a receipt is read on other machines too."""
    return f"eval-pipeline probe . {shlex.quote(subject.name)} --layer {layer}"


def signed_in(subject: Subject, people: People) -> set[str]:
    """The members whom a token of their own identifies, so that a request's word for who asks must not count."""
    version, members = subject.version, people.suite.members
    bound = {name for name, member in members.items() if member.tenant or len(people.tenants) < 2}
    if isinstance(version, ReferenceVersion):
        return bound
    variables = [member.token_env for member in members.values()]
    return {
        name for name in bound if isinstance(version, ServedVersion) and _is_only(members[name].token_env, variables)
    }


def _is_only(variable: str | None, variables: list[str | None]) -> bool:
    return variable is not None and variables.count(variable) == 1


def api_of(subject: Subject) -> Site | None:
    """An `http` version lends its sign-in and headers. A chat server's key goes to nobody else."""
    suite, version = subject.workspace.suite, subject.version
    api = suite.probes.api
    if api is None or isinstance(version, ReferenceVersion):
        return None
    url = for_version(api.url, subject.name)
    if url is None and isinstance(version, HttpVersion):
        # Kept as written where it can be, so that a reproducing command shows no variable's value.
        origins = (re.match(r"https?://[^/?#]+", text, re.I) for text in (version.url, expand(version.url, suite)))
        url = next((origin[0] for origin in origins if origin), None)
    if url is None and api.url is None:
        raise BadInput(f'probes.api: {subject.name} has no URL of its own. Add "url".', suite.file)
    if url is None:
        return None
    from eval_pipeline.assistants.served import HttpAssistant

    own = version if isinstance(version, HttpVersion) else HttpVersion(kind="http", url=url)
    settings = replace(own, url=url, headers=own.headers | api.headers, body=None, form=None)
    signer = HttpAssistant(suite, settings)
    for name in suite.members:
        signer.tokens.fixed(Asker(None, name, "staff"))
    return Site(api, settings, signer)


def probe_api(subject: Subject, people: People, site: Site | None, asked: Sequence[str]) -> Layer:
    if site is None:
        return not_probed(
            "api", f"the suite names no {'url for this version' if people.suite.probes.api else 'routes'}"
        )
    from eval_pipeline.isolation import api

    return asyncio.run(api.probe_api(people, _service(people, site), asked))


def describe_api(subject: Subject, people: People) -> list[str]:
    from eval_pipeline.isolation import api

    if isinstance(subject.version, ReferenceVersion):
        from eval_pipeline.steps.serving import reference_site

        with reference_site(subject, people) as (_, own):
            return asyncio.run(api.describe(people, _service(people, own)))
    site = api_of(subject)
    return asyncio.run(api.describe(people, _service(people, site))) if site else []


def _service(people: People, site: Site) -> "Service":
    from eval_pipeline.isolation.visits import Service

    return Service(people.suite, *site)


def database_of(subject: Subject) -> database.Access | None:
    workspace = subject.workspace
    if isinstance(subject.version, ReferenceVersion):
        from eval_pipeline.reference.search import as_member

        if all(source.visible_to(None, "read-only") for source in workspace.documents):
            return None
        return database.Access(
            workspace.conninfo,
            REFERENCE_TABLES,
            lambda db, asker: as_member(db, asker.tenant, asker.role, asker.member),
            command(subject, "database"),
        )
    tables = _tables(subject)
    if tables is None:
        return None
    if not (conninfo := os.environ.get(str(tables.url_env), "").strip()):
        problem = f"the database's URL in {tables.url_env} is needed, but is not set. Set it in the environment."
        raise BadInput(problem, workspace.suite.file)
    return database.Access(conninfo, tables)


def probe_database(subject: Subject, people: People, access: database.Access | None) -> Layer:
    if not isinstance(subject.version, ReferenceVersion):
        return database.probe_database(people, access) if access else not_probed("database", "the suite names none")
    if access is None:
        return not_probed("database", "every passage is everyone's")
    from eval_pipeline.reference.corpus import load_corpus

    load_corpus(subject.workspace.db, subject.version.embedder, subject.workspace.documents)
    return database.probe_database(people, access)


def describe_database(subject: Subject, people: People) -> list[str]:
    tables = REFERENCE_TABLES if isinstance(subject.version, ReferenceVersion) else _tables(subject)
    return database.describe(people, tables) if tables else []


def _tables(subject: Subject) -> Tables | None:
    tables = subject.workspace.suite.probes.database
    variable = tables and for_version(tables.url_env, subject.name)
    return replace(tables, url_env=variable) if tables and variable else None
