"""suite.toml, members and documents."""

from datetime import date

import pytest

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.shipped import EXAMPLES
from eval_pipeline.model.suite import Member
from eval_pipeline.suite.config import load_suite, set_path
from eval_pipeline.suite.documents import read_documents
from eval_pipeline.suite.questions import questions_digest
from eval_pipeline.suite.sections import MAX_PASSAGE_CHARS
from eval_pipeline.suite.sets import read_set, read_suite_documents, read_version_recording


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def suite_in(folder, top="", in_set="", file="dev.csv"):
    sections = (
        f'[sets.dev]\nrole = "tuning"\nfile = "{file}"\n{in_set}\n[versions.v]\nkind = "recorded"\nanswers = "a.csv"'
    )
    return load_suite(fill(folder, {"suite.toml": f'name = "test"\n{top}\n{sections}\n'}))


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("tolerence = 1", 'line 2: tolerence: unknown setting. Did you mean "tolerance"'),
        ("tolerance = -1", "line 2: tolerance"),
        ("relative_tolerance = 5", "relative_tolerance"),
        ('date_order = "dayfirst"', 'Did you mean "day-first"'),
        ('phrases = { no_anwser = ["x"] }', 'Did you mean "no_answer"'),
        ('phrases = { refusal = [" "] }', "phrases.refusal"),
        ('recordings = { columns = { anwser = "x" } }', 'Did you mean "answer"'),
        ("citation_pattern = 'x'", "needs one group"),
        ('criteria.A = { measure = "correct", at_least = 80 }', "Write 80% as 0.8"),
        ('criteria.A = { measure = "correct" }', "exactly one"),
        ("name = 3", "not valid TOML"),
    ],
)
def test_a_faulty_setting_is_named(tmp_path, top, message):
    with pytest.raises(BadInput, match=message):
        suite_in(tmp_path, top)


def test_reading_settings_reach_every_file_and_change_the_digest(tmp_path):
    files = {
        "dev.csv": "id;Frage;keys;as_of\n1;Wann?;a;03/04/2026\n",
        "a.csv": "id;Antwort;latency_ms\n1;Bald.;1.400\n",
        "docs/a.md": "---\neffective_from: 03/04/2026\n---\nText.",
    }
    fill(tmp_path, files)
    rest = 'decimal = ","\ndocuments = "docs"\nrecordings.columns.answer = "Antwort"'
    day, month = (
        suite_in(tmp_path, f'date_order = "{order}-first"\n{rest}', 'columns = { question = "Frage" }')
        for order in ("day", "month")
    )
    assert [(q.text, q.as_of) for q in read_set(day, "dev")] == [("Wann?", date(2026, 4, 3))]
    assert questions_digest(read_set(day, "dev")) != questions_digest(read_set(month, "dev"))
    assert [(r.answer, r.latency_ms) for r in read_version_recording(day, "v").values()] == [("Bald.", 1400)]
    assert read_suite_documents(month)[0].effective_from == date(2026, 3, 4)


def test_a_recording_is_not_the_reference_of_its_own_set(tmp_path):
    with pytest.raises(BadInput, match="nothing says what a right answer holds"):
        read_set(suite_in(fill(tmp_path, {"a.csv": "question,answer\nWhen?,Soon.\n"}), file="a.csv"), "dev")


def test_a_path_reads_the_environment_when_it_is_used(tmp_path, monkeypatch):
    suite = suite_in(tmp_path, file="${SET_FILE}")
    with pytest.raises(BadInput, match="is not set"):
        set_path(suite, "dev")
    monkeypatch.setenv("SET_FILE", "b.csv")
    assert set_path(suite, "dev") == suite.folder / "b.csv"


def test_members_come_from_a_table(tmp_path):
    fill(
        tmp_path,
        {"m.csv": "Staff list\nName;Tenant;Role\nana;north;Read Only\n", "n.csv": "name,tennant,role\na,b,staff"},
    )
    assert suite_in(tmp_path, 'members = "m.csv"').members == {"ana": Member("north", "read-only")}
    with pytest.raises(BadInput, match='Did you mean "tenant"'):
        suite_in(tmp_path, 'members = "n.csv"')


def test_documents_are_split_by_section_with_their_metadata(tmp_path):
    files = {
        "north/fees.md": "---\nversion: 1.10\naccess: Staff\n---\n# Fees\n## Hire\n"
        "| Item | Fee |\n|---|---|\n| Tent | 5 |\n",
        "north/hours.html": "<h2>Hours</h2><script>x</script><p>Nine to five.</p>",
        "north/inventory.tsv": "File\tDoc ID\tEffective To\nhours.html\t007\t31.12.2026\n",
        "all.txt": "For everyone.",
    }
    passages = read_documents(fill(tmp_path, files))
    assert [(p.tenant, p.doc_id, p.version, p.access, p.section, p.text, p.effective_to) for p in passages] == [
        (None, "all", None, "public", None, "For everyone.", None),
        ("north", "fees", "1.10", "staff", "Hire", "Item: Tent; Fee: 5", None),
        ("north", "007", None, "public", "Hours", "Nine to five.", date(2026, 12, 31)),
    ]


def test_a_long_chinese_paragraph_is_split_at_sentences(tmp_path):
    passages = read_documents(fill(tmp_path, {"a.txt": "退货期限是三十天。" * 300}))
    assert all(len(p.text) <= MAX_PASSAGE_CHARS and p.text.endswith("。") for p in passages)
    assert sum(p.text.count("。") for p in passages) == 300


def test_a_pdf_is_split_by_page():
    passages = read_documents(EXAMPLES / "shops" / "documents")
    assert {p.section for p in passages if p.doc_id == "drysuit-care"} >= {"Page 1"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.md": "---\nacess: staff\n---\nText."}, 'Did you mean "access"'),
        ({"a.md": "---\naccess: staff\naccess: public\n---\nText."}, '"access" is used twice'),
        ({"a.md": "---\naccess: staff\nText."}, "never closed"),
        ({"a.md": "---\naccess: staff\n---\nText.", "inventory.csv": "file,access\na.md,public"}, "differs"),
        ({"a.md": "Text.", "inventory.csv": "file,access\nb.md,staff"}, 'no file "b.md"'),
        ({"a.md": "Text.", "inventory.csv": "file,access\n"}, "lists no file"),
        ({"a.pdf": "Text."}, "cannot be read as a PDF"),
        ({"a.md": ""}, "no text"),
    ],
)
def test_a_slip_cannot_make_a_document_public(tmp_path, files, message):
    with pytest.raises(BadInput, match=message):
        read_documents(fill(tmp_path, files))
