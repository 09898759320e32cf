"""eval-pipeline reveal"""

from argparse import ArgumentParser, Namespace

from eval_pipeline.cli.common import opened, reason, suite_argument
from eval_pipeline.cli.output import show
from eval_pipeline.report.inert import one_line
from eval_pipeline.report.tables import aligned
from eval_pipeline.report.wording import CATEGORIES
from eval_pipeline.steps.revealing import Revealed, reveal

_CHECKS = ("expect", "keys", "must_not", "answers", "label", "values", "reference_answer")


def arguments(parser: ArgumentParser) -> None:
    suite_argument(parser)
    parser.add_argument("set", metavar="SET")
    parser.add_argument("ids", nargs="+", metavar="ID")
    parser.add_argument("--why", type=reason, required=True, metavar="TEXT", help="the reason, for the record")


def main(args: Namespace) -> int:
    with opened(args.suite) as workspace:
        shown = reveal(workspace, args.set, args.ids, args.why)
    closing = "Recorded. In later looks these count as no better than they did, until unseen questions replace them."
    show(args, {"format": 1, "set": args.set, "revealed": shown}, "\n\n".join([*map(_text, shown), closing]))
    return 0


def _text(revealed: Revealed) -> str:
    question = revealed.question
    checks = {name: getattr(question, name) for name in _CHECKS}
    rows = [
        [name, ", ".join(value) if isinstance(value, tuple) else str(value)] for name, value in checks.items() if value
    ]
    for answered in revealed.answers:
        grade, response = answered.grade, answered.response
        verdict = CATEGORIES[grade.category] if grade.category else "correct"
        rows.append([f"{answered.version}, pass {grade.pass_}", f"({verdict}) {response.error or response.answer}"])
    return "\n".join([one_line(f"{question.id}: {question.text}"), *aligned(rows)])
