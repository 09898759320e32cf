"""Retries, time-outs, caps and interruptions. None may end in a false pass, or a question asked twice unnoticed."""

import random
import signal
import time

import pytest
from aiohttp import web

from eval_pipeline.assistants.python import PythonAssistant
from eval_pipeline.model.errors import CannotMeasure, Refused
from eval_pipeline.model.exchange import Response
from eval_pipeline.steps.launching import subject_for
from eval_pipeline.steps.look import take_look
from eval_pipeline_tests.lab import question, spawn
from eval_pipeline_tests.services import after, cut, right

LENIENT = ("at_least = 0.75", "at_least = 0.1")


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_after_a_good_run_the_same_run_with_the_server_off_exits_3(cli, served, service):
    assert cli("run", served.folder, "web").code == 0
    service.stop()
    ran = cli("run", served.folder, "web")
    assert (ran.code, ran.out) == (3, "")
    assert "cannot connect" in ran.err


def test_with_a_fifth_of_calls_failing_every_question_is_answered_or_an_error(served, service):
    unanswerable = [{"id": f"N{n}", "question": f"Who is item {n}?", "abstain": True} for n in range(1200, 1300)]
    served.lab.questions("dev", *range(1000, 1200), *unanswerable)
    faults = {
        "429": lambda: web.Response(status=429, headers={"Retry-After": "0"}),
        "500": lambda: 500,
        "hang": lambda: after(60, 500),
        "cut": lambda: cut,
        "html": lambda: web.Response(text="<html>Sorry, I cannot find that.</html>", content_type="text/html"),
        "huge": lambda: {"answer": "I do not know. " * 50_000},
    }
    last = {}

    def reply(seen):
        dice = random.Random(f"{seen.number} {service.calls()[seen.number]}")
        last[seen.number] = dice.choice(list(faults)) if dice.random() < 0.2 else None
        if last[seen.number]:
            return faults[last[seen.number]]()
        return right(seen) if seen.number < 1200 else {"answer": "I do not know."}

    service.reply = reply
    card = served.configure("concurrency = 32\ntimeout_s = 2\nmax_reply_mb = 0.5").run()
    failed = {number for number, fault in last.items() if fault}
    assert {"hang", "cut", "html", "huge"} <= set(last.values())
    assert {int(failure.id[1:]) for failure in card.failures if failure.category == "error"} == failed
    assert (card.measures["correct"].count, card.measures["correct"].of) == (300 - len(failed), 300)
    assert card.measures["abstained_when_it_should"].count == 100 - sum(number >= 1200 for number in failed)


@pytest.mark.parametrize("method", ["POST", "PUT"])
@pytest.mark.parametrize("fault", [after(5, 500), cut, 504, 401])
def test_a_call_that_may_have_been_worked_on_is_not_sent_again(served, service, fault, method):
    service.reply = lambda seen: fault if seen.number == 2 else right(seen)
    card = served.configure(f'timeout_s = 0.4\nconcurrency = 1\nmethod = "{method}"').run()
    assert (service.calls(), card.measures["errors"].count) == ({1: 1, 2: 1, 3: 1}, 1)


def test_a_retry_waits_as_told_is_paid_for_and_is_on_the_scorecard(served, service):
    busy = web.json_response({"cost_usd": 0.5}, status=429, headers={"Retry-After": "1"})
    service.reply = lambda seen: busy if len(service.seen) == 1 else right(seen, cost_usd=1)
    start = time.monotonic()
    card = served.run()
    assert time.monotonic() - start >= 1
    assert (card.measures["errors"].count, card.measures["cost_total_usd"].value) == (0, 3.5)
    assert "sent again: 1." in card.notes[0]


@pytest.mark.parametrize("fault", [503, 401, after(5, 500)])
def test_an_assistant_that_goes_down_ends_the_run_soon_and_it_can_be_resumed(served, service, fault):
    served.lab.questions("dev", *range(1000, 1200))
    served.configure("timeout_s = 0.4").lab.edit(*LENIENT)
    service.reply = lambda seen: right(seen, cost_usd=1) if len(service.seen) <= 50 else fault
    with pytest.raises(CannotMeasure, match="50 responses are stored"):
        served.run()
    before, service.reply = len(service.seen), lambda seen: right(seen, cost_usd=1)
    assert before < 90
    card = served.run(resume=True)
    assert (len(service.seen) - before, card.measures["correct"].count) == (150, 200)
    assert card.measures["cost_total_usd"].value == 200 + (before - 50) * callable(fault)


def test_neighbours_that_meet_one_bug_do_not_make_the_assistant_seem_down(served, service):
    served.lab.questions("dev", *range(1000, 1060))
    service.reply = lambda seen: 400 if seen.number < 1020 else right(seen)
    assert served.configure("concurrency = 1").run().measures["errors"].count == 20


def test_concurrency_and_rate_are_bounded(served, service):
    served.lab.questions("dev", *range(1, 10))
    starts = []
    service.reply = lambda seen: starts.append(time.monotonic()) or after(0.2, right(seen))
    served.configure("concurrency = 3").run()
    assert starts[2] - starts[0] < 0.2 <= min(b - a for a, b in zip(starts, starts[3:], strict=False))
    served.configure("concurrency = 9\nmax_per_minute = 600").run()
    assert starts[-1] - starts[9] > 0.7


def test_every_pass_is_asked_afresh(served, service):
    served.lab.edit('file = "dev.jsonl"', 'file = "dev.jsonl"\npasses = 2')
    service.reply = lambda seen: right(seen) if service.calls()[seen.number] == 1 else {"answer": "Aisle 0."}
    card = served.run()
    assert ([figures["correct"].value for figures in card.passes], card.verdict) == ([1, 0], "not_met")


def test_an_edited_pattern_is_graded_anew_and_a_forbidden_phrase_is_never_outweighed(served):
    assert served.run().verdict == "met"
    served.lab.questions("dev", 1, question(2, keys=["aisle 9"]), question(3, answers=["aisle 3"], must_not=["It is"]))
    assert [failure.id for failure in served.run(resume=True).failures] == ["Q2", "Q3"]


def test_a_run_stops_at_its_cap_on_money_and_does_not_pass(served, service):
    served.lab.questions("dev", *range(1, 21))
    service.reply = lambda seen: right(seen, cost_usd=0.01)
    served.configure("max_run_usd = 0.05\nconcurrency = 16").lab.edit(*LENIENT)
    for resume in (False, True):
        card = served.run(resume=resume)
        assert (len(service.seen), card.verdict, card.measures["cap_breaches"].count) == (5, "inconclusive", 15)
    card = served.configure("max_run_usd = 0.2").run(resume=True)
    assert (len(service.seen), card.verdict, card.measures["cap_breaches"].count) == (20, "met", 0)


def test_a_python_version_stops_at_its_cap_on_time(served):
    served.lab.questions("dev", *range(1, 21))
    served.lab.edit("nightly = true", "max_run_s = 0.5")
    served.lab.edit(*LENIENT)
    served.lab.behave(seconds=0.1)
    assert served.run("v1").verdict == "inconclusive"
    assert served.lab.calls().total() <= 5


def test_a_question_over_its_cap_is_a_breach_and_an_unreported_cost_cannot_pass(served, service):
    served.configure("max_question_usd = 0.01", criteria='C = { measure = "cap_breaches", at_most = 0 }')
    for cost, verdict in ((0.01, "met"), (0.02, "not_met"), (None, "inconclusive")):
        service.reply = lambda seen, cost=cost: right(seen, cost_usd=cost if seen.number == 2 else 0)
        assert served.run().verdict == verdict


@pytest.mark.parametrize(
    ("cap", "cost"), [("max_run_usd = 0.03", 0.01), ("max_run_usd = 9", None), ("max_run_s = 5\nmax_per_minute = 6", 0)]
)
def test_a_cap_that_would_stop_a_look_costs_no_look(served, service, cap, cost):
    service.reply = lambda seen: right(seen, cost_usd=cost)
    served.configure(cap).lab.seal()
    with pytest.raises(CannotMeasure, match="No look was spent"):
        served.lab.look("web")
    assert (service.calls(100), served.lab.record().looks(served.lab.seal().questions.values())) == ({}, [])


def test_an_interrupted_look_shows_no_text_and_resuming_hides_no_slow_call(cli, served, service, caplog):
    served.configure("timeout_s = 0.5", criteria='T = { measure = "latency_max_s", under = 0.5 }').lab.seal()
    faults = {102: 400, 103: after(5, 500)}
    service.reply = lambda seen: faults.get(seen.number) or right(seen)
    ran = cli("run", served.folder, "web", "--set", "heldout")
    assert (ran.code, "item 10" in ran.out + ran.err + caplog.text) == (3, False)
    faults.clear()
    card = served.lab.look("web")
    assert service.calls(100) == {101: 1, 102: 2, 103: 2, 104: 1}
    assert (card.measures["correct"].value, card.measures["cap_breaches"].count, card.verdict) == (1, 1, "not_met")
    assert "sent again: 2." in card.notes[0]


def test_a_deployment_during_a_look_never_gives_a_scorecard(cli, served, service):
    def reply(seen):
        service.revision = "r2" if seen.number == 103 else service.revision
        return right(seen)

    served.reading_revision().lab.seal()
    service.reply = reply
    with pytest.raises(CannotMeasure, match="web@r1 became web@r2"):
        served.lab.look("web")
    service.reply, service.revision = right, "r1"
    for finish in (False, True):
        with pytest.raises(CannotMeasure, match="web@r1 became web@r2"):
            served.lab.look("web", finish=finish)
    service.revision = "r2"
    assert served.lab.look("web").custody.look == 2


def test_a_replay_reads_the_revision_and_finish_check_and_report_do_not(cli, served, service, tmp_path):
    served.reading_revision("retries = 0").lab.seal()
    service.reply = lambda seen: 500 if seen.number == 104 else right(seen)
    with pytest.raises(CannotMeasure, match="interrupted"):
        served.lab.look("web")
    reads, look = (service.revision_reads, len(service.seen)), (served.folder, "web", "--set", "heldout")
    card = cli("run", *look, "--finish", "--json").json
    assert (card["version"], card["verdict"]) == ("web@r1", "met")
    assert cli("check", served.folder).code == cli("report", *look, "--out", tmp_path / "r.md").code == 0
    assert (service.revision_reads, len(service.seen)) == reads
    service.stop()
    assert cli("run", *look).code == 3


def test_a_look_whose_revision_was_not_confirmed_can_be_finished_but_cannot_pass(served, service):
    def reply(seen):
        service.revision = None if seen.number == 103 else service.revision
        return right(seen)

    served.reading_revision().lab.seal()
    service.reply = reply
    with pytest.raises(CannotMeasure, match="The same command goes on"):
        served.lab.look("web")
    with served.lab.workspace() as workspace:
        card, _ = take_look(subject_for(workspace, "web", "heldout", finish=True), "heldout", finish=True)
    assert (card.measures["correct"].value, card.verdict) == (1, "inconclusive")


def test_a_look_stopped_by_a_cap_is_unfinished_and_finishing_it_gives_no_pass(served, service):
    service.reply = lambda seen: right(seen, cost_usd=0.4 if seen.number > 100 else 0.01)
    served.configure("max_run_usd = 1\nconcurrency = 1").lab.seal()
    with pytest.raises(CannotMeasure, match="max_run_usd = 1"):
        served.lab.look("web")
    card = served.lab.look("web", finish=True)
    assert (card.criteria["Q1"].verdict, card.verdict) == ("met", "inconclusive")


def test_a_changed_mapping_gives_a_label_no_second_look(served):
    served.lab.seal()
    served.lab.look("web")
    with pytest.raises(Refused, match="reply"):
        served.configure('reply = { answer = "answer" }').lab.look("web")


def test_ctrl_c_keeps_what_arrived_and_exits_3(served, service):
    served.lab.questions("dev", *range(1, 21))
    served.configure("concurrency = 2").lab.edit(*LENIENT)
    service.reply = lambda seen: right(seen) if seen.number <= 10 else after(60, 500)
    process = spawn("run", served.folder, "web", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    until(lambda: len(service.seen) == 12)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=30)
    assert (process.returncode, out, "Traceback" in err) == (3, "", False)
    service.reply = right
    card = served.run(resume=True)
    assert (card.measures["correct"].count, len(service.seen)) == (20, 22)
    assert "sent again: 2." in card.notes[0]


def test_ctrl_c_keeps_the_answer_of_an_assistant_that_never_yields(served, monkeypatch):
    asked = []

    async def ask(self, request):
        asked.append(request.question)
        if len(asked) == 2:
            signal.raise_signal(signal.SIGINT)
        return Response("It is in aisle 1, aisle 2 or aisle 3.")

    monkeypatch.setattr(PythonAssistant, "ask", ask)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            served.run("v1")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(asked) == 2
    assert (served.run("v1", resume=True).measures["correct"].count, len(asked)) == (3, 3)


@pytest.mark.parametrize(
    "hang",
    ["def ask(r): time.sleep(600)", "async def ask(r): time.sleep(600)", "async def ask(r): await to_thread(input)"],
)
def test_a_hung_function_times_out_and_lets_the_process_end(lab, hang):
    lab.write("assistant.py", f"import time\nfrom asyncio import to_thread\ninput = lambda: time.sleep(600)\n{hang}")
    lab.edit("nightly = true", "timeout_s = 0.2")
    process = spawn("try", lab.folder, "v1", "Hello?")
    out, _ = process.communicate(timeout=30)
    assert (process.returncode, "no reply within timeout_s = 0.2" in out) == (3, True)


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_function_that_wakes_after_its_look_prints_no_question(lab, capfd, kind):
    late = "if '104' in r['question']: time.sleep(1.2); print(r['question'])"
    lab.write("assistant.py", f"import time\n{kind} ask(r):\n    {late}\n    return 'Aisle 1.'")
    lab.edit("nightly = true", "timeout_s = 0.3")
    lab.seal()
    with pytest.raises(CannotMeasure, match="Q104"):
        lab.look()
    time.sleep(1.1)
    assert "item" not in "".join(capfd.readouterr())
