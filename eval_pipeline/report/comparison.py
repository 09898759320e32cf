"""A comparison in plain words."""

from eval_pipeline.model.comparison import Comparison
from eval_pipeline.model.errors import some
from eval_pipeline.model.scorecard import Figure
from eval_pipeline.report import wording
from eval_pipeline.scoring.comparison import FEWEST_CHANGES

MOST_IDS = 20


def points(share: float) -> str:
    return f"{100 * share:+.1f}" if share else "0"


def headline(comparison: Comparison) -> str:
    before, after = comparison.before.version, comparison.after.version
    before = "its earlier result" if before == after else before
    claim = {
        "better": f"{after} is better than {before}",
        "worse": f"{after} is worse than {before}",
        "no_evidence": f"No evidence that {after} differs from {before}",
    }[comparison.conclusion]
    p_value = "p < 0.000001" if comparison.p_value < 1e-6 else f"p = {comparison.p_value:.3g}"
    return f"{claim}: {len(comparison.fixed)} fixed, {len(comparison.broken)} broken, {p_value}."


def lines(comparison: Comparison) -> list[str]:
    """What stands behind the headline."""
    low, high = map(points, comparison.interval)
    grave = [f"{name} ({wording.CATEGORIES[category]})" for name, category in comparison.grave.items()]
    lists = {"New and grave, whatever the test says": grave, "Fixed": comparison.fixed, "Broken": comparison.broken}
    noise = [
        f"{side.version}: {text}"
        for side in (comparison.before, comparison.after)
        if (text := wording.noise_text(side.each_pass, side.flips))
    ]
    return [
        *comparison.notes,
        f"Change in {comparison.measure}: {points(comparison.difference)} points on {comparison.questions} questions"
        f" (95% interval {low} to {high}).",
        *(f"{what}: {some(ids, MOST_IDS)}." for what, ids in lists.items() if ids),
        _reach(comparison),
        *(noise or ["Each ran one pass, so the run-to-run noise is not measured."]),
    ]


def _reach(comparison: Comparison) -> str:
    samples = "questions" if comparison.independent == comparison.questions else "groups of questions"
    needed = f"it takes {FEWEST_CHANGES} {samples} changing one way, and none the other"
    if comparison.smallest_difference is None:
        return f"With {comparison.independent} {samples}, no difference could have been shown: {needed}."
    return (
        f"The smallest difference that {comparison.independent} {samples} could have shown is"
        f" {100 * comparison.smallest_difference:.3g} points: {needed}."
    )


def measure_rows(comparison: Comparison) -> list[list[str]]:
    before, after = comparison.before, comparison.after
    rows = [["measure", before.version, after.version]]
    for name, new in after.measures.items():
        old = before.measures.get(name, Figure(None))
        if old.value is not None or new.value is not None:
            rows.append([name, wording.figure_text(name, old), wording.figure_text(name, new)])
    return [*rows, ["verdict", wording.plain(before.verdict), wording.plain(after.verdict)]]
