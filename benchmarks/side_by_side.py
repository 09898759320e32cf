"""Scores the same answers here and in four peers: python benchmarks/side_by_side.py FOLDER

The peers are installed into FOLDER, each in an environment of its own. Every timed process has only loopback, which
needs Linux and `unshare`. A tool's time counts only if its verdicts equal the planted ones.

The work is `recorded` answers; the same with a `distinct` pattern for each question; or asking a `live` assistant.
"""

import argparse
import fcntl
import json
import os
import random
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from slow_service import AT_ONCE, slow_service
from timing import measured

SCRIPTS = Path(__file__).resolve().parent / "peers"
OURS = Path(sys.executable).with_name("eval-pipeline")
PYTHON_PEERS = {
    "ragas": ["ragas==0.4.3", "langchain-community==0.4.1"],
    "deepeval": ["deepeval==4.3.1"],
    "inspect": ["inspect-ai==0.3.299"],
}
PROMPTFOO = "promptfoo@0.121"
QUIET = {
    "RAGAS_DO_NOT_TRACK": "true",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
}
WORDS = "refund order parcel card store member rule warranty label price gift paper return account delivery"
SUITE = 'name = "timed"\n[sets.dev]\nrole = "tuning"\nfile = "rows.jsonl"\n[versions.v]\n'
RECORDED = 'kind = "recorded"\nanswers = "rows.jsonl"\n'
LIVE = 'kind = "http"\nurl = "{url}"\nrevision = "1"\nconcurrency = {at_once}\n'
SET_FLAGS, UP = 0x8914, 1  # Linux's SIOCSIFFLAGS and IFF_UP


class Tool(NamedTuple):
    command: list
    passed: Callable[[Path], list[str]]
    """The ids that it passed, read from its working folder."""


def _json(folder: Path, name: str):
    return json.loads((folder / name).read_text())


def _ours(folder: Path) -> list[str]:
    return [grade["id"] for grade in _json(folder, "stdout")["questions"] if grade["correct"]]


def _promptfoo(folder: Path) -> list[str]:
    return [row["vars"]["id"] for row in _json(folder, "out.json")["results"]["results"] if row["success"]]


def install(home: Path) -> dict[str, Tool]:
    tools = {
        "score": Tool([OURS, "score", "rows.jsonl", "--json"], _ours),
        "run": Tool([OURS, "run", ".", "v", "--json"], _ours),
    }
    for name, packages in PYTHON_PEERS.items():
        python = home / name / "bin" / "python"
        if not python.exists():
            subprocess.run([sys.executable, "-m", "venv", home / name], check=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        tools[name] = Tool([python, SCRIPTS / f"with_{name}.py"], lambda folder: _json(folder, "passed.json"))
    promptfoo = home / "promptfoo" / "node_modules" / ".bin" / "promptfoo"
    if not promptfoo.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", home / "promptfoo", PROMPTFOO], check=True)
    options = ["--no-cache", "--no-table", "--no-progress-bar", "-j", "32", "-o", "out.json"]
    return tools | {"promptfoo": Tool([promptfoo, "eval", "-c", "promptfoo.json", *options], _promptfoo)}


def make_rows(size: int, seed: int, *, distinct: bool) -> tuple[list[dict], set[str]]:
    """Questions with two keys and a `must_not`, and their answers. Also returns the ids of the right ones."""
    chance, words, rows, right = random.Random(seed), WORDS.split(), [], set()
    for number in range(size):
        days, thing, fault = chance.randint(2, 365), chance.choice(words), chance.choices(range(3), [8, 1, 1])[0]
        days += 1000 * number * distinct
        answer = f"the {thing} takes {days + (fault == 1)} days. {' '.join(chance.choices(words, k=25))}."
        rows.append(
            {
                "id": f"Q{number}",
                "question": f"{' '.join(chance.choices(words, k=10))} {number}?",
                "keys": [rf"\b{days} days?\b", f"{thing}s?"],
                "must_not": [r"never (expires|ends)"],
                "answer": answer + " it never ends." * (fault == 2),
            }
        )
        right |= set() if fault else {f"Q{number}"}
    return rows, right


def write_work(folder: Path, rows: list[dict], url: str | None) -> None:
    """With a `url`, the answers are left out, and each tool asks for them."""
    tests = [
        {
            "vars": {"id": row["id"], "question": row["question"]},
            "assert": [{"type": "regex", "value": key} for key in row["keys"]]
            + [{"type": "not-regex", "value": pattern} for pattern in row["must_not"]],
        }
        | ({} if url else {"providerOutput": row["answer"]})
        for row in rows
    ]
    call = {"url": url, "method": "POST", "body": {"question": "{{prompt}}"}, "transformResponse": "json.answer"}
    provider = {"id": "http", "config": call | {"headers": {"Content-Type": "application/json"}}} if url else "echo"
    config = {"prompts": ["{{question}}"], "providers": [provider], "tests": tests}
    (folder / "promptfoo.json").write_text(json.dumps(config))
    (folder / "rows.jsonl").write_text(
        "".join(json.dumps(row | {"answer": None} if url else row) + "\n" for row in rows)
    )
    (folder / "suite.toml").write_text(SUITE + (LIVE.format(url=url, at_once=AT_ONCE) if url else RECORDED))


def timed(tool: Tool, size: int, seed: int, state: Path, work: str) -> tuple[float, float]:
    """The seconds of one whole process, and its peak memory in MB."""
    rows, right = make_rows(size, seed, distinct=work == "distinct")
    service = slow_service({row["question"]: row["answer"] for row in rows}.get) if work == "live" else nullcontext()
    with tempfile.TemporaryDirectory() as name, service as url:
        write_work(folder := Path(name), rows, url)
        homes = {"EVAL_PIPELINE_HOME": str(state / "ours"), "PROMPTFOO_CONFIG_DIR": str(state / "promptfoo")}
        seconds, megabytes, _ = measured(tool.command, folder, QUIET | homes | {"ASSISTANT_URL": url or ""})
        try:
            agrees = set(tool.passed(folder)) == right
        except (OSError, ValueError, KeyError):
            agrees = False
        if not agrees:
            sys.exit(f"{tool.command} gave other verdicts:\n{(folder / 'stderr').read_text()[-2000:]}")
    return seconds, megabytes


def go_offline() -> None:
    """Start this script again in a network namespace that has only loopback."""
    if os.environ.get("SIDE_BY_SIDE_OFFLINE") != str(os.getpid()):
        as_user = ["--map-current-user", "--keep-caps"] * (os.geteuid() != 0)
        os.environ["SIDE_BY_SIDE_OFFLINE"] = str(os.getpid())
        os.execvp("unshare", ["unshare", "--net", *as_user, sys.executable, *sys.argv])
    with socket.socket() as control:
        fcntl.ioctl(control, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--work", choices=["recorded", "distinct", "live"], default="recorded")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 10000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--skip", nargs="+", default=[], metavar="TOOL")
    args = parser.parse_args()
    skipped = [*args.skip, *["score"] * (args.work == "live")]
    tools = {name: tool for name, tool in install(args.folder.resolve()).items() if name not in skipped}
    go_offline()
    with tempfile.TemporaryDirectory() as state:
        for tool in tools.values():
            timed(tool, 10, 0, Path(state), args.work)  # makes each tool's database, and fills the file cache
        for size in args.sizes:
            turns = [
                {name: timed(tool, size, seed, Path(state), args.work) for name, tool in tools.items()}
                for seed in range(args.repeats)
            ]
            seconds = {name: statistics.median(turn[name][0] for turn in turns) for name in tools}
            best = min(value for name, value in seconds.items() if name not in ("score", "run"))
            for name, value in seconds.items():
                memory = max(turn[name][1] for turn in turns)
                line = f"{size:>7} {name:<10}{value:7.2f} s{memory:6.0f} MB  {best / value:5.2f} x the fastest peer"
                print(line, flush=True)


if __name__ == "__main__":
    main()
