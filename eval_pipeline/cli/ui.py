"""eval-pipeline ui"""

from argparse import ArgumentParser, Namespace

from eval_pipeline.cli.common import opened, suite_argument
from eval_pipeline.cli.output import show


def arguments(parser: ArgumentParser) -> None:
    suite_argument(parser)
    parser.add_argument("--port", type=int, default=3000, help="default: 3000")
    parser.add_argument(
        "--read-only", action="store_true", help="for reviewers: no daemon, and nothing can be launched"
    )


def main(args: Namespace) -> int:
    with opened(args.suite) as workspace:
        from eval_pipeline.defs.serve import HOST, serve

        url = f"http://{HOST}:{args.port}"
        show(args, {"format": 1, "url": url}, f"Starting the UI at {url}. Ctrl-C stops it.")
        return serve(workspace, args.port, read_only=args.read_only)
