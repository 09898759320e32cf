"""eval-pipeline verify"""

from argparse import ArgumentParser, Namespace

from eval_pipeline.cli.common import opened, suite_argument
from eval_pipeline.cli.output import show
from eval_pipeline.model.errors import Refused
from eval_pipeline.steps.verifying import verify


def arguments(parser: ArgumentParser) -> None:
    suite_argument(parser)
    parser.add_argument("--restore", action="store_true", help="write lost or changed receipts again, from the ledger")


def main(args: Namespace) -> int:
    with opened(args.suite) as workspace:
        entries, faults = verify(workspace, restore=args.restore)
    text = (
        "\n".join(faults) or f"The ledger's chain holds, and its {entries} entries for this suite match the receipts."
    )
    show(args, {"format": 1, "ok": not faults, "entries": entries, "faults": faults}, text)
    return Refused.exit_code if faults else 0
