"""The names in one suite's asset graph, and what its assets share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import dagster as dg

from eval_pipeline.model.errors import BadInput, CannotMeasure, PipelineError
from eval_pipeline.model.suite import Suite, slug
from eval_pipeline.report.inert import printable
from eval_pipeline.steps.launching import identity
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace, uses_workers
from eval_pipeline.store.database import explained
from eval_pipeline.suite.config import load_suite, version_label

Events = Iterator[dg.MaterializeResult[Any] | dg.AssetCheckResult]

Context = dg.AssetExecutionContext | dg.OpExecutionContext

EXPECTED_TAG = "eval-pipeline/expected"
"""What the command that launched a run on workers read from the suite: see `launching.identity`."""

STAGES = ("responses", "retrieval_run", "answer_scores")


@dataclass(frozen=True)
class Graph:
    """A suite as it was when the definitions were loaded. Each run reads it again."""

    suite: Suite
    prefix: tuple[str, ...] = ()
    upstream: Sequence[Any] = ()
    """A team's own assets that the suite's files come from."""
    subject: Subject | None = None
    """What a command has already opened. Runs from the UI open their own."""
    tell: Callable[[str, str], object] | None = None
    """Told of each asset that is done, with a summary."""

    @property
    def on_workers(self) -> bool:
        return uses_workers(self.suite)

    def key(self, *parts: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, *map(slug, parts)])

    def name(self, *parts: str) -> str:
        """For a job, group, schedule or resource."""
        return "_".join(map(slug, [*self.prefix, *parts]))

    def gate(self, set_name: str) -> dg.AssetKey:
        return self.key(f"{set_name}_gate")

    def scorecard(self, set_name: str) -> dg.AssetKey:
        """The first protected set's scorecard is where the graph ends."""
        return self.key("scorecard") if [set_name] == self.suite.protected_sets[:1] else self.key(set_name, "scorecard")

    def job_name(self, set_name: str) -> str:
        return self.name(set_name, "look" if self.suite.sets[set_name].protected else "run")

    def job_keys(self, set_name: str) -> set[dg.AssetKey]:
        shared = {self.key(name) for name in ("lock_check", "question_split", "corpus", "isolation_probes")}
        protected = self.suite.sets[set_name].protected
        own = {self.gate(set_name)} if protected else {self.key(set_name, stage) for stage in STAGES}
        return shared | own | {self.scorecard(set_name)}

    def label(self, version: str) -> str:
        try:
            return version_label(self.suite, version)
        except BadInput:  # its revision's variable is not set here, which only a run of it needs
            return version

    @cached_property
    def versions(self) -> dg.StaticPartitionsDefinition:
        return dg.StaticPartitionsDefinition([self.label(name) for name in self.suite.versions])

    @property
    def resource_key(self) -> str:
        return self.name("evaluation")

    def resource(self) -> dg.ResourceDefinition:
        """The version under test, opened once in each process of a run."""

        @dg.resource(description=f"The suite {slug(self.suite.name)}, its database and the version under test.")
        def evaluation(context: dg.InitResourceContext) -> Iterator[Callable[[str], Subject]]:
            opened = [self.subject] if self.subject else []

            def subject_for(label: str) -> Subject:
                if not opened:
                    launch = context.run.run_id if context.run else None
                    workspace = Workspace(load_suite(self.suite.folder), launch, on_workers=self.on_workers)
                    opened.append(Subject(workspace, label))
                return opened[0]

            try:
                yield subject_for
            finally:
                if opened and not self.subject:
                    opened[0].workspace.__exit__()

        return evaluation

    def asset(self, key: dg.AssetKey, group: str, description: str, **more: Any) -> Callable[..., dg.AssetsDefinition]:
        """The decorator for one of this graph's assets."""
        decorator: Callable[..., dg.AssetsDefinition] = dg.asset(
            key=key,
            group_name=self.name(group),
            description=description,
            partitions_def=self.versions,
            required_resource_keys={self.resource_key},
            **more,
        )
        return decorator

    def check(self, asset: dg.AssetKey, name: str, description: str) -> dg.AssetCheckSpec:
        return dg.AssetCheckSpec(name, asset=asset, description=description, partitions_def=self.versions)

    @contextmanager
    def step(self, context: Context) -> Iterator[Subject]:
        """The partition's version. The product's own errors become failures with a plain message."""
        try:
            if not context.has_partition_key:
                raise BadInput("A run is of one version. Choose its partition.")
            with explained():
                subject = getattr(context.resources, self.resource_key)(context.partition_key)
                if self.on_workers:
                    self._check_worker(context, subject)
                yield subject
        except PipelineError as error:
            metadata, retry = {"exit_code": error.exit_code}, isinstance(error, CannotMeasure)
            raise dg.Failure(printable(str(error)), metadata, allow_retries=retry) from error

    def _check_worker(self, context: Context, subject: Subject) -> None:
        run = context.run
        if run.is_finished or run.status == dg.DagsterRunStatus.CANCELING:
            raise CannotMeasure("The run ended while this step waited for a worker.")
        set_name = next((name for name in self.suite.sets if self.job_name(name) == run.job_name), None)
        if set_name and EXPECTED_TAG in run.tags and run.tags[EXPECTED_TAG] != identity(subject, set_name):
            raise CannotMeasure(
                f"A worker's {subject.label} or {set_name} is not what the command read. The files or the service have"
                " changed since, or the worker has other files or variables."
            )

    def done(self, key: dg.AssetKey, summary: str) -> dict[str, dg.MetadataValue[str]]:
        """Announce an asset, and return its summary as metadata. Text metadata is inert, and Markdown is not."""
        if self.tell:
            self.tell("/".join(key.path[len(self.prefix) :]), summary)
        return {"summary": dg.MetadataValue.text(printable(summary))}

    def named_set(self, context: Context) -> str | None:
        """The protected set that a person named by launching its own job, whole, for one version."""
        run = context.run
        automatic = ("backfill", "schedule_name", "sensor_name", "auto_materialize", "from_automation_condition")
        if any(f"dagster/{tag}" in run.tags for tag in automatic):
            return None
        for name in self.suite.protected_sets:
            if run.job_name == self.job_name(name) and self.job_keys(name) <= (
                run.asset_selection or self.job_keys(name)
            ):
                return name
        return None
