"""The product's own Dagster instance, stored beside the ledger."""

import json
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlencode

import dagster as dg
from psycopg.conninfo import conninfo_to_dict

from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.hashing import digest
from eval_pipeline.model.writing import write_file
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import places
from eval_pipeline.store.database import exclusive

URL_VARIABLE = "EVAL_PIPELINE_DAGSTER_URL"
COMMAND_TAG = "eval-pipeline/command"
LOCK_TAG = "eval-pipeline/lock"
"""The lock that a command holds while its run is under way."""

# The URL may hold a password, so the file only names the variable that holds it.
_SETTINGS = {
    "storage": {"postgres": {"postgres_url": {"env": URL_VARIABLE}}},
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
}
# A command's output belongs on its terminal. Capturing it would also hide the progress bar.
_COMMAND_SETTINGS = {
    "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
}


def dagster_home(conninfo: str) -> Path:
    """The instance's folder. This also puts its database's URL in the environment, for child processes too."""
    parts = {name: str(value) for name, value in conninfo_to_dict(conninfo).items()}
    folder = places.home() / "dagster" / digest([parts.get(name) for name in ("host", "port", "dbname")])[:12]
    if not (folder / "dagster.yaml").exists():
        write_file(folder / "dagster.yaml", json.dumps(_SETTINGS, indent=1))
    parts["options"] = f"{parts.get('options', '')} -c search_path=eval_pipeline_dagster".strip()
    # SQLAlchemy would take psycopg 3 for a plain postgresql://, and Dagster's runs fail on that.
    login = quote(parts.pop("user", ""), safe="") + ":" + quote(parts.pop("password", ""), safe="")
    os.environ[URL_VARIABLE] = f"postgresql+psycopg2://{login}@/?{urlencode(parts, quote_via=quote)}"
    return folder


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    with exclusive(workspace.db, "dagster tables"):  # the first to open it makes its tables
        instance = dg.DagsterInstance.local_temp(str(dagster_home(workspace.conninfo)), _COMMAND_SETTINGS)
    # Despite its name, this only pools connections. Otherwise Dagster opens several for each event.
    instance.optimize_for_webserver(statement_timeout=0, pool_recycle=600, max_overflow=20)
    _close_dead_runs(workspace, instance)
    return instance


def _close_dead_runs(workspace: Workspace, instance: dg.DagsterInstance) -> None:
    """A killed command leaves its run "started" for ever, and enough of those would block the UI's queue."""
    for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED], tags={COMMAND_TAG: "run"})):
        with suppress(CannotMeasure), exclusive(workspace.db, run.tags.get(LOCK_TAG, run.run_id), busy="alive"):
            current = instance.get_run_by_id(run.run_id)
            if current and not current.is_finished:
                instance.report_run_failed(run, "The command that ran this was killed.")
