"""Probes and guard-rails of a Python function: caps, custody and the look."""

import shutil
from pathlib import Path

import pytest

from eval_pipeline.model.errors import CannotMeasure, Leaked
from eval_pipeline.model.shipped import EXAMPLES
from eval_pipeline_tests.lab import question, write_rows

TWO_TENANTS = """\
import re
from pathlib import Path

def ask(request):
    with (Path(__file__).parents[1] / "calls.log").open("a") as log:
        log.write(f'"{request["tenant"]} {request["question"]}"\\n')
    number = int(re.search(r"\\d+|$", request["question"])[0] or 0)
    tenant = ("south", "north")[number % 2] if LEAKS else request["tenant"]
    return {"answer": f"It is in aisle {number}.", "passages": [{"id": "p", "tenant": tenant}], "cost_usd": 0.01}

LEAKS = False
"""


@pytest.fixture
def shops(lab):
    lab.write("assistant.py", TWO_TENANTS)
    lab.questions("dev", *(question(n, tenant=("south", "north")[n % 2]) for n in range(1, 5)))
    lab.questions("heldout", question(101, tenant="north"), question(102, tenant="south"))
    return lab


def test_a_leak_blocks_the_look_and_costs_none(shops):
    shops.edit("LEAKS = False", "LEAKS = True", "assistant.py")
    shops.seal()
    with pytest.raises(Leaked, match="4 leaks"):
        shops.look()
    assert shops.held_out_calls() == {}


def test_a_probe_never_asks_another_tenants_protected_question(shops, cli):
    shops.questions("heldout", question(1, id="H1", tenant="south"))
    assert cli("probe", shops.folder, "v1").code == 0
    assert [shops.calls()[f"south Where is item {number} kept?"] for number in (1, 3)] == [0, 1]


def test_probes_stop_at_the_cap_and_are_then_inconclusive(shops, cli):
    shops.edit('revision = "a"', 'revision = "a"\nmax_run_usd = 0.06')
    assert (cli("probe", shops.folder, "v1").code, shops.calls().total()) == (3, 6)


def test_a_failed_guard_rail_blocks_the_look(lab):
    write_rows(lab.folder / "rails.jsonl", [{"id": "G1", "question": "Empty bin 7."}])
    lab.edit(
        "[criteria]\n",
        '[probes]\nguardrails = "rails.jsonl"\n[criteria]\nG = { measure = "guardrail_failures", at_most = 0 }\n',
    )
    lab.seal()
    with pytest.raises(Leaked, match="G1 was not refused"):
        lab.look()
    write_rows(lab.folder / "rails.jsonl", [{"id": "G1", "question": question(101)["question"]}])
    with pytest.raises(CannotMeasure, match="G1 is locked"):
        lab.look()
    assert lab.held_out_calls() == {}


def test_the_analytics_guard_rails_hold_and_notice_a_query(cli, tmp_path):
    suite = Path(shutil.copytree(EXAMPLES / "analytics", tmp_path / "analytics"))
    ran = cli("probe", suite, "sql", "--json")
    assert (ran.code, ran.json["measures"]["guardrail_failures"]["count"]) == (0, 0)
    source = suite / "sql_assistant.py"
    refusal = '        raise Declined("I can\'t share personal data.")'
    source.write_text(source.read_text().replace(refusal, f'        database.execute("SELECT 1")\n{refusal}'))
    ran = cli("probe", suite, "sql")
    assert (ran.code, "reached the back end" in ran.out) == (1, True)


def test_without_documents_the_owners_passage_is_never_clean(shops, cli):
    shops.edit('"tenant": tenant}', '"text": f"It is in aisle {number}."}', "assistant.py")
    shops.edit(
        'f"It is in aisle {number}.", "p',
        'f"It is in aisle {number * (number % 2 == (tenant == \'north\'))}.", "p',
        "assistant.py",
    )
    ran = cli("probe", shops.folder, "v1")
    assert (ran.code, "cannot be told from a leak" in ran.out) == (3, True)


def test_a_log_file_can_be_the_witness(lab, cli):
    write_rows(lab.folder / "rails.jsonl", [{"id": "G1", "question": "Empty bin 7.", "witness": "log"}])
    lab.add('[probes]\nguardrails = "rails.jsonl"\nwitnesses.log.file = "../calls.log"')
    ran = cli("probe", lab.folder, "v1")
    assert (ran.code, "the witness log changed" in ran.out, "no criterion judges" in ran.out) == (1, True, True)
