"""One suite's assets, jobs and schedule."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import dagster as dg

from eval_pipeline.defs import inputs
from eval_pipeline.defs.asking import NO_VALUES, NoValues
from eval_pipeline.defs.graph import Graph
from eval_pipeline.defs.looks import look_branch
from eval_pipeline.defs.probes import isolation_probes
from eval_pipeline.defs.tuning import tuning_branch
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.suite import Suite, slug
from eval_pipeline.steps.workspace import uses_workers
from eval_pipeline.suite.config import load_suite

NIGHTLY = "0 2 * * *"


def build_definitions(
    suite: Suite | Path | str, *, key_prefix: str | Sequence[str] = (), deps: Iterable[Any] = (), nightly: str = NIGHTLY
) -> dg.Definitions:
    """A suite's graph, to merge into a Dagster project.

    `key_prefix` goes before every asset key, group, job and schedule name. `deps` are the assets that the suite's
    questions or documents come from. `nightly` is the cron schedule of the tuning runs, in UTC.
    """
    prefix = (key_prefix,) if isinstance(key_prefix, str) else tuple(key_prefix)
    return definitions(Graph(suite if isinstance(suite, Suite) else load_suite(suite), prefix, list(deps)), nightly)


def own_prefix(suite: Suite) -> tuple[str]:
    """Suites share one Dagster instance, so the product's own commands put each under its name."""
    return (slug(suite.name) or "suite",)


def load_definitions(folders: Iterable[Path], nightly: str = NIGHTLY) -> dg.Definitions:
    """Several suites side by side."""
    suites: dict[tuple[str], Suite] = {}
    for suite in map(load_suite, folders):
        if (other := suites.setdefault(own_prefix(suite), suite)).folder != suite.folder:
            raise BadInput(f"the suite in {other.folder} has the same name. Rename one.", suite.file)
    graphs = [build_definitions(suite, key_prefix=prefix, nightly=nightly) for prefix, suite in suites.items()]
    return dg.Definitions.merge(dg.Definitions(executor=_executor(*suites.values())), *graphs)


def _executor(*suites: Suite) -> dg.ExecutorDefinition:
    """Without workers, steps run in one process, which loads each model once."""
    if not all(map(uses_workers, suites)):
        return dg.in_process_executor
    from eval_pipeline.defs.executor import celery_executor

    return celery_executor(suites)


def set_job(folder: str, set_name: str) -> dg.JobDefinition:
    """What a worker loads for a run that a command launched."""
    suite = load_suite(folder)
    graph = Graph(suite, own_prefix(suite))
    return definitions(graph).resolve_job_def(graph.job_name(set_name))


def definitions(graph: Graph, nightly: str = NIGHTLY) -> dg.Definitions:
    warnings.filterwarnings("ignore", ".*partitions_def on an AssetCheckSpec", dg.PreviewWarning)
    suite = graph.suite
    assets: list[dg.AssetsDefinition | dg.AssetSpec] = [
        make(graph) for make in (inputs.lock_check, inputs.question_split, inputs.corpus, isolation_probes)
    ]
    for name, entry in suite.sets.items():
        assets += look_branch(graph, name) if entry.protected else tuning_branch(graph, name)
    jobs = {name: _job(graph, name) for name in suite.sets}
    tuning_sets = [name for name, entry in suite.sets.items() if entry.role == "tuning"]
    return dg.Definitions(
        assets=assets,
        jobs=jobs.values(),
        schedules=[_schedule(graph, name, jobs[name], nightly) for name in tuning_sets],
        resources={graph.resource_key: graph.resource(), graph.name(NO_VALUES): NoValues()},
    )


def _job(graph: Graph, set_name: str) -> Any:
    entry = graph.suite.sets[set_name]
    if entry.protected:
        about = f"Spends one version's look at `{set_name}`. A second launch shows the stored result, and asks nothing."
    else:
        about = f"Evaluates one version on the {entry.role} set `{set_name}`."
    selection = dg.AssetSelection.assets(*graph.job_keys(set_name))
    executor = _executor(graph.suite)
    return dg.define_asset_job(graph.job_name(set_name), selection, description=about, executor_def=executor)


def _schedule(graph: Graph, set_name: str, job: Any, cron: str) -> dg.ScheduleDefinition:
    labels = [graph.label(name) for name, version in graph.suite.versions.items() if version.nightly]

    @dg.schedule(
        cron,
        name=graph.name(set_name, "nightly"),
        job=job,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description=f"Runs the tuning set `{set_name}` for each version marked `nightly`.",
    )
    def schedule() -> list[dg.RunRequest] | dg.SkipReason:
        requests = [dg.RunRequest(run_key=label, partition_key=label) for label in labels]
        return requests or dg.SkipReason("No version is marked nightly.")

    return schedule
