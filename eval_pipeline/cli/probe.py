"""eval-pipeline probe"""

from argparse import ArgumentParser, Namespace

from eval_pipeline.cli.common import opened, version_arguments
from eval_pipeline.cli.output import show
from eval_pipeline.model.scorecard import EXIT_CODES, Verdict
from eval_pipeline.report.terminal import isolation_lines
from eval_pipeline.scoring.verdicts import measure
from eval_pipeline.steps.probes import probe_once
from eval_pipeline.steps.subject import Subject

# Where nothing could be probed, nothing was shown to be safe.
_VERDICTS: dict[str, Verdict] = {"clean": "met", "leak": "not_met"}


def arguments(parser: ArgumentParser) -> None:
    version_arguments(parser, with_set=False)


def main(args: Namespace) -> int:
    with opened(args.suite) as workspace:
        subject = Subject(workspace, args.version)
        for name in workspace.suite.open_sets:
            workspace.questions(name)
        fingerprint = subject.fingerprint().hash
        isolation = probe_once(subject)
    verdict = _VERDICTS.get(isolation.status, "inconclusive")
    result = {
        "format": 1,
        "suite": workspace.suite.name,
        "version": subject.label,
        "fingerprint": fingerprint,
        "verdict": verdict,
        "measures": {"leaks": measure("leaks", [], isolation)},
        "isolation": isolation,
    }
    show(args, result, "\n".join(isolation_lines(isolation)))
    return EXIT_CODES[verdict]
