"""The overlap of two tables: `leakage_report` and `eval-pipeline leakage`."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from eval_pipeline import leakage_report
from eval_pipeline.cli.main import main
from eval_pipeline.model.errors import BadInput

BANKING = Path(__file__).parents[2] / "shared" / "data" / "banking77"
DEV = [f"TCK-000{number}" for number in (1, 2, 3, 4)]
HOLDOUT = [{"ticket_id": f"TCK-000{number}", "correct": number not in (6, 7)} for number in (5, 2, 6, 3, 7, 8)]
REFUND, HOURS, TENT = "How long does a refund take?", "When do you open on Sunday?", "Is this tent waterproof?"


@pytest.fixture
def files(tmp_path):
    def write(dev, holdout):
        paths = [str(tmp_path / "dev.csv"), str(tmp_path / "holdout.csv")]
        for path, rows in zip(paths, (dev, holdout), strict=True):
            pd.DataFrame(rows).to_csv(path, index=False)
        return paths

    return write


def test_six_tickets_score_67_raw_and_50_adjusted(files, capfd):
    assert main(["leakage", *files({"ticket_id": DEV}, HOLDOUT)]) == 1
    assert capfd.readouterr().out.startswith("shared: TCK-0002, TCK-0003\nraw: 67% (4 of 6)\nadjusted: 50% (2 of 4)\n")


def test_ids_dicts_frames_and_paths_give_the_same_report(files):
    frame = pd.DataFrame(HOLDOUT)
    dev_path, holdout_path = files({"Ticket ID": DEV}, HOLDOUT)
    for dev in (DEV, set(DEV), pd.Series(DEV), np.array(DEV), dev_path):
        for holdout in (HOLDOUT, frame, frame.set_index("ticket_id"), Path(holdout_path)):
            assert leakage_report(dev, holdout) == (["TCK-0002", "TCK-0003"], 0.5)


def test_with_every_row_shared_the_adjusted_score_is_no_data(files, capfd):
    assert leakage_report(HOLDOUT, HOLDOUT)[1] is None
    main(["leakage", *files(HOLDOUT, HOLDOUT)])
    assert "adjusted: no data" in capfd.readouterr().out


def test_number_ids_stay_numbers_even_when_pandas_made_them_floats():
    holdout = pd.DataFrame({"id": [10, None, 9, 4], "correct": [1, 1, 1, None]})
    with pytest.warns(UserWarning, match="count as wrong|nothing to compare"):
        assert leakage_report([9, 10], holdout) == ([9, 10], 0.5)


def test_a_list_of_sentences_is_compared_as_text():
    assert leakage_report([REFUND], [{"text": TENT}, {"text": REFUND}])[0] == ["row 2"]


def test_the_id_column_that_both_have_is_compared_and_another_is_named():
    with pytest.warns(UserWarning, match="not compared: id"):
        assert leakage_report([{"ticket_id": "T1"}], [{"id": "m1", "ticket_id": "T1"}])[0] == ["T1"]


def test_texts_in_an_unusual_column_are_not_passed_over_in_silence():
    with pytest.warns(UserWarning, match="Texts were not compared"):
        leakage_report([{"id": "a", "words": REFUND}], [{"id": "b", "words": REFUND}])


def test_a_copy_under_another_id_is_shared_and_its_text_is_not_printed(files, capfd):
    dev = {"id": ["a", "b"], "text": [REFUND, HOURS]}
    holdout = {"id": ["x", "y", "z"], "text": [f"Hi! {HOURS}", TENT, REFUND.upper()]}
    assert main(["leakage", *files(dev, holdout), "--no-paraphrases", "--json"]) == 1
    out, err = capfd.readouterr()
    found = json.loads(out)
    assert (found["shared"], found["raw"], found["adjusted"]) == (["x", "z"], None, None)
    assert [(pair["dev"], pair["match"]) for pair in found["pairs"]] == [("b", "near copy"), ("a", "copy")]
    assert "refund" not in (out + err).lower()


def test_the_same_words_from_another_tenant_or_date_are_not_shared():
    dev = [{"question": REFUND, "tenant": "north", "as_of": "2026-01-01"}]
    holdout = [dev[0] | change for change in ({"tenant": "south"}, {"as_of": "2026-06-01"}, {"tenant": None})]
    assert leakage_report(dev, holdout)[0] == ["row 3"]


def test_row_numbers_are_not_shared_ids():
    dev, holdout = pd.DataFrame({"text": [REFUND, HOURS]}), pd.DataFrame({"text": [TENT, REFUND]})
    assert leakage_report(dev, holdout)[0] == ["row 2"]
    dev, holdout = dev.rename_axis("id"), holdout.rename_axis("id")
    with pytest.warns(UserWarning, match="only count the rows"):
        assert leakage_report(dev, holdout)[0] == [1]
    assert leakage_report(dev, holdout, id_column="id")[0] == [0, 1]


@pytest.mark.parametrize(
    ("dev", "holdout", "columns"),
    [
        ([], HOLDOUT, {}),
        (DEV, [{"text": REFUND}], {}),
        ([{"words": REFUND}], [{"words": REFUND}], {}),
        ([{"id": "", "text": " "}], [{"id": "a", "text": REFUND}], {}),
        (HOLDOUT, HOLDOUT, {"text_column": "body"}),
        (DEV, [{"order_id": "1", "customer_id": "2"}], {}),
        (DEV, [{"id": "a", "correct": "perhaps"}], {}),
    ],
)
def test_what_cannot_be_compared_is_bad_input_and_not_a_clean_result(dev, holdout, columns):
    with pytest.raises(BadInput):
        leakage_report(dev, holdout, **columns)


def test_a_paraphrase_is_suspected_and_does_not_fail_the_command(files, capfd):
    holdout = {"ref": ["x", "y"], "ask": ["How much time does it take to get a refund?", TENT], "correct": [1, 0]}
    paths = files({"ref": ["a", "b"], "ask": [REFUND, HOURS]}, holdout)
    assert main(["leakage", *paths, "--id", "ref", "--text", "ask", "--json"]) == 0
    found = json.loads(capfd.readouterr().out)
    assert (found["shared"], found["suspected"], found["adjusted"], found["adjusted_strict"]) == ([], ["x"], 0.5, 0)


def test_without_paraphrases_no_model_database_or_dagster_is_imported(files):
    code = (
        "import sys; from eval_pipeline.cli.main import main; main(sys.argv[1:]);"
        "print(sorted({'torch', 'psycopg', 'dagster'} & set(sys.modules)))"
    )
    paths = files({"text": [REFUND]}, {"text": [TENT]})
    command = [sys.executable, "-c", code, "leakage", *paths, "--no-paraphrases"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.endswith("\n[]\n")


@pytest.mark.skipif(not BANKING.is_dir(), reason="needs the banking77 data")
def test_all_29_banking77_test_rows_that_repeat_a_train_row_are_found():
    train, test = (pd.read_csv(BANKING / name) for name in ("train.csv", "test.csv"))
    seen, asked = (frame["text"].str.lower().str.replace("[^a-z0-9]", "", regex=True) for frame in (train, test))
    repeats = {f"row {place + 1}" for place in test.index[asked.isin(seen)]}
    assert len(repeats) == 29
    assert repeats <= set(leakage_report(BANKING / "train.csv", BANKING / "test.csv")[0])
