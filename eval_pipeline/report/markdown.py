"""A scorecard as Markdown, for a pull request or a review."""

from collections.abc import Iterable, Sequence

from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.report import wording
from eval_pipeline.report.inert import markdown


def render(card: Scorecard) -> str:
    blocks = [
        f"# {markdown(f'{card.version} on {card.suite}/{card.set}')}",
        f"**Verdict: {markdown(wording.verdict_text(card))}**",
        markdown(f"Fingerprint {card.fingerprint[:12]}: {wording.ran_with(card)}"),
        _bullets(card.notes),
    ]
    if card.criteria:
        blocks += ["## Criteria", _table(wording.criteria_rows(card))]
    if card.custody:
        blocks += ["## Custody", _bullets(wording.custody_lines(card.custody))]
    layers = [line for layer in card.isolation.layers for line in (f"{layer.name}: {layer.summary}", *layer.findings)]
    blocks += ["## Isolation", markdown(wording.isolation_text(card.isolation)), _bullets(layers)]
    blocks += ["## Measures", _table(wording.measure_rows(card)), markdown(wording.passes_text(card) or "")]
    for field in card.slices:
        blocks += [f"## By {field}", _table(wording.slice_rows(card, field))]
    if card.failures:
        blocks += [f"## Failures ({len(card.failures)})", _table(wording.failure_rows(card))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(rows: Sequence[Sequence[str]]) -> str:
    header, *body = ("| " + " | ".join(map(markdown, row)) + " |" for row in rows)
    return "\n".join([header, "|" + "---|" * len(rows[0]), *body])


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {markdown(line)}" for line in lines)
