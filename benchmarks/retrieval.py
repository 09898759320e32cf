"""A whole set's dense retrieval under row-level security, against one plain query a question.

python benchmarks/retrieval.py [--passages N] [--questions N]

The vectors are seeded, so no model's time is in either figure. Ours includes reading the corpus's vectors.
"""

import argparse
import os
import tempfile
import time

from eval_pipeline.reference.search import Index
from eval_pipeline.store.database import connect, locate
from eval_pipeline.store.embedded import server
from eval_pipeline.store.places import home
from eval_pipeline_tests.vectors import plain_search, seeded_corpus

TOP_K = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=50_000)
    parser.add_argument("--questions", type=int, default=1000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["EVAL_PIPELINE_HOME"]:
        with connect(locate("retrieval")) as db:
            corpus, asked = seeded_corpus(db, args.passages, args.questions, seed=2)
            start = time.perf_counter()
            plain = [plain_search(db, corpus, request, vector, TOP_K) for request, vector in asked]
            middle = time.perf_counter()
            index = Index(db, corpus)
            ours = [index.rankings(request, vector, TOP_K, keywords=False)[0] for request, vector in asked]
            end = time.perf_counter()
        server(home()).release()
    assert ours == plain
    print(f"one plain query a question {middle - start:.1f} s, ours {end - middle:.2f} s, identical results")
    print(f"{(middle - start) / (end - middle):.1f} times")


if __name__ == "__main__":
    main()
