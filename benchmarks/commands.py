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
    "run, another version's look": "run . b --set heldout",
    "compare": "compare . a b --set heldout",
    "report, HTML": "report . a --out report.html",
    "ledger": "ledger .",
    "verify": "verify .",
    "probe": "probe tenants live",
    "score, in Python": "python score",
    "leakage_report, in Python": "python leakage_report",
    "a tuning job, in Dagster": "python job",
    "ui, until it lists the assets": "python ui",
}
TENANTS = """\
name = "tenants"
documents = "passages.jsonl"
sets.dev = { role = "tuning", file = "dev.jsonl" }
versions.live = { kind = "python", call = "assistant:ask" }
"""
ASSISTANT = """\
import json, pathlib

ROWS = map(json.loads, pathlib.Path(__file__).with_name("passages.jsonl").read_text().splitlines())
PASSAGES = {(row["tenant"], row["doc_id"]): row for row in ROWS}

async def ask(request):
    found = PASSAGES.get((request["tenant"], request["question"].split()[-1]))
    return {"answer": found["text"], "passages": [found]} if found else {"answerable": False}
"""


def write_rows(path: Path, rows: list[dict]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_tenants(folder: Path, texts: list[str]) -> None:
    """Two tenants, with a passage and a question for each text."""
    folder.mkdir()
    passages = [{"doc_id": f"d{n}", "tenant": "ab"[n % 2], "text": text} for n, text in enumerate(texts)]
    write_rows(folder / "passages.jsonl", passages)
    questions = [
        {"question": f"What is in {p['doc_id']}", "tenant": p["tenant"], "keys": ["days"], "relevant": [p["doc_id"]]}
        for p in passages
    ]
    write_rows(folder / "dev.jsonl", questions)
    (folder / "suite.toml").write_text(TENANTS)
    (folder / "assistant.py").write_text(ASSISTANT)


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
        write_rows(folder / f"{name}.jsonl", rows)
    write_tenants(folder / "tenants", [row["answer"] for row in answers["a"][: size // 10]])
    (folder / "suite.toml").write_text(SUITE)


def timed(arguments: str, folder: Path) -> str:
    settings = {"EVAL_PIPELINE_HOME": str(folder / ".home"), "CI": ""}
    first, *rest = arguments.split()
    program = (
        [sys.executable, Path(__file__).resolve().with_name("interfaces.py")] if first == "python" else [COMMAND, first]
    )
    seconds, megabytes, code = measured([*program, *rest], folder, settings)
    if code:
        sys.exit((folder / "stdout").read_text() + (folder / "stderr").read_text())
    if rest == ["ui"]:
        return f"{float((folder / 'stdout').read_text()):.1f} s"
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
