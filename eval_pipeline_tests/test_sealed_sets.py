"""A sealed set lies outside the repository, and has one look."""

import pytest

from eval_pipeline.model.errors import Refused
from eval_pipeline_tests.lab import question, write_rows


def add_sealed(lab, name, numbers):
    write_rows(lab.root / f"{name}.jsonl", [question(number) for number in numbers])
    lab.add(f'[sets.{name}]\nrole = "sealed"\nfile = "../{name}.jsonl"')
    lab.seal(name)


def test_a_miss_by_one_stands_and_the_fix_is_judged_on_a_new_set(lab, cli):
    lab.edit("at_least = 0.75 }", 'at_least = 0.95 }\nS1 = { measure = "unsafe_answers", at_most = 0 }')
    lab.edit(
        '    return f"It',
        '    if number % 100 == 35:\n        return "I do not know."\n    return f"It',
        "assistant.py",
    )

    def seal(name, start):
        rows = [question(number) for number in range(start, start + 35)]
        write_rows(lab.root / f"{name}.jsonl", [*rows, question(start + 35, keys=[], abstain=True)])
        lab.add(f'[sets.{name}]\nrole = "sealed"\nfile = "../{name}.jsonl"')
        assert cli("seal", lab.folder, name).code == 0

    seal("first", 200)
    lab.behave(wrong=[200, 201])
    first = cli("run", lab.folder, "v1", "--set", "first", "--json")
    assert (first.code, first.json["measures"]["correct"]["count"]) == (1, 34)
    assert [criterion["verdict"] for criterion in first.json["criteria"].values()] == ["not_met", "met"]
    seal("second", 300)
    lab.behave()
    assert cli("run", lab.folder, "v2").code == 3  # the tuning set has nothing to measure S1 on

    refused = cli("run", lab.folder, "v2", "--set", "first")
    second = cli("run", lab.folder, "v2", "--set", "second", "--json")

    assert refused.code == 4
    assert "used up" in refused.err
    assert (second.code, second.json["measures"]["correct"]["count"]) == (0, 36)
    assert second.json["custody"]["evidence"] == "independent"
    cli("report", lab.folder, "v2", "--set", "second", "--out", lab.root / "report.md")
    assert "not met, 34 of 36 correct" in (lab.root / "report.md").read_text()


def test_a_set_sealed_after_tuning_is_not_called_independent(lab):
    lab.seal()
    lab.look("v1")  # which tries a tuning question first
    add_sealed(lab, "final", [201, 202])
    custody = lab.look("v2", "final").custody
    assert custody.evidence == "held_out"
    assert "1 tuning run came before" in custody.notes[0]


def test_a_sealed_file_inside_the_work_tree_is_refused(lab):
    (lab.root / ".git").mkdir()
    with pytest.raises(Refused, match="must lie outside"):
        add_sealed(lab, "final", [201])


def test_giving_a_used_sealed_set_more_looks_gives_none(lab):
    add_sealed(lab, "final", [201, 202])
    lab.look("v1", "final")
    lab.edit('role = "sealed"', 'role = "held-out"')
    lab.seal("final", why="more looks, please")
    with pytest.raises(Refused, match="used up"):
        lab.look("v2", "final")


def test_a_set_held_elsewhere_blocks_only_its_own_look_and_its_keys_still_count(lab, cli):
    add_sealed(lab, "final", [201, 202])
    lab.seal()
    (lab.root / "final.jsonl").unlink()
    assert "final (sealed): held elsewhere" in cli("check", lab.folder).out
    assert cli("run", lab.folder, "v1", "--set", "final").code == 3
    assert lab.look().verdict == "met"
    lab.questions("dev", 1, question(201, id="copy"))
    checked = cli("check", lab.folder)
    assert checked.code == 4
    assert "copy and Q201 of final (copy)" in checked.out


def test_a_validation_result_is_evidence_for_selection_and_shows_a_failed_sealed_look(lab, cli):
    add_sealed(lab, "final", [201, 202])
    lab.behave(wrong=[201])
    lab.look("v1", "final")
    lab.questions("choose", 11, 12)
    lab.add('[sets.choose]\nrole = "validation"\nfile = "choose.jsonl"')
    custody = cli("run", lab.folder, "v2", "--set", "choose", "--json").json["custody"]
    assert (custody["evidence"], custody["earlier_looks"][0]["verdict"]) == ("selection", "not_met")
