"""eval-pipeline import SOURCE DIR"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from eval_pipeline.cli.output import show
from eval_pipeline.steps.importing import import_suite, lost_lines


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        metavar="SOURCE",
        help="a promptfoo configuration or test file, a SQuAD file, a BEIR folder",
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder for the suite")
    parser.add_argument("--text", metavar="VARIABLE", help="promptfoo: the variable that holds the question")
    parser.add_argument("--split", default="test", metavar="NAME", help="BEIR: the file in qrels/ (default: test)")


def main(args: Namespace) -> int:
    done = import_suite(args.source, args.folder, variable=args.text, split=args.split)
    lines = [f"{done.suite}: {done.questions:,} questions and {done.passages:,} passages, from {done.source}."]
    if done.not_carried_over:
        lines.append("Not carried over (not-imported.json has every id):")
        lines += [f"  {line}" for line in lost_lines(done.not_carried_over)]
    show(args, done, "\n".join(lines))
    return 0
