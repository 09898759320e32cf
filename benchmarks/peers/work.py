"""What the Python peers share: the rows, the three patterns of each, and the way to ask a live assistant."""

import asyncio
import json
import os
import re
from functools import cache
from pathlib import Path

URL = os.environ.get("ASSISTANT_URL")
AT_ONCE = 32


def rows() -> list[dict]:
    return [json.loads(line) for line in Path("rows.jsonl").read_text().splitlines()]


@cache
def _compiled(pattern: str) -> re.Pattern:
    return re.compile(pattern, re.IGNORECASE)


def passes(row: dict, answer: str) -> bool:
    wanted, unwanted = ([_compiled(pattern).search(answer) for pattern in row[name]] for name in ("keys", "must_not"))
    return all(wanted) and not any(unwanted)


@cache
def _session():
    import aiohttp

    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=AT_ONCE))


async def answer_to(row: dict) -> str:
    """The live assistant's answer, or else the recorded one."""
    if not URL:
        return row["answer"]
    async with _session().post(URL, json={"question": row["question"]}) as response:
        return (await response.json())["answer"]


def all_answers(asked: list[dict]) -> list[str]:
    """For a tool that leaves the asking to its user."""

    async def ask() -> list[str]:
        return await asyncio.gather(*map(answer_to, asked))

    return asyncio.run(ask()) if URL else [row["answer"] for row in asked]
