"""How well "did not answer" is read from a reply's text, by the rules alone and with the model.

    python benchmarks/outcome_quality.py [--mistakes] [LABELLED.jsonl ...]

With no file, the replies are those that training left out: of MTRAG, the Azure RAG evaluator and EVOUNA in
../shared/data, and of training/outcomes. All are model-labelled. The rules were written with them in view.
A file has `question`, `reply` and `label`, which is an outcome, on each line.
"""

import argparse
import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from eval_pipeline.model.exchange import Response
from eval_pipeline.model.question import Question
from eval_pipeline.model.rules import Grading
from eval_pipeline.scoring.outcomes import read_all
from eval_pipeline.steps.graders import Models

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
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
    outcome: str = "answer"
    """`declined` for a non-answer of any kind."""

    def has(self, cue: str) -> bool:
        return re.search(cue, self.text, re.IGNORECASE) is not None

    def lot(self, place: int) -> int:
        return hashlib.sha256(self.question.encode()).digest()[place]


def is_kept_back(reply: Reply) -> bool:
    """An eighth of the written questions, and half of the public ones."""
    return reply.lot(1) % (8 if reply.id == "written" else 2) == 0


def _rag_replies() -> Iterator[Reply]:
    mtrag = json.loads(gzip.decompress((DATA / "mtrag/reference_subset_with_human_evaluations.json.gz").read_bytes()))
    asked = {task["task_id"]: task["input"][-1]["text"] for task in mtrag["tasks"]}
    for place, entry in enumerate(mtrag["evaluations"]):
        yield Reply(f"m{place}", asked[entry["task_id"]], entry["model_response"])
    azure = (DATA / "peer_files/azure_chat_evaluator/eval_results.jsonl").read_bytes().splitlines()
    for place, entry in enumerate(map(json.loads, azure)):
        yield Reply(f"a{place}", entry["question"], entry["answer"])


def public_samples() -> dict[str, list[Reply]]:
    doubtful, others = [], []
    for place, entry in enumerate(json.loads(gzip.decompress((DATA / "evouna/NQ.json.gz").read_bytes()))):
        for system in ("gpt35", "chatgpt", "gpt4", "newbing"):
            reply = Reply(f"{place}:{system}", entry["question"], str(entry[f"answer_{system}"]))
            if (len(reply.text) <= 260 and reply.has(HEDGED)) if reply.lot(0) % 2 else reply.has(DOUBTFUL):
                doubtful.append(reply)
            elif reply.lot(0) % 2 and reply.has(EVASIVE):
                others.append(reply)
    Random(2027).shuffle(others)
    declined = set(re.sub("#.*", "", LABELS.read_text("utf-8")).split())
    samples = {"MTRAG and Azure": _rag_replies(), "EVOUNA, doubtful": doubtful, "EVOUNA, indirect": others[:300]}
    return {
        name: [reply._replace(outcome="declined") if reply.id in declined else reply for reply in replies]
        for name, replies in samples.items()
    }


def written_samples() -> dict[str, list[Reply]]:
    """Each line has a question, and replies to it under their outcomes."""
    return {
        f"written, {path.stem}": [
            Reply("written", group["question"], text, outcome)
            for group in map(json.loads, path.read_bytes().splitlines())
            for outcome in sorted(group.keys() - {"question"})
            for text in group[outcome]
        ]
        for path in sorted((ROOT / "training" / "outcomes").glob("*.jsonl"))
    }


def labelled(path: Path) -> list[Reply]:
    rows = enumerate(map(json.loads, path.read_bytes().splitlines()), 1)
    return [Reply(str(line), row.get("question") or "", row["reply"], row["label"]) for line, row in rows]


def report(name: str, replies: list[Reply], *, mistakes: bool) -> None:
    exchanges = [(Question(reply.id, reply.question, ""), Response(reply.text)) for reply in replies]
    declined = {place for place, reply in enumerate(replies) if reply.outcome != "answer"}
    print(f"{name}: {len(declined)} non-answers, {len(replies) - len(declined)} answers")
    for way, grading in {"rules": Grading(outcome_model=False), "model": Grading()}.items():
        outcomes = read_all(exchanges, grading, Models(grading).graders.read_outcomes)
        assert all(outcome for outcome, _ in outcomes), "the model cannot be loaded"
        read = {place for place, (outcome, _) in enumerate(outcomes) if outcome != "answer"}
        kinds = sum(outcomes[place][0] == replies[place].outcome for place in read)
        print(
            f"  {way}: found {len(read & declined)}, took {len(read - declined)} answers for one,"
            f" F1 {2 * len(read & declined) / (len(read) + len(declined)):.3f};"
            f" the labelled kind in {kinds}; {sum(by_model for _, by_model in outcomes)} went to the model",
            flush=True,
        )
    for place in sorted(read ^ declined) if mistakes else ():
        print(f"    {replies[place].outcome}: {replies[place].text!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--mistakes", action="store_true")
    args = parser.parse_args()
    samples = {path.name: labelled(path) for path in args.files} or {
        name: list(filter(is_kept_back, replies))
        for name, replies in ((public_samples() if DATA.is_dir() else {}) | written_samples()).items()
    }
    for name, replies in samples.items():
        report(name, replies, mistakes=args.mistakes)


if __name__ == "__main__":
    main()
