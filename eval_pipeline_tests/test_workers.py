"""Runs on real Celery workers, with Redis: one look is still one look, and a version's limits hold across them."""

import asyncio
import json
import signal
import time
from itertools import pairwise

import dagster as dg
import pytest
from aiohttp import web

from eval_pipeline import build_definitions
from eval_pipeline.defs.instance import open_instance
from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.steps import shards
from eval_pipeline.steps.look import begin_look, take_look
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.suite.config import load_suite
from eval_pipeline_tests.cluster import wait_until
from eval_pipeline_tests.lab import spawn
from eval_pipeline_tests.services import after, right

HELD_OUT = range(101, 161)
ONCE = dict.fromkeys(HELD_OUT, 1)
LOOK = ("web", "--set", "heldout", "--json")


@pytest.fixture
def sealed(served):
    served.lab.questions("heldout", *HELD_OUT)
    served.lab.seal()
    return served


def finished(process):
    out, err = process.communicate(timeout=150)
    return process.returncode, json.loads(out), err


def stored(lab):
    with lab.workspace() as workspace:
        rows = workspace.db.execute("SELECT question, response FROM responses JOIN runs ON id = run WHERE protected")
        return {int(name[1:]): response for name, response in rows}


def events(lab):
    """Of every run."""
    with lab.workspace() as workspace, open_instance(workspace) as instance:
        return [entry for run in instance.get_runs() for entry in instance.all_logs(run.run_id)]


def shard_workers(lab):
    sent = [e.dagster_event for e in events(lab) if "_shard" in (e.step_key or "") and "in celery worker" in e.message]
    return {event.engine_event_data.metadata["Celery worker"].value for event in sent}


def judged(card):
    grades = [{name: v for name, v in grade.items() if name != "latency_s"} for grade in card["questions"]]
    measures = {name: figure for name, figure in card["measures"].items() if not name.startswith("latency")}
    return grades, measures, card["criteria"], card["failures"], card["verdict"], card["notes"]


class Crowd:
    """A reply that takes a while, and notes when calls came and how many were under way."""

    def __init__(self, seconds, **more):
        self.seconds, self.more, self.now, self.most, self.times = seconds, more, 0, 0, []

    def __call__(self, seen):
        async def send(request):
            self.now += 1
            self.most = max(self.most, self.now)
            self.times.append(time.monotonic())
            await asyncio.sleep(self.seconds)
            self.now -= 1
            return right(seen, **self.more)

        return send


def test_two_workers_give_the_scorecard_of_one_process(sealed, service, workers, monkeypatch):
    lab = sealed.configure(
        f'concurrency = 5\n[versions.alone]\nkind = "http"\nurl = "{service.url}/ask"\nrevision = "r2"'
    ).lab
    crowd = Crowd(0.3)
    service.reply = lambda seen: {"answer": "Nowhere."} if seen.number % 7 == 0 else crowd(seen)
    workers.start(2)
    code, card, err = finished(spawn("run", lab.folder, *LOOK))
    assert code == 0 and "claimed look 1 of 5" in err
    assert service.calls(100) == ONCE and crowd.most == 5 and len(shard_workers(lab)) == 2

    code, again, _ = finished(spawn("run", lab.folder, *LOOK))
    assert code == 0 and again["replayed"] and service.calls(100) == ONCE
    made = [e.dagster_event.asset_key for e in events(lab) if e.asset_materialization]
    assert made.count(dg.AssetKey(["lab", "heldout", "responses"])) == 1
    assert "open-sesame" not in repr(events(lab)) and "item 1" not in repr(events(lab)) + workers.log.read_text()

    monkeypatch.delenv("EVAL_PIPELINE_BROKER_URL")
    assert judged(finished(spawn("run", lab.folder, "alone", *LOOK[1:]))[1]) == judged(card)


def test_a_look_goes_on_when_a_worker_is_killed(sealed, service, workers):
    lab = sealed.configure("concurrency = 4").lab
    service.reply = Crowd(0.3)
    victim, _ = workers.start(2)
    command = spawn("run", lab.folder, *LOOK)
    wait_until(lambda: service.reply.now == 4 and len(service.calls(100)) >= 16)
    workers.kill(victim)
    before = stored(lab)
    code, card, _ = finished(command)
    assert code == 0 and card["measures"]["correct"]["count"] == len(HELD_OUT) and card["custody"]["look"] == 1
    assert before and before.items() <= stored(lab).items()
    again = {number for number, times in service.calls(100).items() if times > 1}
    assert again.isdisjoint(before) and len(again) <= 2  # the calls that the dead worker had under way
    assert any("worker has died" in event.user_message for event in events(lab))


def test_ctrl_c_stops_the_workers_and_one_process_can_resume(sealed, service, workers, monkeypatch):
    lab = sealed.configure("concurrency = 2").lab
    service.reply = Crowd(0.5)
    workers.start(2)
    command = spawn("run", lab.folder, *LOOK, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: service.reply.now == 2 and len(service.calls(100)) >= 6)
    monkeypatch.delenv("EVAL_PIPELINE_BROKER_URL")
    with pytest.raises(CannotMeasure, match="under way elsewhere"):
        lab.look("web")
    command.send_signal(signal.SIGINT)
    code, _, err = finished(command)
    before, service.reply = stored(lab), right
    assert code == 3 and "Interrupted" in err and 0 < len(before) < len(HELD_OUT)
    assert lab.look("web").measures["correct"].count == len(HELD_OUT)
    assert all(service.calls()[number] == 1 for number in before)


def test_the_rate_and_the_cap_on_money_hold_across_workers(served, service, workers):
    lab = served.configure("concurrency = 8\nmax_per_minute = 600\nmax_run_usd = 0.04").lab
    lab.questions("dev", *range(1, 61))
    service.reply = crowd = Crowd(0.5, cost_usd=0.001)
    workers.start(2)
    code, card, _ = finished(spawn("run", lab.folder, "web", "--json"))
    assert len(service.seen) == 40 and card["measures"]["errors"]["count"] == 20 and code == 1
    assert len(shard_workers(lab)) == 2 and {number % 2 for number in service.calls()} == {0, 1}
    assert crowd.times[-1] - crowd.times[1] > 0.1 * 38 - 0.3


def test_a_workers_refusal_keeps_its_exit_code_and_costs_no_look(sealed, service, workers, monkeypatch):
    lab = sealed.configure('token_env = "SERVICE_TOKEN"').lab
    workers.start(1)
    monkeypatch.setenv("SERVICE_TOKEN", "not sent to workers")
    code, _, err = finished(spawn("run", lab.folder, *LOOK))
    assert code == 2 and "SERVICE_TOKEN" in err and "Traceback" not in err
    assert not service.seen and not lab.record().looks(lab.seal().questions.values())


def test_workers_take_the_launchs_revision_and_person_but_never_ask_another_service(sealed, workers, monkeypatch):
    lab = sealed.configure(revision='revision = "${SHA}"', path="/${STAGE}").lab
    workers.start(1, SHA="old", STAGE="live", EVAL_PIPELINE_USER="a machine")
    monkeypatch.setenv("SHA", "new")
    monkeypatch.setenv("STAGE", "staging")
    code, _, err = finished(spawn("run", lab.folder, *LOOK))
    assert code == 3 and "not what the command read" in err and not sealed.service.seen
    monkeypatch.setenv("STAGE", "live")
    code, card, _ = finished(spawn("run", lab.folder, *LOOK))
    assert (code, card["version"], card["custody"]["run_by"]) == (0, "web@new", "tester")


def test_no_worker_and_no_redis_are_said_at_once(served, broker, cli, monkeypatch):
    ran = cli("run", served.folder, "web")
    assert ran.code == 3 and "No worker answers" in ran.err
    monkeypatch.setenv("EVAL_PIPELINE_BROKER_URL", broker.replace("open-sesame", "wrong-word"))
    for ran in (cli("run", served.folder, "web"), cli("worker")):
        assert ran.code == 3 and "Redis cannot be reached" in ran.err and "wrong-word" not in ran.err
    monkeypatch.setenv("EVAL_PIPELINE_BROKER_URL", "127.0.0.1")
    assert cli("run", served.folder, "web").code == 2


def test_the_lineage_is_the_same_on_workers(lab, monkeypatch):
    def lineage():
        graph = build_definitions(lab.folder).resolve_asset_graph()
        return {key: (graph.get(key).parent_keys, graph.get(key).group_name) for key in graph.get_all_asset_keys()}

    alone = lineage()
    monkeypatch.setenv("EVAL_PIPELINE_BROKER_URL", "redis://127.0.0.1:1")  # loading the graph calls nothing
    assert lineage() == alone


# The steps one by one, each with a workspace of its own, as on a worker.


def step(lab, launch, function, *arguments, **options):
    with Workspace(load_suite(lab.folder), launch, on_workers=True) as workspace:
        return function(Subject(workspace, "web"), "heldout", *arguments, **options)


def test_only_the_last_launch_to_begin_has_shards_that_ask(sealed, service):
    lab = sealed.lab
    assert step(lab, "first", begin_look) == step(lab, "second", begin_look) == len(HELD_OUT)
    step(lab, "first", shards.ask_shard, shards.Shard(1, 2))
    assert not service.calls(100)
    for _ in range(2):
        step(lab, "second", shards.ask_shard, shards.Shard(2, 3))
    assert service.calls(100) == dict.fromkeys(HELD_OUT[1::3], 1)
    card, is_new = step(lab, "second", take_look)
    assert is_new and card.custody.look == 1 and service.calls(100) == ONCE


def test_a_question_that_failed_in_a_shard_waits_for_the_next_launch(sealed, service):
    lab = sealed.configure("timeout_s = 0.5").lab
    service.reply = lambda seen: after(5, 500) if seen.number == 101 else right(seen)
    step(lab, "first", begin_look)
    step(lab, "first", shards.ask_shard, shards.Shard(1, 2))
    with pytest.raises(CannotMeasure, match="interrupted: 1 questions"):
        step(lab, "first", take_look)
    assert service.calls(100) == ONCE
    service.reply = right
    assert step(lab, "second", begin_look) == 1
    assert step(lab, "second", take_look)[0].verdict == "met" and service.calls(100) == ONCE | {101: 2}


def test_a_deployment_between_steps_neither_mixes_answers_nor_claims_a_second_look(sealed, service):
    lab = sealed.reading_revision().lab
    step(lab, "first", begin_look)
    step(lab, "first", shards.ask_shard, shards.Shard(1, 2))
    service.revision = "r2"
    for late in ((shards.ask_shard, shards.Shard(2, 2)), (take_look,)):
        with pytest.raises(CannotMeasure, match="web@r2 is not the web@r1"):
            step(lab, "first", *late)
    assert len(service.calls(100)) == len(HELD_OUT) / 2 and len(lab.record().looks(lab.seal().questions.values())) == 1


def test_a_pause_that_one_shard_is_asked_for_holds_for_the_next(sealed, service):
    lab, times = sealed.configure("retries = 0\nconcurrency = 2").lab, {}

    def reply(seen):
        times[seen.number] = time.monotonic()
        return web.Response(status=429, headers={"Retry-After": "2"}) if seen.number == 159 else right(seen)

    service.reply = reply
    step(lab, "first", begin_look)
    for number in (1, 2):
        step(lab, "first", shards.ask_shard, shards.Shard(number, 2))
    assert times[102] - times[159] >= 1.9
    assert max(later - earlier for earlier, later in pairwise(times[n] for n in HELD_OUT[1::2])) < 1.9
