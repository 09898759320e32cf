"""A scorecard as Markdown, for a pull request or a review."""

from collections.abc import Iterable, Sequence

from eval_pipeline.report import comparison, wording
from eval_pipeline.report.content import Report, shortened
from eval_pipeline.report.inert import markdown
from eval_pipeline.report.limits import limits

# A comment on a pull request holds 65,536 characters.
MOST_ROWS = 50
MOST_ANSWERS = 10


def render(report: Report) -> str:
    card = report.card
    blocks = [
        f"# {markdown(f'{card.version} on {card.suite}/{card.set}')}",
        f"**Verdict: {markdown(wording.verdict_text(card))}**",
        markdown(f"Fingerprint {card.fingerprint[:12]}: {wording.ran_with(card)}"),
        _bullets(card.notes),
    ]
    if card.criteria:
        blocks += ["## Criteria", _table(wording.criteria_rows(card))]
    if compared := report.comparison:
        blocks += ["## Comparison", f"**{markdown(comparison.headline(compared))}**"]
        blocks += [_bullets(comparison.lines(compared)), _table(comparison.measure_rows(compared))]
    if card.custody:
        blocks += ["## Custody", _bullets(wording.custody_lines(card.custody))]
    probed = card.isolation.all_layers
    layers = [line for layer in probed for line in (f"{layer.name}: {layer.summary}", *layer.findings)]
    blocks += ["## Isolation", markdown(wording.isolation_text(card.isolation)), _bullets(layers)]
    blocks += ["## Measures", _table(wording.measure_rows(card)), markdown(wording.passes_text(card) or "")]
    for field in card.slices:
        blocks += [f"## By {field}", _table(wording.slice_rows(card, field))]
    if card.failures:
        blocks += [f"## Failures ({len(card.failures)})", _table(wording.failure_rows(card))]
    for failure, exchange in [pair for pair in report.failures() if pair[1]][:MOST_ANSWERS]:
        assert exchange
        texts = [f"Question: {shortened(exchange.question.text)}", f"Answer: {shortened(exchange.said)}"]
        blocks += [f"### {markdown(failure.id)}", _bullets(texts)]
    blocks += ["## Limits of this evidence", _bullets(limits(card))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(rows: Sequence[Sequence[str]]) -> str:
    header, *body = ("| " + " | ".join(map(markdown, row)) + " |" for row in rows[: MOST_ROWS + 1])
    more = len(rows) - 1 - len(body)
    return "\n".join([header, "|" + "---|" * len(rows[0]), *body, *["", f"And {more} more."] * (more > 0)])


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {markdown(line)}" for line in lines)
