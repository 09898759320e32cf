"""SciFact through the reference assistant on pgvector: python benchmarks/scifact.py BEIR_FOLDER

MTEB publishes nDCG@10 0.64508, recall@10 0.78333 and MRR@10 0.60472 for all-MiniLM-L6-v2.
"""

import csv
import gzip
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

SUITE = """\
name = "scifact"
practice_ledger = "scifact"
documents = "passages.jsonl"
top_k = 10

[sets.test]
role = "validation"
file = "questions.jsonl"

[versions.dense]
kind = "reference"
retrieval = "dense"
answerer = "none"
"""


def main(data: Path) -> int:
    relevant = defaultdict(list)
    with (data / "qrels" / "test.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            relevant[row["query-id"]].append({"doc_id": row["corpus-id"], "grade": int(row["score"])})
    queries = map(json.loads, (data / "queries.jsonl").read_bytes().splitlines())
    abstracts = map(json.loads, gzip.decompress((data / "corpus.jsonl.gz").read_bytes()).splitlines())
    files = {
        "questions.jsonl": [
            {"id": query["_id"], "question": query["text"], "relevant": relevant[query["_id"]]}
            for query in queries
            if query["_id"] in relevant
        ],
        "passages.jsonl": [{"doc_id": row["_id"], "title": row["title"], "text": row["text"]} for row in abstracts],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "suite.toml").write_text(SUITE)
        for name, rows in files.items():
            Path(folder, name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        command = [Path(sys.executable).with_name("eval-pipeline"), "run", folder, "dense", "--json"]
        figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["measures"]
    for name in ("ndcg", "recall", "mrr"):
        print(f"{name}@10 {figures[name]['value']:.5f} over {figures[name]['of']} queries")
    return int(abs(figures["ndcg"]["value"] - 0.645) > 0.005)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
