"""eval-pipeline worker"""

from argparse import ArgumentParser, Namespace

from eval_pipeline.cli.output import show
from eval_pipeline.model.errors import BadInput
from eval_pipeline.store import places


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--slots", type=int, default=1, help="how many steps it takes at once; default: 1")


def main(args: Namespace) -> int:
    if not places.broker_url():
        raise BadInput("Name the Redis server in EVAL_PIPELINE_BROKER_URL, such as redis://127.0.0.1:6379/0.")
    if args.slots < 1:
        raise BadInput("--slots must be 1 or more.")
    from eval_pipeline.defs.worker import work

    work(args.slots, lambda name: show(args, {"format": 1, "worker": name}, f"{name} is ready. Ctrl-C stops it."))
    return 0
