"""A report as CSV: one row for each question in each pass."""

import csv
import io

from msgspec.structs import astuple

from eval_pipeline.model.grade import Ranking
from eval_pipeline.report.content import Report
from eval_pipeline.report.inert import cell

_FIELDS = (
    "id",
    "pass_",
    "tenant",
    "kind",
    "language",
    "correct",
    "outcome",
    "category",
    "check",
    "citations_valid",
    "citations_supported",
    "leak",
    "carried",
    "latency_s",
    "cost_usd",
)


def render(report: Report) -> str:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    texts = ["question", "answer"] if report.exchanges else []
    writer.writerow([*(field.rstrip("_") for field in _FIELDS), *Ranking.__struct_fields__, *texts])
    for grade in report.card.grades:
        row = [getattr(grade, field) for field in _FIELDS]
        row += astuple(grade.ranking) if grade.ranking else [None] * len(Ranking.__struct_fields__)
        exchange = report.exchanges.get((grade.id, grade.pass_))
        row += [exchange.question.text, exchange.said] if exchange else [None] * len(texts)
        writer.writerow([cell(value) if isinstance(value, str) else value for value in row])
    return "\N{BYTE ORDER MARK}" + out.getvalue()  # without the mark, Excel does not read UTF-8
