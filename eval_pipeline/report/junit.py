"""A report as JUnit XML. The tests are the criteria, so that CI is red just when the verdict is."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from eval_pipeline.report import comparison, wording
from eval_pipeline.report.content import Report, shortened
from eval_pipeline.report.inert import one_line, printable
from eval_pipeline.report.limits import limits

_TAGS = {
    "not_met": "failure",
    "leak": "failure",
    "inconclusive": "error",
    "not_applicable": "skipped",
}


def render(report: Report) -> str:
    card = report.card
    cases: list[tuple[str, str, str]] = [
        (f"{name}: {measure} {mark}", judged.verdict, f"{result}: {verdict}")
        for judged, (name, measure, result, _, mark, verdict) in zip(
            card.criteria.values(), wording.criteria_rows(card)[1:], strict=True
        )
    ]
    cases.append(("isolation", card.isolation.status, wording.isolation_text(card.isolation)))
    cases.append(("verdict", card.verdict, wording.verdict_text(card)))
    tags = [_TAGS.get(status) for _, status, _ in cases]
    totals = {"failures": tags.count("failure"), "errors": tags.count("error"), "skipped": tags.count("skipped")}
    counts = {name: str(count) for name, count in {"tests": len(cases), **totals}.items()}
    title = one_line(f"{card.suite}.{card.set}.{card.version}")
    root = Element("testsuites", counts)
    suite = SubElement(root, "testsuite", counts, name=title)
    for (name, _, text), tag in zip(cases, tags, strict=True):
        case = SubElement(suite, "testcase", classname=title, name=one_line(name))
        if tag:
            SubElement(case, tag, message=one_line(text))
        else:
            SubElement(case, "system-out").text = one_line(text)
    SubElement(suite, "system-out").text = printable("\n".join(_lines(report)))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def _lines(report: Report) -> list[str]:
    card = report.card
    lines = [*card.notes, *(wording.custody_lines(card.custody) if card.custody else []), *limits(card)]
    if report.comparison:
        lines += [comparison.headline(report.comparison), *comparison.lines(report.comparison)]
    for failure, exchange in report.failures():
        lines.append(f"{failure.id}: {wording.CATEGORIES[failure.category]}")
        if exchange:
            lines += [f"  Question: {shortened(exchange.question.text)}", f"  Answer: {shortened(exchange.said)}"]
    # Jenkins and GitLab take "[[ATTACHMENT|path]]" in this output for a file to attach.
    return [line.replace("[[", "[\N{WORD JOINER}[") for line in lines]
