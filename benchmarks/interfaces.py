"""What commands.py times besides plain commands. Each runs in a suite's folder: python interfaces.py NAME"""

import json
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import eval_pipeline


def score() -> None:
    import pandas as pd

    questions, answers = (pd.read_json(name, lines=True, dtype=False) for name in ("dev.jsonl", "a.jsonl"))
    assert eval_pipeline.score(questions, answers).verdict == "measured"


def leakage_report() -> None:
    assert eval_pipeline.leakage_report("dev.jsonl", "heldout.jsonl")[0] == []


def job() -> None:
    """As in a team's own Dagster project, here with an instance in memory."""
    definition = eval_pipeline.build_definitions(".").resolve_job_def("dev_run")
    assert definition.execute_in_process(partition_key="b").success


def ui() -> None:
    """Prints the seconds until the server lists the assets with their latest materialisations."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    query = json.dumps({"query": "{ assetNodes { assetMaterializations(limit: 1) { metadataEntries { label } } } }"})
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}/graphql", query.encode(), {"Content-Type": "application/json"}
    )
    command = [Path(sys.executable).with_name("eval-pipeline"), "ui", ".", "--port", str(port)]
    start, assets = time.perf_counter(), []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        while not assets and server.poll() is None:
            time.sleep(0.05)
            with suppress(OSError), urllib.request.urlopen(request) as reply:
                assets = json.load(reply)["data"]["assetNodes"]
        print(time.perf_counter() - start)
        server.send_signal(signal.SIGINT)
    assert assets


if __name__ == "__main__":
    {"score": score, "leakage_report": leakage_report, "job": job, "ui": ui}[sys.argv[1]]()
