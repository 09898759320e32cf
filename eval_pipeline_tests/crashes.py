"""One seeded schedule of kills, database restarts and racing launches during a look.

The assistant is the saboteur: at the calls that the schedule names, it kills its own process or crashes the
database, so faults land in mid-look on any machine. Other kills come at a random moment, from outside.
"""

import json
import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress
from multiprocessing import get_context

from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.steps.verifying import verify
from eval_pipeline.store import places
from eval_pipeline.store.database import explained
from eval_pipeline.store.embedded import server
from eval_pipeline_tests.lab import Lab

QUESTIONS = 12
ASSISTANT = """\
import json, os, signal, time
from pathlib import Path
from eval_pipeline.store import places
from eval_pipeline.store.embedded import EmbeddedServer

OUTSIDE = Path(__file__).parents[1]
calls = iter(range(10**6))

def ask(request):
    with (OUTSIDE / "calls.log").open("a") as log:
        log.write(json.dumps(request["question"]) + "\\n")
    fault = json.loads(os.environ["FAULTS"]).get(str(next(calls)))
    if fault == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if fault == "restart":
        EmbeddedServer(places.home()).stop("immediate")
    time.sleep(0.005)
    return f"aisle {request['question'].split()[3]} said at {time.time_ns()}"
"""


def _launch(lab, faults):
    os.environ["FAULTS"] = json.dumps(faults)
    with suppress(CannotMeasure), explained():
        lab.look()
    os._exit(0)


def _stored(lab):
    with lab.workspace() as workspace:
        return dict(workspace.db.execute("SELECT question, response FROM responses WHERE run = ANY(%s)", [_looks(lab)]))


def _looks(lab):
    return [entry.hash for entry in lab.record().concerning_suite() if entry.kind == "look"]


def run_schedule(root, seed):
    """Assert the invariants through one schedule, on the embedded server. Returns what happened, as counts."""
    chance, lab, happened = random.Random(seed), Lab(root), Counter()
    numbers = range(1000 * (seed + 1), 1000 * (seed + 1) + QUESTIONS)
    concurrency = chance.choice([1, 1, 3])
    lab.questions("heldout", *numbers)
    lab.write("assistant.py", ASSISTANT)
    lab.edit('revision = "a"', f'revision = "a"\nconcurrency = {concurrency}')
    lab.seal()
    processes = get_context("forkserver")
    processes.set_forkserver_preload([__name__])
    stored = {}
    for turn in range(5):
        fault = chance.choice(["kill", "restart", "outside", "outside"]) if turn < 4 else None
        faults = {chance.randrange(5): fault} if fault in ("kill", "restart") else {}
        racers = [processes.Process(target=_launch, args=(lab, faults)) for _ in range(chance.choice([1, 2]))]
        before = Counter(lab.held_out_calls())
        for racer in racers:
            racer.start()
        if fault == "outside":
            time.sleep(chance.uniform(0.02, 0.25))
            with suppress(ProcessLookupError):
                os.kill(racers[0].pid, signal.SIGKILL)
        for racer in racers:
            racer.join()
            assert racer.exitcode in (0, -signal.SIGKILL)
            happened["kills"] += racer.exitcode != 0
        happened["restarts"] += not list(places.home().glob("*/postmaster.pid"))
        happened["races"] += len(racers) > 1
        server(places.home()).acquire()

        now, asked = _stored(lab), Counter(lab.held_out_calls()) - before
        assert stored.items() <= now.items(), "a stored response was lost or replaced"
        assert not {f"Q{number}" for number in asked} & stored.keys(), "a stored question was asked again"
        lost = asked.total() - (len(now) - len(stored))
        assert 0 <= lost <= (concurrency * len(racers) if fault else 0), "more was lost than was in flight"
        assert len(_looks(lab)) <= 1, "there was a second look"
        stored = now
        happened["calls in flight"] += lost
    card = lab.look()
    assert (card.replayed, card.custody.look, card.measures["correct"].count) == (True, 1, QUESTIONS)
    with lab.workspace() as workspace:
        assert verify(workspace)[1] == []
    return happened
