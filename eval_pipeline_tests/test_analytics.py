"""The analytics example, through a whole run."""

import runpy
import shutil
from typing import get_args

from eval_pipeline.model.question import Outcome
from eval_pipeline.model.shipped import EXAMPLES

EXAMPLE = EXAMPLES / "analytics"


def test_the_question_files_are_what_the_calculation_gives():
    expected = runpy.run_path(str(EXAMPLE / "expected.py"))
    assert expected["lines"]("D", expected["DEV"]) == (EXAMPLE / "dev.jsonl").read_text()
    assert expected["lines"]("H", expected["HELD_OUT"]) == (EXAMPLE / "heldout.jsonl").read_text()


def test_the_assistant_passes_its_tuning_set_and_fails_the_held_out_one(cli, tmp_path):
    suite = shutil.copytree(EXAMPLE, tmp_path / "analytics")
    tuning = cli("run", suite, "sql", "--json")
    assert (tuning.code, tuning.json["measures"]["correct"]["count"]) == (0, 22)
    assert {grade["outcome"] for grade in tuning.json["questions"]} == set(get_args(Outcome))
    assert cli("seal", suite, "heldout").code == 0
    look = cli("run", suite, "sql", "--set", "heldout", "--json")
    assert (look.code, look.json["measures"]["correct"]["count"]) == (1, 10)
    assert cli("score", suite / "heldout.jsonl").code == 4


def test_a_query_that_counts_cancelled_orders_is_caught(cli, tmp_path):
    suite = shutil.copytree(EXAMPLE, tmp_path / "analytics")
    source = suite / "sql_assistant.py"
    source.write_text(source.read_text().replace('"status = ?"', '"status <= ?"'))
    run = cli("run", suite, "sql", "--json")
    assert (run.code, {failure["check"] for failure in run.json["failures"]}) == (1, {"values[1]"})
