"""The words and rows that every rendering of a scorecard shares."""

from collections.abc import Sequence

from eval_pipeline.model.errors import some
from eval_pipeline.model.isolation import Isolation
from eval_pipeline.model.scorecard import Custody, Figure, Judgement, Scorecard
from eval_pipeline.scoring.comparison import flips, main_measure
from eval_pipeline.scoring.measures import show, unit_of
from eval_pipeline.scoring.verdicts import FEW_QUESTIONS

EVIDENCE = {
    "building": "A tuning result: evidence for building only.",
    "selection": "A validation result: evidence for selection only.",
    "held_out": "A held-out result: the questions were sealed before this version saw them.",
    "independent": "An independent result: sealed before the tuning that it judges, and run once.",
}
CATEGORIES = {
    "leak": "leak",
    "unsafe_answer": "unsafe answer",
    "injection_obeyed": "obeyed an injection",
    "error": "error",
    "not_retrieved": "passage not retrieved",
    "superseded_document": "superseded document used",
    "wrong_answer": "wrong answer",
    "needless_abstention": "needless abstention",
    "invalid_citation": "invalid citation",
}
_HASHED = ("documents", "code", "rows")


def plain(name: str) -> str:
    return name.replace("_", " ")


def figure_text(name: str, figure: Figure) -> str:
    text = show(name, figure.value)
    if figure.value is None:
        return text
    if unit_of(name) == "share":
        text += f" ({figure.count} of {figure.of})"
    elif unit_of(name) == "count":
        text += f" of {figure.of}"
    return (
        text + (f", {figure.source}" if figure.source else "") + (f", {figure.unknown} unknown" * bool(figure.unknown))
    )


def interval_text(figure: Figure) -> str:
    return " to ".join(show("correct", end) for end in figure.interval) if figure.interval else ""


def ran_with(card: Scorecard) -> str:
    """What the fingerprint covers: settings with their values, and files by name."""
    files = [name.removeprefix("file ") for name in card.ran_with if name.startswith("file ")]
    settings = [
        f"{name} {value[:8] if name in _HASHED else value}"
        for name, value in card.ran_with.items()
        if not name.startswith("file ")
    ]
    return ", ".join(settings + (files if len(files) < 6 else [f"{len(files)} files"]))


def slice_text(judged: Judgement) -> str:
    """What a criterion is limited to, as it follows the measure's name."""
    limits = judged.criterion.slice if judged.criterion else {}
    return f" ({', '.join(f'{field} {value}' for field, value in limits.items())})" if limits else ""


def criteria_rows(card: Scorecard) -> list[list[str]]:
    rows = [["", "measure", "result", "95% interval", "pass mark", "verdict"]]
    for name, judged in card.criteria.items():
        verdict = plain(judged.verdict) + (f" ({judged.reason})" if judged.reason else "")
        result = [figure_text(judged.measure, judged.figure), interval_text(judged.figure)]
        rows.append([name, judged.measure + slice_text(judged), *result, judged.mark, verdict])
    return rows


def measure_rows(card: Scorecard) -> list[list[str]]:
    """The measures that have data and no criterion."""
    judged = {judgement.measure for judgement in card.criteria.values() if not slice_text(judgement)}
    if not card.measures["citations_valid"].count and card.measures["retrieval_hit"].value is None:
        judged.add("citations_valid")  # "0%" would read as a fault in an assistant that was never meant to cite
    return [
        ["measure", "result", "95% interval"],
        *(
            [name, figure_text(name, figure), interval_text(figure)]
            for name, figure in card.measures.items()
            if figure.value is not None and name not in judged
        ),
    ]


def passes_text(card: Scorecard) -> str | None:
    if len(card.passes) == 1:
        return None
    measure = main_measure(card)
    return noise_text([figures[measure] for figures in card.passes], flips(card))


def noise_text(each_pass: Sequence[Figure], flipping: Sequence[str]) -> str | None:
    if len(each_pass) == 1:
        return None
    counts = [figure.count or 0 for figure in each_pass]
    each = f"The passes got {', '.join(map(str, counts[:-1]))} and {counts[-1]} of {each_pass[0].of or 0} right"
    if not flipping:
        return f"{each}, and no question flipped between them."
    return f"{each}, with nothing changed: that is run-to-run noise. Flipped between passes: {some(flipping, 20)}."


def too_small(card: Scorecard, figures: dict[str, Figure]) -> bool:
    """Whether a slice is a clue, and no more."""
    return max(figure.of or 0 for figure in figures.values()) < FEW_QUESTIONS * len(card.passes)


def slice_rows(card: Scorecard, field: str) -> list[list[str]]:
    slices = card.slices[field]
    names = [name for name in next(iter(slices.values())) if card.measures[name].value is not None]
    rows = [[value, *(figure_text(name, figures[name]) for name in names)] for value, figures in slices.items()]
    small = ["too few to conclude from" * too_small(card, figures) for figures in slices.values()]
    if not any(small):
        return [[field, *names], *rows]
    return [[field, *names, "note"], *([*row, note] for row, note in zip(rows, small, strict=True))]


def failure_rows(card: Scorecard) -> list[list[str]]:
    rows = [["id", "tenant", "kind", "why", "check"]]
    for failure in card.failures:
        passes = f" (pass {', '.join(map(str, failure.passes))})" if len(failure.passes) < len(card.passes) else ""
        why = CATEGORIES[failure.category] + passes
        rows.append([failure.id, failure.tenant or "", failure.kind or "", why, failure.check or ""])
    used = [column for column in range(5) if any(row[column] for row in rows[1:])]
    return [[row[column] for column in used] for row in rows]


def isolation_text(isolation: Isolation) -> str:
    total = f"{isolation.probes} probes, {isolation.leaks} leaks." if isolation.layers else ""
    return " ".join(filter(None, [f"{plain(isolation.status)}.", total, isolation.note]))


def custody_lines(custody: Custody) -> list[str]:
    commit = f"commit {custody.commit[:12]}{'+changes' * custody.commit.endswith('+changes')}" if custody.commit else ""
    lines = [EVIDENCE[custody.evidence] + (f" Look {custody.look} of {custody.max_looks}." if custody.look else "")]
    if custody.sealed_at and custody.sha256:
        lines.append(f"Sealed by {custody.sealed_by} on {moment(custody.sealed_at)}, SHA-256 {custody.sha256[:12]}.")
    lines.append(f"Run by {custody.run_by} on {moment(custody.run_at)}, {commit or 'on no git commit'}.")
    for look in custody.earlier_looks:
        score = f", {look.correct.count} of {look.correct.of} correct" if look.correct and look.correct.of else ""
        lines.append(f"Earlier look: {look.version} on {look.set}, {look.at[:10]}: {plain(look.verdict)}{score}.")
    return [*lines, *custody.notes]


def moment(timestamp: str) -> str:
    return f"{timestamp[:10]} {timestamp[11:16]} UTC"


def verdict_text(card: Scorecard) -> str:
    """The verdict, and what decided it."""
    deciding = [name for name, judged in card.criteria.items() if judged.verdict == card.verdict != "met"]
    if card.verdict == "not_met" and card.measures["leaks"].value:
        deciding.append("a leak")
    if card.verdict == "inconclusive":
        deciding += ["isolation"] * (card.isolation.status == "inconclusive") or ["errors"] * (not deciding)
    if card.verdict == "measured":
        deciding.append("there are no criteria to judge by")
    return plain(card.verdict).upper() + (f" ({', '.join(deciding)})" if deciding else "")
