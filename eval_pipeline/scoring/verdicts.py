"""Criteria and the verdict. Missing evidence never passes."""

from collections.abc import Mapping, Sequence

from eval_pipeline.model.grade import Grade
from eval_pipeline.model.isolation import Isolation
from eval_pipeline.model.rules import Criterion, MeasureName
from eval_pipeline.model.scorecard import CriterionVerdict, Figure, Judgement, Verdict
from eval_pipeline.scoring.measures import MEASURES, unit_of


def measure(name: MeasureName, grades: Sequence[Grade], isolation: Isolation) -> Figure:
    if name in MEASURES:
        return MEASURES[name].figure(grades)
    if name == "leaks":
        leaks = isolation.leaks + sum(grade.leak for grade in grades)
        if leaks or isolation.status == "clean":
            return Figure(leaks, leaks, max(isolation.probes, leaks))
    return Figure(None)


def judge(criterion: Criterion, passes: Sequence[Sequence[Grade]], isolation: Isolation, pooled: Figure) -> Judgement:
    """A criterion must hold in every pass."""
    results = [_judge_pass(criterion, grades, isolation) for grades in passes]
    order = ["not_met", "inconclusive", "met"]
    number, (verdict, reason) = min(enumerate(results, 1), key=lambda entry: order.index(entry[1][0]))
    if verdict != "met" and len(passes) > 1:
        reason = f"pass {number}: {reason or 'the mark is missed'}"
    [(words, mark)] = criterion.marks.items()
    forms = {"share": f"{100 * mark:.10g}%", "seconds": f"{mark:g} s", "usd": f"${mark:.10f}".rstrip("0").rstrip(".")}
    shown = forms.get(unit_of(criterion.measure), f"{mark:g}")
    return Judgement(criterion.measure, f"{words} {shown}", verdict, pooled, reason)


def _judge_pass(
    criterion: Criterion, grades: Sequence[Grade], isolation: Isolation
) -> tuple[CriterionVerdict, str | None]:
    figure = measure(criterion.measure, grades, isolation)
    if figure.value is None:
        return "inconclusive", "no data"
    if not criterion.holds(figure.value):
        return "not_met", None
    if figure.unknown:
        worst = MEASURES[criterion.measure].worst(grades, high_is_bad=criterion.at_least is None)
        if not criterion.holds(worst):
            return "inconclusive", f"{figure.unknown} errored or unreported, which could miss the mark"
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
