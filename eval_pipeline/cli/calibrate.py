"""eval-pipeline calibrate"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec.structs import asdict

from eval_pipeline.cli.output import say, show
from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.model.rules import Grading
from eval_pipeline.model.suite import Reading
from eval_pipeline.report.agreement import render
from eval_pipeline.steps.calibrating import calibrate
from eval_pipeline.suite.config import load_rules


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="questions, answers and people's verdicts, in one table"
    )
    parser.add_argument("--verdict", default="human", metavar="COLUMN", help="the verdicts' column (default: human)")
    parser.add_argument("--rules", type=Path, metavar="FILE", help="grading settings, as in suite.toml")


def main(args: Namespace) -> int:
    grading = load_rules(args.rules).grading if args.rules else Grading()
    found, ungraded, outages = calibrate(args.file, args.verdict, grading, Reading())
    for outage in outages:
        say(args, outage)
    show(args, {"format": 1, **asdict(found), "ungraded": ungraded, "grading": grading}, render(found, ungraded))
    return CannotMeasure.exit_code if ungraded else 0
