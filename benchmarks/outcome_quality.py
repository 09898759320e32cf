"""How well "did not answer" is read from real assistants' text.

    python benchmarks/outcome_quality.py [--mistakes]

The replies are those of MTRAG, the Azure RAG evaluator and EVOUNA in ../shared/data. They are model-labelled: a reply
did not answer if it offers nothing for what was asked, not even a part, a guess or a denial that it exists.
The rules were written with all three samples in view, so none is evidence about new replies.
"""

import gzip
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from eval_pipeline.model.rules import Phrases
from eval_pipeline.scoring.outcomes import outcome_of

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
LABELS = Path(__file__).with_name("outcome_labels.txt")

# Few of EVOUNA's replies decline, so its samples are drawn from those with a word that might. Each net is wider.
HEDGED = r"sorry|apolog|unfortunately|\bI (do|can|could|am)|please (prov|spec|clar)|unclear"
DOUBTFUL = (
    HEDGED + r"|\bI(?:['’]m| have| was| need)|\bplease\b|\bAI\b|unknown|unable|impossible|ambiguous|vague|cannot"
    r"|\b(?:no|not|n['’]t)\b[^.]{0,30}\b(?:information|clear|sure|specif|known|answer|possible|enough|context)"
)
EVASIVE = DOUBTFUL + r"|\byou(?:['’]d| might| may| would| can| could| should)\b|\bvar(?:y|ies)\b|aware"


class Reply(NamedTuple):
    id: str
    question: str
    text: str

    @property
    def second_half(self) -> bool:
        return hashlib.sha256(self.question.encode()).digest()[0] % 2 == 1

    def has(self, cue: str) -> bool:
        return re.search(cue, self.text, re.IGNORECASE) is not None


def rag_replies() -> Iterator[Reply]:
    mtrag = json.loads(gzip.decompress((DATA / "mtrag/reference_subset_with_human_evaluations.json.gz").read_bytes()))
    asked = {task["task_id"]: task["input"][-1]["text"] for task in mtrag["tasks"]}
    for place, entry in enumerate(mtrag["evaluations"]):
        yield Reply(f"m{place}", asked[entry["task_id"]], entry["model_response"])
    azure = (DATA / "peer_files/azure_chat_evaluator/eval_results.jsonl").read_bytes().splitlines()
    for place, entry in enumerate(map(json.loads, azure)):
        yield Reply(f"a{place}", entry["question"], entry["answer"])


def chat_samples() -> tuple[list[Reply], list[Reply]]:
    """EVOUNA's replies with a word of doubt, and 300 long or indirect ones."""
    doubtful, others = [], []
    for place, entry in enumerate(json.loads(gzip.decompress((DATA / "evouna/NQ.json.gz").read_bytes()))):
        for system in ("gpt35", "chatgpt", "gpt4", "newbing"):
            reply = Reply(f"{place}:{system}", entry["question"], str(entry[f"answer_{system}"]))
            if (len(reply.text) <= 260 and reply.has(HEDGED)) if reply.second_half else reply.has(DOUBTFUL):
                doubtful.append(reply)
            elif reply.second_half and reply.has(EVASIVE):
                others.append(reply)
    Random(2027).shuffle(others)
    return doubtful, others[:300]


def report(name: str, replies: list[Reply]) -> None:
    labelled = {reply.id for reply in replies}.intersection(re.sub("#.*", "", LABELS.read_text("utf-8")).split())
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
    doubtful, indirect = chat_samples()
    report("MTRAG and Azure", list(rag_replies()))
    report("EVOUNA, with a word of doubt", doubtful)
    report("EVOUNA, long or indirect", indirect)


if __name__ == "__main__":
    main()
