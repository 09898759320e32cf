"""A scorecard for a terminal."""

import textwrap
from collections.abc import Iterable

from eval_pipeline.model.comparison import Comparison
from eval_pipeline.model.isolation import Isolation
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.report import comparison, wording
from eval_pipeline.report.inert import one_line
from eval_pipeline.report.limits import passed_by_model
from eval_pipeline.report.tables import aligned

WIDTH = 110
MOST_ROWS = 30


def render(card: Scorecard) -> str:
    replayed = ["Stored result: this version has had its look, and nothing was asked."] if card.replayed else []
    head = [f"{card.version} on {card.suite}/{card.set}, fingerprint {card.fingerprint[:12]}"]
    blocks = [[*_wrapped(head, ""), *_wrapped([wording.ran_with(card), *replayed])]]
    if card.criteria:
        blocks.append(["Criteria", *aligned(wording.criteria_rows(card))])
    blocks.append(["Measures", *aligned(wording.measure_rows(card)), *_wrapped([wording.passes_text(card) or ""])])
    blocks += [[f"By {field}", *_first_rows(wording.slice_rows(card, field))] for field in card.slices]
    if card.failures:
        blocks.append([f"Failures ({len(card.failures)})", *_first_rows(wording.failure_rows(card))])
    blocks.append(isolation_lines(card.isolation))
    if card.custody:
        blocks.append(["Custody", *_wrapped(wording.custody_lines(card.custody))])
    if notes := [*card.notes, *passed_by_model(card)]:
        blocks.append(["Notes", *_wrapped(notes)])
    blocks.append([f"Verdict: {wording.verdict_text(card)}"])
    return "\n\n".join("\n".join(block) for block in blocks)


def render_comparison(compared: Comparison) -> str:
    blocks = [
        aligned(comparison.measure_rows(compared), ""),
        _wrapped(comparison.lines(compared), ""),
        _wrapped([comparison.headline(compared)], ""),
    ]
    return "\n\n".join("\n".join(block) for block in blocks)


def isolation_lines(isolation: Isolation) -> list[str]:
    findings = [[finding] for layer in isolation.all_layers for finding in layer.findings]
    rows = [
        ["" if number else layer.name, part]
        for layer in isolation.all_layers
        for number, part in enumerate(textwrap.wrap(layer.summary, WIDTH - 14, break_on_hyphens=False))
    ]
    return [f"Isolation: {wording.isolation_text(isolation)}", *aligned(rows), *_first_rows(findings, "    ")]


def _first_rows(rows: list[list[str]], indent: str = "  ") -> list[str]:
    more = len(rows) - MOST_ROWS
    return aligned(rows[:MOST_ROWS], indent) + [f"{indent}and {more} more: --json lists all"] * (more > 0)


def _wrapped(lines: Iterable[str], indent: str = "  ") -> list[str]:
    wrapper = textwrap.TextWrapper(WIDTH, indent, indent + "  ", break_on_hyphens=False, break_long_words=False)
    return [part for line in lines for part in wrapper.wrap(one_line(line))]
