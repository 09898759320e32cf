"""The isolation probes, between the tuning branch and the looks."""

from typing import Any

import dagster as dg

from eval_pipeline.defs.graph import Events, Graph
from eval_pipeline.defs.metadata import check_result, table
from eval_pipeline.model.isolation import Isolation
from eval_pipeline.report.wording import isolation_text
from eval_pipeline.steps.look import probes_for_look
from eval_pipeline.steps.probes import probe_once


def isolation_probes(graph: Graph) -> dg.AssetsDefinition:
    key = graph.key("isolation_probes")
    scored = [graph.key(name, "answer_scores") for name in graph.suite.open_sets]

    @graph.asset(
        key,
        "isolation",
        "Requests that try to get another tenant's data. One leak fails the version, and blocks its look.",
        deps=[graph.key("question_split"), graph.key("corpus"), *scored],
        check_specs=[graph.check(key, "no_leak", "No layer leaked, and none was inconclusive.")],
    )
    def asset(context: dg.AssetExecutionContext) -> Events:
        with graph.step(context) as subject:
            named = graph.named_set(context)
            isolation, ran = probes_for_look(subject, named) if named else (probe_once(subject), True)
        text = isolation_text(isolation) if ran else f"not run again. At the look: {isolation_text(isolation)}"
        layers = table([["layer", "result"], *([layer.name, layer.summary] for layer in isolation.layers)])
        metadata: dict[str, Any] = {
            **graph.done(key, text),
            "probes": isolation.probes,
            "leaks": isolation.leaks,
            "layers": layers,
        }
        yield dg.MaterializeResult(metadata=metadata, check_results=[_check(isolation, text)])

    return asset


def _check(isolation: Isolation, text: str) -> dg.AssetCheckResult:
    findings = table([["finding"], *([finding] for layer in isolation.layers for finding in layer.findings)])
    passed = isolation.status in ("clean", "not_applicable")
    return check_result("no_leak", passed, text, {"findings": findings}, certain=isolation.status == "leak")
