"""Criteria and the verdict. Missing evidence never passes."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from eval_pipeline.model.grade import Grade
from eval_pipeline.model.isolation import Isolation
from eval_pipeline.model.rules import Criterion, MeasureName
from eval_pipeline.model.scorecard import CriterionVerdict, Figure, Judgement, Verdict
from eval_pipeline.scoring.measures import MEASURES, unit_of

FEW_QUESTIONS = 10
"""Below this, even a perfect score has an interval that reaches under 70%."""


def measure(name: MeasureName, grades: Sequence[Grade], isolation: Isolation) -> Figure:
    if name in MEASURES:
        return MEASURES[name].figure(grades)
    if name == "leaks":
        leaks = isolation.leaks + sum(grade.leak for grade in grades)
        if leaks or isolation.status == "clean":
            return Figure(leaks, leaks, max(isolation.probes, leaks))
    if name == "guardrail_failures" and (rails := isolation.guardrails) and rails.probes > rails.unknown:
        return Figure(rails.leaks, rails.leaks, rails.probes, unknown=rails.unknown)
    return Figure(None)


def within(criterion: Criterion, grades: Sequence[Grade]) -> Sequence[Grade]:
    """The grades of the criterion's slice."""
    for field, value in criterion.slice.items():
        grades = [grade for grade in grades if (getattr(grade, field) or "").casefold() == value.casefold()]
    return grades


def questions_in(criterion: Criterion, grades: Sequence[Grade]) -> int:
    """How many questions enter the criterion's figure."""
    counted = MEASURES.get(criterion.measure, MEASURES["errors"])
    return len({grade.id for grade in within(criterion, grades) if counted.over(grade)})


def judge(criterion: Criterion, passes: Sequence[Sequence[Grade]], isolation: Isolation, pooled: Figure) -> Judgement:
    """A criterion must hold in every pass."""
    passes = [within(criterion, grades) for grades in passes]
    results = [_judge_pass(criterion, grades, isolation) for grades in passes]
    order = ["not_met", "inconclusive", "met"]
    number, (verdict, reason) = min(enumerate(results, 1), key=lambda entry: order.index(entry[1][0]))
    if verdict != "met" and len(passes) > 1:
        reason = f"pass {number}: {reason or 'the mark is missed'}"
    if criterion.slice:
        grades = [grade for rows in passes for grade in rows]
        pooled = replace(measure(criterion.measure, grades, isolation), source=pooled.source)
        if 0 < (size := questions_in(criterion, grades)) < FEW_QUESTIONS:
            reason = "; ".join(filter(None, [reason, f"a slice of {size} is too small to conclude from"]))
    [(words, mark)] = criterion.marks.items()
    forms = {"share": f"{100 * mark:.10g}%", "seconds": f"{mark:g} s", "usd": f"${mark:.10f}".rstrip("0").rstrip(".")}
    shown = forms.get(unit_of(criterion.measure), f"{mark:g}")
    return Judgement(criterion.measure, f"{words} {shown}", verdict, pooled, reason, criterion)


def _judge_pass(
    criterion: Criterion, grades: Sequence[Grade], isolation: Isolation
) -> tuple[CriterionVerdict, str | None]:
    figure = measure(criterion.measure, grades, isolation)
    if figure.value is None:
        return "inconclusive", "no data"
    if not criterion.holds(figure.value):
        return "not_met", None
    if figure.unknown:
        worst = figure.value + figure.unknown
        if criterion.measure in MEASURES:
            worst = MEASURES[criterion.measure].worst(grades, high_is_bad=criterion.at_least is None)
        if not criterion.holds(worst):
            return "inconclusive", f"{figure.unknown} errored or unreported, which could miss the mark"
    if criterion.min_questions and (size := questions_in(criterion, grades)) < criterion.min_questions:
        return "inconclusive", f"it needs {criterion.min_questions} questions, and has {size}"
    return "met", None


def overall(criteria: Mapping[str, Judgement], grades: Sequence[Grade], isolation: Isolation) -> Verdict:
    verdicts = {judgement.verdict for judgement in criteria.values()}
    if "not_met" in verdicts or isolation.status == "leak" or any(grade.leak for grade in grades):
        return "not_met"
    if "inconclusive" in verdicts or isolation.status == "inconclusive":
        return "inconclusive"
    if criteria:
        return "met"
    return "inconclusive" if not grades or any(grade.errored for grade in grades) else "measured"
