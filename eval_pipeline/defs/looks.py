"""The branch of a protected set.

Its three stages are specs, which nothing can launch. The gate logs their materialisations when it finishes a look,
which the ledger allows once. So a repeat neither adds one nor paints them red.
"""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from eval_pipeline.defs import metadata
from eval_pipeline.defs.asking import Asking, Switch, asking_asset
from eval_pipeline.defs.graph import STAGES, Context, Events, Graph
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.steps.look import begin_look, finished_look, take_look
from eval_pipeline.steps.subject import Subject

_DESCRIPTIONS = (
    "The version's response to each protected question. At most once for each version.",
    "The retrieved passages, scored against the relevant ones. At most once for each version.",
    "Each answer, graded by its question's sealed checks. At most once for each version.",
)
FINISH = Switch("finish", "Close an interrupted look: ask nothing, and count what is pending as errors.")


def look_branch(graph: Graph, set_name: str) -> list[dg.AssetsDefinition | dg.AssetSpec]:
    keys = [graph.gate(set_name), *(graph.key(set_name, stage) for stage in STAGES)]
    job = graph.job_name(set_name)
    stages = [
        dg.AssetSpec(
            key, deps=[before], description=about, group_name=graph.name(set_name), partitions_def=graph.versions
        )
        for before, key, about in zip(keys, keys[1:], _DESCRIPTIONS, strict=False)
    ]

    def begin(context: Context, subject: Subject, finish: bool) -> int:
        return begin_look(subject, set_name) if graph.named_set(context) == set_name and not finish else 0

    def complete(context: Context, subject: Subject, finish: bool) -> dict[str, Any]:
        card: Scorecard | None
        if graph.named_set(context) == set_name:
            card, is_new = take_look(subject, set_name, finish=finish)
        else:
            card, is_new = finished_look(subject, set_name), False
        summary = graph.done(keys[0], _gate_summary(card, is_new, job))
        if card and is_new:
            for key, figures in zip(keys[1:], _stage_metadata(graph, set_name, card), strict=True):
                context.log_event(dg.AssetMaterialization(key, partition=context.partition_key, metadata=figures))
        return summary

    about = f"Guards the ledger: one look for each version, and only when a person launches the job `{job}`."
    deps = [graph.key("isolation_probes")]
    gate = asking_asset(graph, Asking(keys[0], set_name, about, deps, FINISH, begin, complete))

    @graph.asset(
        graph.scorecard(set_name),
        "release" if graph.scorecard(set_name) == graph.key("scorecard") else f"{set_name}_scorecard",
        f"The release decision: each sealed criterion against its pass mark on `{set_name}`, read from the ledger.",
        deps=[keys[0], keys[-1]],
        check_specs=metadata.scorecard_checks(graph, set_name),
        output_required=False,
    )
    def scorecard(context: dg.AssetExecutionContext) -> Events:
        with graph.step(context) as subject:
            card = finished_look(subject, set_name)
        # With no look there is no scorecard, and a green one would read as a pass.
        yield from [metadata.scorecard_result(graph, set_name, card)] if card else metadata.unjudged(graph, set_name)

    return [gate, *stages, scorecard]


def _gate_summary(card: Scorecard | None, is_new: bool, job: str) -> str:
    if card is None or card.custody is None:
        return f"no look was claimed: only the job {job} claims one"
    look = f"look {card.custody.look} of {card.custody.max_looks}"
    return f"claimed {look}" if is_new else f"{look} was taken on {card.custody.run_at[:10]}; nothing was asked"


def _stage_metadata(graph: Graph, set_name: str, card: Scorecard) -> Iterator[dict[str, Any]]:
    missing = sum(grade.errored for grade in card.grades)
    yield metadata.responses(graph, set_name, len(card.grades) - missing, missing)
    yield metadata.retrieval(graph, set_name, (grade.ranking for grade in card.grades if grade.ranking))
    yield metadata.answers(graph, set_name, card.grades)
