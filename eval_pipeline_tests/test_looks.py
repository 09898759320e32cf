"""One look for each version, whatever is renamed, edited or deleted."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from eval_pipeline.model.errors import BadInput, CannotMeasure, Refused
from eval_pipeline.steps import tuning
from eval_pipeline.steps.subject import Subject
from eval_pipeline_tests.lab import Lab, question, write_rows

ONCE = {101: 1, 102: 1, 103: 1, 104: 1}


def rename_version(lab, new_database):
    lab.edit("[versions.v1]", "[versions.fresh]")
    return {"version": "fresh"}


def rename_set(lab, new_database):
    lab.edit("[sets.heldout]", "[sets.final]")
    (lab.folder / "heldout.lock").unlink()
    lab.seal("final")
    return {"name": "final"}


def rename_suite(lab, new_database):
    lab.edit('name = "lab"', 'name = "other"')


def rename_ids_and_reword(lab, new_database):
    rows = [question(n, id=f"N{n}", question=f"WHERE is  item {n} kept!") for n in (101, 102, 103, 104)]
    lab.questions("heldout", *rows)
    lab.seal(why="tidied")


def edit_a_question(lab, new_database):
    lab.questions("heldout", 101, 102, 103, question(104, question="Which shelf has the 104 on it?"))
    lab.seal(why="clearer")


def delete_receipts_and_lock(lab, new_database):
    shutil.rmtree(lab.folder / "receipts")
    shutil.rmtree(lab.folder / "reports")
    (lab.folder / "heldout.lock").unlink()
    lab.seal()


def delete_database(lab, new_database):
    new_database()


def clone_on_another_machine(lab, new_database):
    git(lab.folder, "init", "-q")
    commit(lab.folder)
    git(lab.root, "clone", "-q", "-c", "core.autocrlf=true", "suite", "clone")
    lab.folder = lab.root / "clone"
    assert b"\r\n" in (lab.folder / "heldout.jsonl").read_bytes()
    new_database()


def git(folder, *arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder):
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "step")
    return git(folder, "rev-parse", "HEAD")


@pytest.mark.parametrize(
    "slip",
    [
        rename_version,
        rename_set,
        rename_suite,
        rename_ids_and_reword,
        edit_a_question,
        delete_receipts_and_lock,
        delete_database,
        clone_on_another_machine,
    ],
)
def test_no_slip_gives_a_second_look_or_resets_the_count(lab, new_database, slip):
    lab.seal()
    lab.behave(wrong=[101, 102])
    first = lab.look()
    calls = lab.calls()
    lab.behave()
    renamed = slip(lab, new_database) or {}

    again = lab.look(**renamed)

    assert lab.calls() == calls
    assert (again.replayed, again.verdict, again.custody) == (True, "not_met", first.custody)
    assert lab.look(**renamed | {"version": "v2"}).custody.look == 2


def test_a_set_turned_into_a_tuning_set_is_still_locked(lab, cli):
    lab.seal()
    lab.edit('role = "held-out"', 'role = "tuning"')
    assert cli("run", lab.folder, "v1", "--set", "heldout").code == 4
    assert lab.held_out_calls() == {}


def test_a_locked_question_in_the_tuning_set_is_withheld_and_the_rest_run(lab, cli):
    lab.seal()
    lab.questions("dev", 1, 2, question(101, id="copy"))
    card = cli("run", lab.folder, "v1", "--json").json
    assert lab.held_out_calls() == {}
    assert (card["measures"]["correct"]["count"], card["measures"]["correct"]["of"]) == (2, 3)
    assert "copy" in card["notes"][0]


def test_a_question_that_was_asked_unprotected_cannot_be_sealed(lab, new_database):
    with lab.workspace() as workspace:
        tuning.collect_responses(Subject(workspace, "v1"), "dev")
    lab.questions("dev", 1, 2)
    lab.questions("heldout", 3, 101)
    new_database()
    with pytest.raises(Refused, match="already asked unprotected: Q3"):
        lab.seal()


def test_a_changed_version_cannot_look_again_under_its_label(lab):
    lab.seal()
    lab.look()
    lab.edit("It is in", "It sits in", "assistant.py")
    with pytest.raises(Refused, match=r"changed since: file assistant\.py"):
        lab.look()
    assert lab.held_out_calls() == ONCE


def test_a_renamed_recording_is_the_same_version_after_the_set_shrinks(lab):
    write_rows(lab.folder / "a.jsonl", [{"id": f"Q{n}", "answer": f"aisle {min(n, 102)}"} for n in range(101, 105)])
    lab.add('[versions.old]\nkind = "recorded"\nanswers = "a.jsonl"')
    lab.seal()
    assert lab.look("old").verdict == "not_met"
    lab.questions("heldout", 101, 102)
    lab.seal(why="dropped two")
    lab.edit("[versions.old]", "[versions.new]")
    assert (lab.look("new").replayed, lab.look("new").verdict) == (True, "not_met")


def test_recordings_that_give_the_same_answers_to_other_questions_are_other_versions(lab):
    for name, aisles in (("right", [101, 102, 103, 104]), ("swapped", [102, 101, 104, 103])):
        rows = [{"id": f"Q{n}", "answer": f"aisle {aisle}"} for n, aisle in enumerate(aisles, 101)]
        write_rows(lab.folder / f"{name}.jsonl", rows)
        lab.add(f'[versions.{name}]\nkind = "recorded"\nanswers = "{name}.jsonl"')
    lab.seal()
    assert [lab.look(name).verdict for name in ("right", "swapped")] == ["met", "not_met"]


def test_a_pass_on_one_set_is_not_replayed_for_another_that_shares_a_question(lab):
    lab.seal()
    lab.look()
    lab.edit("[sets.heldout]", "[sets.next]")
    lab.questions("heldout", 104, 105, 106)
    lab.seal("next", why="new questions")
    with pytest.raises(Refused, match="not one for next"):
        lab.look(name="next")


def test_looks_run_out(lab):
    lab.edit('file = "heldout.jsonl"', 'file = "heldout.jsonl"\nmax_looks = 1')
    lab.seal()
    lab.look()
    with pytest.raises(Refused, match="used up"):
        lab.look("v2")
    assert lab.held_out_calls() == ONCE


def test_two_versions_racing_for_the_last_look_get_one(lab):
    lab.edit('file = "heldout.jsonl"', 'file = "heldout.jsonl"\nmax_looks = 1')
    for name in ("r1", "r2"):
        write_rows(lab.folder / f"{name}.jsonl", [{"id": f"Q{n}", "answer": name} for n in range(101, 105)])
        lab.add(f'[versions.{name}]\nkind = "recorded"\nanswers = "{name}.jsonl"')
    lab.seal()
    with ThreadPoolExecutor() as pool:
        errors = [future.exception() for future in [pool.submit(lab.look, name) for name in ("r1", "r2")]]
    assert sorted(type(error).__name__ for error in errors) == ["NoneType", "Refused"]


@pytest.mark.parametrize(
    ("old", "new", "name", "named"),
    [
        ("aisle 101", "aisle", "heldout.jsonl", "the file"),
        ("at_least = 0.75", "at_least = 0.5", "suite.toml", "criterion Q1"),
        ('name = "lab"', 'name = "lab"\ntop_k = 9', "suite.toml", "top_k"),
        ('file = "heldout.jsonl"', 'file = "heldout.jsonl"\npasses = 2', "suite.toml", "passes"),
        ('"max_looks": 5', '"max_looks": 50', "heldout.lock", "changed after it was written"),
    ],
)
def test_a_change_after_sealing_stops_the_look(lab, cli, old, new, name, named):
    lab.seal()
    lab.edit(old, new, name)
    ran = cli("run", lab.folder, "v1", "--set", "heldout")
    assert (ran.code, lab.calls()) == (4, {})
    assert named in ran.err


def test_sealing_again_needs_a_reason_which_later_scorecards_show(lab):
    lab.seal()
    before = lab.look()
    lab.edit("at_least = 0.75", "at_least = 0.5")
    (lab.folder / "heldout.lock").unlink()
    with pytest.raises(Refused, match="--why"):
        lab.seal()
    lab.seal(why="the bar was too high")
    assert lab.look().criteria == before.criteria
    assert 'changing criterion Q1: "the bar was too high"' in lab.look("v2").custody.notes[0]


def test_a_set_cannot_be_sealed_without_criteria(lab):
    lab.edit('Q1 = { measure = "correct", at_least = 0.75 }', "")
    with pytest.raises(BadInput, match="no criteria"):
        lab.seal()


def test_an_interrupted_look_shows_no_figure_and_resumes_with_what_is_pending(lab, cli):
    lab.seal()
    lab.behave(fails=[103])
    stopped = cli("run", lab.folder, "v1", "--set", "heldout", "--json")
    assert stopped.code == 3
    assert "measures" not in stopped.json
    lab.behave()
    card = lab.look()
    assert (card.replayed, card.custody.look, card.measures["correct"].count) == (False, 1, 4)
    assert lab.held_out_calls() == {101: 1, 102: 1, 103: 2, 104: 1}


def test_finish_turns_what_is_pending_into_errors_even_if_the_version_has_changed(lab, cli):
    lab.seal()
    lab.behave(fails=[103, 104])
    with pytest.raises(CannotMeasure):
        lab.look()
    lab.edit("It is in", "It sits in", "assistant.py")
    ran = cli("run", lab.folder, "v1", "--set", "heldout", "--finish", "--json")
    assert (ran.code, ran.json["measures"]["errors"]["count"], ran.json["measures"]["correct"]["of"]) == (1, 2, 4)
    assert lab.held_out_calls() == ONCE


def test_finish_claims_no_look(lab):
    lab.seal()
    with pytest.raises(BadInput, match="nothing to finish"):
        lab.look(finish=True)


def test_a_resumed_look_keeps_the_questions_and_criteria_that_it_began_with(lab):
    lab.seal()
    lab.behave(fails=[104], wrong=[101, 102])
    with pytest.raises(CannotMeasure):
        lab.look()
    lab.edit("at_least = 0.75", "at_least = 0.1")
    lab.questions("heldout", 103, 104)
    lab.seal(why="easier")
    lab.behave()
    card = lab.look()
    assert (card.verdict, card.measures["correct"].of) == ("not_met", 4)


def test_an_unfinished_look_counts_and_cannot_be_resumed_from_another_database(lab, new_database):
    lab.seal()
    lab.behave(fails=[104])
    with pytest.raises(CannotMeasure):
        lab.look()
    lab.behave()
    new_database()
    with pytest.raises(CannotMeasure, match="held elsewhere"):
        lab.look()
    assert lab.held_out_calls() == ONCE
    later = lab.look("v2").custody
    assert (later.look, later.earlier_looks[0].verdict) == (2, "unfinished")


def assistant_down(lab, monkeypatch):
    lab.behave(down=True)
    return "v1", 3, "does not respond"


def recording_incomplete(lab, monkeypatch):
    write_rows(lab.folder / "a.jsonl", [{"id": "Q101", "answer": "aisle 101"}])
    lab.add('[versions.old]\nkind = "recorded"\nanswers = "a.jsonl"')
    return "old", 3, "Q102, Q103, Q104 missing"


def probe_leaks(lab, monkeypatch):
    lab.questions("dev", question(1, tenant="north"), question(2, tenant="south"))
    lab.write("assistant.py", 'def ask(r):\n    return {"answer": "x", "passages": [{"id": 1, "tenant": "north"}]}')
    return "v1", 1, "leaks"


def criterion_without_questions(lab, monkeypatch):
    lab.edit("[criteria]", '[criteria]\nQ4 = { measure = "injection_obeyed", at_most = 0 }')
    return "v1", 3, "no question enters injection_obeyed"


def cost_not_reported(lab, monkeypatch):
    lab.edit("[criteria]", '[criteria]\nC1 = { measure = "cost_total_usd", under = 1 }')
    return "v1", 3, "reports no cost_usd"


def leaks_criterion_with_nothing_to_probe(lab, monkeypatch):
    lab.edit("[criteria]", '[criteria]\nA1 = { measure = "leaks", at_most = 0 }')
    return "v1", 3, "nothing measures leaks"


def throwaway_ledger_in_ci(lab, monkeypatch):
    monkeypatch.setenv("CI", "true")
    monkeypatch.setattr("eval_pipeline.steps.preflight.places", type("Embedded", (), {"team_url": lambda: None}))
    return "v1", 4, "EVAL_PIPELINE_DATABASE_URL"


@pytest.mark.parametrize(
    "trouble",
    [
        assistant_down,
        recording_incomplete,
        probe_leaks,
        criterion_without_questions,
        cost_not_reported,
        leaks_criterion_with_nothing_to_probe,
        throwaway_ledger_in_ci,
    ],
)
def test_trouble_that_can_be_seen_beforehand_costs_no_look(lab, cli, monkeypatch, trouble):
    version, code, cause = trouble(lab, monkeypatch)
    lab.seal()
    ran = cli("run", lab.folder, version, "--set", "heldout")
    assert (ran.code, lab.held_out_calls()) == (code, {})
    assert cause in ran.err
    assert "No look was spent" in ran.err
    assert "look" not in [entry.kind for entry in lab.record().entries]


def test_a_claim_whose_receipt_cannot_be_written_is_not_made(lab):
    lab.seal()
    lab.look("v2")
    shutil.rmtree(lab.folder / "receipts")
    lab.write("receipts", "a file where the folder should be")
    with pytest.raises(BadInput, match="cannot be written"):
        lab.look()
    assert [entry.version for entry in lab.record().entries if entry.kind == "look"] == ["v2@b"]


def test_each_declared_pass_is_asked_and_must_hold(lab):
    lab.edit('file = "heldout.jsonl"', 'file = "heldout.jsonl"\npasses = 2')
    lab.seal()
    card = lab.look()
    assert lab.held_out_calls() == dict.fromkeys(ONCE, 2)
    assert [figures["correct"].of for figures in card.passes] == [4, 4]


@pytest.mark.parametrize("table", ["ledger", "responses"])
@pytest.mark.parametrize("statement", ["DELETE FROM {}", "TRUNCATE {}", "UPDATE {} SET {} = NULL"])
def test_the_database_refuses_to_change_the_record(lab, table, statement):
    lab.seal()
    with lab.workspace() as workspace, pytest.raises(psycopg.errors.RaiseException, match="append-only"):
        workspace.db.execute(statement.format(table, "claim" if table == "ledger" else "response"))


def test_a_scorecard_says_who_sealed_and_ran_it_and_on_which_commit(lab, monkeypatch):
    git(lab.folder, "init", "-q")
    head = commit(lab.folder)
    lab.seal()
    same = lab.look().custody
    monkeypatch.setenv("EVAL_PIPELINE_USER", "runner")
    lab.write("notes.txt", "uncommitted")
    other = lab.look("v2").custody
    assert (same.commit, other.commit) == (head, f"{head}+changes")
    assert (other.sealed_by, other.run_by, other.evidence) == ("tester", "runner", "held_out")
    assert ["One person" in " ".join(custody.notes) for custody in (same, other)] == [True, False]


def test_receipts_of_two_branches_merge_and_both_looks_count(lab, new_database, cli):
    lab.add_version("v3")
    git(lab.folder, "init", "-q", "-b", "main")
    lab.seal()
    commit(lab.folder)
    for version in ("v1", "v2"):
        git(lab.folder, "checkout", "-qb", version, "main")
        new_database()
        lab.look(version)
        commit(lab.folder)
    git(lab.folder, "merge", "-q", "--no-edit", "v1")
    assert lab.look("v3").custody.look == 3
    assert cli("verify", lab.folder).code == 0


def test_verify_names_a_second_look_that_two_ledgers_allowed(lab, new_database, cli):
    lab.seal()
    twin = Lab(lab.root / "twin")
    shutil.copytree(lab.folder, twin.folder, dirs_exist_ok=True)
    lab.behave(wrong=[101, 102])
    lab.look()
    new_database()
    assert twin.look().verdict == "met"
    shutil.copytree(twin.folder / "receipts", lab.folder / "receipts", dirs_exist_ok=True)
    assert "second look" in cli("verify", lab.folder).out
    assert lab.look().verdict == "not_met"


def test_verify_finds_and_restores_changed_and_lost_receipts(lab, cli):
    lab.seal()
    lab.behave(wrong=[101, 102])
    lab.look()
    assert cli("verify", lab.folder).code == 0
    [result], [look] = (list(lab.folder.glob(f"receipts/*-{kind}-*")) for kind in ("result", "look"))
    result.write_text(result.read_text().replace("not_met", "met"))
    look.unlink()
    ran = cli("verify", lab.folder, "--json")
    assert ran.code == 4
    assert ran.json["faults"] == [
        f"receipts/{result.name} was changed after it was written.",
        f"receipts/{look.name} is missing. `verify --restore` writes it again.",
    ]
    assert cli("verify", lab.folder, "--restore").code == 0


def test_verify_finds_an_edited_report_and_a_removed_ledger_row(lab, cli):
    lab.seal()
    lab.behave(wrong=[101, 102])
    lab.look()
    [report] = lab.folder.glob("reports/*.json")
    report.write_text(json.dumps(json.loads(report.read_text()) | {"verdict": "met"}))
    assert "differs from the result in the ledger" in cli("verify", lab.folder).out
    with lab.workspace() as workspace:
        workspace.db.execute("ALTER TABLE ledger DISABLE TRIGGER append_only; DELETE FROM ledger WHERE position = 2")
    assert "chain breaks at row 3" in cli("verify", lab.folder).out


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_text("<<<<<<< HEAD")])
def test_a_new_ledger_grants_no_look_while_a_receipt_is_lost(lab, new_database, harm):
    lab.seal()
    lab.look()
    harm(*lab.folder.glob("receipts/*-look-*"))
    new_database()
    with pytest.raises(Refused, match="Restore"):
        lab.look()
    assert lab.held_out_calls() == ONCE
