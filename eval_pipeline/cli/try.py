"""eval-pipeline try"""

from argparse import ArgumentParser, Namespace
from datetime import date
from textwrap import indent

import msgspec

from eval_pipeline.cli.common import opened, version_arguments
from eval_pipeline.cli.output import show
from eval_pipeline.model.errors import CannotMeasure
from eval_pipeline.steps.subject import Subject
from eval_pipeline.steps.trying import Trial, try_question


def arguments(parser: ArgumentParser) -> None:
    version_arguments(parser, with_set=False)
    parser.add_argument("text", metavar="TEXT", help="the question")
    parser.add_argument("--tenant", help="default: the first")
    parser.add_argument("--member", help="default: the tenant's first staff member")
    parser.add_argument("--as-of", type=date.fromisoformat, metavar="YYYY-MM-DD", help="default: today")


def main(args: Namespace) -> int:
    with opened(args.suite) as workspace:
        subject = Subject(workspace, args.version)
        trial = try_question(subject, args.text, tenant=args.tenant, member=args.member, as_of=args.as_of)
    show(args, trial, _text(trial))
    return 0 if trial.response.error is None else CannotMeasure.exit_code


def _text(trial: Trial) -> str:
    fields = msgspec.to_builtins(trial.response) | ({"outcome": trial.outcome} if trial.outcome else {})
    if not trial.response.over_cap:
        fields.pop("over_cap", None)
    blocks = {
        f"Request to {trial.version}": trial.sent or _fields(msgspec.to_builtins(trial.request)),
        "Reply": trial.received,
        "Parsed": _fields(fields),
        "Notes": "\n".join(trial.notes),
    }
    return "\n\n".join(f"{title}\n{indent(body, '  ')}" for title, body in blocks.items() if body)


def _fields(fields: dict[str, object]) -> str:
    lines = []
    for name, value in fields.items():
        for place, item in enumerate(value if isinstance(value, list | tuple) else [value]):
            shown = f"{item:.6g}" if isinstance(item, float) else item
            text = shown if isinstance(shown, str) else msgspec.json.encode(shown).decode()
            lines.append(f"{'' if place else name:<16}{text}")
    return "\n".join(lines)
