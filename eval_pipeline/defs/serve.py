"""The Dagster web UI and daemon."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

from eval_pipeline.defs.instance import dagster_home, open_instance
from eval_pipeline.model.errors import BadInput, CannotMeasure
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import places

HOST = "127.0.0.1"


def serve(workspace: Workspace, port: int, *, read_only: bool) -> int:
    """Serve until interrupted. Read-only, there is no daemon, and nothing can be launched."""
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError):
        raise BadInput(f"Port {port} is not free. Choose another with --port.") from None
    open_instance(workspace).dispose()
    home = dagster_home(workspace.conninfo)
    program = ["dagster_webserver", "--read-only"] if read_only else ["dagster", "dev"]
    python = [sys.executable, "-W", "ignore:Function `dev_command`"]  # its advice to use `dg` is not for our users
    command = [*python, "-m", *program, "-m", "eval_pipeline.definitions", "-h", HOST, "-p", str(port)]
    environment = os.environ | {
        "DAGSTER_HOME": str(home),
        "EVAL_PIPELINE_HOME": str(places.home()),
        "EVAL_PIPELINE_SUITE": str(workspace.suite.folder),
    }
    # Set before the child starts: one that inherits an ignored SIGINT cannot be stopped at all.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with subprocess.Popen(command, cwd=home, env=environment, start_new_session=True) as child:
        try:
            return CannotMeasure.exit_code if child.wait() else 0
        except KeyboardInterrupt:
            child.send_signal(signal.SIGINT)
            child.wait()
            return 0
        finally:
            with suppress(ProcessLookupError):  # `dagster dev` can leave its code servers behind
                os.killpg(child.pid, signal.SIGTERM)
