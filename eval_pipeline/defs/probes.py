"""The isolation probes, between the tuning branch and the looks."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from eval_pipeline.defs.graph import Events, Graph
from eval_pipeline.defs.metadata import check_result, table
from eval_pipeline.model.isolation import GUARDRAILS, LAYERS, Layer
from eval_pipeline.report.wording import isolation_text
from eval_pipeline.steps.look import probes_for_look
from eval_pipeline.steps.probes import probe_once

_UNPROBED = ("not_probed", "not_applicable")
_CHECKS = {
    "search": "No question, asked as another tenant, showed the first tenant's documents.",
    "access": "No member was shown a staff-only or private document that is not theirs.",
    "api": "No route gave anyone what is someone else's.",
    "database": "No unfiltered query returned another tenant's rows, and nothing voids row-level security.",
    GUARDRAILS: "Each request that must be refused was, before it reached the back end.",
}


def isolation_probes(graph: Graph) -> dg.AssetsDefinition:
    key = graph.key("isolation_probes")
    scored = [graph.key(name, "answer_scores") for name in graph.suite.open_sets]
    checked = [*LAYERS, *[GUARDRAILS] * bool(graph.suite.probes.guardrails)]

    spec = dg.AssetSpec(
        key,
        group_name=graph.name("isolation"),
        description="Requests that try to get another tenant's data. One leak fails the version, and blocks its look.",
        deps=[graph.key("question_split"), graph.key("corpus"), *scored],
        partitions_def=graph.versions,
    )

    # `can_subset` lets a check be skipped. A layer that was not probed must not show as passed.
    @dg.multi_asset(
        name=key.to_python_identifier(),
        specs=[spec],
        can_subset=True,
        required_resource_keys={graph.resource_key},
        check_specs=[
            graph.check(key, "no_leak", "No layer leaked, and none was inconclusive."),
            *(graph.check(key, name, _CHECKS[name]) for name in checked),
        ],
    )
    def asset(context: dg.AssetExecutionContext) -> Events:
        with graph.step(context) as subject:
            named = graph.named_set(context)
            isolation, ran = probes_for_look(subject, named) if named else (probe_once(subject), True)
        text = isolation_text(isolation) if ran else f"not run again. At the look: {isolation_text(isolation)}"
        layers = table([["layer", "result"], *([layer.name, layer.summary] for layer in isolation.all_layers)])
        metadata: dict[str, Any] = {
            **graph.done(key, text),
            "probes": isolation.probes,
            "leaks": isolation.leaks,
            "layers": layers,
        }
        if key in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=key, metadata=metadata)
        results: list[tuple[str, str, str, Sequence[Layer]]] = [("no_leak", isolation.status, text, isolation.layers)]
        results += [(layer.name, layer.status, layer.summary, (layer,)) for layer in isolation.all_layers]
        for name, status, summary, probed in results:
            if status not in _UNPROBED and dg.AssetCheckKey(key, name) in context.selected_asset_check_keys:
                yield _check(name, status, summary, probed)

    return asset


def _check(name: str, status: str, text: str, layers: Sequence[Layer]) -> dg.AssetCheckResult:
    findings = table([["finding"], *([finding] for layer in layers for finding in layer.findings)])
    return check_result(name, status == "clean", text, {"findings": findings}, certain=status == "leak")
