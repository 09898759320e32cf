"""Grades summed up into a scorecard."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Literal, get_args

from msgspec.structs import replace

from eval_pipeline.model.grade import Category, Grade
from eval_pipeline.model.isolation import Isolation
from eval_pipeline.model.rules import MeasureName, Rules
from eval_pipeline.model.scorecard import Failure, Figure, Scorecard
from eval_pipeline.model.versions import Fingerprint
from eval_pipeline.scoring.measures import MEASURES, unit_of
from eval_pipeline.scoring.verdicts import judge, measure, overall

SLICED_BY = ("kind", "tenant", "language")
SLICED_MEASURES: tuple[MeasureName, ...] = ("correct", "retrieval_hit")


def build_scorecard(
    grades: list[Grade],
    rules: Rules,
    isolation: Isolation,
    *,
    suite: str,
    set_name: str,
    label: str,
    fingerprint: Fingerprint,
    questions_digest: str,
    timing: Literal["live", "recorded"],
) -> Scorecard:
    def figures(rows: Sequence[Grade]) -> dict[str, Figure]:
        found = {name: measure(name, rows, isolation) for name in get_args(MeasureName)}
        return {name: replace(f, source=timing) if unit_of(name) == "seconds" else f for name, f in found.items()}

    passes = [[grade for grade in grades if grade.pass_ == number] for number in range(1, rules.passes + 1)]
    pooled = figures(grades)
    criteria = {name: judge(rule, passes, isolation, pooled[rule.measure]) for name, rule in rules.criteria.items()}
    # An assistant that was never meant to cite has not failed by citing nothing.
    cites = (
        rules.measures_support
        or any(rule.measure == "citations_valid" for rule in rules.criteria.values())
        or any(grade.citations_valid for grade in grades)
    )
    return Scorecard(
        suite=suite,
        set=set_name,
        version=label,
        fingerprint=fingerprint.hash,
        ran_with=fingerprint.parts,
        verdict=overall(criteria, grades, isolation),
        measures=pooled,
        passes=[figures(rows) for rows in passes] if len(passes) > 1 else [pooled],
        criteria=criteria,
        slices={field: sliced for field in SLICED_BY if (sliced := _slices(grades, field))},
        isolation=isolation,
        failures=_failures(grades, cites),
        grading=rules.grading,
        questions_digest=questions_digest,
        grades=grades,
    )


def _slices(grades: Sequence[Grade], field: str) -> dict[str, dict[str, Figure]]:
    if not any(map(attrgetter(field), grades)):
        return {}
    groups: dict[str, list[Grade]] = defaultdict(list)
    for grade in grades:
        groups[getattr(grade, field) or "(none)"].append(grade)
    return {value: {name: MEASURES[name].figure(groups[value]) for name in SLICED_MEASURES} for value in sorted(groups)}


def _failures(grades: Sequence[Grade], cites: bool) -> list[Failure]:
    """One entry for each question that failed, under its worst category, the worst first."""
    order = get_args(Category)
    failed: dict[str, list[tuple[Category, Grade]]] = defaultdict(list)
    for grade in grades:
        if grade.category:
            failed[grade.id].append((grade.category, grade))
        elif cites and grade.citations_valid is False:
            failed[grade.id].append(("invalid_citation", grade))
        elif grade.citations_supported is False:
            failed[grade.id].append(("invalid_citation", replace(grade, check="citations_supported")))
    failures = []
    for entries in failed.values():
        category, worst = min(entries, key=lambda entry: order.index(entry[0]))
        numbers = tuple(grade.pass_ for _, grade in entries)
        failures.append(Failure(worst.id, worst.tenant, worst.kind, category, worst.check, numbers))
    return sorted(failures, key=lambda failure: order.index(failure.category))
