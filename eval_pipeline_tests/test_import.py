"""promptfoo tests, SQuAD and BEIR data, turned into suites."""

import json
from pathlib import Path

import pytest

from eval_pipeline.cli.main import main
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.question import Relevant
from eval_pipeline.model.rules import Rules
from eval_pipeline.model.suite import Reading
from eval_pipeline.scoring.checks import contains
from eval_pipeline.scoring.patterns import found
from eval_pipeline.steps.importing import import_suite
from eval_pipeline.steps.score import score_files
from eval_pipeline.suite.config import load_suite
from eval_pipeline.suite.promptfoo import carry_over, cell_assertion
from eval_pipeline.suite.sets import read_set, read_suite_documents

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")

CONFIG = """
providers: [openai:gpt-4o]
defaultTest:
  assert: [{type: not-icontains, value: as an AI}]
tests:
  - vars: {query: "How long?", name: Ana}
    assert:
      - {type: assert-set, assert: [{type: icontains, value: three}]}
      - {type: javascript, value: output.length < 9}
  - vars: {query: "Polite?"}
    assert: [{type: llm-rubric, value: is polite}, {type: contains, value: "{{name}}"}]
  - file://more.csv
  - file://make_tests.py
"""


@pytest.mark.parametrize(
    ("cell", "passes", "fails"),
    [
        ("contains: $5.00", "It is $5.00.", "It is $5x00."),
        ("contains: Paris", "In Paris", "In paris"),
        ("icontains-any: rome, paris", "In Paris", "In Oslo"),
        ("icontains-all: rome, paris", "Paris, Rome", "Paris"),
        ("starts-with: Yes", "Yes, we do", "No. Yes"),
        (r"regex: ^\d+$", "42", "42a"),
        ("Note: Paris", "Note: Paris", "Note: Paris, France"),
    ],
)
def test_an_assertion_keeps_its_meaning(cell, passes, fails):
    keys = carry_over([cell_assertion(cell)]).fields["keys"]
    assert [all(found(key, answer) for key in keys) for answer in (passes, fails)] == [True, False]


def test_promptfoo_losses_are_listed(tmp_path, capfd):
    (tmp_path / "config.yaml").write_text(CONFIG)
    (tmp_path / "more.csv").write_text("question,__expected\nWhere?,icontains: here\n")
    assert main(["import", str(tmp_path / "config.yaml"), str(tmp_path / "suite"), "--json"]) == 0
    questions = read_set(load_suite(tmp_path / "suite"), "dev")
    assert [(q.id, q.text, q.keys, q.must_not) for q in questions] == [
        ("test-1", "How long?", ("three",), ("as an AI",)),
        ("test-3", "Where?", ("here",), ("as an AI",)),
    ]
    lost = json.loads(capfd.readouterr().out)["not_carried_over"]
    assert lost['the assertion "javascript"'] == ["test-1"]
    assert lost['the assertion "contains"'] == lost['the assertion "llm-rubric"'] == ["test-2"]
    assert any("make_tests.py" in what for what in lost)
    assert json.loads((tmp_path / "suite" / "not-imported.json").read_text()) == lost


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- vars: {q: A}\n  assert: []\n  assert: []", "a key is used twice"),
        ("- vars: {a: A, b: B}", "--text: a, b"),
        ("- vars: {q: A}\n  assert: [{type: is-json}]", "no question can be carried over"),
        ("- vars: {q: A}\n  assert: [{type: regex, value: (}]", "test-1: .*does not compile"),
        ("- vars: 3", "not in promptfoo's shape"),
    ],
)
def test_a_refused_import_writes_nothing(tmp_path, text, message):
    (tmp_path / "tests.yaml").write_text(text)
    with pytest.raises(BadInput, match=message):
        import_suite(tmp_path / "tests.yaml", tmp_path / "suite")
    assert not (tmp_path / "suite").exists()


def test_beir_keeps_graded_judgements_and_overwrites_nothing(tmp_path):
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels" / "test.tsv").write_text("query-id\tcorpus-id\tscore\n1\t007\t2\n1\t8\t0\n")
    (tmp_path / "queries.jsonl").write_text('{"_id": "1", "text": "A?"}\n{"_id": "2", "text": "B?"}\n')
    (tmp_path / "corpus.jsonl").write_text('{"_id": "007", "title": "T", "text": "Text."}\n')
    done = import_suite(tmp_path, tmp_path / "suite")
    suite = load_suite(tmp_path / "suite")
    assert [q.relevant for q in read_set(suite, "dev")] == [(Relevant("007", grade=2),)]
    assert [(p.doc_id, p.text) for p in read_suite_documents(suite)] == [("007", "Text.")]
    assert list(done.not_carried_over.values()) == [["2"]]
    with pytest.raises(BadInput, match="not an empty folder"):
        import_suite(tmp_path, tmp_path / "suite")


@needs_data
def test_squad_predictions_get_the_published_figures(tmp_path):
    import_suite(DATA / "squad2" / "dev-v2.0.json.gz", tmp_path / "suite")
    for system, figures in {"bert": [9349, 4956], "bidaf_elmo": [7801, 4160]}.items():
        answers = DATA / "squad2" / f"predictions-{system}.json.gz"
        measures = score_files(tmp_path / "suite" / "dev.jsonl", answers, Rules(), Reading()).measures
        assert [measures[name].count for name in ("correct", "abstained_when_it_should")] == figures


@needs_data
@pytest.mark.parametrize("language", ["en", "de"])
def test_german_is_graded_as_rightly_as_english(tmp_path, language):
    import_suite(DATA / "xquad" / f"xquad.{language}.json.gz", tmp_path / "suite")
    suite = load_suite(tmp_path / "suite")
    texts = [passage.text for passage in read_suite_documents(suite)]
    right = wrong = 0
    for question in read_set(suite, "dev"):
        place, [form] = int(question.group[1:]) - 1, question.answers
        right += contains(texts[place], form, language=language)
        wrong += contains(texts[place - 120], form, language=language)  # a passage on another subject
    assert right >= 0.99 * 1190
    assert wrong <= 0.01 * 1190
