"""One live look in one process, on one worker, on two, and on two of which one is killed.

python benchmarks/workers.py [--questions N] [--call-ms MS]

The assistant is a Python function that computes for a fixed time, so a worker's core is the limit. It needs
redis-server on PATH.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from eval_pipeline.store.database import connect, locate
from eval_pipeline.store.embedded import server
from eval_pipeline_tests.cluster import COMMAND, Workers, redis_server, wait_until

WAYS = {"one process": 0, "one worker": 1, "two workers": 2, "two, one killed": 2}
SUITE = """\
name = "workers"
paraphrases = false
sets.heldout = { role = "held-out", file = "heldout.jsonl" }
criteria.Q1 = { measure = "correct", at_least = 0.8 }
"""
VERSION = 'versions.v{0} = {{ kind = "python", call = "assistant:ask", revision = "{0}", concurrency = 4 }}\n'
ASSISTANT = """\
import pathlib, time

def ask(request):
    number = "".join(filter(str.isdigit, request["question"])) or "0"
    with pathlib.Path(__file__).with_name("calls.log").open("a") as log:
        log.write(f"Q{{number}}\\n")
    end = time.thread_time() + {seconds}
    while time.thread_time() < end:
        pass
    return f"It is in aisle {{number if int(number) % 9 else 0}}."
"""


def stored(db, number: int) -> dict[str, bytes]:
    statement = "SELECT question, response FROM responses JOIN runs ON id = run WHERE label = %s"
    return dict(db.execute(statement, [f"v{number}@{number}"]).fetchall())


def look(folder: Path, db, number: int, way: str, size: int) -> tuple[float, object]:
    """The seconds of the whole command, and its scorecard less the times."""
    log = folder / "calls.log"
    log.write_text("")
    with Workers(folder.parent / "workers.log") as workers:
        workers.start(WAYS[way])
        environment = os.environ | ({} if WAYS[way] else {"EVAL_PIPELINE_BROKER_URL": ""})
        command = [COMMAND, "run", folder, f"v{number}", "--set", "heldout", "--json"]
        start, before = time.perf_counter(), {}
        run = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment)
        if "killed" in way:
            wait_until(lambda: log.stat().st_size > 2 * size, 600)
            workers.kill(workers.running[0])
            before = stored(db, number)
        card = json.loads(run.communicate()[0])
        seconds = time.perf_counter() - start
    again = {name for name, times in Counter(log.read_text().split()).items() if times > 1}
    assert before.items() <= stored(db, number).items() and again.isdisjoint(before)
    print(f"{way:<16}{seconds:6.1f} s; {len(before)} stored at the kill; {len(again)} calls sent again", flush=True)
    grades = [{name: value for name, value in grade.items() if name != "latency_s"} for grade in card["questions"]]
    measures = {name: figure for name, figure in card["measures"].items() if not name.startswith("latency")}
    return seconds, (card["verdict"], card["criteria"], card["failures"], measures, grades)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=10_000)
    parser.add_argument("--call-ms", type=float, default=15)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, redis_server(name) as url:
        home, folder = Path(name, "home"), Path(name, "suite")
        os.environ.update(
            EVAL_PIPELINE_HOME=str(home), EVAL_PIPELINE_BROKER_URL=url, EVAL_PIPELINE_DATABASE_URL="", CI=""
        )
        folder.mkdir()
        (folder / "suite.toml").write_text(SUITE + "".join(map(VERSION.format, range(len(WAYS)))))
        (folder / "assistant.py").write_text(ASSISTANT.format(seconds=args.call_ms / 1000))
        rows = (
            {"id": f"Q{n}", "question": f"Where is item {n} kept?", "keys": [rf"aisle {n}\b"]}
            for n in range(1, args.questions + 1)
        )
        (folder / "heldout.jsonl").write_text("\n".join(map(json.dumps, rows)))
        with connect(locate()) as db:
            subprocess.run([COMMAND, "seal", folder, "heldout"], check=True, capture_output=True)
            times, cards = zip(*(look(folder, db, *way, args.questions) for way in enumerate(WAYS)), strict=True)
        server(home).release()
    assert all(card == cards[0] for card in cards)
    print(f"The scorecards are equal. Two workers are {times[1] / times[2]:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
