"""Live calls a second, each response committed to PostgreSQL, against a bare aiohttp loop that stores nothing.

python benchmarks/live_asking.py [--questions N] [--rounds N]
"""

import argparse
import asyncio
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

import aiohttp
from msgspec.structs import replace
from slow_service import AT_ONCE, slow_service

from eval_pipeline.steps import stages, tuning
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store import runs
from eval_pipeline.suite.config import load_suite

SUITE = """\
name = "live"
sets.dev = {{ role = "tuning", file = "dev.jsonl" }}
versions.service = {{ kind = "http", url = "{url}", revision = "1", concurrency = {at_once} }}
"""


async def bare(url: str, questions: list[str]) -> float:
    queue, start = iter(questions), time.perf_counter()
    async with aiohttp.ClientSession() as session:

        async def work() -> None:
            for question in queue:
                async with session.post(url, json={"question": question}) as response:
                    await response.json()

        await asyncio.gather(*(work() for _ in range(AT_ONCE)))
    return len(questions) / (time.perf_counter() - start)


def stored(workspace: Workspace, *, protected: bool) -> float:
    subject, questions = Subject(workspace, "service"), workspace.questions("dev")
    run = replace(tuning.new_run(subject, "dev"), protected=protected)
    runs.create(workspace.db, run, questions)
    start = time.perf_counter()
    collected = stages.collect(subject, run, questions, passes=1)
    assert collected.stored == len(questions)
    return len(questions) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    questions = [f"Where is item {number} kept?" for number in range(args.questions)]
    with tempfile.TemporaryDirectory() as name, slow_service("It is in aisle 7. You asked: {}".format) as url:
        folder = Path(name)
        os.environ.setdefault("EVAL_PIPELINE_HOME", str(folder / "home"))
        (folder / "suite.toml").write_text(SUITE.format(url=url, at_once=AT_ONCE))
        (folder / "dev.jsonl").write_text("\n".join(json.dumps({"question": q, "keys": ["7"]}) for q in questions))
        with Workspace(load_suite(folder)) as workspace:
            rounds = [
                (asyncio.run(bare(url, questions)), *(stored(workspace, protected=look) for look in (False, True)))
                for _ in range(args.rounds)
            ]
    medians = [statistics.median(rates) for rates in zip(*rounds, strict=True)]
    for name, rate in zip(("bare aiohttp", "a tuning run", "a look"), medians, strict=True):
        print(f"{name:<14}{rate:.0f}/s  {rate / medians[0]:.0%}")


if __name__ == "__main__":
    main()
