"""What the probes found."""

from typing import Literal

from msgspec import Struct


class Layer(Struct, frozen=True):
    """The probes of one route by which data could cross."""

    name: str
    status: Literal["clean", "leak", "inconclusive", "not_probed"]
    summary: str
    probes: int = 0
    leaks: int = 0
    findings: tuple[str, ...] = ()
    """Each leak, and each reason for `inconclusive`, by id."""


class Isolation(Struct, frozen=True):
    """All layers together."""

    status: Literal["clean", "leak", "inconclusive", "not_applicable"]
    layers: tuple[Layer, ...] = ()
    note: str | None = None

    @property
    def probes(self) -> int:
        return sum(layer.probes for layer in self.layers)

    @property
    def leaks(self) -> int:
        return sum(layer.leaks for layer in self.layers)
