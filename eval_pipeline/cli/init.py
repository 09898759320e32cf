"""eval-pipeline init"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from eval_pipeline.cli.output import show
from eval_pipeline.steps.starting import start_suite


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def main(args: Namespace) -> int:
    files, folder = start_suite(args.folder), shlex.quote(str(args.folder))
    text = f"""Wrote {", ".join(files)} in {folder}. Put in your own assistant and questions, then:
  eval-pipeline check {folder}
  eval-pipeline seal {folder} heldout
  eval-pipeline run {folder} baseline                  # the tuning set, as often as you like
  eval-pipeline run {folder} baseline --set heldout    # once for each version"""
    show(args, {"format": 1, "folder": str(args.folder), "files": files}, text)
    return 0
