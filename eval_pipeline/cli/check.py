"""eval-pipeline check"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from eval_pipeline.cli.common import opened, suite_argument
from eval_pipeline.cli.output import show
from eval_pipeline.report.inert import one_line
from eval_pipeline.steps.checking import SetCheck, check_suite


def arguments(parser: ArgumentParser) -> None:
    suite_argument(parser)


def main(args: Namespace) -> int:
    with opened(args.suite) as workspace:
        checks = check_suite(workspace)
    code = max(check.exit_code for check in checks.values())
    lines = [line for name, check in checks.items() for line in _lines(name, check)]
    text = "\n".join([*lines, "Mend the faults above." if code else "Nothing is wrong."])
    show(args, {"format": 1, "suite": workspace.suite.name, "ok": not code, "sets": checks}, text)
    return code


def _lines(name: str, check: SetCheck) -> Iterator[str]:
    size = None if check.questions is None else f"{check.questions} questions"
    yield one_line(f"{name} ({check.role}): {'; '.join(filter(None, [size, check.lock]))}")
    details = [f"{check.file}, line {finding.line}: {finding.id}: {finding.problem}" for finding in check.findings]
    details += [f"criterion {name} can have no data: {why}." for name, why in check.without_data.items()]
    details += [f"{'overlap' if pair.blocks else 'suspected, does not block'}: {pair}" for pair in check.overlap]
    yield from (f"  {one_line(detail)}" for detail in details)
