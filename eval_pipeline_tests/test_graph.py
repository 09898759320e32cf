"""The asset graph: by no route does Dagster ask a held-out question twice, or without a person naming the set."""

import importlib
import os
import sys

import dagster as dg
import pytest

from eval_pipeline import build_definitions
from eval_pipeline.defs.instance import open_instance
from eval_pipeline.model.isolation import LAYERS
from eval_pipeline_tests.lab import question, spawn

ONCE = {101: 1, 102: 1, 103: 1, 104: 1}
STAGES = [dg.AssetKey(["lab", "heldout", stage]) for stage in ("responses", "retrieval_run", "answer_scores")]
GATE, SCORECARD = dg.AssetKey(["lab", "heldout_gate"]), dg.AssetKey(["lab", "scorecard"])
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@pytest.fixture
def instance(lab):
    lab.seal()
    with lab.workspace() as workspace, open_instance(workspace) as opened:
        yield opened


def launch(lab, instance, job=None, version="v1@a", **options):
    """With no job, this is "Materialize all"."""
    defs = build_definitions(lab.folder, key_prefix="lab")
    found = defs.resolve_job_def(job) if job else defs.resolve_implicit_global_asset_job_def()
    return found.execute_in_process(QUIET, instance, partition_key=version, raise_on_error=False, **options)


def materialised(instance, *keys):
    return [len(instance.fetch_materializations(key, limit=9).records) for key in keys]


def checks(result):
    return {check.check_name: check.passed for check in result.get_asset_check_evaluations()}


def test_the_graph_has_the_designed_lineage(lab):
    graph = build_definitions(lab.folder).resolve_asset_graph()
    parents = {
        key.to_user_string(): {parent.to_user_string() for parent in graph.get(key).parent_keys}
        for key in graph.get_all_asset_keys()
    }
    assert parents == {
        "lock_check": set(),
        "corpus": set(),
        "question_split": {"lock_check"},
        "dev/responses": {"question_split", "corpus"},
        "dev/retrieval_run": {"dev/responses"},
        "dev/answer_scores": {"dev/retrieval_run"},
        "isolation_probes": {"dev/answer_scores", "question_split", "corpus"},
        "dev/scorecard": {"isolation_probes"},
        "heldout_gate": {"isolation_probes"},
        "heldout/responses": {"heldout_gate"},
        "heldout/retrieval_run": {"heldout/responses"},
        "heldout/answer_scores": {"heldout/retrieval_run"},
        "scorecard": {"heldout_gate", "heldout/answer_scores"},
    }
    assert all(graph.get(key).description for key in graph.get_all_asset_keys())


def test_each_held_out_question_is_asked_once_across_every_repeat(lab, instance):
    first = launch(lab, instance, "lab_heldout_look")
    assert checks(first) == dict.fromkeys(["heldout_matches_lock", "heldout_has_no_overlap", "Q1", "verdict"], True)
    calls = lab.calls()
    retry = {"dagster/parent_run_id": first.run_id, "dagster/root_run_id": first.run_id, "dagster/retry_number": "1"}
    repeats = [
        launch(lab, instance, "lab_heldout_look"),
        launch(lab, instance, "lab_heldout_look", tags=retry),
        launch(lab, instance, asset_selection=[GATE]),
        launch(lab, instance, asset_selection=[SCORECARD]),
    ]
    assert [repeat.success for repeat in repeats] == [True] * 4
    assert materialised(instance, *STAGES, SCORECARD) == [1, 1, 1, 4]

    instance.wipe_assets([*STAGES, GATE, SCORECARD])
    for run in instance.get_runs():
        instance.delete_run(run.run_id)
    assert launch(lab, instance, "lab_heldout_look").success
    assert lab.calls() == calls
    assert lab.held_out_calls() == ONCE


def look_job():
    sys.modules.pop("eval_pipeline.definitions", None)
    return importlib.import_module("eval_pipeline.definitions").defs.resolve_job_def("lab_heldout_look")


def test_re_execution_resumes_a_failed_look_and_then_asks_nothing(lab, instance, monkeypatch):
    monkeypatch.setenv("EVAL_PIPELINE_SUITE", str(lab.folder))
    job = dg.reconstructable(look_job)
    lab.behave(fails=[104])
    failed = dg.execute_job(job, instance, QUIET, tags={"dagster/partition": "v1@a"})
    assert (failed.success, materialised(instance, *STAGES, SCORECARD)) == (False, [0, 0, 0, 0])
    lab.behave()
    from_failure = dg.ReexecutionOptions.from_failure(failed.run_id, instance)
    for options in (from_failure, dg.ReexecutionOptions(failed.run_id)):
        again = dg.execute_job(job, instance, QUIET, tags={"dagster/partition": "v1@a"}, reexecution_options=options)
        assert again.success
    assert lab.held_out_calls() == ONCE | {104: 2}
    assert materialised(instance, *STAGES) == [1, 1, 1]


def test_two_commands_at_once_ask_each_question_once(lab, instance):
    lab.behave(seconds=0.3)
    racers = [spawn("run", lab.folder, "v1", "--set", "heldout") for _ in range(2)]
    said = [racer.communicate()[1] for racer in racers]
    assert sorted(racer.returncode for racer in racers) in ([0, 0], [0, 3]), said
    assert lab.held_out_calls() == ONCE
    assert materialised(instance, *STAGES) == [1, 1, 1]


@pytest.mark.parametrize(
    ("job", "options"),
    [
        (None, {}),
        (None, {"asset_selection": [GATE, SCORECARD]}),
        ("lab_heldout_look", {"asset_selection": [SCORECARD]}),
        ("lab_heldout_look", {"tags": {"dagster/backfill": "abcdefgh"}}),
        ("lab_heldout_look", {"tags": {"dagster/schedule_name": "their_own"}}),
        ("lab_heldout_look", {"tags": {"dagster/sensor_name": "their_own"}}),
    ],
)
def test_only_a_person_naming_the_set_claims_a_look(lab, instance, job, options):
    result = launch(lab, instance, job, **options)
    assert result.success
    assert lab.held_out_calls() == {}
    assert materialised(instance, *STAGES, SCORECARD) == [0, 0, 0, 0]
    assert not any(check.passed for check in result.get_asset_check_evaluations() if check.asset_key == SCORECARD)


def test_a_reported_materialisation_makes_no_scorecard(lab, instance):
    for key in (GATE, *STAGES):
        instance.report_runless_asset_event(dg.AssetMaterialization(key, partition="v1@a"))
    launch(lab, instance, asset_selection=[SCORECARD])
    assert materialised(instance, SCORECARD) == [0]


@pytest.mark.parametrize(
    ("name", "rows", "check"),
    [
        ("heldout", [101, 102], "heldout_matches_lock"),
        ("dev", [1, question(2, id="Q101")], "heldout_has_no_overlap"),
        ("heldout", [{"id": "broken"}], "heldout_matches_lock"),
    ],
)
def test_a_failed_check_blocks_the_protected_branch_and_not_the_tuning_one(lab, instance, name, rows, check):
    lab.questions(name, *rows)
    assert checks(launch(lab, instance))[check] is False
    assert materialised(instance, dg.AssetKey(["lab", "dev", "scorecard"]), GATE) == [1, 0]
    assert not launch(lab, instance, "lab_heldout_look").success
    assert lab.held_out_calls() == {}


def test_an_overlapping_split_stops_the_command_with_exit_4(lab, cli):
    lab.seal()
    lab.questions("dev", 1, question(101, id="copy"))
    assert (cli("run", lab.folder, "v1", "--set", "heldout").code, lab.calls()) == (4, {})


def test_a_missed_criterion_fails_its_own_check_and_figures_are_numbers(lab, instance):
    lab.edit("[criteria]", '[criteria]\nno-errors = { measure = "errors", at_most = 0 }')
    lab.behave(wrong=[1])
    result = launch(lab, instance, "lab_dev_run")
    assert {name: checks(result)[name] for name in ("Q1", "no_errors", "verdict")} == {
        "Q1": False,
        "no_errors": True,
        "verdict": False,
    }
    [event] = result.asset_materializations_for_node("lab__dev__scorecard")
    assert event.metadata["correct"] == dg.MetadataValue.float(2 / 3)


@pytest.mark.parametrize("leaks", [False, True])
def test_only_a_layer_that_was_probed_has_a_check_result(lab, instance, leaks):
    lab.questions("dev", question(1, tenant="north"), question(2, tenant="south"))
    tenant = '"north"' if leaks else 'r["tenant"]'
    lab.write(
        "assistant.py",
        f'def ask(r):\n    return {{"answer": "aisle 1, aisle 2", "passages": [{{"tenant": {tenant}}}]}}',
    )
    found = checks(launch(lab, instance, "lab_dev_run"))
    assert {name: found[name] for name in ("no_leak", *LAYERS) if name in found} == {
        "no_leak": not leaks,
        "search": not leaks,
    }


def test_a_downstream_asset_refuses_the_responses_of_code_that_has_changed(lab, instance):
    only = {"asset_selection": [dg.AssetKey(["lab", "dev", "scorecard"])]}
    launch(lab, instance, "lab_dev_run")
    assert launch(lab, instance, **only).success
    lab.edit("It is in", "It sits in", "assistant.py")
    assert not launch(lab, instance, **only).success


def test_a_team_merges_the_graph_below_its_own_assets_and_runs_it_across_processes(lab, instance, monkeypatch):
    monkeypatch.setenv("LAB", str(lab.folder))
    with dg.execute_job(dg.reconstructable(team_job), instance, QUIET, tags={"dagster/partition": "v1@a"}) as result:
        done = [event.asset_key.to_user_string() for event in result.get_asset_materialization_events()]
    assert (done[0], done[-1]) == ("export", "evals/dev/answer_scores")
    assert sum(lab.calls().values()) == 3


def team_job():
    @dg.asset
    def export():
        pass

    ours = build_definitions(os.environ["LAB"], key_prefix="evals", deps=[export])
    job = dg.define_asset_job("theirs", dg.AssetSelection.assets(["evals", "dev", "answer_scores"]).upstream())
    return dg.Definitions.merge(dg.Definitions(assets=[export], jobs=[job]), ours).resolve_job_def("theirs")


def test_the_workspace_loads_the_examples_by_default():
    sys.modules.pop("eval_pipeline.definitions", None)
    defs = importlib.import_module("eval_pipeline.definitions").defs
    dg.Definitions.validate_loadable(defs)
    assert {"shops_dev_run", "shops_heldout_look"} <= {job.name for job in defs.resolve_all_job_defs()}
