"""The branch of a tuning or validation set."""

from typing import Any

import dagster as dg

from eval_pipeline.defs import metadata
from eval_pipeline.defs.asking import Asking, Switch, asking_asset
from eval_pipeline.defs.graph import STAGES, Context, Events, Graph
from eval_pipeline.steps import results, tuning
from eval_pipeline.steps.subject import Subject

Result = dg.MaterializeResult[Any]

RESUME = Switch("resume", "Keep the last run's responses, and ask only what it has none to.")


def tuning_branch(graph: Graph, set_name: str) -> list[dg.AssetsDefinition]:
    asked, ranked, scored = (graph.key(set_name, stage) for stage in STAGES)
    role = graph.suite.sets[set_name].role

    def begin(context: Context, subject: Subject, resume: bool) -> int:
        return tuning.begin_run(subject, set_name, resume=resume)

    def complete(context: Context, subject: Subject, resume: bool) -> dict[str, Any]:
        got = tuning.collect_responses(subject, set_name, resume=resume)
        return metadata.responses(graph, set_name, got.stored, len(got.pending))

    about = f"The version's response to each {role} question, asked afresh."
    deps = [graph.key("question_split"), graph.key("corpus")]
    responses = asking_asset(graph, Asking(asked, set_name, about, deps, RESUME, begin, complete))

    @graph.asset(ranked, set_name, "The retrieved passages, scored against the relevant ones.", deps=[asked])
    def retrieval_run(context: dg.AssetExecutionContext) -> Result:
        with graph.step(context) as subject:
            rankings = tuning.score_retrieval(subject, set_name)
        return dg.MaterializeResult(metadata=metadata.retrieval(graph, set_name, rankings.values()))

    @graph.asset(scored, set_name, "Each answer, graded by its question's own checks.", deps=[ranked])
    def answer_scores(context: dg.AssetExecutionContext) -> Result:
        with graph.step(context) as subject:
            grades = tuning.score_answers(subject, set_name)
        return dg.MaterializeResult(metadata=metadata.answers(graph, set_name, grades))

    @graph.asset(
        graph.scorecard(set_name),
        f"{set_name}_scorecard",
        f"Each criterion against its pass mark on the {role} set. Not evidence for a release.",
        deps=[graph.key("isolation_probes")],
        check_specs=[*metadata.scorecard_checks(graph, set_name), metadata.drop_check(graph, set_name)],
    )
    def scorecard(context: dg.AssetExecutionContext) -> Events:
        with graph.step(context) as subject:
            card = tuning.make_scorecard(subject, set_name)
            drop = metadata.drop_result(results.since_last_run(subject.workspace, card))
        yield metadata.scorecard_result(graph, set_name, card, drop)

    return [responses, retrieval_run, answer_scores, scorecard]
