"""Files as people keep them: each gives what the clean file gives, or a message that names the cause."""

import csv
import gzip
import io
import json
from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.rules import Rules
from eval_pipeline.model.shipped import EXAMPLES
from eval_pipeline.model.suite import Reading
from eval_pipeline.steps.score import score_files
from eval_pipeline.suite import files, json_files
from eval_pipeline.suite.questions import read_questions
from eval_pipeline.suite.rows import Row, read_rows
from eval_pipeline_tests.lab import write_rows

CLEAN = "id,question,answers\n007,Which region?,NA\n008,Any fee?,None\n"


def write(folder: Path, name: str, content: str | bytes) -> Path:
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def workbook(path: Path, *rows: list, edit=lambda book: None) -> Path:
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    edit(book)
    book.save(path)
    return path


def as_a_spreadsheet(frame: pd.DataFrame, path: Path) -> None:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";")
    writer.writerows([["Our questions"], ["Exported", "2026-07-01"], [], [name.title() for name in frame.columns]])
    for record in frame.astype(object).where(frame.notna(), "").to_dict("records"):
        record["as_of"] = date.fromisoformat(record["as_of"]).strftime("%d.%m.%Y")
        cells = [
            cell if isinstance(cell, str) else json.dumps(cell).replace("true", "TRUE") for cell in record.values()
        ]
        writer.writerows([cells, [""] * len(cells)])
    path.write_text(text.getvalue(), encoding="utf-8-sig", newline="")


RESAVINGS = {
    "pandas.csv": lambda frame, path: frame.to_csv(path),
    "pandas.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "pandas.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "pandas.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "records.json": lambda frame, path: frame.to_json(path, orient="records", indent=2, double_precision=12),
    "columns.json": lambda frame, path: frame.to_json(path, double_precision=12),
    "spreadsheet.csv": as_a_spreadsheet,
}


@pytest.mark.parametrize("name", RESAVINGS)
def test_a_resaved_example_gives_the_same_scorecard(tmp_path, name):
    source = EXAMPLES / "shops" / "dev.jsonl"
    rows = list(map(json.loads, source.read_bytes().splitlines()))
    RESAVINGS[name](pd.DataFrame(rows), tmp_path / name)
    others = ["I couldn't find that in the documents.", "It takes 3 days."]
    replies = [
        {
            "id": row["id"],
            "answer": [row.get("reference_answer", ""), *others][place % 3],
            "passages": row.get("relevant"),
        }
        for place, row in enumerate(rows)
    ]
    write_rows(tmp_path / "replies.jsonl", replies)
    clean, resaved = (score_files(f, tmp_path / "replies.jsonl", Rules(), Reading()) for f in (source, tmp_path / name))
    assert replace(resaved, set=clean.set) == clean and 0 < clean.measures["correct"].value < 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.CSV", "sep=|\n" + CLEAN.replace(",", "|")),
        ("a.csv", CLEAN.replace(",", ", ")),
        ("a.csv", CLEAN.replace("\n", ",,\n")),
        ("a.csv", "Name,Support questions\n\n" + CLEAN),
        ("a.csv", CLEAN + "id,question,answers\n"),
        ("a.csv", f"```csv\n{CLEAN}```\n"),
        ("a.txt", CLEAN.replace(",", "\t")),
        (
            "a.json",
            '{"007": {"question": "Which region?", "answers": "NA"},'
            ' "008": {"question": "Any fee?", "answers": "None"}}',
        ),
        ("a.json", json.dumps({"name": "set", "items": list(csv.DictReader(io.StringIO(CLEAN)))})),
    ],
)
def test_ids_and_answers_stay_text(tmp_path, name, content):
    questions = read_questions(write(tmp_path, name, content))
    assert [(q.id, q.text, q.answers) for q in questions] == [
        ("007", "Which region?", ("NA",)),
        ("008", "Any fee?", ("None",)),
    ]


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    st.lists(st.text(" ,;|\t\n\"'aé退[]", max_size=12).map(lambda text: f"a{text}z"), min_size=1, max_size=4), st.data()
)
def test_any_cell_survives_any_separator(tmp_path_factory, texts, data):
    out = io.StringIO()
    csv.writer(out, delimiter=data.draw(st.sampled_from(",;\t|"))).writerows([("id", "question"), *enumerate(texts)])
    path = write(tmp_path_factory.getbasetemp(), "cells.csv", out.getvalue())
    assert [row.text("question") for row in read_rows(path)] == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "question,must_not,Must Not\nSECRET,a,b\n", 'line 1: "must_not" is used twice'),
        ("a.jsonl", '\n{"question": "SECRET", "must_not": "a", "must_not": "b"}', 'line 2: "must_not" is used twice'),
        ("a.jsonl", '{"question": "SECRET", "mustNot": "a", "must-not": "b"}', '"must_not" is used twice'),
        ("a.csv", "SECRET,SECRET\nx,y\n", "a name is used twice"),
        ("a.csv", "question,keys\nSECRET, or not,a\n", "line 2: this row has more cells"),
        ("a.csv", 'question,keys\n"SECRET,a\nb,c\n', "line 2: a quoted cell does not end"),
        ("a.csv", "question,keys\nSECRETé,a\n".encode("cp1252"), "line 2: this is not UTF-8"),
        ("a.csv", "question,keys\nSECRET,a\n".encode("utf-16-le"), "not UTF-8"),
        ("a.csv", "question,tenant,keys\nSECRET,north,a\nSECRET 2,North,a\n", 'line 3: the tenant "North"'),
        ("a.jsonl", '{"question": "SECRET"\n{"question": "b"}', "line 1: not valid JSON"),
        ("a.jsonl", '"SECRET"', "not a JSON object"),
        ("a.jsonl", '{"question": "SECRET \\ud83d"}', "half of a character"),
        ("a.json", '[{"question": "SECRET", "keys": "a"},', "never closed"),
        ("a.json", "[" * 50_000 + "]" * 50_000, "nested too deeply"),
        ("a.json", '{"data": [{"paragraphs": []}]}', "eval-pipeline import"),
        ("a.jsonl.gz", gzip.compress(b'{"question": "SECRET"}')[:-9], "not a whole gzip file"),
        ("a.xlsx", "SECRET", "cannot be read as a workbook"),
        ("a.docx", "SECRET", "this kind of file is not read"),
        ("a.csv", "", "there are no questions"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_faulty_file_is_refused_without_its_text(tmp_path, name, content, message):
    with pytest.raises(BadInput, match=message) as refusal:
        read_questions(write(tmp_path, name, content))
    assert "secret" not in str(refusal.value).lower()


def test_limits_are_enforced(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2**20)
    monkeypatch.setattr(json_files, "MAX_RECORD_CHARS", 1000)
    with pytest.raises(BadInput, match="more than 1 MB"):
        read_rows(write(tmp_path, "a.csv.gz", gzip.compress(b"a" * 2**21)))
    with pytest.raises(BadInput, match="line 1: this record is over the limit"):
        read_rows(write(tmp_path, "a.jsonl", json.dumps({"question": "a" * 1000})))
    [row] = read_rows(write(tmp_path, "a.csv", "id,answer\n1," + "a" * 500_000))
    assert len(row.text("answer")) == 500_000


@pytest.mark.parametrize(
    "text",
    ["2026-03-25", "2026/3/25", "20260325", "25.03.26", "25/03/2026", "3/25/2026 0:00", "2026-03-25T23:00:00Z",
     "25 March 2026", "Wed, Mar 25th, 2026", "25-Mar-26", "2026年3月25日"],
)  # fmt: skip
def test_spellings_of_a_date(text):
    assert Row({"as_of": text}).day("as_of") == date(2026, 3, 25)


def test_an_ambiguous_date_needs_a_setting_or_a_telling_neighbour(tmp_path):
    alone = write(tmp_path, "a.csv", "question,keys,as_of\nA?,a,03/04/2026\n")
    with pytest.raises(BadInput, match=r"line 2.*03/04/2026.*date_order"):
        read_questions(alone)
    assert read_questions(alone, reading=Reading("month-first"))[0].as_of == date(2026, 3, 4)
    told = write(tmp_path, "b.csv", alone.read_text() + "B?,b,25/04/2026\n")
    assert read_questions(told)[0].as_of == date(2026, 4, 3)
    with pytest.raises(BadInput, match=r"line 4.*day-first"):
        read_questions(write(tmp_path, "c.csv", told.read_text() + "C?,c,04/26/2026\n"))


@pytest.mark.parametrize(
    ("text", "number"),
    [("0,125", 0.125), ("1.234", 1.234), ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234", 1234), ("1E-05", 1e-5),
     ("$0.25", 0.25), ("N/A", None)],
)  # fmt: skip
def test_spellings_of_a_number(text, number):
    assert Row({"cost_usd": text}).amount("cost_usd") == number


@pytest.mark.parametrize("content", ['id,latency_ms\n1,"1,400"\n', "id;latency_ms\n1;1.400\n"])
def test_an_ambiguous_number_needs_a_setting(tmp_path, content):
    path = write(tmp_path, "a.csv", content)
    with pytest.raises(BadInput, match="Set decimal"):
        next(read_rows(path)).amount("latency_ms")
    assert {next(read_rows(path, reading=Reading(decimal=m))).amount("latency_ms") for m in ".,"} == {1.4, 1400}


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    def edit(book):
        book.active["A2"].number_format, book.active["C2"].number_format = "000", "0%"
        book.active.merge_cells("D2:D3")
        book.create_sheet("Notes", 0)["A1"] = "Read me"

    rows = [7, "Rate?", 0.15, "never", date(2026, 4, 3)], [8, "Count?", 12]
    path = workbook(tmp_path / "a.xlsx", ["id", "question", "answers", "must_not", "as_of"], *rows, edit=edit)
    assert [(q.id, q.answers, q.must_not, q.as_of) for q in read_questions(path)] == [
        ("007", ("15%",), ("never",), date(2026, 4, 3)),
        ("8", ("12",), ("never",), None),
    ]


@pytest.mark.parametrize(("cell", "message"), [("=A1", "no stored result"), ("#NAME?", "formula error")])
def test_a_cell_with_no_value_cannot_drop_a_check(tmp_path, cell, message):
    with pytest.raises(BadInput, match=f"line 2.*{message}"):
        read_rows(workbook(tmp_path / "a.xlsx", ["question", "keys", "must_not"], ["A?", "a", cell]))


def test_two_sheets_need_a_setting(tmp_path):
    path = workbook(tmp_path / "a.xlsx", ["question", "keys"], ["A?", "a"], edit=lambda b: b.copy_worksheet(b.active))
    with pytest.raises(BadInput, match="Sheet, Sheet Copy"):
        read_rows(path)
    assert len(read_questions(path, reading=Reading(sheet="Sheet Copy"))) == 1
