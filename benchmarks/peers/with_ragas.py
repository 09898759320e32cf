"""The work in Ragas: an experiment that applies the patterns and stores its rows."""

import asyncio
import json
from pathlib import Path

from ragas import Dataset, experiment
from work import answer_to, passes, rows


@experiment()
async def graded(row: dict) -> dict:
    answer = await answer_to(row)
    return {**row, "answer": answer, "verdict": "pass" if passes(row, answer) else "fail"}


results = asyncio.run(graded.arun(Dataset("recorded", backend="local/jsonl", root_dir=".", data=rows())))
Path("passed.json").write_text(json.dumps([row["id"] for row in results if row["verdict"] == "pass"]))
