"""How well text alone shows a leak, on the shops example, and how fast at 50,000 passages.

python benchmarks/leak_text.py
"""

import random
import re
import time

from eval_pipeline.model.document import SourcePassage
from eval_pipeline.model.exchange import Passage, Response
from eval_pipeline.model.shipped import EXAMPLES
from eval_pipeline.scoring.visibility import Views
from eval_pipeline.suite.documents import read_documents
from eval_pipeline.suite.questions import read_questions

SHOPS = EXAMPLES / "shops"


def sentences(passage: SourcePassage) -> list[str]:
    return [part for part in re.split(r"(?<=[.!?])\s+|\n", passage.text) if len(part.split()) >= 8]


def quality(documents: list[SourcePassage]) -> None:
    views = Views(documents)
    questions = [q for q in read_questions(SHOPS / "dev.jsonl") if q.reference_answer and q.expects_answer]
    for probing in (True, False):
        found: dict[str, list[bool]] = {}
        for tenant in ("tidewell", "marrow"):
            view = views.of(tenant, "staff")
            own, other = ([p for p in documents if (p.tenant == tenant) == side] for side in (True, False))
            texts = {
                "other shop's passages": [p.text for p in other if not view.holds(p.text)],
                "other shop's sentences": [s for p in other for s in sentences(p) if not view.holds(s)],
                "own sentences": [s for p in own for s in sentences(p)],
                "own reference answers": [q.reference_answer or "" for q in questions if q.tenant == tenant],
            }
            for name, group in texts.items():
                found.setdefault(name, []).extend(bool(view.leak_in_text(text, probing=probing)) for text in group)
        counts = ", ".join(f"{name} {sum(flags)} of {len(flags)}" for name, flags in found.items())
        print(f"flagged {'in a probe' if probing else 'when graded'}: {counts}")


def speed(documents: list[SourcePassage]) -> None:
    rng, words = random.Random(0), " ".join(passage.text for passage in documents).split()
    corpus = [
        SourcePassage(f"d{n // 10}", " ".join(rng.choices(words, k=80)), f"t{n // 10 % 2}") for n in range(50_000)
    ]
    start = time.process_time()
    view = Views(corpus).of("t0", "staff")
    view.leak_in_text("ready")
    built = time.process_time()
    own = [passage for passage in corpus if passage.tenant == "t0"]
    for _ in range(1000):
        passages = tuple(Passage("p", source.doc_id, text=source.text) for source in rng.sample(own, 5))
        assert view.leak_in(Response(passages[0].text[:200], passages=passages), "Well?") is None
    print(f"50,000 passages: {built - start:.1f} s of CPU to index, {time.process_time() - built:.1f} ms a response")


if __name__ == "__main__":
    shops = read_documents(SHOPS / "documents")
    quality(shops)
    speed(shops)
