"""A set's job, run in this process or on workers, and recorded in the instance that the UI shows."""

from collections.abc import Callable
from typing import Any

import dagster as dg

from eval_pipeline.defs.build import definitions, own_prefix, set_job
from eval_pipeline.defs.graph import EXPECTED_TAG, Graph
from eval_pipeline.defs.instance import COMMAND_TAG, LOCK_TAG, open_instance
from eval_pipeline.model.errors import CannotMeasure, PipelineError
from eval_pipeline.steps.launching import identity
from eval_pipeline.steps.subject import Subject
from eval_pipeline.store.database import exclusive


def materialise(
    subject: Subject, set_name: str, tell: Callable[[str, str], object], *, resume: bool, finish: bool
) -> None:
    workspace = subject.workspace
    graph = Graph(workspace.suite, own_prefix(workspace.suite), subject=subject, tell=tell)
    if workspace.suite.sets[set_name].protected:
        options = {graph.gate(set_name).to_python_identifier(): {"config": {"finish": finish}}}
    else:
        options = {graph.key(set_name, "responses").to_python_identifier(): {"config": {"resume": resume}}}
    config = {"ops": options, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    tags = {COMMAND_TAG: "run", LOCK_TAG: workspace.launch}
    try:
        with open_instance(workspace) as instance, exclusive(workspace.db, workspace.launch):
            if graph.on_workers:
                _on_workers(graph, subject, set_name, instance, config, tags)
            else:
                job = definitions(graph).resolve_job_def(graph.job_name(set_name))
                job.execute_in_process(config, instance, subject.partition, run_id=workspace.launch, tags=tags)
    except dg.Failure as failure:
        if isinstance(failure.__cause__, PipelineError):
            raise failure.__cause__ from None
        raise
    except dg.DagsterExecutionInterruptedError:
        raise KeyboardInterrupt from None
    except Exception:
        workspace.db.execute("SELECT 1")  # if Dagster failed for want of the database, this says so plainly
        raise


def _on_workers(
    graph: Graph, subject: Subject, set_name: str, instance: dg.DagsterInstance, config: Any, tags: dict[str, str]
) -> None:
    from eval_pipeline.defs import broker, executor

    workspace = subject.workspace
    if not broker.any_worker(broker.celery_app(workspace.db)):
        raise CannotMeasure(broker.NO_WORKER)
    tags["dagster/partition"] = subject.partition
    if not subject.offline:
        tags[EXPECTED_TAG] = identity(subject, set_name)
    which = {"folder": str(graph.suite.folder), "set_name": set_name}
    job = dg.build_reconstructable_job(set_job.__module__, set_job.__name__, reconstructable_kwargs=which)
    executor.listener.set(lambda event: _announce(graph, event))
    result = dg.execute_job(job, instance, config, tags)
    workspace.launch = result.run_id
    if not result.success:
        raise _why_failed(result)


def _announce(graph: Graph, event: dg.DagsterEvent) -> None:
    if event.is_step_materialization and event.asset_key:
        graph.done(event.asset_key, str(event.step_materialization_data.materialization.metadata["summary"].value))


def _why_failed(result: dg.JobExecutionResult) -> BaseException:
    """The first failure, with the message and exit code that it had on its worker."""
    for event in result.all_events:
        if event.event_type == dg.DagsterEventType.RUN_CANCELED:
            return KeyboardInterrupt()
    for event in result.all_events:
        if event.is_step_failure and (failure := event.step_failure_data.user_failure_data):
            kinds: dict[object, type[PipelineError]] = {kind.exit_code: kind for kind in PipelineError.__subclasses__()}
            if "exit_code" in failure.metadata:
                return kinds[failure.metadata["exit_code"].value](str(failure.description))
        if event.is_step_failure or event.is_job_failure:
            error = getattr(event.event_specific_data, "error", None)
            cause = (error.cause or error).message.strip() if error else event.message
            return CannotMeasure(f"The run failed on the workers. {cause}")
    return CannotMeasure("The run failed on the workers.")
