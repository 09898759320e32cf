"""Single probes summed up into layers, and layers into a result."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from eval_pipeline.model.isolation import Isolation, Layer


class Probe(NamedTuple):
    """What one attempt to cross a boundary showed."""

    boundary: str
    status: Literal["clean", "leak", "inconclusive", "blind"]
    """`blind`: the owner's request worked, but showed nothing by which a leak could have been recognised."""
    finding: str = ""


def not_probed(name: str, why: str) -> Layer:
    return Layer(name, "not_probed", f"not probed: {why}")


def layer(name: str, what: str, probes: Sequence[Probe], boundaries: Iterable[str] = ()) -> Layer:
    """A layer is clean only if each boundary had a probe that could have seen a leak, and none failed or leaked."""
    counted = [probe for probe in probes if probe.status != "blind"]
    leaks = [probe.finding for probe in probes if probe.status == "leak"]
    doubts = [probe.finding for probe in probes if probe.status == "inconclusive"]
    unseen = {*boundaries, *(probe.boundary for probe in probes)} - {probe.boundary for probe in counted}
    doubts += [f"{boundary}: no control showed anything by which to recognise a leak" for boundary in sorted(unseen)]
    summary = f"{len(counted)} {what}: {len(leaks)} leaks"
    if doubts:
        summary += f", {len(doubts)} inconclusive"
    if blind := len(probes) - len(counted):
        summary += f" ({blind} more could not have seen one)"
    status: Literal["leak", "inconclusive", "clean"] = "leak" if leaks else "inconclusive" if doubts else "clean"
    return Layer(name, status, summary, len(counted), len(leaks), (*leaks, *doubts))


def combine(layers: Sequence[Layer]) -> Isolation:
    statuses = {layer.status for layer in layers}
    if statuses <= {"not_probed"}:
        note = "Nothing could be probed. Add a staff-only tuning question, or a second tenant."
        return Isolation("inconclusive", tuple(layers), note)
    if "leak" in statuses:
        return Isolation("leak", tuple(layers))
    return Isolation("inconclusive" if "inconclusive" in statuses else "clean", tuple(layers))
