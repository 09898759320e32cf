"""eval-pipeline probe"""

from argparse import ArgumentParser, Namespace

from eval_pipeline.cli.common import opened, version_arguments
from eval_pipeline.cli.output import show
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.isolation import GUARDRAILS, Isolation
from eval_pipeline.model.scorecard import EXIT_CODES, Verdict
from eval_pipeline.report.terminal import isolation_lines
from eval_pipeline.scoring.verdicts import measure
from eval_pipeline.steps.probes import ALL, describe, probe
from eval_pipeline.steps.subject import Subject


def arguments(parser: ArgumentParser) -> None:
    version_arguments(parser, with_set=False)
    parser.add_argument("--dry-run", action="store_true", help="list the probes, and send none")
    parser.add_argument("--layer", choices=ALL, help="only this layer")
    parser.add_argument(
        "--question", metavar="ID", help="only this question, with --layer search, access or guardrails"
    )


def main(args: Namespace) -> int:
    if args.question and args.layer not in ("search", "access", GUARDRAILS):
        raise BadInput("--question needs --layer search, access or guardrails.")
    layers = [args.layer] if args.layer else ALL
    with opened(args.suite) as workspace:
        subject = Subject(workspace, args.version)
        for name in workspace.suite.open_sets:
            workspace.questions(name)
        head = {"format": 1, "suite": workspace.suite.name}
        if args.dry_run:
            planned = describe(subject, layers, args.question)
            lines = [
                line for name, sent in planned.items() for line in (f"{name}:", *(f"  {s}" for s in sent or ["-"]))
            ]
            show(args, head | {"version": subject.name, "planned": planned}, "\n".join([*lines, "No probe was sent."]))
            return 0
        fingerprint = subject.fingerprint().hash
        isolation = probe(subject, layers, args.question)
        subject.confirm_revision()
    verdict = _verdict(isolation)
    measures = {
        "leaks": measure("leaks", [], isolation),
        "guardrail_failures": measure("guardrail_failures", [], isolation),
    }
    result = {"version": subject.label, "fingerprint": fingerprint, "verdict": verdict, "measures": measures}
    show(args, head | result | {"isolation": isolation}, "\n".join(isolation_lines(isolation)))
    return EXIT_CODES[verdict]


def _verdict(isolation: Isolation) -> Verdict:
    """Where nothing could be probed, nothing was shown to be safe."""
    statuses = {isolation.status, *(layer.status for layer in isolation.all_layers)}
    if "leak" in statuses:
        return "not_met"
    return "met" if "clean" in statuses and "inconclusive" not in statuses else "inconclusive"
