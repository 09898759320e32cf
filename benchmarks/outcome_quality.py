"""How well "did not answer" is read from real assistants' text.

    python benchmarks/outcome_quality.py [--mistakes]

The replies are those of MTRAG, the Azure RAG evaluator and EVOUNA in ../shared/data, halved by a hash of the question.
They are model-labelled: a reply did not answer if it tells nothing that bears on the question. Each test part was
labelled before the rules first ran on it, and has shaped them since: docs/questions.md keeps the unseen figures.
"""

import gzip
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from eval_pipeline.model.rules import Phrases
from eval_pipeline.scoring.outcomes import outcome_of

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

# MTRAG (m) and Azure (a) by their place in the file, EVOUNA by its question's place and the system.
DID_NOT_ANSWER = """
    m26 m50 m101 m146 m185 m193 m305 m344 m368 m419 m23 m91 m216 m353 m395 a108 a175
    2412:chatgpt 333:gpt4 2851:gpt4 1781:chatgpt 1902:chatgpt 2104:newbing 3447:newbing 2265:chatgpt
    2305:newbing 429:newbing 1676:newbing 429:chatgpt 2174:chatgpt 2357:gpt4 3316:chatgpt 579:chatgpt
    1984:chatgpt 3055:gpt4 2807:newbing 1628:chatgpt 2800:newbing 2837:newbing 2340:newbing 1817:gpt4 564:gpt4
    1358:chatgpt 1631:newbing 2127:gpt4 2832:chatgpt 650:chatgpt 2885:chatgpt 324:chatgpt 2137:gpt4
    2151:newbing
    3289:newbing 1230:chatgpt 2887:newbing 1229:gpt4 2631:chatgpt 60:chatgpt 1916:chatgpt 3166:newbing
    112:chatgpt 3127:chatgpt 2868:chatgpt 1070:chatgpt 1992:chatgpt 2473:newbing 565:newbing 2631:gpt35
    2174:newbing 3037:newbing 2619:newbing 1830:chatgpt 2577:newbing 321:gpt4 1396:newbing 921:gpt4
    3149:chatgpt 1781:gpt4 886:chatgpt 2480:chatgpt 1602:gpt35 1817:chatgpt 2395:chatgpt 401:chatgpt
    2929:newbing 401:newbing 3302:chatgpt 3448:newbing 1947:gpt4 1253:newbing 3034:newbing 925:chatgpt
"""
# Few of EVOUNA's replies decline, so its samples are drawn from the short ones with a word that might.
HEDGED = re.compile(r"sorry|apolog|unfortunately|\bI (do|can|could|am)|please (prov|spec|clar)|unclear", re.IGNORECASE)


class Reply(NamedTuple):
    id: str
    question: str
    text: str

    @property
    def held_out(self) -> bool:
        return hashlib.sha256(self.question.encode()).digest()[0] % 2 == 1


def rag_replies() -> Iterator[Reply]:
    mtrag = json.loads(gzip.decompress((DATA / "mtrag/reference_subset_with_human_evaluations.json.gz").read_bytes()))
    asked = {task["task_id"]: task["input"][-1]["text"] for task in mtrag["tasks"]}
    for place, entry in enumerate(mtrag["evaluations"]):
        yield Reply(f"m{place}", asked[entry["task_id"]], entry["model_response"])
    azure = (DATA / "peer_files/azure_chat_evaluator/eval_results.jsonl").read_bytes().splitlines()
    for place, entry in enumerate(map(json.loads, azure)):
        yield Reply(f"a{place}", entry["question"], entry["answer"])


def chat_replies() -> list[Reply]:
    replies = [
        Reply(f"{place}:{system}", entry["question"], str(entry[f"answer_{system}"]))
        for place, entry in enumerate(json.loads(gzip.decompress((DATA / "evouna/NQ.json.gz").read_bytes())))
        for system in ("gpt35", "chatgpt", "gpt4", "newbing")
    ]
    hedged = [reply for reply in replies if reply.held_out and len(reply.text) <= 260 and HEDGED.search(reply.text)]
    return sorted(hedged, key=lambda reply: hashlib.sha256(reply.id.encode()).digest())


def report(name: str, replies: list[Reply]) -> None:
    labelled = {reply.id for reply in replies}.intersection(DID_NOT_ANSWER.split())
    read = {reply.id for reply in replies if outcome_of(reply.text, reply.question, Phrases()) != "answer"}
    f1 = 2 * len(read & labelled) / (len(read) + len(labelled))
    print(
        f"{name}: {len(replies)} replies, {len(read & labelled)} of {len(labelled)} non-answers found,"
        f" {len(read - labelled)} answers taken for one, F1 {f1:.3f}"
    )
    for reply in replies if "--mistakes" in sys.argv else ():
        if reply.id in read ^ labelled:
            print(f"  {reply.id} {reply.text!r}")


def main() -> None:
    if not DATA.is_dir():
        sys.exit(f"{DATA} is absent, so there is nothing to measure.")
    rag, chat = list(rag_replies()), chat_replies()
    report("MTRAG and Azure, development half", [reply for reply in rag if not reply.held_out])
    report("MTRAG and Azure, test half", [reply for reply in rag if reply.held_out])
    report("EVOUNA, first test sample", chat[:120])
    report("EVOUNA, second test sample", chat[120:])


if __name__ == "__main__":
    main()
