"""Dagster's Celery executor, with a watch on each step.

Redis cannot tell that a worker has died, so the executor alone would wait for that worker's step for ever. A worker
holds a PostgreSQL lock while it takes a step, and a step that has started and whose lock is free is sent again.
"""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

import dagster as dg
from celery import Celery, signals, states
from celery.exceptions import WorkerLostError
from celery.result import AsyncResult
from dagster_celery import core_execution_loop
from dagster_celery.executor import CeleryExecutor, _submit_task

from eval_pipeline.defs import broker
from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.suite import Suite
from eval_pipeline.steps.launching import told_to_workers
from eval_pipeline.store.database import Database, connect, explained, is_held, locate

VARIABLES = "eval-pipeline-variables"
"""The header of a step's message that sets variables in its process."""
MOST_SENDINGS = 3
PATIENCE_S = 20

listener: ContextVar[Callable[[dg.DagsterEvent], object] | None] = ContextVar("listener", default=None)
"""Told of each event of a run that this process leads."""

core_execution_loop.TICK_SECONDS = 0.1  # at its default, each step of the graph waits for up to a second
warnings.filterwarnings("ignore", "Task name 'execute_plan' is already registered")  # it is, for each step sent


class _Step:
    """What the executor's loop needs of a Celery result."""

    def __init__(self, db: Database, app: Celery, send: Callable[[], AsyncResult], say: Callable[[str], None]) -> None:
        self._db, self._app, self._send, self._say = db, app, send, say
        self._task, self._sendings, self._revoked = send(), 1, False
        self._worker_seen = time.monotonic()

    def ready(self) -> bool:
        state = self._task.state
        if state == states.STARTED:  # read again, since the lock is also free once the step has ended
            lost = not is_held(self._db, self._task.id) and self._task.state == states.STARTED
        else:
            lost = state == states.FAILURE and isinstance(self._task.result, WorkerLostError)
        if self._revoked:
            return not is_held(self._db, self._task.id)
        if lost:
            self._send_again()
        elif state == states.PENDING and time.monotonic() > self._worker_seen + PATIENCE_S:
            if not broker.any_worker(self._app):
                raise CannotMeasure(f"{broker.NO_WORKER} What was stored is safe.")
            self._worker_seen = time.monotonic()
        return not lost and state in states.READY_STATES

    def get(self) -> list[str]:
        events: list[str] = [] if self._revoked and not self._task.successful() else self._task.get()
        self._task.forget()
        return events

    def revoke(self) -> None:
        """A step under way is interrupted, and stores what has arrived."""
        self._revoked = True
        self._task.revoke(terminate=True, signal="SIGINT")

    def _send_again(self) -> None:
        if self._sendings == MOST_SENDINGS:
            raise CannotMeasure(f"A step's worker died {MOST_SENDINGS} times. What was stored is safe.")
        self._say("The step's worker has died, so the step is sent again.")
        self._task, self._sendings = self._send(), self._sendings + 1


class WatchingExecutor(CeleryExecutor):  # type: ignore[misc]
    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        tell = listener.get()
        with explained(), broker.reaching_redis(), connect(locate()) as db:

            def send(app: Celery, context: Any, step: Any, *more: Any) -> _Step:
                say = context.for_step(step).log.warning
                return _Step(db, app, partial(_submit_task, app, context, step, *more), say)

            for event in core_execution_loop.core_celery_execution_loop(plan_context, execution_plan, send):
                if tell:
                    tell(event)
                yield event


def celery_executor(suites: Sequence[Suite]) -> dg.ExecutorDefinition:
    @dg.executor(name="celery", requirements=dg.multiple_process_executor_requirements())
    def executor(context: dg.InitExecutorContext) -> dg.Executor:
        """Runs each step on an `eval-pipeline worker`."""
        header = {VARIABLES: told_to_workers(suites)}
        signals.before_task_publish.connect(lambda headers, **_: headers.update(header), weak=False)
        with explained(), connect(locate()) as db:
            return WatchingExecutor(retries=CeleryExecutor.for_cli().retries, **broker.settings(db))

    return executor
