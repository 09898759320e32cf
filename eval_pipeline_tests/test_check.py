"""Faults are found before anything is asked, and named so that they can be mended."""

import pytest

from eval_pipeline.model.errors import Refused
from eval_pipeline.scoring.lint import can_run_away
from eval_pipeline_tests.lab import question, write_rows

RETURNS = "How long does a customer have to return a damaged kettle for a refund?"


def snapshot(lab):
    with lab.workspace() as workspace:
        rows = [workspace.db.execute(f"SELECT count(*) FROM {table}").fetchone() for table in ("ledger", "runs")]
    return rows, {path: path.read_bytes() for path in lab.folder.rglob("*") if path.is_file()}, lab.calls()


@pytest.mark.parametrize(
    ("name", "old", "new", "place", "mend"),
    [
        (
            "suite.toml",
            "[versions.v2]",
            '[versions.r]\nkind = "reference"\nretrieval = "dens"\n[versions.v2]',
            "suite.toml, line 23",
            'Did you mean "dense"?',
        ),
        ("suite.toml", "nightly", "nigthly", "suite.toml, line 19", 'Did you mean "nightly"?'),
        ("suite.toml", '"correct"', '"corect"', "suite.toml, line 13", 'Did you mean "correct"?'),
        ("suite.toml", "at_least = 0.75", "at_most = 5", "suite.toml, line 13", "Write 5% as 0.05"),
        ("dev.jsonl", '2 kept?",', '2 kept?"', "dev.jsonl, line 2", "JSON"),
        ("dev.jsonl", "aisle 3", "aisle (3", "dev.jsonl, line 3", "backslash"),
        ("dev.jsonl", '"Q3"', '"Q1"', "dev.jsonl, line 3", "its own id"),
    ],
)
def test_bad_input_exits_2_with_the_place_and_the_mend_and_changes_nothing(lab, cli, name, old, new, place, mend):
    before, text = snapshot(lab), (lab.folder / name).read_text()
    lab.edit(old, new, name)
    for ran in (cli("run", lab.folder, "v1"), cli("check", lab.folder), cli("probe", lab.folder, "v1")):
        assert (ran.code, ran.out) == (2, "")
        assert place in ran.err
        assert mend in ran.err
        assert "Traceback" not in ran.err
    lab.write(name, text)
    assert snapshot(lab) == before


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"keys": ["30|"]}, "keys[1] matches the empty string"),
        ({"keys": ["no"]}, "keys[1] matches a stock refusal"),
        ({"reference_answer": "Aisle 7."}, "the reference_answer fails keys[1]"),
        ({"reference_answer": "Aisle 101, never 7.", "must_not": ["7"]}, "the reference_answer matches must_not[1]"),
        ({"relevant": [{"doc_id": "nowhere"}]}, "relevant[1] names a document"),
        ({"must_not": [r"^(\w+\s?)+$"]}, "must_not[1] can run away"),
    ],
)
def test_lint_names_the_question_and_the_check(lab, cli, fields, problem):
    write_rows(lab.folder / "passages.jsonl", [{"doc_id": "map", "text": "Aisles run from 1 to 200."}])
    lab.edit("paraphrases", 'documents = "passages.jsonl"\nparaphrases')
    assert cli("check", lab.folder).code == 0
    lab.questions("heldout", 102, question(101, **fields))
    ran = cli("check", lab.folder)
    assert ran.code == 2
    assert f"heldout.jsonl, line 2: Q101: {problem}" in ran.out


@pytest.mark.parametrize(
    ("pattern", "runs_away"),
    [
        ("(a+)+$", True),
        ("cost (x|xx)*y", True),
        (r"(\d+,?)+ euros", True),
        (r"\d+(,\d+)*", False),
        (r"(\w+ )+days", False),
    ],
)
def test_only_exponential_patterns_are_called_runaways(pattern, runs_away):
    assert can_run_away(pattern) == runs_away


def test_lint_names_a_criterion_that_can_have_no_data(lab, cli):
    lab.edit('"correct"', '"abstained_when_it_should"')
    ran = cli("check", lab.folder)
    assert ran.code == 2
    assert "criterion Q1 can have no data" in ran.out


@pytest.mark.parametrize(
    ("twin", "strength"),
    [
        ({"question": RETURNS.upper().replace("?", " !")}, "copy"),
        ({"id": "H"}, "same id"),
        ({"group": "ticket-9"}, "same group"),
        ({"question": f"Hello, {RETURNS.replace('customer', 'custmer')} Thanks!"}, "near copy"),
    ],
)
def test_an_overlap_stops_the_look(lab, cli, twin, strength):
    lab.questions("heldout", 102, question(101, id="H", question=RETURNS, group="ticket-9"))
    lab.seal()
    lab.questions("dev", 2, question(1, **twin))
    checked = cli("check", lab.folder)
    assert checked.code == 4
    assert f"of dev ({strength})" in checked.out
    with pytest.raises(Refused, match="overlaps"):
        lab.look()
    assert lab.calls() == {}


@pytest.mark.parametrize(
    ("one", "two"),
    [
        ({"tenant": "north"}, {"tenant": "south"}),
        ({"as_of": "2026-01-01"}, {"as_of": "2026-06-01"}),
        ({"question": f"{RETURNS} It cost 15."}, {"question": f"{RETURNS} It cost 1.5."}),
    ],
)
def test_another_tenant_date_or_number_makes_another_question(lab, cli, one, two):
    lab.questions("dev", question(1, **{"question": RETURNS} | one))
    lab.questions("heldout", question(101, **{"question": RETURNS} | two))
    assert cli("check", lab.folder).code == 0


def test_a_person_can_record_that_near_copies_are_distinct_but_not_copies(lab, cli):
    lab.questions("heldout", question(101, question=RETURNS))
    lab.questions("dev", question(1, question=RETURNS))
    assert cli("distinct", lab.folder, "Q101", "Q1", "--why", "trust me").code == 2
    lab.questions("dev", question(1, question=RETURNS.replace("customer", "custmer")))
    assert cli("seal", lab.folder, "heldout").code == 4
    assert cli("distinct", lab.folder, "Q101", "Q1", "--why", "another product").code == 0
    assert cli("seal", lab.folder, "heldout").code == 0
    lab.questions("dev", question(1, question=RETURNS.replace("damaged", "damagd")))
    assert cli("check", lab.folder).code == 4


def test_a_paraphrase_does_not_block_and_is_left_out_of_the_adjusted_score(lab, cli):
    lab.edit("paraphrases = false", "")
    lab.questions("dev", question(1, question="How can I reset my password?"))
    twin = question(101, question="How do I reset the password that I have?", keys=["aisle"])
    lab.questions("heldout", twin, 102, 103)
    lab.behave(wrong=[102])
    checked = cli("check", lab.folder)
    assert checked.code == 0
    assert "does not block: Q101 and Q1 of dev (paraphrase)" in checked.out
    lab.seal()
    figures = lab.look().measures
    assert [(figures[name].count, figures[name].of) for name in ("correct", "correct_adjusted")] == [(2, 3), (1, 2)]
