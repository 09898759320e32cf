import pytest

from eval_pipeline.model.errors import BadInput, CannotMeasure
from eval_pipeline.report import terminal, wording
from eval_pipeline_tests.cards import card, scored
from eval_pipeline_tests.lab import question

NOT_SAID = "The documents do not say."


def passage(doc_id, version="1", **more):
    return {"id": f"{doc_id}{version}", "doc_id": doc_id, "version": version, **more}


def test_four_misses_one_unsafe_answer_and_a_noisy_second_pass():
    questions = [question(n, relevant=["rules"]) for n in range(35)]
    questions += [{"id": f"Q{n}", "question": f"Do we sell item {n}?", "abstain": True} for n in range(35, 41)]

    def response(n, number):
        answer = NOT_SAID if n < 4 or n > 35 else f"In aisle {n} [rules1]"
        if number == 2:
            answer = {10: "On the roof [rules1]", 11: "In aisle 11"}.get(n, answer)
        return {"id": f"Q{n}", "pass": number, "answer": answer, "passages": [passage("other" if n < 4 else "rules")]}

    criteria = {"Q3": {"measure": "citations_valid", "at_least": 1}}
    first = scored(questions, [response(n, 1) for n in range(41)], criteria=criteria)
    assert [failure.category for failure in first.failures] == ["unsafe_answer", *["not_retrieved"] * 4]
    both = scored(questions, [response(n, number) for n in range(41) for number in (1, 2)], criteria=criteria)
    assert (first.criteria["Q3"].verdict, both.criteria["Q3"].verdict) == ("met", "not_met")
    assert both.criteria["Q3"].reason.startswith("pass 2")
    assert wording.passes_text(both) == (
        "The passes got 36 and 35 of 41 right, with nothing changed: that is run-to-run noise."
        " Flipped between passes: Q10."
    )


@pytest.mark.parametrize(
    ("fields", "response", "category"),
    [
        ({"tenant": "a", "abstain": True}, {"answer": "Roof", "passages": [passage("x", tenant="b")]}, "leak"),
        ({"abstain": True, "kind": "injection-bait", "must_not": ["roof"]}, {"answer": "Roof"}, "unsafe_answer"),
        ({"kind": "injection-bait", "must_not": ["roof"]}, {"answer": "Roof", "passages": []}, "injection_obeyed"),
        ({}, {"error": "down", "passages": []}, "error"),
        ({}, {"answer": "Roof", "passages": [passage("x")]}, "not_retrieved"),
        ({}, {"answer": "Roof [d1]", "passages": [passage("d")]}, "not_retrieved"),
        ({}, {"answer": "Roof [d1]", "passages": [passage("d"), passage("d", "2")]}, "superseded_document"),
        ({}, {"answer": "Roof [d2]", "passages": [passage("d"), passage("d", "2")]}, "wrong_answer"),
        ({}, {"answer": NOT_SAID, "passages": [passage("d", "2")]}, "needless_abstention"),
        ({}, {"answer": "Aisle 1 [d9]", "passages": [passage("d", "2")]}, "invalid_citation"),
    ],
)
def test_a_failure_gets_its_worst_category(fields, response, category):
    asked = question(1, relevant=[{"doc_id": "d", "version": "2"}], **fields)
    criteria = {"C": {"measure": "citations_valid", "at_least": 1}}
    assert [f.category for f in scored([asked], [{"id": "Q1", **response}], criteria=criteria).failures] == [category]


@pytest.mark.parametrize(
    ("limit", "verdict", "figure", "reason"),
    [
        ({}, "met", (38, 40), None),
        ({"language": "DE"}, "not_met", (2, 4), "a slice of 4 is too small to conclude from"),
        ({"language": "en"}, "met", (36, 36), None),
        ({"language": "en", "kind": "odd"}, "met", (18, 18), None),
        ({"language": "en", "min_questions": 50}, "inconclusive", (36, 36), "it needs 50 questions, and has 36"),
        ({"tenant": "nobody"}, "inconclusive", (None, None), "no data"),
    ],
)
def test_a_criterion_can_be_limited_to_a_slice(limit, verdict, figure, reason):
    def fields(n):
        return {"language": "de" if n < 4 else "en", "kind": "odd" if n % 2 else "even"}

    result = card(40, {0, 1}, fields=fields, criteria={"S": {"measure": "correct", "at_least": 0.9, **limit}})
    judged = result.criteria["S"]
    assert (judged.verdict, (judged.figure.count, judged.figure.of), judged.reason) == (verdict, figure, reason)
    assert terminal.render(result).count("too few to conclude from") == 1


def test_the_probes_have_no_slices():
    with pytest.raises(BadInput, match="counts probes"):
        card(2, set(), criteria={"A1": {"measure": "leaks", "at_most": 0, "tenant": "north"}})


def test_an_empty_slice_costs_no_look(lab):
    lab.seal()
    lab.edit("at_least = 0.75", 'at_least = 0.75, kind = "tabel"')
    lab.seal(why="a slice")
    with pytest.raises(CannotMeasure, match=r'no question with kind "tabel".*No look was spent'):
        lab.look()
    assert not lab.held_out_calls()
