"""eval-pipeline report"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from eval_pipeline.cli.common import opened, version_arguments
from eval_pipeline.cli.output import show
from eval_pipeline.model.writing import write_file
from eval_pipeline.report.files import FORMATS, renderer
from eval_pipeline.report.wording import verdict_text
from eval_pipeline.steps.results import stored_scorecard


def arguments(parser: ArgumentParser) -> None:
    version_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=f"ending in {', '.join(FORMATS)}")


def main(args: Namespace) -> int:
    render = renderer(args.out)
    with opened(args.suite) as workspace:
        card = stored_scorecard(workspace, args.version, workspace.suite.choose_set(args.set))
    write_file(args.out, render(card))
    show(args, {"format": 1, "out": str(args.out), "verdict": card.verdict}, f"Wrote {args.out}: {verdict_text(card)}")
    return 0
