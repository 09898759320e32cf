"""Protected text stays out of sight until it is revealed, and revealing cannot raise a score."""

import json
import os
from pathlib import Path

import pytest

from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline_tests.lab import question, spawn

MARKER = "zebracrossing"
NOISY = """\
import logging, os, sys, warnings
from pathlib import Path

def ask(request):
    text = request["question"]
    if "zebra" in text:
        print(text); print(text, file=sys.stderr); os.write(2, text.encode())
        logging.error(text); warnings.warn(text)
        if "102" in text:
            raise ValueError(text)
    return {"answer": text, "passages": [{"id": text, "text": text}], "claims": [{"text": text, "citations": [text]}]}
"""


def test_the_marker_is_nowhere_until_it_is_revealed(lab, cli):
    rows = [question(n, question=f"Where is {MARKER} {n}?", keys=[f"{MARKER} aisle"], group=MARKER) for n in (101, 102)]
    lab.questions("heldout", *rows)
    lab.write("assistant.py", NOISY)
    look = ("run", lab.folder, "v1", "--set", "heldout")
    shown = [cli("check", lab.folder), cli("seal", lab.folder, "heldout")]
    with spawn(*look) as interrupted:
        shown.append(interrupted.communicate())
    assert interrupted.returncode == 3
    shown += [
        cli(*look, "--finish"),
        cli(*look, "--json"),
        cli("ledger", lab.folder, "--json"),
        cli("verify", lab.folder),
    ]
    for ending in ("md", "json", "html", "xml", "csv"):
        assert cli("report", *look[1:], "--out", lab.folder / "reports" / f"r.{ending}").code == 0
    with lab.workspace() as workspace:
        tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'eval_pipeline_dagster'"
        events = [
            workspace.db.execute(f"SELECT t::text FROM eval_pipeline_dagster.{table} t").fetchall()
            for (table,) in workspace.db.execute(tables).fetchall()
        ]
    home = Path(os.environ["EVAL_PIPELINE_HOME"])
    files = [*lab.folder.glob("re*/*"), lab.folder / "heldout.lock", *filter(lambda p: p.is_file(), home.rglob("*"))]
    assert "ASSET_MATERIALIZATION" in str(events)
    assert MARKER not in str([shown, events, [path.read_bytes() for path in files]])

    revealed = cli("reveal", lab.folder, "heldout", "Q101", "Q102", "--why", "to diagnose")

    assert f"Where is {MARKER} 101?" in revealed.out
    assert f"ValueError: Where is {MARKER} 102?" in revealed.out
    assert '"to diagnose"' in cli("ledger", lab.folder).out


@pytest.mark.parametrize(
    "row",
    [
        '{"id": "Q1", "question": "MARKER", "keys": ["MARKER("]}',
        '{"id": "Q1", "question": "MARKER", "keys": ["(?P=MARKER)"]}',
        '{"id": "Q1", "question": "MARKER", "keys": ["MARKER|"]}',
        '{"id": "Q1", "question": "MARKER", "keys": ["MARKER"], "reference_answer": "MARKE R"}',
        '{"id": "Q1", "question": "MARKER", "keys": ["MARKER"], "as_of": "MARKER"}',
        '{"id": "Q1", "question": "MARKER" "keys": ["MARKER"]}',
    ],
)
def test_a_fault_in_a_protected_file_is_named_without_its_text(lab, cli, row):
    lab.write("heldout.jsonl", row.replace("MARKER", MARKER).replace("Q1", "H1"))
    for ran in (cli("check", lab.folder), cli("seal", lab.folder, "heldout")):
        assert ran.code == 2
        assert "heldout.jsonl, line 1" in ran.out + ran.err
        assert MARKER not in ran.out + ran.err


@pytest.fixture
def failed(lab, cli):
    """v1 got Q101 and Q102 wrong. Later versions get everything right."""
    lab.add_version("v3")
    lab.seal()
    lab.behave(wrong=[101, 102])
    lab.look()
    lab.behave()
    return lab


def score(card):
    return card.measures["correct"].count, card.measures["correct"].of


def test_a_revealed_failure_still_counts_as_one(failed, cli):
    cli("reveal", failed.folder, "heldout", "Q101", "Q103", "--why", "to diagnose")
    card = failed.look("v2")
    assert score(card) == (3, 4)
    assert [failure.id for failure in card.failures] == ["Q101"]


def test_a_revealed_pass_can_still_fail(failed, cli):
    cli("reveal", failed.folder, "heldout", "Q103", "--why", "curious")
    failed.behave(wrong=[103])
    assert score(failed.look("v2")) == (3, 4)


def test_rewording_a_revealed_failure_does_not_make_it_unseen(failed, cli):
    cli("reveal", failed.folder, "heldout", "Q101", "--why", "to diagnose")
    failed.questions("heldout", question(101, question="Which shelf has the 101?"), 102, 103, 104)
    failed.seal(why="reworded")
    assert [score(failed.look(version)) for version in ("v2", "v3")] == [(3, 4), (3, 4)]


def test_dropped_failures_stand_until_unseen_questions_of_their_kind_replace_them(failed, cli):
    cli("reveal", failed.folder, "heldout", "Q101", "--why", "to diagnose")
    failed.questions("heldout", 103, 104, question(105, kind="easy"))
    failed.seal(why="dropped the failures")
    assert score(failed.look("v2")) == (3, 5)
    failed.questions("heldout", 103, 104, question(105, kind="easy"), 106, 107)
    failed.seal(why="replaced them")
    assert score(failed.look("v3")) == (5, 5)


def test_a_revealed_question_may_move_to_the_tuning_set(failed, cli):
    cli("reveal", failed.folder, "heldout", "Q101", "--why", "to tune on")
    failed.questions("heldout", 105, 102, 103, 104)
    failed.questions("dev", 1, 101)
    failed.seal(why="replaced Q101")
    assert cli("run", failed.folder, "v2", "--json").json["measures"]["correct"]["count"] == 2
    assert score(failed.look("v2")) == (4, 4)


def test_a_question_revealed_before_any_look_counts_as_an_error(lab, cli):
    lab.seal()
    assert "Where is item 101" in cli("reveal", lab.folder, "heldout", "Q101", "--why", "a peek").out
    card = lab.look()
    assert (score(card), card.measures["errors"].count) == ((3, 4), 1)


def test_nothing_is_revealed_or_recorded_during_a_look_or_without_the_responses(lab, cli, new_database):
    lab.seal()
    lab.behave(fails=[104])
    with pytest.raises(CannotMeasure):
        lab.look()
    reveal = ("reveal", lab.folder, "heldout", "Q101", "--why", "a peek")
    assert cli(*reveal).code == 4
    lab.look(finish=True)
    assert cli("reveal", lab.folder, "heldout", "Q999", "--why", "a slip").code == 2
    new_database()
    assert cli(*reveal).code == 3
    assert "reveal" not in json.dumps([entry["kind"] for entry in cli("ledger", lab.folder, "--json").json["entries"]])
