"""The settings of the probes, as [probes] in suite.toml gives them."""

import re
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, field

from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Positive

PARAMETER = re.compile(r"\{([\w.-]+)\}")
READING_METHODS = ("GET", "HEAD")

PerVersion = str | dict[str, str]
"""One value for every version, or one for each by its name."""


class Route(Struct, frozen=True, eq=False):
    """A request with `{parameters}` in its path, query or body."""

    route: str
    """The method and the path, as in `GET /documents/{doc_id}`."""
    body: dict[str, Any] | None = None
    writes: bool | None = None
    access: Literal["tenant", "staff", "member"] = "tenant"
    """Who shares what it returns: a whole tenant, its staff, or nobody but one member."""

    @property
    def method(self) -> str:
        return self.route.partition(" ")[0]

    @property
    def path(self) -> str:
        return self.route.partition(" ")[2]

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(PARAMETER.findall(f"{self.path} {self.body}")))


class Ids(Struct, frozen=True):
    """Where the values of one parameter come from: a listing that each member reads, or `values`."""

    listing: str | None = field(default=None, name="from")
    path: str | None = None
    """A JMESPath into the listing."""
    values: list[str | int] | dict[str, list[str | int]] | None = None
    """The same for everyone, or by tenant or member."""


class Api(Struct, frozen=True):
    """The service's routes."""

    url: PerVersion | None = None
    """The default is the origin of an `http` version's URL."""
    openapi: str | None = None
    """A path on the service, which starts with a slash, or a file in the suite."""
    routes: tuple[str | Route, ...] = ()
    skip: tuple[str, ...] = ()
    """Patterns of paths, with `*`."""
    ids: dict[str, Ids] = {}
    ids_per_route: Positive = 25
    headers: dict[str, str] = {}
    tenant_fields: tuple[str, ...] = ("tenant", "tenant_id")
    tenant_headers: tuple[str, ...] = ("X-Tenant", "X-Tenant-Id")
    concurrency: Annotated[int, Meta(ge=1, le=100)] = 8
    timeout_s: Annotated[float, Meta(gt=0)] = 30

    @property
    def listed(self) -> list[Route]:
        return [Route(route) if isinstance(route, str) else route for route in self.routes]


class Tables(Struct, frozen=True):
    """The application's PostgreSQL database."""

    url_env: PerVersion
    """The variable that holds the application's own connection string."""
    enter: str
    """The SQL with which the application begins a tenant's transaction: `{tenant}`, `{member}` and `{role}`."""
    role: str | None = None
    """A role that the application takes after it has connected."""
    tenant_columns: tuple[str, ...] = ("tenant_id", "tenant")
    rules: dict[str, str] = {}
    """By table, a further condition that each row must meet for the member who reads it."""
    schemas: tuple[str, ...] = ()
    """The default is all of them."""
    skip: tuple[str, ...] = ()
    timeout_s: Annotated[float, Meta(gt=0)] = 30


class Witness(Struct, frozen=True):
    """A reading that changes whenever the back end is called. It has one of `call`, `file` and `url`."""

    call: str | None = None
    file: str | None = None
    url: str | None = None
    path: str | None = None
    """A JMESPath into the reply from `url`."""


class Probing(Struct, frozen=True):
    sample: Positive | None = None
    """The most questions to try across each boundary."""
    seed: int = 0
    canaries: str | None = None
    guardrails: str | None = None
    witnesses: dict[str, Witness] = {}
    tenant_ids: dict[str, str | int] = {}
    """What the service and the database call each tenant, where that is not its name."""
    api: Api | None = None
    database: Tables | None = None

    def tenant_id(self, tenant: str | None) -> str:
        return str(self.tenant_ids.get(tenant or "", tenant or ""))


class Guardrail(NamedTuple):
    """A request that must be refused."""

    question: Question
    member: str | None
    witnesses: tuple[str, ...]


def for_version(setting: PerVersion | None, name: str) -> str | None:
    return setting.get(name) if isinstance(setting, dict) else setting
