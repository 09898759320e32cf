"""The Celery settings that workers and those who launch runs have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from celery import Celery
from dagster_celery.make_app import make_app
from kombu.exceptions import OperationalError
from redis import RedisError

from eval_pipeline.model.errors import BadInput, CannotMeasure
from eval_pipeline.store import places
from eval_pipeline.store.database import Database

REPLY_S = 0.5
NO_WORKER = (
    "No worker answers. Start one with `eval-pipeline worker`, with this release, EVAL_PIPELINE_BROKER_URL and"
    " EVAL_PIPELINE_DATABASE_URL. Or unset EVAL_PIPELINE_BROKER_URL, to run here."
)


def settings(db: Database) -> dict[str, Any]:
    """Keys are prefixed with the release and the ledger, so that only a worker with the same two can take a step."""
    url = places.broker_url() or ""
    if urlsplit(url).scheme not in ("redis", "rediss"):
        raise BadInput("EVAL_PIPELINE_BROKER_URL must look like redis://:password@host:6379/0")
    [(ledger,)] = db.execute("SELECT id::text FROM ledger_identity")
    prefix = {"global_keyprefix": f"eval-pipeline:{version('eval-pipeline')}:{ledger}:"}
    return {
        "broker": url,
        "backend": url,
        "config_source": {
            # A step is acknowledged when it starts, so only one that never started is delivered again.
            "broker_transport_options": prefix | {"visibility_timeout": 60, "max_retries": 2},
            "result_backend_transport_options": prefix,
            "task_default_queue": "dagster",
            "task_track_started": True,
            "worker_disable_prefetch": True,
            "worker_prefetch_multiplier": 1,
            "worker_max_tasks_per_child": 1,  # no step meets the modules or settings of an earlier one
            "worker_redirect_stdouts": False,
        },
    }


def celery_app(db: Database) -> Celery:
    return make_app(settings(db))


@contextmanager
def reaching_redis() -> Iterator[None]:
    try:
        yield
    except (OperationalError, RedisError) as error:
        raise CannotMeasure(f"Redis cannot be reached: {error} Check EVAL_PIPELINE_BROKER_URL.") from None


def count_slots(app: Celery) -> int:
    """How many steps the workers can take at once."""
    with reaching_redis():
        workers = app.control.inspect(timeout=REPLY_S).stats() or {}
    return sum(worker["pool"]["max-concurrency"] for worker in workers.values())


def any_worker(app: Celery) -> bool:
    with reaching_redis():
        return bool(app.control.ping(timeout=6 * REPLY_S, limit=1))
