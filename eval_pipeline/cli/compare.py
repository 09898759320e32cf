"""eval-pipeline compare"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from eval_pipeline.cli.output import show
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.report.files import is_report, read_report
from eval_pipeline.report.terminal import render_comparison
from eval_pipeline.scoring.comparison import compare


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("suite", type=Path, nargs="?", metavar="SUITE", help="not needed for two .json reports")
    parser.add_argument("before", metavar="A", help="what you have: a version, or a .json report")
    parser.add_argument("after", metavar="B", help="what might replace it")
    parser.add_argument("--set", metavar="SET", help="default: the set of a .json report, or else the tuning set")
    parser.add_argument("--anyway", action="store_true", help="compare results whose questions or grading differ")


def main(args: Namespace) -> int:
    comparison = compare(*_results(args), anyway=args.anyway)
    show(args, comparison, render_comparison(comparison))
    return int(comparison.conclusion == "worse")


def _results(args: Namespace) -> list[Scorecard]:
    names = [args.before, args.after]
    if args.suite is None:
        if not all(map(is_report, names)):
            raise BadInput("name a suite and two versions (compare SUITE A B), or two .json reports.")
        return [read_report(Path(name)) for name in names]

    from eval_pipeline.cli.common import opened  # only now, since two files need no database
    from eval_pipeline.steps.results import named_results

    with opened(args.suite) as workspace:
        return named_results(workspace, names, args.set)
