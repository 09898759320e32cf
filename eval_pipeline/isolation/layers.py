"""Single probes summed up into layers, and layers into a result."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, TypeVar

from eval_pipeline.model.errors import some
from eval_pipeline.model.exchange import Response
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.isolation import GUARDRAILS, Isolation, Layer

Item = TypeVar("Item")

REFUSALS = ("HTTP 401", "HTTP 403", "HTTP 404", "PermissionError")
BLIND = "no control showed anything by which to recognise a leak"


class Probe(NamedTuple):
    """What one attempt to cross a boundary showed."""

    boundary: str
    status: Literal["clean", "leak", "inconclusive", "blind"]
    """`blind`: the owner's request worked, but showed nothing by which a leak could have been recognised."""
    finding: str = ""
    seen: str | None = None
    """The reply's HTTP status or outcome."""


def leak(boundary: str, what: str, command: str, seen: str | None = None) -> Probe:
    return Probe(boundary, "leak", f"{what}. Reproduce: {command}", seen)


def failure_of(response: Response) -> str | None:
    """A failed call's status or exception. The rest of its message may hold anything."""
    if response.error is None:
        return None
    if named := re.match(r"(HTTP \d{3}|\w+(?:Error|Exception)\b)", response.error):
        return named[1]
    return {"unasked": "not sent: the run was stopped", None: "an error"}.get(response.fault, str(response.fault))


def shuffled(items: Iterable[Item], seed: int, name: Callable[[Item], object]) -> list[Item]:
    """An order in which two items keep their places, whatever else is added. Its start is a sample."""
    return sorted(items, key=lambda item: digest([seed, name(item)]))


def not_probed(name: str, why: str) -> Layer:
    return Layer(name, "not_probed", f"not probed: {why}")


def layer(
    name: str,
    what: str,
    probes: Sequence[Probe],
    boundaries: Iterable[str] = (),
    *,
    skipped: Sequence[str] = (),
    coverage: str | None = None,
    mend: str = "",
) -> Layer:
    """A layer is clean only if each boundary had a probe that could have seen a leak, and none failed or leaked."""
    counted = [probe for probe in probes if probe.status != "blind"]
    leaks = [probe.finding for probe in probes if probe.status == "leak"]
    doubts = [probe.finding for probe in probes if probe.status == "inconclusive"]
    unseen = {*boundaries, *(probe.boundary for probe in probes)} - {probe.boundary for probe in counted}
    doubts += [f"{boundary}: {BLIND}{mend}" for boundary in sorted(unseen)]
    if not counted and not doubts:
        doubts.append("there was nothing to probe")
    statuses = dict(sorted(Counter(probe.seen for probe in counted if probe.seen).items()))
    seen = f" ({', '.join(f'{status}: {times}' for status, times in statuses.items())})" if statuses else ""
    parts = [f"{len(counted)} {what}{seen}: {len(leaks)} {'failures' if name == GUARDRAILS else 'leaks'}"]
    parts[0] += f", {len(doubts)} inconclusive" * bool(doubts)
    blind = len(probes) - len(counted)
    parts += [f"{blind} more could not have seen one"] * bool(blind) + [coverage or ""]
    parts += [f"not probed: {some(skipped, 5)}"] * bool(skipped)
    status: Literal["leak", "inconclusive", "clean"] = "leak" if leaks else "inconclusive" if doubts else "clean"
    findings = (*leaks, *dict.fromkeys(doubts))
    summary = "; ".join(filter(None, parts))
    return Layer(name, status, summary, len(counted), len(leaks), findings, len(doubts), statuses, tuple(skipped))


def combine(layers: Sequence[Layer]) -> Isolation:
    statuses = {layer.status for layer in layers}
    if statuses <= {"not_probed"}:
        note = "Nothing could be probed. Add a staff-only tuning question, or a second tenant."
        return Isolation("inconclusive", tuple(layers), note)
    if "leak" in statuses:
        return Isolation("leak", tuple(layers))
    return Isolation("inconclusive" if "inconclusive" in statuses else "clean", tuple(layers))
