"""eval-pipeline distinct"""

from argparse import ArgumentParser, Namespace

from eval_pipeline.cli.common import opened, reason, suite_argument
from eval_pipeline.cli.output import show
from eval_pipeline.steps.sets import record_distinct


def arguments(parser: ArgumentParser) -> None:
    suite_argument(parser)
    parser.add_argument("ids", nargs=2, metavar="ID", help="two near copies, as `check` lists them")
    parser.add_argument("--why", type=reason, required=True, metavar="TEXT", help="how they differ; quote neither")


def main(args: Namespace) -> int:
    with opened(args.suite) as workspace:
        entry = record_distinct(workspace, (args.ids[0], args.ids[1]), args.why)
    show(args, entry, f"Recorded that {' and '.join(entry.ids)} are different questions. Commit receipts/.")
    return 0
