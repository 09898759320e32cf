"""Times each command as a whole process, on banks of several sizes: python benchmarks/commands.py [SIZE...]"""

import json
import random
import sys
import tempfile
from pathlib import Path

from timing import measured

COMMAND = Path(sys.executable).with_name("eval-pipeline")
SUITE = """\
name = "timed"
paraphrases = false
[sets.dev]
role = "tuning"
file = "dev.jsonl"
[sets.heldout]
role = "held-out"
file = "heldout.jsonl"
[criteria]
Q1 = { measure = "correct", at_least = 0.5 }
[versions.a]
kind = "recorded"
answers = "a.jsonl"
[versions.b]
kind = "recorded"
answers = "b.jsonl"
"""
STEPS = {
    "--help": "--help",
    "split": "split bank.jsonl .",
    "leakage": "leakage dev.jsonl heldout.jsonl --no-paraphrases",
    "check": "check .",
    "seal": "seal . heldout",
    "run, tuning": "run . a",
    "run, a look": "run . a --set heldout",
    "run, a replay": "run . a --set heldout",
    "run, a second look": "run . b --set heldout",
    "compare": "compare . a b --set heldout",
    "report, HTML": "report . a --out report.html",
    "ledger": "ledger .",
    "verify": "verify .",
}


def write_suite(folder: Path, size: int) -> None:
    chance = random.Random(size)
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=chance.randint(3, 9))) for _ in range(3000)]
    bank, answers = [], {"a": [], "b": []}
    for number in range(size):
        days, kind = chance.randint(2, 90), chance.choice(words[:6])
        text = " ".join(chance.choices(words, k=chance.randint(6, 14)))
        bank.append({"id": f"Q{number}", "question": f"{text}?", "kind": kind, "keys": [rf"\b{days} days"]})
        for rows in answers.values():
            rest = " ".join(chance.choices(words, k=25))
            rows.append({"id": f"Q{number}", "answer": f"It takes {days + (chance.random() < 0.1)} days. {rest}."})
    for name, rows in {"bank": bank, **answers}.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "suite.toml").write_text(SUITE)


def timed(arguments: str, folder: Path) -> str:
    settings = {"EVAL_PIPELINE_HOME": str(folder / ".home"), "CI": ""}
    seconds, megabytes, code = measured([COMMAND, *arguments.split()], folder, settings)
    if code > 1:
        sys.exit((folder / "stderr").read_text())
    return f"{seconds:.2f} s, {megabytes:.0f} MB"


def main(sizes: list[int]) -> None:
    columns = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_suite(folder, size)
            timed("init warm", folder)
            timed("run warm baseline", folder)  # makes the database and Dagster's tables
            columns.append([timed(arguments, folder) for arguments in STEPS.values()])
    print("| Command |", " | ".join(f"{size:,}" for size in sizes), "|\n" + "|---" * (len(sizes) + 1) + "|")
    for step, *cells in zip(STEPS, *columns, strict=True):
        print(f"| `{step}` |", " | ".join(cells), "|")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [100, 10_000, 100_000])
