"""A Celery worker for Dagster's steps."""

import os
import socket
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from typing import Any

from celery import signals
from dagster_celery.tasks import create_task

from eval_pipeline.defs import broker
from eval_pipeline.defs.executor import VARIABLES
from eval_pipeline.defs.instance import dagster_home
from eval_pipeline.store.database import connect, exclusive, explained, locate


def work(slots: int, ready: Callable[[str], object]) -> None:
    """Take steps until stopped, each in a process of its own."""
    conninfo, held, name = locate(), ExitStack(), f"{os.getpid()}@{socket.gethostname()}"
    with explained(), connect(conninfo) as db:
        app = broker.celery_app(db)
    with broker.reaching_redis(), app.connection() as redis:
        redis.ensure_connection(max_retries=0)
    dagster_home(conninfo)
    for module in ("eval_pipeline.defs.build", "eval_pipeline.assistants.served", "dagster_postgres"):
        import_module(module)  # once, and not in each step's process

    def before_step(task_id: str, task: Any, **_: object) -> None:
        os.environ.update(task.request.get(VARIABLES) or {})
        held.enter_context(exclusive(held.enter_context(connect(conninfo)), task_id))

    def when_ready(sender: Any, **_: object) -> None:
        # Celery's own timer takes up to 5 s to replace a step's process, and to look for the next step.
        sender.timer.call_repeatedly(0.05, sender.pool.maintain_pool)
        ready(name)

    signals.task_prerun.connect(before_step, weak=False)
    signals.task_postrun.connect(lambda **_: held.close(), weak=False)
    create_task(app)
    # A step's process would otherwise sleep for a second before it makes way for the next.
    signals.worker_process_shutdown.connect(lambda exitcode, **_: os._exit(exitcode or 0), weak=False)
    signals.worker_ready.connect(when_ready, weak=False)
    options = ["--concurrency", str(slots), "--hostname", name, "--without-mingle", "--without-gossip"]
    app.worker_main(["--quiet", "worker", *options, "--without-heartbeat", "--loglevel", "WARNING"])
