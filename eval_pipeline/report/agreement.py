"""A grader's agreement with people, in words."""

from eval_pipeline.model.errors import some
from eval_pipeline.report.tables import aligned
from eval_pipeline.report.wording import figure_text, interval_text
from eval_pipeline.scoring.agreement import Agreement


def rows(found: Agreement) -> list[list[str]]:
    shares = {
        "agreement": found.agreement,
        "false passes, of what people failed": found.false_passes,
        "false fails, of what people passed": found.false_fails,
    }
    kappa = "no data" if found.kappa.value is None else f"{found.kappa.value:.3f}"
    return [
        ["", "result", "95% interval"],
        *([name, figure_text("correct", figure), interval_text(figure)] for name, figure in shares.items()),
        ["Cohen's kappa", kappa, " to ".join(f"{end:.3f}" for end in found.kappa.interval or ())],
    ]


def render(found: Agreement, ungraded: list[str]) -> str:
    lists = {
        "False passes": found.false_pass_ids,
        "False fails": found.false_fail_ids,
        "Not graded, and left out": ungraded,
    }
    named = [[f"{what}: {some(ids, 20)}."] for what, ids in lists.items() if ids]
    return "\n".join([*aligned(rows(found), ""), "", *aligned(named, "")]).strip("\n")
