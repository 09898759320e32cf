"""One bank, dealt out to sets."""

import json
import random
from collections import Counter

import pandas as pd
import pytest

from eval_pipeline.cli.main import main
from eval_pipeline.custody.similar import near_copies
from eval_pipeline.model.errors import BadInput, Refused
from eval_pipeline.steps.split import split_bank
from eval_pipeline.suite.config import load_suite
from eval_pipeline.suite.sets import read_set


def row(number, **fields):
    return {"id": f"Q{number}", "question": f"Is the secret part {number} in stock?", "label": "parts"} | fields


def write(path, rows):
    path.write_text("".join(json.dumps(fields) + "\n" for fields in rows))
    return path


def new_suite(folder, ending="jsonl", **more):
    folder.mkdir(exist_ok=True)
    roles = {"dev": "tuning", "heldout": "held-out", **more}
    sets = "".join(f'[sets.{name}]\nrole = "{role}"\nfile = "{name}.{ending}"\n' for name, role in roles.items())
    (folder / "suite.toml").write_text(f'name = "s"\n{sets}[versions.v]\nkind = "python"\ncall = "v:ask"\n')
    return load_suite(folder)


def split(suite, rows, **options):
    return split_bank(write(suite.folder / "bank.jsonl", rows), suite, **options)


def homes(suite):
    return {question.id: name for name in suite.sets for question in read_set(suite, name)}


def contents(suite):
    return {path.name: path.read_bytes() for path in suite.folder.iterdir() if path.stem != "bank"}


@pytest.fixture
def suite(tmp_path):
    return new_suite(tmp_path)


def test_each_tenant_and_kind_is_split_60_to_40(suite):
    rows = [row(n, tenant=f"t{n % 2}", kind=f"k{n % 3}") for n in range(60)]
    split(suite, rows)
    assert list(Counter((q.tenant, q.kind) for q in read_set(suite, "heldout")).values()) == [4] * 6


def test_strata_of_one_question_do_not_all_go_one_way(suite):
    split(suite, [row(n, kind=f"k{n}") for n in range(50)])
    assert Counter(homes(suite).values())["heldout"] == pytest.approx(20, abs=1)


def test_the_seed_decides_and_the_order_of_the_bank_does_not(tmp_path):
    rows, suites = [row(n) for n in range(40)], [new_suite(tmp_path / name) for name in "abc"]
    for suite, bank, seed in zip(suites, (rows, rows[::-1], rows), (1, 1, 2), strict=True):
        split(suite, bank, seed=seed)
    assert homes(suites[0]) == homes(suites[1]) != homes(suites[2])


def test_shares_can_be_set_for_any_number_of_sets(tmp_path, capfd):
    suite = new_suite(tmp_path, pick="validation")
    bank = write(tmp_path / "bank.jsonl", [row(n) for n in range(40)])
    assert main(["split", str(bank), str(tmp_path), "--shares", "dev=50,pick=20,heldout=30"]) == 0
    assert Counter(homes(suite).values()) == {"dev": 20, "pick": 8, "heldout": 12}
    assert "secret" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("shares", ["dev=60", "dev=60,held=40", "dev=x,heldout=1", "dev=0,heldout=0", "dev=nan", "60"])
def test_bad_shares_change_nothing(suite, shares):
    before, bank = contents(suite), write(suite.folder / "bank.jsonl", [row(n) for n in range(9)])
    assert main(["split", str(bank), str(suite.folder), "--shares", shares]) == 2
    assert contents(suite) == before


@pytest.mark.parametrize("seed", range(8))
def test_however_a_bank_grows_nothing_moves_or_leaks_or_is_lost_unreported(suite, seed):
    rng, rows, before = random.Random(seed), [], {}
    for _ in range(4):
        for number in range(len(rows), len(rows) + 25):
            text = rng.choice(["Is part {} in stock?", "Hi, is part {} in stokc?"]).format(rng.randrange(90))
            rows.append(row(number, question=text, group=rng.choice([None, f"g{rng.randrange(25)}"])))
        result = split(suite, rng.sample(rows, len(rows)), seed=rng.randrange(99))
        dev, heldout, now = read_set(suite, "dev"), read_set(suite, "heldout"), homes(suite)
        assert before.items() <= now.items()
        assert sorted([*now, *result.bridging]) == sorted(fields["id"] for fields in rows)
        assert not near_copies([q.text for q in dev], [q.text for q in heldout])
        assert {q.group for q in dev} & {q.group for q in heldout} <= {None}
        before = now


def test_a_row_that_would_bridge_two_sets_is_left_out_and_named(suite):
    write(suite.folder / "dev.jsonl", [row(1, group="ticket")])
    write(suite.folder / "heldout.jsonl", [row(2)])
    result = split(suite, [row(2, id="bridge", group="ticket"), row(3)])
    assert (result.bridging, result.overlapping, sorted(homes(suite))) == (["bridge"], [], ["Q1", "Q2", "Q3"])


def test_overlap_that_was_already_there_is_named_and_not_moved(suite):
    write(suite.folder / "dev.jsonl", [row(1)])
    write(suite.folder / "heldout.jsonl", [row(1, id="copy")])
    assert split(suite, [row(1)]).overlapping == ["Q1", "copy"]
    assert homes(suite) == {"Q1": "dev", "copy": "heldout"}


def test_a_question_edited_in_the_bank_stays_as_it_was_and_still_ties_its_new_group(suite):
    write(suite.folder / "dev.jsonl", [row(1)])
    write(suite.folder / "heldout.jsonl", [row(2)])
    result = split(suite, [row(2, group="ticket"), row(3, group="ticket")])
    assert result.changed == ["Q2"]
    assert [(q.id, q.group) for q in read_set(suite, "heldout")] == [("Q2", None), ("Q3", "ticket")]


def test_rows_without_ids_are_not_added_twice_when_their_copies_arrive(suite):
    rows = [row(n, id=None) for n in range(10)]
    split(suite, rows)
    result = split(suite, [*rows, rows[0], rows[1] | {"question": rows[1]["question"].upper()}])
    assert (result.repeated, len(homes(suite))) == (1, 11)


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "tsv"])
def test_every_field_survives_a_split_and_a_top_up(tmp_path, ending):
    suite = new_suite(tmp_path, ending)
    fields = {"keys": [r"\b5,\d", 'a "b"'], "relevant": [{"doc_id": "d"}], "as_of": "2026-03-04", "note": "007\né"}
    split(suite, [row(n, **fields) for n in range(5)])
    split(suite, [row(n, **fields, source="mail") for n in range(5, 10)])
    questions = read_set(suite, "dev") + read_set(suite, "heldout")
    assert [(list(q.keys), q.relevant[0].doc_id, q.extra["note"]) for q in questions] == [
        (fields["keys"], "d", "007\né")
    ] * 10
    assert sum(q.extra.get("source") == "mail" for q in questions) == 5


def test_a_workbook_with_its_own_column_names_can_be_the_bank(suite):
    bank = suite.folder / "bank.xlsx"
    pd.DataFrame(
        {"Ticket": [n // 2 for n in range(10)], "Body": [f"Part {n}?" for n in range(10)], "Label": "x"}
    ).to_excel(bank, index=False)
    command = ["split", str(bank), str(suite.folder), "--column", "question=Body", "--column"]
    assert main([*command, "gruop=Ticket"]) == 2
    assert main([*command, "group=Ticket"]) == 0
    assert list(Counter(q.group for q in read_set(suite, "heldout")).values()) == [2, 2]


def test_a_sealed_set_is_left_alone_unless_asked(suite):
    rows = [row(n) for n in range(30)]
    split(suite, rows[:10])
    (suite.folder / "heldout.lock").touch()
    sealed = contents(suite)["heldout.jsonl"]
    copy = row(0, id="copy", question=f"Hello, {read_set(suite, 'heldout')[0].text}")
    assert split(suite, [*rows[:20], copy]).tied_to_sealed == ["copy"]
    with pytest.raises(Refused):
        split(suite, rows, shares={"dev": 1, "heldout": 1})
    assert contents(suite)["heldout.jsonl"] == sealed
    split(suite, [*rows, copy], grow_sealed=True)
    assert homes(suite)["copy"] == "heldout"


def test_the_questions_of_a_sealed_set_held_elsewhere_are_not_dealt_to_tuning(suite):
    (suite.folder / "heldout.lock").touch()
    with pytest.raises(Refused):
        split(suite, [row(n) for n in range(10)])
    assert not (suite.folder / "dev.jsonl").exists()


def test_a_bank_that_is_one_cluster_or_a_set_itself_is_refused(suite):
    with pytest.raises(BadInput, match="would be empty"):
        split(suite, [row(n, group="one") for n in range(10)])
    with pytest.raises(BadInput, match="both the bank and"):
        split_bank(write(suite.folder / "dev.jsonl", [row(n) for n in range(10)]), suite)


def test_if_one_file_cannot_be_written_none_is(suite):
    suite.file.write_text(suite.file.read_text().replace("heldout.jsonl", "heldout.xlsx"))
    write(suite.folder / "dev.jsonl", [row(0)])
    before = contents(suite)
    with pytest.raises(BadInput, match="split writes"):
        split(load_suite(suite.folder), [row(n) for n in range(10)])
    assert contents(suite) == before
