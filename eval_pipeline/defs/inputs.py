"""The assets that every set's branch starts from.

Their checks are not `blocking`, which would stop the tuning branch too. A set's gate makes the same checks itself.
"""

from typing import Any

import dagster as dg

from eval_pipeline.defs.graph import Events, Graph
from eval_pipeline.defs.metadata import check_result, table
from eval_pipeline.model.errors import BadInput, Refused
from eval_pipeline.model.suite import slug
from eval_pipeline.steps.corpus import prepare_corpus
from eval_pipeline.steps.status import Status, composition, lock_status, overlap_status


def lock_check(graph: Graph) -> dg.AssetsDefinition:
    key, sets = graph.key("lock_check"), graph.suite.protected_sets
    about = "The questions, criteria and grading settings are as they were sealed."

    @graph.asset(
        key,
        "inputs",
        "Each protected set still matches the lock written when it was sealed.",
        deps=graph.upstream,
        check_specs=[graph.check(key, f"{slug(name)}_matches_lock", about) for name in sets],
    )
    def asset(context: dg.AssetExecutionContext) -> Events:
        with graph.step(context) as subject:
            found = {name: lock_status(subject.workspace, name) for name in sets}
            yield from _checked(graph, context, "matches_lock", found)
        yield dg.MaterializeResult(metadata=graph.done(key, _summary(found)))

    return asset


def question_split(graph: Graph) -> dg.AssetsDefinition:
    key, sets = graph.key("question_split"), graph.suite.protected_sets
    about = "No id, group, copy or near copy is shared with another set."

    @graph.asset(
        key,
        "inputs",
        "The tuning and held-out questions, with the assertion that they share none.",
        deps=[graph.key("lock_check")],
        check_specs=[graph.check(key, f"{slug(name)}_has_no_overlap", about) for name in sets],
    )
    def asset(context: dg.AssetExecutionContext) -> Events:
        with graph.step(context) as subject:
            found = {name: overlap_status(subject.workspace, name) for name in sets}
            yield from _checked(graph, context, "has_no_overlap", found)
            sizes, rows = composition(subject.workspace)
        counts = ", ".join(f"{name} {size}" for name, size in sizes.items())
        summary = graph.done(key, f"{counts} questions; {_summary(found)}")
        yield dg.MaterializeResult(
            metadata={**summary, "kinds": table(rows), **{f"{n} size": s for n, s in sizes.items()}}
        )

    return asset


def _checked(graph: Graph, context: dg.AssetExecutionContext, check: str, found: dict[str, Status]) -> Events:
    """One check result for each protected set. In a set's own job, its failure also ends the run."""
    for name, status in found.items():
        certain = isinstance(status.error, Refused | BadInput)
        yield check_result(
            f"{slug(name)}_{check}", status.error is None, str(status.error or status.text), certain=certain
        )
    named = graph.named_set(context)
    if named and (error := found[named].error):
        raise error


def _summary(found: dict[str, Status]) -> str:
    return "; ".join(f"{name} {status.text}" for name, status in found.items()) or "no protected set"


def corpus(graph: Graph) -> dg.AssetsDefinition:
    key = graph.key("corpus")

    @graph.asset(
        key,
        "inputs",
        "The documents as passages. For the reference assistant, embedded in pgvector under row-level security.",
        deps=graph.upstream,
    )
    def asset(context: dg.AssetExecutionContext) -> dg.MaterializeResult[Any]:
        with graph.step(context) as subject:
            counts = prepare_corpus(subject)
        summary = ", ".join(f"{count} {name}" for name, count in counts.items())
        return dg.MaterializeResult(metadata={**counts, **graph.done(key, summary)})

    return asset
