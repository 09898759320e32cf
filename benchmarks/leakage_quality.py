"""How well, and how fast, overlap is found. docs/leakage.md holds the figures.

python benchmarks/leakage_quality.py [copies] [paraphrases] [speed]
"""

import gzip
import json
import os
import resource
import string
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from leakage_edits import COPIES, DIFFERENT, both_mailed

from eval_pipeline.clients.models import Vectors, embed
from eval_pipeline.custody.similar import PARAPHRASE_COSINE, Embed, near_copies, paraphrases
from eval_pipeline.model.text import normalised, words
from eval_pipeline.model.versions import EMBEDDING_MODEL

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
BANKING = [DATA / "banking77" / name for name in ("train.csv", "test.csv")]
PLANTED = 500


class Asked(NamedTuple):
    text: str
    answer: frozenset[str]
    article: int


def xquad() -> list[Asked]:
    with gzip.open(DATA / "xquad" / "xquad.en.json.gz") as file:
        articles = json.load(file)["data"]
    return [
        Asked(entry["question"], frozenset(words(entry["answers"][0]["text"])), number)
        for number, article in enumerate(articles)
        for paragraph in article["paragraphs"]
        for entry in paragraph["qas"]
    ]


def share(count: int, of: int) -> str:
    return f"{count} of {of} ({count / of:.1%})"


def edited(edit: Any, pools: Sequence[Sequence[str]], rng: Random) -> Iterator[tuple[str, Any]]:
    """Up to PLANTED texts of each pool that the edit applies to, each with its result."""
    for pool in pools:
        results = ((text, edit(text, rng)) for text in rng.sample(pool, len(pool)))
        yield from islice(((text, result) for text, result in results if result and result != text), PLANTED)


def copies() -> None:
    train, test = map(pd.read_csv, BANKING)
    pools, rng = [list(test["text"]), [question.text for question in xquad()]], Random(5)
    everything = [text for pool in pools for text in pool]
    found = planted = 0
    for name, edit in COPIES.items():
        sources, texts = zip(*edited(edit, pools, rng), strict=True)
        hits = len({at for at, other, _ in near_copies(texts, everything) if everything[other] == sources[at]})
        found, planted = found + hits, planted + len(texts)
        print(f"found, {name}: {share(hits, len(texts))}")
    print(f"found, all: {share(found, planted)}")
    for name, pair in (DIFFERENT | {"one question from two senders": both_mailed}).items():
        ones, others = zip(*(both for _, both in edited(pair, pools, rng)), strict=True)
        print(f"flagged, {name}: {share(sum(at == other for at, other, _ in near_copies(ones, others)), len(ones))}")

    ours, theirs = list(test["text"]), list(train["text"])
    pairs = near_copies(ours, theirs)
    exact = {at for at, other, _ in pairs if normalised(ours[at]) == normalised(theirs[other])}
    print(f"banking77: {share(len({pair[0] for pair in pairs}), len(ours))} shared, {len(exact)} as exact copies")
    alike = sum(test["category"][at] == train["category"][other] for at, other, _ in pairs)
    print(f"banking77, pairs with one intent: {share(alike, len(pairs))}")
    questions = xquad()
    pairs = [pair for pair in near_copies(pools[1], pools[1]) if not same_answer(*(questions[at] for at in pair[:2]))]
    print(f"XQuAD, flagged with a question of another answer: {share(len({p[0] for p in pairs}), len(questions))}")


def same_answer(one: Asked, other: Asked) -> bool:
    return one.answer <= other.answer or other.answer <= one.answer


def remembered(texts: Sequence[str]) -> Embed:
    vectors = dict(zip(texts, embed(EMBEDDING_MODEL, texts), strict=True))

    def look_up(wanted: Sequence[str]) -> Vectors:
        return np.array([vectors[text] for text in wanted])

    return look_up


def paraphrase_quality() -> None:
    """Each question is held against all of XQuAD. Even articles choose the threshold, and odd ones report it."""
    questions = xquad()
    lines = Path(__file__).with_name("leakage_paraphrases.txt").read_text(encoding="utf-8").splitlines()
    reworded = {int(number): text for number, _, text in (line.partition(" ") for line in lines if line[0] != "#")}
    texts = [question.text for question in questions]
    vectors = remembered([*texts, *reworded.values()])

    def best(text: str, among: list[str]) -> list[tuple[str, float]]:
        return [(among[other], cosine) for _, other, cosine in paraphrases([text], among, vectors, least=0.7)]

    def cosines(part: int) -> tuple[Any, Any]:
        """Of each paraphrase with its source; of each real question with the nearest that has another answer."""
        own = [number for number, question in enumerate(questions) if question.article % 2 == part]
        planted = [dict(best(reworded[at], texts)).get(texts[at], 0) for at in own if at in reworded]
        honest = [best(texts[at], [q.text for q in questions if not same_answer(q, questions[at])]) for at in own]
        return np.array(planted), np.array([found[0][1] if found else 0 for found in honest])

    choosing, reporting = cosines(0), cosines(1)
    chosen = max(least / 100 for least in range(70, 100) if (choosing[0] >= least / 100).mean() >= 0.55)
    print(f"the highest threshold with recall 0.55 on the choosing part: {chosen}; in use: {PARAPHRASE_COSINE}")
    for name, (planted, honest) in {"choosing": choosing, "reporting": reporting}.items():
        right, wrong = (int((side >= PARAPHRASE_COSINE).sum()) for side in (planted, honest))
        recall, alarms = right / len(planted), wrong / len(honest)
        print(f"{name}: recall {share(right, len(planted))}, honest ones suspected {share(wrong, len(honest))}")
        print(f"  precision {share(right, right + wrong)}; with half paraphrased, {recall / (recall + alarms):.1%}")

    train, test = map(pd.read_csv, BANKING)
    ours, theirs = list(test["text"]), list(train["text"])
    nearest = {at: other for at, other, _ in reversed(paraphrases(ours, theirs, remembered([*ours, *theirs])))}
    alike = sum(test["category"][at] == train["category"][other] for at, other in nearest.items())
    print(f"banking77: {share(len(nearest), len(ours))} have a match; with one intent, {share(alike, len(nearest))}")


def clocks() -> tuple[float, float]:
    return time.perf_counter(), sum(os.times()[:4])


def since(start: tuple[float, float]) -> str:
    elapsed, busy = (now - then for now, then in zip(clocks(), start, strict=True))
    return f"{elapsed:.1f} s ({busy:.1f} s of CPU)"


def speed() -> None:
    start = clocks()
    command = [Path(sys.executable).with_name("eval-pipeline"), "leakage", *BANKING, "--no-paraphrases"]
    code = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
    print(f"banking77, whole command: {since(start)}, exit {code}")

    rng, banking = Random(0), list(pd.read_csv(BANKING[0])["text"])

    def names(count: int) -> list[str]:
        return ["".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(count)]

    slots = product(*(names(7) for _ in range(6)))
    shapes = {
        "two banking77 queries joined": lambda: [" ".join(rng.sample(banking, 2)) for _ in range(110_000)],
        "one template, a number": lambda: [f"Where is my order {number}?" for number in range(110_000)],
        "one template, a name": lambda: [f"How long is the warranty on the {name} tent?" for name in names(110_000)],
        "one template, six slots": lambda: ["Is a {} {} {} sold in {} with {} or {}?".format(*s) for s in slots],
    }
    for name, make in shapes.items():
        texts = rng.sample(make(), 110_000)
        start = clocks()
        pairs = near_copies(texts[:100_000], texts[100_000:])
        print(f"100,000 by 10,000, {name}: {since(start)}, {len(pairs)} pairs")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    if not DATA.is_dir():
        print(f"Skipped: there is no {DATA}.")
        sys.exit()
    parts = {"speed": speed, "copies": copies, "paraphrases": paraphrase_quality}
    for part in sys.argv[1:] or parts:
        parts[part]()
