"""The real Dagster UI and daemon, driven in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import dagster as dg
import pytest
from playwright.sync_api import sync_playwright

from eval_pipeline.defs.instance import open_instance
from eval_pipeline_tests.lab import ROOT, spawn

STAGES = [dg.AssetKey(["lab", "heldout", stage]) for stage in ("responses", "retrieval_run", "answer_scores")]
JOBS = "locations/eval_pipeline.definitions/jobs"
LEFT_TO_RIGHT = ["lock_check", "question_split", "retrieval_run", "isolation_probes", "heldout_gate"]
STATUS = """query($path: [String!]!) { assetNodeOrError(assetKey: {path: $path}) { ... on AssetNode {
    assetPartitionStatuses { ... on DefaultPartitionStatuses { materializedPartitions failedPartitions } } } } }"""


def wait_for(condition, seconds=150):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.5)
    return found


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def served(start):
    """Yields a page, opened on the server that `start(port)` runs."""
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with start(port) as server, sync_playwright() as playwright:
        try:
            wait_for(lambda: listening(port))
            browser = playwright.chromium.launch(executable_path=chromium)
            page = browser.new_page(base_url=f"http://127.0.0.1:{port}", viewport={"width": 1900, "height": 900})
            page.set_default_timeout(45_000)
            yield page
        finally:
            server.terminate()
    wait_for(lambda: not listening(port), 30)


def graphql(page, query, **variables):
    return page.request.post("/graphql", data={"query": query, "variables": variables}).json()["data"]


def choose_and_launch(page, *versions):
    page.get_by_role("button", name="Materialize all").click()
    confirm, choice = page.get_by_role("button", name="Confirm"), page.get_by_text("Select a partition or create one")
    confirm.or_(choice).wait_for()
    if confirm.is_visible():
        confirm.click()
    choice.click()
    for version in versions:
        page.get_by_text(version, exact=True).filter(visible=True).last.click()
    page.get_by_text("Partition selection").click()
    page.get_by_role("button", name="Launch").last.click()


def test_launches_a_backfill_and_the_nightly_tick(lab, monkeypatch):
    lab.seal()
    monkeypatch.setenv("EVAL_PIPELINE_NIGHTLY", "* * * * *")
    ui = lambda port: spawn("ui", lab.folder, "--port", port, stdout=None, stderr=None)  # noqa: E731
    with lab.workspace() as workspace, open_instance(workspace) as instance, served(ui) as page:

        def finished(count, **which):
            runs = instance.get_runs(dg.RunsFilter(**which))
            return runs if sum(run.is_finished for run in runs) >= count else None

        page.goto("/asset-groups")
        page.get_by_text("lab_isolation").last.wait_for()
        page.keyboard.press("Alt+e")
        page.get_by_text("heldout_gate", exact=True).last.wait_for()
        wait_for(lambda: page.get_by_text("retrieval_run", exact=True).count() == 2)
        lefts = [min(n.bounding_box()["x"] for n in page.get_by_text(name, exact=True).all()) for name in LEFT_TO_RIGHT]
        assert lefts == sorted(set(lefts))

        choose_and_launch(page, "v2@b")
        [everything] = wait_for(lambda: finished(1, job_name="__ASSET_JOB"))
        assert (everything.is_success, lab.held_out_calls()) == (True, {})

        for launches in (1, 2):
            page.goto(f"/{JOBS}/lab_heldout_look")
            choose_and_launch(page, "v1@a")
            assert all(run.is_success for run in wait_for(lambda n=launches: finished(n, job_name="lab_heldout_look")))
            for key in STAGES:
                assert len(instance.fetch_materializations(key, limit=9).records) == 1
                statuses = graphql(page, STATUS, path=key.path)["assetNodeOrError"]["assetPartitionStatuses"]
                assert statuses == {"materializedPartitions": ["v1@a"], "failedPartitions": []}

        page.goto(f"/{JOBS}/lab_heldout_look")
        choose_and_launch(page, "v1@a", "v2@b")
        [backfill] = wait_for(instance.get_backfills)
        wait_for(lambda: finished(2, tags={"dagster/backfill": backfill.backfill_id}))

        nights = wait_for(lambda: finished(1, tags={"dagster/schedule_name": "lab_dev_nightly"}))
        assert {run.tags["dagster/partition"] for run in nights} == {"v1@a"}
        cards = instance.fetch_materializations(dg.AssetKey(["lab", "dev", "scorecard"]), limit=99).records
        assert {card.partition_key for card in cards if card.run_id in {run.run_id for run in nights}} == {"v1@a"}
        assert lab.held_out_calls() == {101: 1, 102: 1, 103: 1, 104: 1}


def test_dagster_dev_loads_the_workspace_file(lab):
    environment = os.environ | {"EVAL_PIPELINE_SUITE": str(lab.folder)}
    command = [sys.executable, "-m", "dagster", "dev", "-w", "workspace.yaml", "-p"]
    with served(lambda port: subprocess.Popen([*command, str(port)], cwd=ROOT, env=environment)) as page:
        nodes = graphql(page, "{ assetNodes { assetKey { path } } }")["assetNodes"]
        assert '"telemetryEnabled": false' in page.request.get("/").text()
    assert [node["assetKey"]["path"][0] for node in nodes] == ["lab"] * 13


def test_launches_from_the_ui_run_on_workers(lab, workers):
    lab.edit('revision = "a"', 'revision = "a"\nconcurrency = 2')
    lab.edit("nightly = true", "")
    lab.seal()
    workers.start(2)
    ui = lambda port: spawn("ui", lab.folder, "--port", port, stdout=None, stderr=None)  # noqa: E731
    with lab.workspace() as workspace, open_instance(workspace) as instance, served(ui) as page:
        for job, path in (("__ASSET_JOB", "asset-groups"), ("lab_heldout_look", f"{JOBS}/lab_heldout_look")):
            assert lab.held_out_calls() == {}
            page.goto(f"/{path}")
            choose_and_launch(page, "v1@a")
            [run] = wait_for(lambda j=job: [r for r in instance.get_runs(dg.RunsFilter(job_name=j)) if r.is_finished])
            sent = [entry.message for entry in instance.all_logs(run.run_id) if "in celery worker" in entry.message]
            assert run.is_success and sum("_shard[" in message for message in sent) == 2
        assert lab.held_out_calls() == {101: 1, 102: 1, 103: 1, 104: 1}
        assert [len(instance.fetch_materializations(key, limit=9).records) for key in STAGES] == [1, 1, 1]
