"""eval-pipeline score QUESTIONS [ANSWERS]"""

import gc
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from eval_pipeline.cli.output import show
from eval_pipeline.model.rules import Rules
from eval_pipeline.model.scorecard import EXIT_CODES
from eval_pipeline.model.suite import DateOrder, DecimalMark
from eval_pipeline.report.terminal import render
from eval_pipeline.steps.score import checked_reading, score_files
from eval_pipeline.suite.config import load_rules, rules_from

_MARKS = ("at_least", "at_most", "under")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("questions", type=Path, metavar="QUESTIONS", help="a .jsonl, .json, .csv, .tsv or .xlsx file")
    parser.add_argument("answers", type=Path, metavar="ANSWERS", nargs="?", help="the default is QUESTIONS itself")
    for mark in _MARKS:
        flag = "--" + mark.replace("_", "-")
        parser.add_argument(flag, type=_mark, action="append", default=[], metavar="MEASURE=MARK", help="a criterion")
    parser.add_argument("--rules", type=Path, metavar="FILE", help="criteria and grading settings, as in suite.toml")
    parser.add_argument("--top-k", type=int, metavar="K", help="the depth of the retrieval measures (default: 5)")
    parser.add_argument(
        "--column", type=_pair, action="append", default=[], metavar="FIELD=COLUMN", help="the column of a field"
    )
    parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    parser.add_argument("--date-order", choices=get_args(DateOrder), help="how to read 03/04/2026")
    parser.add_argument(
        "--decimal", choices=get_args(DecimalMark), metavar="MARK", help='how to read 1,234: "." or ","'
    )


def main(args: Namespace) -> int:
    reading = checked_reading(
        columns=dict(args.column), sheet=args.sheet, date_order=args.date_order, decimal=args.decimal
    )
    gc.disable()  # nearly all that is made is kept to the end, so collecting only costs time
    try:
        card = score_files(args.questions, args.answers, _rules(args), reading)
    finally:
        gc.enable()
    show(args, card, "" if args.json else render(card))
    return EXIT_CODES[card.verdict]


def _rules(args: Namespace) -> Rules:
    rules = load_rules(args.rules) if args.rules else Rules()
    marks = [{"measure": measure, mark: value} for mark in _MARKS for measure, value in getattr(args, mark)]
    names = (name for n in range(1, 1 + len(marks) + len(rules.criteria)) if (name := f"M{n}") not in rules.criteria)
    top_k = rules.grading.top_k if args.top_k is None else args.top_k
    given = rules_from({"criteria": dict(zip(names, marks, strict=False)), "top_k": top_k})
    return Rules(rules.criteria | given.criteria, replace(rules.grading, top_k=given.grading.top_k))


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not (name and value):
        raise ArgumentTypeError("write it as NAME=VALUE")
    return name, value


def _mark(text: str) -> tuple[str, float]:
    measure, mark = _pair(text)
    try:
        return measure, float(mark)
    except ValueError:
        raise ArgumentTypeError("the mark must be a number, as in correct=0.8") from None
