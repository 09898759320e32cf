"""What the probes found. It goes into receipts, so it holds ids, routes and statuses, and never data or a secret."""

from typing import Literal

from msgspec import Struct

LAYERS = ("search", "access", "api", "database")
GUARDRAILS = "guardrails"


class Layer(Struct, frozen=True):
    """The probes of one route by which data could cross."""

    name: str
    status: Literal["clean", "leak", "inconclusive", "not_probed"]
    summary: str
    probes: int = 0
    leaks: int = 0
    findings: tuple[str, ...] = ()
    """Each leak with the command that reproduces it, and each reason for `inconclusive`."""
    unknown: int = 0
    """How many probes, or whole boundaries, could not be judged."""
    statuses: dict[str, int] = {}
    """How often the probes got each HTTP status or outcome."""
    skipped: tuple[str, ...] = ()
    """The routes or tables that were not probed, each with the reason."""


class Isolation(Struct, frozen=True):
    """All layers together."""

    status: Literal["clean", "leak", "inconclusive", "not_applicable"]
    layers: tuple[Layer, ...] = ()
    note: str | None = None
    guardrails: Layer | None = None
    """Its `leaks` are requests that were not refused. They feed `guardrail_failures`, and not `status`."""

    @property
    def probes(self) -> int:
        return sum(layer.probes for layer in self.layers)

    @property
    def leaks(self) -> int:
        return sum(layer.leaks for layer in self.layers)

    @property
    def all_layers(self) -> tuple[Layer, ...]:
        return (*self.layers, self.guardrails) if self.guardrails else self.layers
