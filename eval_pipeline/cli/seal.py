"""eval-pipeline seal"""

from argparse import ArgumentParser, Namespace

from eval_pipeline.cli.common import opened, reason, suite_argument
from eval_pipeline.cli.output import show
from eval_pipeline.steps.sets import seal_set


def arguments(parser: ArgumentParser) -> None:
    suite_argument(parser)
    parser.add_argument("set", metavar="SET", help="a held-out or sealed set")
    parser.add_argument("--why", type=reason, metavar="TEXT", help="the reason for sealing it again")


def main(args: Namespace) -> int:
    with opened(args.suite) as workspace:
        seal, is_new = seal_set(workspace, args.set, args.why)
    what = f"{len(seal.questions)} questions, judged by {', '.join(seal.rules.criteria)}, SHA-256 {seal.sha256[:12]}"
    text = (
        f"Sealed {args.set}: {what}. Commit {args.set}.lock and receipts/."
        if is_new
        else f"{args.set} was sealed on {seal.at[:10]}, and has not changed: {what}."
    )
    result = {"format": 1, "set": args.set, "new": is_new, "sha256": seal.sha256, "questions": len(seal.questions)}
    show(args, result, text)
    return 0
