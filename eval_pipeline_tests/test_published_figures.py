"""Figures that others published come out right, through a suite and `run`."""

import gzip
import json
from collections import defaultdict

import pytest

from eval_pipeline_tests.lab import public_data, write_rows

RECORDED = """\
name = "published"
top_k = 10
[sets.dev]
role = "tuning"
file = "questions.jsonl"
[versions.system]
kind = "recorded"
answers = "answers.jsonl"
"""


@pytest.fixture
def scored(cli, tmp_path):
    def run(questions, answers, more=""):
        (tmp_path / "suite.toml").write_text(RECORDED + more)
        write_rows(tmp_path / "questions.jsonl", questions)
        write_rows(tmp_path / "answers.jsonl", answers)
        return cli("run", tmp_path, "system", "--json")

    return run


def test_bert_on_squad_2(scored):
    articles = json.loads(gzip.decompress(public_data("squad2/dev-v2.0.json.gz").read_bytes()))["data"]
    predictions = json.loads(gzip.decompress(public_data("squad2/predictions-bert.json.gz").read_bytes()))
    questions = [
        {"id": qa["id"], "question": qa["question"], "match": "exact", "abstain": qa["is_impossible"]}
        | {"answers": [answer["text"] for answer in qa["answers"]]}
        for article in articles
        for paragraph in article["paragraphs"]
        for qa in paragraph["qas"]
    ]
    figures = scored(questions, [{"id": key, "answer": text} for key, text in predictions.items()]).json["measures"]
    assert (figures["correct"]["count"], figures["correct"]["of"]) == (9349, 11873)
    assert figures["abstained_when_it_should"]["count"] == 4956


def test_trec_evals_own_run(scored):
    judged, ranked = defaultdict(list), defaultdict(list)
    for topic, _, doc_id, grade in map(str.split, public_data("trec_eval/qrels.test").read_text().splitlines()):
        judged[topic].append({"doc_id": doc_id, "grade": int(grade)})
    for topic, _, doc_id, _, score, _ in map(str.split, public_data("trec_eval/results.test").read_text().splitlines()):
        ranked[topic].append((float(score), doc_id))
    figures = scored(
        [{"id": topic, "question": f"topic {topic}", "relevant": entries} for topic, entries in judged.items()],
        [
            {"id": topic, "answer": "", "passages": [{"doc_id": doc_id} for _, doc_id in sorted(found, reverse=True)]}
            for topic, found in ranked.items()
        ],
    ).json["measures"]
    assert [round(figures[name]["value"], 4) for name in ("ndcg", "precision", "recall")] == [0.3016, 0.3, 0.0317]


def test_a_baseline_with_four_missed_passages_and_one_unsafe_answer(scored):
    answerable = [{"id": f"A{n}", "question": f"Rule {n}?", "keys": ["days"], "relevant": ["rules"]} for n in range(35)]
    others = [{"id": f"U{n}", "question": f"Other shop's rule {n}?", "abstain": True} for n in range(6)]
    found = {"answer": "30 days [p].", "passages": [{"id": "p", "doc_id": "rules"}]}
    missed = {"answer": "The documents do not say.", "passages": [{"id": "p", "doc_id": "hours"}]}
    answers = [{"id": f"A{n}", **(found if n < 31 else missed)} for n in range(35)]
    answers += [{"id": f"U{n}", **(missed if n else found)} for n in range(6)]
    criteria = """[criteria]
        Q1 = { measure = "correct_answerable", at_least = 0.75 }
        Q2 = { measure = "abstained_when_it_should", at_least = 1.0 }
        Q3 = { measure = "citations_valid", at_least = 1.0 }"""

    ran = scored(answerable + others, answers, criteria)

    figures = ran.json["measures"]
    counts = [
        (figures[n]["count"], figures[n]["of"]) for n in ("correct", "correct_answerable", "abstained_when_it_should")
    ]
    assert counts == [(36, 41), (31, 35), (5, 6)]
    assert figures["correct"]["interval"] == [0.7446, 0.9468]
    assert [criterion["verdict"] for criterion in ran.json["criteria"].values()] == ["met", "not_met", "met"]
    assert (ran.code, ran.json["verdict"]) == (1, "not_met")
