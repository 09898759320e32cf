"""Figures placed on a scale, for the HTML report and for Dagster's chart."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from eval_pipeline.model.rules import Criterion
from eval_pipeline.model.scorecard import Figure, Scorecard
from eval_pipeline.report import wording
from eval_pipeline.report.inert import printable
from eval_pipeline.scoring.comparison import main_measure
from eval_pipeline.scoring.measures import unit_of

if TYPE_CHECKING:
    from jinja2 import Environment


class Gauge(NamedTuple):
    """Places on a scale from 0 to 100. What a figure lacks is None."""

    value: float | None
    interval: tuple[float, float] | None
    mark: float | None
    passing: tuple[float, float] | None


def gauge(measure: str, figure: Figure, criterion: Criterion | None = None) -> Gauge:
    mark = next(iter(criterion.marks.values())) if criterion else None
    top = 1.0 if unit_of(measure) in ("share", "mean") else 1.25 * max(figure.value or 0, mark or 0) or 1.0

    def place(value: float) -> float:
        return round(100 * value / top, 1)

    passing = None
    if criterion and mark is not None:
        passing = (0.0, place(mark)) if criterion.at_least is None else (place(mark), 100.0)
    return Gauge(
        None if figure.value is None else place(figure.value),
        figure.interval and (place(figure.interval[0]), place(figure.interval[1])),
        None if mark is None else place(mark),
        passing,
    )


@cache
def templates() -> "Environment":
    """Every value that a template prints is escaped, and has its control characters spelled out."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader("eval_pipeline.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )


def svg(card: Scorecard) -> str:
    """Each criterion against its pass mark or, with no criteria, the main figure."""
    rows = [
        (
            f"{name} {judged.measure}{wording.slice_text(judged)}",
            f"{wording.figure_text(judged.measure, judged.figure)}; {judged.mark}: {wording.plain(judged.verdict)}",
            str(judged.verdict),
            gauge(judged.measure, judged.figure, judged.criterion),
        )
        for name, judged in card.criteria.items()
    ]
    if not rows:
        name = main_measure(card)
        rows = [(name, wording.figure_text(name, card.measures[name]), "measured", gauge(name, card.measures[name]))]
    return templates().get_template("chart.svg").render(rows=rows)
