import csv
import io
import re
import shutil
import time
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from eval_pipeline.report import chart, html, junit, markdown, spreadsheet, terminal
from eval_pipeline.report.files import FORMATS
from eval_pipeline.report.inert import cell
from eval_pipeline_tests.cards import report_of
from eval_pipeline_tests.lab import question

ODD = "=1+1 </script><script>window.ran=1</script> <img src=x> ![](http://example.invalid/a) ]]> [red] \x1b[2J\x00\x9b"
SPELLED = ODD.replace("\x1b", r"\x1b").replace("\x00", r"\x00").replace("\x9b", r"\x9b")
CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
CRITERIA = {"Q1": {"measure": "correct", "at_least": 0.5}}


@pytest.fixture
def odd():
    asked = {"id": ODD, "question": ODD, "keys": ["aisle"], "kind": ODD, "tenant": ODD}
    passages = [{"id": "p", "doc_id": ODD, "text": ODD}]
    criteria = {"Q1": {"measure": "correct", "at_least": 0.5, "tenant": ODD}}
    return report_of([asked], [{"id": ODD, "answer": ODD, "passages": passages}], criteria=criteria)


@pytest.fixture
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def written(tmp_path, report):
    (tmp_path / "report.html").write_text(html.render(report), encoding="utf-8")
    return (tmp_path / "report.html").as_uri()


def test_no_format_holds_a_control_character(odd):
    texts = [*(render(odd) for render in FORMATS.values()), terminal.render(odd.card), chart.svg(odd.card)]
    assert [CONTROLS.findall(text) for text in texts] == [[]] * 7
    assert not [node for node in ElementTree.fromstring(texts[-1]).iter() if "script" in node.tag]


def test_markdown_shows_text_as_text(odd):
    tokens = MarkdownIt().enable("table").parse(markdown.render(odd))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert f"Answer: {SPELLED}" in [child.content.replace("\N{WORD JOINER}", "") for child in inline]


def test_junit_parses_and_fails_with_the_verdict(odd):
    root = ElementTree.fromstring(junit.render(odd))
    assert f"Answer: {SPELLED}" in root.find("testsuite/system-out").text
    assert (root.get("failures"), len(root.findall(".//failure"))) == ("2", 2)
    rows = [{"id": "Q1", "answer": "aisle 1"}, {"id": "Q2", "answer": "roof"}]
    met = ElementTree.fromstring(junit.render(report_of([question(1), question(2)], rows, criteria=CRITERIA)))
    assert (met.get("failures"), met.get("errors")) == ("0", "0")
    unsure = report_of([question(1)], rows[:1], criteria={"C": {"measure": "cost_total_usd", "under": 1}})
    assert ElementTree.fromstring(junit.render(unsure)).get("errors") == "2"


def test_csv_holds_no_formula(odd):
    [row] = csv.DictReader(io.StringIO(spreadsheet.render(odd).removeprefix("\ufeff")))
    assert (row["answer"], row["id"], row["correct"]) == (f"'{SPELLED}", f"'{SPELLED}", "False")


@given(st.text(' \t\n\r;"=+-@a1'))
def test_no_part_of_a_cell_starts_a_formula(text):
    assert not [part for part in re.split("[;\t\n]", cell(text)) if part.lstrip(' "').startswith(tuple("=+-@"))]


def test_html_is_inert_offline_and_fits_a_phone(odd, browser, tmp_path):
    page, requests, problems = browser.new_page(viewport={"width": 360, "height": 700}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: problems.append(message.text))
    page.goto(url := written(tmp_path, odd))
    page.click("summary")
    page.get_by_text("Passage 1").wait_for()
    assert page.locator("dd").first.text_content() == SPELLED
    assert page.locator("dd").last.text_content() == SPELLED * 2
    assert (requests, problems, page.locator("img, a").count()) == ([url], [], 0)
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360]


def test_later_failures_are_inert_too_and_show_without_scripts(browser, tmp_path):
    answer = f"</noscript>{ODD}"
    url = written(
        tmp_path, report_of(list(map(question, range(12))), [{"id": f"Q{n}", "answer": answer} for n in range(12)])
    )
    page, plain = browser.new_page(), browser.new_page(java_script_enabled=False)
    page.goto(url)
    page.click("#more")
    plain.goto(url)
    for shown in (page, plain):
        assert (shown.locator("summary:visible").count(), shown.locator("img").count()) == (12, 0)
        assert shown.locator("dd").nth(-2).text_content() == f"</noscript>{SPELLED}"


def test_ten_thousand_failures_open_and_filter(browser, tmp_path, record_property):
    def response(n):
        passages = [{"id": f"p{k}", "text": f"Passage {n + k}. " + "Some words. " * 40} for k in range(5)]
        return {
            "id": f"Q{n}",
            "answer": "It is on the roof. " * 10 if n % 100 else "I don't know.",
            "passages": passages,
        }

    url = written(tmp_path, report_of(list(map(question, range(10_000))), list(map(response, range(10_000)))))
    page, start = browser.new_page(), time.perf_counter()
    page.goto(url)
    assert page.inner_text("#shown") == "Showing 10 of 10000."
    record_property("seconds_to_open", time.perf_counter() - start)
    page.select_option("#category", "needless_abstention")
    page.click("#more")
    assert page.inner_text("#shown") == "Showing 40 of 100."
    page.fill("#search", "ITEM 9900 ")
    page.evaluate("document.querySelector('details:not([hidden]) summary').click()")
    page.wait_for_function("() => document.querySelector('details[open]').textContent.includes('Passage 9904.')")
    assert page.inner_text("#shown") == "Showing 1 of 1."


def test_text_is_reported_for_open_questions_only(lab, cli, tmp_path):
    lab.behave(wrong=[2, 102])
    lab.seal()
    lab.look()
    lab.questions("dev", 1, 2, 3, 103)
    lab.add_version("baseline")
    for version in ("baseline", "v1"):
        cli("run", lab.folder, version)
    for ending in FORMATS:
        texts = {}
        for name in ("dev", "heldout"):
            out = tmp_path / f"{name}{ending}"
            assert cli("report", lab.folder, "v1", "--set", name, "--out", out).code == 0
            texts[name] = out.read_text(encoding="utf-8")
        assert "Q102" in texts["heldout"] and not re.search("Where is|aisle", texts["heldout"])
        assert "Q103" in texts["dev"] and "item 103" not in texts["dev"]
        assert ("Where is item 2 kept?" in texts["dev"]) == (ending != ".json")
    page = (tmp_path / "dev.html").read_text(encoding="utf-8")
    assert "No evidence that v1@a differs from baseline" in page and "(this report)" in page
    assert r"keys[1]: the answer must match aisle 2\b" in page
