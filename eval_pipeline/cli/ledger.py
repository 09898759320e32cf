"""eval-pipeline ledger"""

from argparse import ArgumentParser, Namespace
from typing import assert_never

from eval_pipeline.cli.common import opened, suite_argument
from eval_pipeline.cli.output import show
from eval_pipeline.custody.entries import AnyEntry, Distinct, FirstRun, Look, Result, Reveal, Seal
from eval_pipeline.model.errors import some
from eval_pipeline.report.tables import aligned
from eval_pipeline.report.wording import moment, verdict_text


def arguments(parser: ArgumentParser) -> None:
    suite_argument(parser)


def main(args: Namespace) -> int:
    with opened(args.suite) as workspace:
        entries = workspace.ledger.read().concerning_suite()
    rows = [[moment(entry.at), entry.hash[:8], entry.kind, entry.by, _what(entry)] for entry in entries]
    text = "\n".join(aligned(rows, "")) or "Nothing is recorded yet."
    show(args, {"format": 1, "suite": workspace.suite.name, "entries": entries}, text)
    return 0


def _what(entry: AnyEntry) -> str:
    match entry:
        case Seal():
            why = f': "{entry.why}"' if entry.why else ""
            return f"{entry.set} ({entry.role}), {len(entry.questions)} questions, SHA-256 {entry.sha256[:12]}{why}"
        case FirstRun():
            return f"{entry.version} ({entry.fingerprint[:12]}) on {entry.set}, {len(entry.keys)} new questions"
        case Look():
            return f"{entry.version} ({entry.fingerprint.hash[:12]}) on {entry.set}, look {entry.number}"
        case Result():
            return f"{entry.scorecard.version} on {entry.scorecard.set}: {verdict_text(entry.scorecard)}"
        case Reveal():
            return f'{some(entry.questions)} of {entry.set}: "{entry.why}"'
        case Distinct():
            return f'{" and ".join(entry.ids)}: "{entry.why}"'
        case _:
            assert_never(entry)
