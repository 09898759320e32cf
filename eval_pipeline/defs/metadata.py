"""Results as Dagster metadata and check results. Numbers plot across versions and nights."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import dagster as dg

from eval_pipeline.defs.graph import Graph
from eval_pipeline.model.comparison import Comparison
from eval_pipeline.model.grade import Grade, Ranking
from eval_pipeline.model.rules import MeasureName
from eval_pipeline.model.scorecard import Figure, Scorecard
from eval_pipeline.model.suite import slug
from eval_pipeline.report import chart, comparison, wording
from eval_pipeline.report.inert import one_line
from eval_pipeline.scoring.measures import MEASURES
from eval_pipeline.scoring.statistics import mean

MOST_ROWS = 200
NO_DROP = "no_drop"
ANSWER_MEASURES: tuple[MeasureName, ...] = ("correct", "correct_answerable", "abstained_when_it_should", "errors")


def table(rows: Sequence[Sequence[str]]) -> dg.TableMetadataValue:
    header = [one_line(name) or "name" for name in rows[0]]
    records = [dg.TableRecord(dict(zip(header, map(one_line, row), strict=True))) for row in rows[1 : MOST_ROWS + 1]]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in header]))


def numbers(figures: Mapping[Any, Figure]) -> dict[str, Any]:
    return {name: float(figure.value) for name, figure in figures.items() if figure.value is not None}


def responses(graph: Graph, set_name: str, stored: int, missing: int) -> dict[str, Any]:
    summary = f"{stored} responses" + f", {missing} missing" * bool(missing)
    return {"responses": stored, "missing": missing, **graph.done(graph.key(set_name, "responses"), summary)}


def retrieval(graph: Graph, set_name: str, rankings: Iterable[Ranking]) -> dict[str, Any]:
    rows = list(rankings)
    means = {name: float(mean([getattr(row, name) for row in rows])) for name in Ranking.__struct_fields__ if rows}
    hits = f"a relevant passage for {sum(row.hit for row in rows):.0f} of {len(rows)} ranked"
    return {**means, **graph.done(graph.key(set_name, "retrieval_run"), hits if rows else "nothing to rank")}


def answers(graph: Graph, set_name: str, grades: Sequence[Grade]) -> dict[str, Any]:
    figures = {name: MEASURES[name].figure(grades) for name in ANSWER_MEASURES}
    summary = f"correct: {wording.figure_text('correct', figures['correct'])}"
    return {**numbers(figures), **graph.done(graph.key(set_name, "answer_scores"), summary)}


def _check_name(criterion: str) -> str:
    name = criterion.replace("-", "_").replace(".", "_")
    return f"criterion_{name}" if slug(name) in ("verdict", NO_DROP) else name


def scorecard_checks(graph: Graph, set_name: str) -> list[dg.AssetCheckSpec]:
    key = graph.scorecard(set_name)
    specs = [
        graph.check(key, _check_name(name), f"`{rule.measure}` {words} {mark:g}")
        for name, rule in graph.suite.criteria.items()
        for words, mark in rule.marks.items()
    ]
    return [*specs, graph.check(key, "verdict", "Every criterion is met, and nothing leaked.")]


def drop_check(graph: Graph, set_name: str) -> dg.AssetCheckSpec:
    about = "No worse than this version's last run, beyond what chance explains."
    return graph.check(graph.scorecard(set_name), NO_DROP, about)


def drop_result(compared: Comparison | None) -> dg.AssetCheckResult:
    if compared is None:
        return check_result(NO_DROP, True, "This version has no earlier run of these questions to compare with.")
    more = {
        "details": table([["details"], *([line] for line in comparison.lines(compared))]),
        "difference": float(compared.difference),
        "p_value": float(compared.p_value),
    }
    text = comparison.headline(compared) + " The questions or the grading have changed." * (not compared.same_test)
    return check_result(NO_DROP, compared.conclusion != "worse", text, more, certain=compared.same_test)


def _chart(card: Scorecard) -> dg.MetadataValue[str]:
    """The only Markdown here. It is one image, inside which no text can link or fetch."""
    return dg.MetadataValue.md(f"![chart](data:image/svg+xml;base64,{b64encode(chart.svg(card).encode()).decode()})")


def scorecard_result(
    graph: Graph, set_name: str, card: Scorecard, *checks: dg.AssetCheckResult
) -> dg.MaterializeResult[Any]:
    custody = wording.custody_lines(card.custody) if card.custody else []
    metadata = {
        **graph.done(graph.scorecard(set_name), wording.verdict_text(card) + " (stored result)" * card.replayed),
        "verdict": dg.MetadataValue.text(card.verdict),
        "ran_with": dg.MetadataValue.text(one_line(wording.ran_with(card))),
        "fingerprint": dg.MetadataValue.text(card.fingerprint),
        **({"criteria": table(wording.criteria_rows(card))} if card.criteria else {}),
        "chart": _chart(card),
        **({"failures": table(wording.failure_rows(card))} if card.failures else {}),
        "custody": table([["custody"], *([line] for line in [*custody, *card.notes])]),
        **numbers(card.measures),
    }
    return dg.MaterializeResult(metadata=metadata, check_results=[*_criteria_results(graph, card), *checks])


def unjudged(graph: Graph, set_name: str) -> list[dg.AssetCheckResult]:
    text = f"This version has had no look at {set_name}."
    return [check_result(spec.name, False, text, certain=False) for spec in scorecard_checks(graph, set_name)]


def _criteria_results(graph: Graph, card: Scorecard) -> Iterator[dg.AssetCheckResult]:
    for name in graph.suite.criteria:
        judged = card.criteria.get(name)
        if judged is None:
            yield check_result(_check_name(name), False, "This result was not judged by this criterion.", certain=False)
            continue
        text = f"{wording.plain(judged.verdict)}: {wording.figure_text(judged.measure, judged.figure)}; {judged.mark}"
        figures = numbers({"value": judged.figure})
        yield check_result(
            _check_name(name), judged.verdict == "met", text, figures, certain=judged.verdict == "not_met"
        )
    passed = card.verdict in ("met", "measured")
    yield check_result("verdict", passed, wording.verdict_text(card), certain=card.verdict == "not_met")


def check_result(
    name: str, passed: bool, text: str, more: Mapping[str, Any] | None = None, *, certain: bool = True
) -> dg.AssetCheckResult:
    """What could not be judged fails too, as a warning."""
    return dg.AssetCheckResult(
        check_name=name,
        passed=passed,
        severity=dg.AssetCheckSeverity.ERROR if certain or passed else dg.AssetCheckSeverity.WARN,
        metadata={"result": dg.MetadataValue.text(one_line(text)), **(more or {})},
    )
