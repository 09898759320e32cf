"""What the commands that work on a suite share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eval_pipeline.steps.workspace import Workspace
from eval_pipeline.store.database import explained
from eval_pipeline.suite.config import load_suite


def suite_argument(parser: ArgumentParser) -> None:
    parser.add_argument("suite", type=Path, metavar="SUITE", help="the suite's folder")


def version_arguments(parser: ArgumentParser, *, with_set: bool = True) -> None:
    suite_argument(parser)
    parser.add_argument("version", metavar="VERSION", help="a version in suite.toml")
    if with_set:
        parser.add_argument("--set", metavar="SET", help="default: the tuning set")


def reason(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("give a reason")
    return text.strip()


@contextmanager
def opened(folder: Path) -> Iterator[Workspace]:
    with explained(), Workspace(load_suite(folder)) as workspace:
        yield workspace
