"""eval-pipeline run"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from eval_pipeline.cli.common import opened, version_arguments
from eval_pipeline.cli.output import show
from eval_pipeline.model.errors import some
from eval_pipeline.model.scorecard import EXIT_CODES, Scorecard
from eval_pipeline.report import terminal
from eval_pipeline.report.inert import one_line
from eval_pipeline.steps.dry_run import Plan, plan_run
from eval_pipeline.steps.launching import before_launch, launched_scorecard, subject_for
from eval_pipeline.steps.recording import check_recordable, save_recording
from eval_pipeline.steps.subject import Subject


def arguments(parser: ArgumentParser) -> None:
    version_arguments(parser)
    parser.add_argument("--resume", action="store_true", help="keep the last tuning run's responses, and ask the rest")
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--finish", action="store_true", help="close an interrupted look: what is pending counts as errors"
    )
    either.add_argument("--dry-run", action="store_true", help="say what would be asked, and ask nothing")
    either.add_argument("--record", type=Path, metavar="FILE", help="also save a tuning run's responses, as .jsonl")


def main(args: Namespace) -> int:
    if args.dry_run:
        with opened(args.suite) as workspace:
            plan = plan_run(Subject(workspace, args.version), workspace.suite.choose_set(args.set), resume=args.resume)
        show(args, plan, _plan_text(plan))
        return 0
    card = evaluate(args.suite, args.version, args.set, resume=args.resume, finish=args.finish, record=args.record)
    show(args, card, "" if args.json else terminal.render(card))
    return EXIT_CODES[card.verdict]


def evaluate(
    folder: Path,
    version: str,
    set_name: str | None,
    *,
    resume: bool = False,
    finish: bool = False,
    record: Path | None = None,
) -> Scorecard:
    with opened(folder) as workspace:
        chosen = workspace.suite.choose_set(set_name)
        subject = subject_for(workspace, version, chosen, finish=finish)
        if record:
            check_recordable(subject, chosen, record)
        before_launch(subject, chosen, finish=finish)

        from eval_pipeline.defs.launch import materialise  # only now, so that bad input is refused at once

        materialise(subject, chosen, _tell, resume=resume, finish=finish)
        if record:
            _tell("recording", f"{save_recording(subject, chosen, record)} rows in {record}")
        print(file=sys.stderr)
        return launched_scorecard(subject, chosen)


def _plan_text(plan: Plan) -> str:
    lines = [f"{plan.version} on {plan.set}: this would {plan.action}, with {plan.calls} calls before any probe."]
    lines += [f"  {count} as {asker}" for asker, count in plan.by_asker.items()]
    if plan.calls:
        lines.append("Limits: " + ", ".join(f"{name} = {value:g}" for name, value in plan.limits.items()))
    lines += [f"  {entry.id}  {one_line(entry.question)}" for entry in plan.questions if entry.question]
    if plan.withheld:
        lines.append(f"Locked in a protected set, so not asked: {some(plan.withheld)}.")
    return "\n".join([*lines, "Nothing was asked or recorded."])


def _tell(asset: str, summary: str) -> None:
    print(f"  {asset:<24}{one_line(summary)}", file=sys.stderr)
