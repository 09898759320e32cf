"""An asset that asks a set's questions: one step or, on workers, a step before and after the shards."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import dagster as dg

from eval_pipeline.defs.graph import Context, Graph
from eval_pipeline.steps import shards
from eval_pipeline.steps.subject import Subject

NO_VALUES = "no_values"


class Switch(NamedTuple):
    """The asset's one setting, which is off by default."""

    name: str
    about: str

    @property
    def schema(self) -> dict[str, dg.Field]:
        return {self.name: dg.Field(bool, default_value=False, description=self.about)}


class Asking(NamedTuple):
    key: dg.AssetKey
    set_name: str
    about: str
    deps: Sequence[dg.AssetKey]
    switch: Switch
    begin: Callable[[Context, Subject, bool], int]
    """Gets the run ready for shards, and returns how many calls are due."""
    complete: Callable[[Context, Subject, bool], Mapping[str, Any]]
    """Does all that is still to do, and returns the asset's metadata."""


class NoValues(dg.IOManager):
    """All that passes between steps is in PostgreSQL, so workers need no shared storage for outputs."""

    def handle_output(self, context: dg.OutputContext, obj: object) -> None: ...

    def load_input(self, context: dg.InputContext) -> None: ...


def asking_asset(graph: Graph, asking: Asking) -> dg.AssetsDefinition:
    if graph.on_workers:
        return _sharded(graph, asking)

    @graph.asset(asking.key, asking.set_name, asking.about, deps=asking.deps, config_schema=asking.switch.schema)
    def asset(context: dg.AssetExecutionContext) -> dg.MaterializeResult[Any]:
        is_on = context.op_execution_context.op_config[asking.switch.name]
        with graph.step(context) as subject:
            return dg.MaterializeResult(metadata=asking.complete(context, subject, is_on))

    return asset


def _sharded(graph: Graph, asking: Asking) -> dg.AssetsDefinition:
    from eval_pipeline.defs import broker

    name, switch, values = asking.key.to_python_identifier(), asking.switch, graph.name(NO_VALUES)
    before = {f"after_{number}": key for number, key in enumerate(asking.deps)}

    def op(part: str, **more: Any) -> Callable[..., dg.OpDefinition]:
        return dg.op(name=f"{name}_{part}", required_resource_keys={graph.resource_key}, **more)

    @op(
        "begin",
        ins={after: dg.In(dg.Nothing) for after in before},
        out={"shards": dg.DynamicOut(io_manager_key=values), "begun": dg.Out(dg.Nothing)},
        config_schema=switch.schema,
    )
    def begin(context: dg.OpExecutionContext) -> Iterator[dg.DynamicOutput[None] | dg.Output[None]]:
        with graph.step(context) as subject:
            calls = asking.begin(context, subject, context.op_config[switch.name])
            planned = shards.plan(subject, calls, lambda: broker.count_slots(broker.celery_app(subject.workspace.db)))
        yield from (dg.DynamicOutput(None, f"{number}_of_{of}", "shards") for number, of in planned)
        yield dg.Output(None, "begun")

    @op("shard", out=dg.Out(io_manager_key=values))
    def shard(context: dg.OpExecutionContext, ticket: Any) -> Any:
        number, _, of = str(context.get_mapping_key()).partition("_of_")
        with graph.step(context) as subject:
            shards.ask_shard(subject, asking.set_name, shards.Shard(int(number), int(of)))

    @op("complete", ins={"begun": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing), config_schema=switch.schema)
    def complete(context: dg.OpExecutionContext, asked: Any) -> dg.Output[None]:
        with graph.step(context) as subject:
            return dg.Output(None, metadata=asking.complete(context, subject, context.op_config[switch.name]))

    def for_both(config: Any) -> dict[str, Any]:
        return {part.name: {"config": config} for part in (begin, complete)}

    @dg.graph_asset(
        key=asking.key,
        group_name=graph.name(asking.set_name),
        description=asking.about,
        partitions_def=graph.versions,
        ins={after: dg.AssetIn(key, dagster_type=dg.Nothing) for after, key in before.items()},
        config=dg.ConfigMapping(for_both, switch.schema),
    )
    def asset(**after: Any) -> Any:
        tickets, begun = begin(**after)
        return complete(tickets.map(shard).collect(), begun=begun)

    return asset
