"""eval-pipeline run"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from eval_pipeline.cli.common import opened, version_arguments
from eval_pipeline.cli.output import show
from eval_pipeline.model.scorecard import EXIT_CODES, Scorecard
from eval_pipeline.report import terminal
from eval_pipeline.report.inert import one_line
from eval_pipeline.steps.launching import before_launch, launched_scorecard, subject_for


def arguments(parser: ArgumentParser) -> None:
    version_arguments(parser)
    parser.add_argument("--resume", action="store_true", help="keep the last tuning run's responses, and ask the rest")
    parser.add_argument(
        "--finish", action="store_true", help="close an interrupted look: what is pending counts as errors"
    )


def main(args: Namespace) -> int:
    card = evaluate(args.suite, args.version, args.set, resume=args.resume, finish=args.finish)
    show(args, card, "" if args.json else terminal.render(card))
    return EXIT_CODES[card.verdict]


def evaluate(
    folder: Path, version: str, set_name: str | None, *, resume: bool = False, finish: bool = False
) -> Scorecard:
    with opened(folder) as workspace:
        chosen = workspace.suite.choose_set(set_name)
        subject = subject_for(workspace, version, chosen, finish=finish)
        before_launch(subject, chosen, finish=finish)

        from eval_pipeline.defs.launch import materialise  # only now, so that bad input is refused at once

        materialise(subject, chosen, _tell, resume=resume, finish=finish)
        print(file=sys.stderr)
        return launched_scorecard(subject, chosen)


def _tell(asset: str, summary: str) -> None:
    print(f"  {asset:<24}{one_line(summary)}", file=sys.stderr)
