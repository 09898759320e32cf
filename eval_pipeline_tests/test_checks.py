"""Patterns, short answers, labels and values."""

import re
import time
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval_pipeline.model.rules import Grading
from eval_pipeline.model.text import words
from eval_pipeline.scoring.checks import contains, exact
from eval_pipeline.scoring.grading import grade
from eval_pipeline.scoring.patterns import Ungradable, found
from eval_pipeline.scoring.values import Tolerance, equal
from eval_pipeline.scoring.visibility import Views
from eval_pipeline.suite.questions import parse_question
from eval_pipeline.suite.responses import parse_reply
from eval_pipeline.suite.rows import Row


def graded(fields, reply, **grading):
    question = parse_question(Row({"question": "Well?"} | fields))
    return grade(question, parse_reply(reply), Grading(**grading), Views().of(None, "staff"))


@pytest.mark.parametrize(
    ("language", "form", "right", "wrong"),
    [
        ("en", "three days", "It takes THREE days.", "It takes thirteen days."),
        ("de", "drei Tage", "Es dauert DREI Tage.", "Es dauert dreizehn Tage."),
        ("zh", "三天", "需要三天。", "需要十三天。"),
        ("en", "1.5", "It is 1.5 kg.", "It is 15 kg."),
        ("de", "1,5", "Es sind 1,5 kg.", "Es sind 15 kg."),
        ("zh", "1.5", "重量是１.５公斤。", "重量是15公斤。"),
        ("en", "1500", "It is 1,500 m.", "It is 1.500 m."),
        ("de", "1500", "Es sind 1.500 m.", "Es sind 1,500 m."),
        ("en", "5", "It is 5 degrees.", "It is -5 degrees."),
        ("zh", "5度", "温度是5度。", "温度是-5度。"),
        ("de", "Große Straße", "In der GROSSEN, nein: GROSSE STRASSE.", "In der Großen Straßenbahn."),
        ("de", "Köln", "In Ko\u0308ln.", "In Koln."),
    ],
)
def test_contains_is_as_right_in_each_language(language, form, right, wrong):
    assert contains(right, form, language=language)
    assert not contains(wrong, form, language=language)


@pytest.mark.parametrize(
    ("language", "form", "right", "wrong"),
    [
        (None, "the Rhine", "Rhine.", "the Rhine valley"),
        ("de-DE", "der Rhein", "„Rhein“", "der Rheinfall"),
        (None, "莱茵河", "《莱茵 河》。", "莱茵河谷"),
    ],
)
def test_exact_is_as_right_in_each_language(language, form, right, wrong):
    assert exact(right, form, language=language)
    assert not exact(wrong, form, language=language)


def test_an_empty_form_matches_nothing():
    assert not contains("...", ".")
    assert not exact("", "the")


@pytest.mark.parametrize(
    ("pattern", "hit", "miss"),
    [
        (r"\b30\b", "期限是30天", "期限是130天"),
        (r"\b30\b", "期限是３０天", "期限是３００天"),
        (r"\b退款\b", "可以退款的", "可以退货的"),
        (r"\bübel\b", "Das ist ÜBEL.", "Ein Dübel."),
        ("für", "fu\u0308r dich", "fur dich"),
        ("30 days", "30\u202fdays", "30 weeks"),
        ("can't", "I can’t", "I can"),
    ],
)
def test_patterns_see_through_script_and_typography(pattern, hit, miss):
    assert found(pattern, hit)
    assert not found(pattern, miss)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["a", "B", " ", "1", r"\b", r"\d+", "[ab]", "a?", "(a|1)", "b*", "$"]), min_size=1),
    st.text("abAB1 \né", max_size=10),
)
def test_every_route_agrees_with_re(parts, text):
    pattern = "".join(parts[:6])
    assert found(pattern, text) == bool(re.search(pattern, text, re.IGNORECASE))


def test_a_runaway_pattern_is_an_error_and_costs_its_limit_once():
    pattern, text = r"^(a|aa|a?a)+$", "a" * 80 + "!"
    assert graded({"keys": "a", "must_not": pattern}, text).errored
    start = time.process_time()
    with pytest.raises(Ungradable):
        found(pattern, text)
    assert time.process_time() - start < 0.5


@pytest.mark.parametrize(
    ("fields", "reply", "check"),
    [
        ({"keys": ["a", "b"]}, "a", "keys[2]"),
        ({"keys": "a", "must_not": "b"}, {"answer": "a", "claims": ["b"]}, "must_not[1]"),
        ({"label": "Refund"}, " refund ", None),
        ({"label": "refund"}, "no refund", "label"),
        ({"expect": "clarify"}, "I don't know.", "outcome no_answer"),
        ({"abstain": True}, "I couldn't find that, but it is usually 30 days.", "outcome answer"),
        ({"reference_answer": "Paris"}, "Paris", None),
        ({"reference_answer": "Paris"}, "The capital of France", "no verdict on its meaning"),
    ],
)
def test_the_failed_check_is_named(fields, reply, check):
    result = graded(fields, reply)
    assert (result.check, result.correct) == (check, check is None)


@pytest.mark.parametrize(
    ("expected", "options", "value", "correct"),
    [
        (0.3, {}, 0.1 + 0.2, True),
        (12.5, {}, "12.50", True),
        (12.5, {}, 12.51, False),
        (1, {"tolerance": 0.01}, 1.01, True),
        (1, {"tolerance": 0.01}, 1.011, False),
        (10**18, {}, 10**18 + 1, False),
        (1, {}, True, False),
        (0, {}, None, False),
        (0, {"tolerance": 1e9}, float("nan"), False),
        ("007", {}, 7, False),
        ("10", {"tolerance": 5}, "11", False),
        ([["a", 1], ["b", 2]], {}, [("b", 2), ("a", 1)], False),
        ([["a", 1], ["b", 2]], {"ordered": False}, [("b", 2), ("a", 1)], True),
        ([[1, 2]], {"ordered": False}, [[2, 1]], False),
        ([1, 1, 2], {"ordered": False}, [1, 2, 2], False),
        ([1], {"ordered": False}, [1, 2], False),
        ([{"a": 1}], {}, [{"a": 1, "b": 2}], False),
        ([], {}, [], True),
    ],
)
def test_values(expected, options, value, correct):
    assert graded({"values": {"x": expected}} | options, {"answer": "Here.", "values": {"x": value}}).correct is correct


def test_a_missing_value_fails_and_is_not_named():
    assert graded({"values": {"a": 1, "b": None}}, {"answer": "Here.", "values": {"a": 1}}).check == "values[2]"


def test_a_question_s_tolerance_replaces_the_suite_s():
    reply = {"answer": "Here.", "values": {"x": 101}}
    assert graded({"values": {"x": 100}}, reply, relative_tolerance=0.01).correct
    assert not graded({"values": {"x": 100}, "tolerance": 0}, reply, relative_tolerance=0.01, tolerance=5).correct


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 3), min_size=4, max_size=4), max_size=5))
def test_rows_in_any_order_match_if_some_order_does(rows):
    expected, reported, near = [row[:2] for row in rows], [row[2:] for row in rows], Tolerance(1)
    some_order = any(equal(expected, order, near) for order in permutations(reported))
    assert equal(expected, reported, near, ordered=False) == some_order


@settings(max_examples=1000)
@given(st.text(st.sampled_from("ab 019.,-$+#_") | st.characters(max_codepoint=127), max_size=14), st.booleans())
def test_a_text_has_the_same_words_beside_another_alphabet(text, symbols):
    assert words(f"{text} é", symbols=symbols) == [*words(text, symbols=symbols), "é"]
