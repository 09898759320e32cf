"""What the Python peers share: the rows, and the three patterns of each."""

import json
import re
from functools import cache
from pathlib import Path


def rows() -> list[dict]:
    return [json.loads(line) for line in Path("rows.jsonl").read_text().splitlines()]


@cache
def _compiled(pattern: str) -> re.Pattern:
    return re.compile(pattern, re.IGNORECASE)


def passes(row: dict, answer: str) -> bool:
    wanted, unwanted = ([_compiled(pattern).search(answer) for pattern in row[name]] for name in ("keys", "must_not"))
    return all(wanted) and not any(unwanted)
