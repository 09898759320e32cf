"""The local graders against people's verdicts on EVOUNA and WiCE, and on model-labelled hedges and retractions.

    python benchmarks/grading_quality.py [--data FOLDER] [--part choose|report] [--questions N] [--only SET]

Each public set is shuffled with seed 0. Its first 120 questions or claims are for choosing rules and thresholds, and
the rest are for reporting.
"""

import argparse
import gzip
import json
import random
import time
from functools import partial
from pathlib import Path

from eval_pipeline.clients.entailment import infer
from eval_pipeline.model.exchange import Claim, Passage, Response
from eval_pipeline.model.rules import Grading
from eval_pipeline.model.text import words
from eval_pipeline.report.agreement import rows
from eval_pipeline.report.tables import aligned
from eval_pipeline.scoring.agreement import Rated, agreement
from eval_pipeline.scoring.checks import contains
from eval_pipeline.scoring.graders import Case
from eval_pipeline.scoring.meaning import same_meaning
from eval_pipeline.scoring.support import citations_supported
from eval_pipeline_tests.meaning_cases import UNSEEN, WAVERING, labelled

CHOOSING = 120
SYSTEMS = ("fid", "gpt35", "chatgpt", "gpt4", "newbing")
GRADING = Grading()
INFER = partial(infer, GRADING.entailment_model)


def part_of(items, part):
    random.Random(0).shuffle(items)
    return items[:CHOOSING] if part == "choose" else items[CHOOSING:]


def show(title, clusters, human, verdicts):
    found = agreement([Rated("", *row) for row in zip(clusters, human, verdicts, strict=True)])
    both = sum(map(min, human, verdicts))
    print(f"\n{title}: F1 {2 * both / (sum(human) + sum(verdicts)):.3f}", *aligned(rows(found)), sep="\n", flush=True)


def token_recall(case):
    answer = set(words(case.answer))
    wanted = ([word for word in words(ref) if word not in ("a", "an", "the")] for ref in case.references)
    return any(2 * sum(word in answer for word in found) >= len(found) for found in wanted if found)


def evouna(data, part, most):
    items = [
        item for item in json.loads(gzip.decompress((data / "evouna/NQ.json.gz").read_bytes())) if not item["improper"]
    ]
    cases, human = [], []
    for item in part_of(items, part)[:most]:
        references = tuple(form for form in item["golden_answer"].split("/") if form.strip())
        for system in SYSTEMS:
            if item[f"judge_{system}"] in (True, False) and item[f"answer_{system}"]:
                cases.append(Case(item["question"].rstrip("?") + "?", references, str(item[f"answer_{system}"])))
                human.append(bool(item[f"judge_{system}"]))
    report = partial(show, clusters=[case.question for case in cases], human=human)
    report("EVOUNA, containment", verdicts=[any(contains(c.answer, ref) for ref in c.references) for c in cases])
    report("EVOUNA, token recall", verdicts=list(map(token_recall, cases)))
    start = time.process_time()
    verdicts = same_meaning(cases, INFER, GRADING.meaning_threshold)
    report(f"EVOUNA, meaning ({(time.process_time() - start) / len(cases):.2f} CPU s each)", verdicts=verdicts)


def wavering(part):
    cases, right = zip(*labelled(WAVERING if part == "choose" else UNSEEN), strict=True)
    verdicts = same_meaning(cases, INFER, GRADING.meaning_threshold)
    show("Hedges and retractions, model-labelled", [case.question for case in cases], right, verdicts)


def wice(data, part):
    lines = gzip.decompress((data / "wice/claim_dev.jsonl.gz").read_bytes()).splitlines()
    items = part_of(list(map(json.loads, lines)), part)
    answers = [
        (
            "",
            Response(
                claims=(Claim(item["claim"], ("p",)),), passages=(Passage("p", text="\n".join(item["evidence"])),)
            ),
        )
        for item in items
    ]
    human = [item["label"] == "supported" for item in items]
    report = partial(show, clusters=[item["claim"] for item in items], human=human)
    report("WiCE, all called supported", verdicts=[True] * len(items))
    start = time.process_time()
    verdicts = [bool(verdict) for verdict in citations_supported(answers, INFER, GRADING)]
    report(
        f"WiCE, citations_supported ({(time.process_time() - start) / len(items):.2f} CPU s each)", verdicts=verdicts
    )
    for label in ("partially_supported", "not_supported"):
        passed = [verdict for verdict, item in zip(verdicts, items, strict=True) if item["label"] == label]
        print(f"  {label}: {sum(passed)} of {len(passed)} passed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    parser.add_argument("--part", choices=("choose", "report"), default="report")
    parser.add_argument("--questions", type=int, default=400, help="how many of EVOUNA's, with five answers each")
    parser.add_argument("--only", choices=("wavering", "evouna", "wice"))
    args = parser.parse_args()
    if args.only in (None, "wavering"):
        wavering(args.part)
    if args.only != "wavering" and not args.data.exists():
        parser.exit(message=f"Skipped: there is no {args.data}.\n")
    if args.only in (None, "evouna"):
        evouna(args.data, args.part, args.questions)
    if args.only in (None, "wice"):
        wice(args.data, args.part)
