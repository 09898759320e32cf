"""The time of a whole `eval-pipeline score` process, with three patterns a question.

python benchmarks/score_speed.py
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMAND = Path(sys.executable).with_name("eval-pipeline")
PROSE = "Bring the receipt to the till, and the shop will refund the card that you paid with once it has seen the item."
KEYS = {
    "plain words": ["{} days", "code X{}"],
    "regular expressions, all different": [r"\b{} (working )?days?\b", r"code\s+X{}\b"],
}


def record(number: int, keys: list[str]) -> str:
    fields = {
        "id": number,
        "question": f"How long does a refund take under rule {number}, and which code does it need?",
        "keys": [key.format(number) for key in keys],
        "must_not": [f"secret{number}"],
        "answer": f"It takes {number} days, with code X{number}. {PROSE}",
    }
    return json.dumps(fields) + "\n"


def seconds(path: Path) -> float:
    start = time.perf_counter()
    subprocess.run([COMMAND, "score", path, "--at-least", "correct=1"], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    print("| Patterns | 100 answers | 1,000 | 10,000 |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "both.jsonl")
        for name, keys in KEYS.items():
            times = []
            for size in (100, 1000, 10_000):
                path.write_text("".join(record(number, keys) for number in range(size)), encoding="utf-8")
                times.append(statistics.median(seconds(path) for _ in range(3)))
            print(f"| {name} | {' | '.join(f'{value:.2f} s' for value in times)} |")


if __name__ == "__main__":
    main()
