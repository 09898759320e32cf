"""A set's job, run in this process and recorded in the instance that the UI shows."""

from collections.abc import Callable

import dagster as dg

from eval_pipeline.defs.build import definitions, own_prefix
from eval_pipeline.defs.graph import Graph
from eval_pipeline.defs.instance import COMMAND_TAG, open_instance
from eval_pipeline.model.errors import PipelineError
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
    job = definitions(graph).resolve_job_def(graph.job_name(set_name))
    try:
        with open_instance(workspace) as instance, exclusive(workspace.db, workspace.launch):
            job.execute_in_process(
                run_config={"ops": options, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
                instance=instance,
                partition_key=subject.partition,
                run_id=workspace.launch,
                tags={COMMAND_TAG: "run"},
            )
    except dg.Failure as failure:
        if isinstance(failure.__cause__, PipelineError):
            raise failure.__cause__ from None
        raise
    except dg.DagsterExecutionInterruptedError:
        raise KeyboardInterrupt from None
    except Exception:
        workspace.db.execute("SELECT 1")  # if Dagster failed for want of the database, this says so plainly
        raise
