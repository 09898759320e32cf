"""The fields of questions and recordings, and the columns of other tools."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.exchange import Claim, Passage, Response
from eval_pipeline.model.suite import Reading
from eval_pipeline.suite.limits import MAX_REPLY_CHARS
from eval_pipeline.suite.questions import parse_questions, read_questions
from eval_pipeline.suite.responses import parse_recording, parse_reply, read_recording
from eval_pipeline.suite.rows import Row, as_rows

PEERS = Path(__file__).resolve().parents[2] / "shared" / "data" / "peer_files"
needs_peers = pytest.mark.skipif(not PEERS.is_dir(), reason="../shared/data is absent")


def question(**fields):
    [parsed] = parse_questions([Row({"question": "SECRET?"} | fields)])
    return parsed


@pytest.mark.parametrize(
    ("cell", "patterns"),
    [
        ("[Tt]hree", ("[Tt]hree",)),
        ("[A-Za-z,0-9]", ("[A-Za-z,0-9]",)),
        ("[1]", ("[1]",)),
        ("[0-9]+ days", ("[0-9]+ days",)),
        ("[\"']yes[\"']", ("[\"']yes[\"']",)),
        ("['’]s", ("['’]s",)),
        ("(a|b), c", ("(a|b), c",)),
        (r'["a,b", "\\d+"]', ("a,b", r"\d+")),
        (r'["\d+"]', (r"\d+",)),
        (r"['\\bit\'s', 'b']", (r"\bit's", "b")),
        ("['one' 'two']", ("one", "two")),
        ("('one', 'two')", ("one", "two")),
        ("one\ntwo", ("one", "two")),
        ("[]", ()),
    ],
)
def test_a_cell_is_a_list_or_a_pattern(cell, patterns):
    assert question(keys="a", must_not=cell).must_not == patterns


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text("ab '\"\\[],é\n", min_size=1), max_size=4), st.sampled_from([json.dumps, repr]))
def test_any_list_survives_a_cell(items, write):
    assert Row({"answers": write(items)}).texts("answers") == tuple(items)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"keys": '["SECRET", "b]'}, "looks like a list"),
        ({"keys": "[“SECRET”, “b”]"}, "looks like a list"),
        ({"keys": "[SECRET, other]"}, "looks like a list"),
        ({"keys": "[30, 60]"}, "looks like a list"),
        ({"keys": "SECRET "}, "ends with a space"),
        ({"keys": ["SECRET("]}, "does not compile"),
        ({"keys": ["[[:SECRET:]]"]}, "a set inside a set"),
        ({"keys": ["\bSECRET"]}, "backspace"),
        ({"keys": [""]}, "matches everything"),
        ({"keys": "SECRET" * 2000}, "over the limit"),
        ({"keys": "a", "must_not": "b", "must_not.1": "SECRET"}, "would be ignored"),
        ({"keys": "a", "must_not": "b", "Must not 2": "SECRET"}, "would be ignored"),
        ({"keys": "a", "must_not": "b", "mustnot": "SECRET"}, 'Did you mean "must_not"'),
        ({"must_not": "SECRET"}, "nothing says what a right answer holds"),
        ({"keys": "a", "kind": "Injection bait"}, 'needs a "must_not"'),
        ({"abstain": "TRUE", "expect": "clarify"}, "Keep one"),
        ({"abstain": "SECRET"}, "true or false"),
        ({"expect": "refuse"}, 'Did you mean "refusal"'),
        ({"values": "[1]"}, "object of named values"),
        ({"values": "{'SECRET': 1, 'SECRET': 2}"}, "used twice"),
        ({"keys": "a", "user_input": "SECRET too"}, "could each be the question.*columns"),
        ({"__expected": "llm-rubric: SECRET"}, '"llm-rubric" assertion cannot be checked'),
    ],
)
def test_a_faulty_question_is_refused_without_its_text(fields, message):
    with pytest.raises(BadInput, match=message) as refusal:
        question(**fields)
    assert "secret" not in str(refusal.value).lower()


def test_a_named_column_decides():
    records = [(1, {"question": "Old?", "input": "Other?", "Die Frage": "Neu?", "keys": "a"})]
    for column, text in [("Die Frage", "Neu?"), ("question", "Old?"), ("input", "Other?")]:
        assert parse_questions(as_rows(records, None, Reading(columns={"question": column})))[0].text == text
    with pytest.raises(BadInput, match='no column "forbiden"'):
        as_rows(records, None, Reading(columns={"must_not": "Forbiden"}))


def test_a_derived_id_follows_the_content():
    rows = [Row({"question": text, "keys": key}) for text, key in [("A?", "a"), ("B?", "b"), ("B?", "c")]]
    ids = [parsed.id for parsed in parse_questions(rows)]
    assert len(set(ids)) == 3
    assert [parsed.id for parsed in parse_questions(rows[::-1])] == ids[::-1]
    with pytest.raises(BadInput, match="repeats the question"):
        parse_questions([rows[0], rows[0]])
    with pytest.raises(BadInput, match='duplicate id "1"'):
        parse_questions([row.with_fields(row.fields | {"id": 1}) for row in rows])


def test_an_answer_is_never_its_own_reference():
    rows = [Row({"question": "A?", "answer": "Yes."})]
    assert parse_questions(rows)[0].reference_answer == "Yes."
    with pytest.raises(BadInput, match="nothing says"):
        parse_questions(rows, holds_responses=True)


def test_promptfoo_columns_become_checks():
    parsed = question(__expected1="icontains-all: a, b", __expected2="not-contains: $5", must_not="c")
    assert (parsed.keys, parsed.must_not) == (("a", "b"), ("c", r"(?-i:\$5)"))


def test_a_reply_is_read_whole():
    reply = {
        "answer": "Yes.",
        "answerable": True,
        "claims": [{"text": "Yes.", "citations": [1]}],
        "passages": [{"id": 1, "docId": "faq"}, "Bare text."],
        "tokens_in": "12",
    }
    passages = (Passage("1", "faq"), Passage("2", text="Bare text."))
    assert parse_reply(reply) == Response("Yes.", "answer", (Claim("Yes.", ("1",)),), passages, tokens_in=12)


@pytest.mark.parametrize(
    "reply",
    [None, {}, {"answer": None, "passages": []}, {"answer": ["a"]}, {"answer": "a", "error": "down"},
     {"answer": "a", "cost_usd": -1}, {"answer": "a", "cost_usd": float("nan")},
     {"answer": "a" * (MAX_REPLY_CHARS + 1)}],
)  # fmt: skip
def test_a_faulty_reply_is_an_error(reply):
    assert parse_reply(reply).error


def test_a_recording_with_a_hole_has_an_error_there():
    rows = [Row({"id": 1, "response": "a"}), Row({"id": 2, "retrieved_contexts": ["text"]})]
    rows.append(Row({"id": 3, "truth": "a", "answer": "I don't know", "latency": -1}))
    assert [bool(response.error) for response in parse_recording(rows).values()] == [False, True, True]
    with pytest.raises(BadInput, match='duplicate id "1"'):
        parse_recording([rows[0], rows[0]])


@needs_peers
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("azure_chat_evaluator/eval_results.jsonl", 200),
        ("azure_chat_evaluator/qa.jsonl", 201),
        ("azure_chat_evaluator/qa_dontknows.jsonl", 45),
        ("deepeval_own/goldens.csv", 15),
        ("deepeval_own/goldens.json", 15),
        ("ragas/pdf_qa_testset.csv", 12),
        ("vais_rag_patterns/ground_truth.csv", 100),
        ("vais_rag_patterns/ground_truth.xlsx", 100),
    ],
)
def test_other_tools_files_load_with_their_text(name, count):
    import pandas as pd

    readers = {".csv": pd.read_csv, ".xlsx": pd.read_excel, ".json": pd.read_json}
    path = PEERS / name
    frame = readers[path.suffix](path, dtype=str) if path.suffix in readers else pd.read_json(path, lines=True)
    reference = next(column for column in ("truth", "expected_output", "reference", "answer") if column in frame)
    expected = list(
        zip(frame.iloc[:, 0].str.strip(), frame[reference].str.strip().str.replace("\r\n", "\n"), strict=True)
    )
    assert [(parsed.text, parsed.reference_answer) for parsed in read_questions(path)] == expected
    assert len(expected) == count


@needs_peers
@pytest.mark.parametrize("name", ["deepeval_own/goldens.csv", "azure_chat_evaluator/eval_results.jsonl"])
def test_other_tools_results_are_recordings_of_their_own_questions(name):
    recording = read_recording(PEERS / name)
    assert list(recording) == [(parsed.id, 1) for parsed in read_questions(PEERS / name)]
    assert all(response.answer and (response.passages or response.latency_ms) for response in recording.values())
