"""eval-pipeline report"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from eval_pipeline.cli.common import opened, version_arguments
from eval_pipeline.cli.output import show
from eval_pipeline.model.writing import write_file
from eval_pipeline.report.files import FORMATS, renderer
from eval_pipeline.report.wording import verdict_text
from eval_pipeline.steps.reporting import build_report


def arguments(parser: ArgumentParser) -> None:
    version_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=f"ending in {', '.join(FORMATS)}")
    parser.add_argument(
        "--baseline", metavar="VERSION", help='or a .json report, to compare with (default: the version "baseline")'
    )
    parser.add_argument("--anyway", action="store_true", help="compare results whose questions or grading differ")


def main(args: Namespace) -> int:
    render = renderer(args.out)
    with opened(args.suite) as workspace:
        set_name = workspace.suite.choose_set(args.set)
        report = build_report(workspace, args.version, set_name, args.baseline, anyway=args.anyway)
    write_file(args.out, render(report))
    card = report.card
    show(args, {"format": 1, "out": str(args.out), "verdict": card.verdict}, f"Wrote {args.out}: {verdict_text(card)}")
    return 0
