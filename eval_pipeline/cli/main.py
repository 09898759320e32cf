"""The entry point. Each command is a module with `arguments(parser)` and `main(args)`, imported only when used."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from eval_pipeline.model.errors import CannotMeasure, PipelineError

COMMANDS = {
    "demo": "take two versions of a real assistant through the whole graph",
    "init": "start a suite",
    "check": "lint the questions, and check locks and overlap; asks nothing",
    "split": "split one question bank into sets",
    "seal": "lock a protected set",
    "try": "ask one question, and show the raw and the parsed reply",
    "run": "evaluate a version, and print its scorecard",
    "probe": "run the isolation probes and guard-rails alone",
    "canaries": "write marker documents, by which a leak shows in any wording",
    "serve": "serve the reference assistant on 127.0.0.1, with sign-in",
    "compare": "compare two results, question by question",
    "report": "write a stored result to a file",
    "reveal": "show protected questions and answers, on the record",
    "distinct": "record that two near copies are different questions",
    "ledger": "list the seals, looks and reveals",
    "verify": "recompute the ledger, and check it against the receipts",
    "ui": "serve the Dagster UI and daemon on 127.0.0.1",
    "worker": "take the steps of runs from Redis, beside other workers",
    "import": "turn promptfoo tests, SQuAD or BEIR data into a suite",
    "score": "score a file of answers, with no suite or database",
    "calibrate": "measure a grader against your own people's verdicts",
    "leakage": "find the overlap of any two tables",
}
EXIT_CODES = "exit codes: 0 met, 1 not met, 2 bad input, 3 could not measure, 4 refused by custody"


def main(argv: Sequence[str]) -> int:
    """Run a command, and return its exit code."""
    parser = argparse.ArgumentParser(
        prog="eval-pipeline", description="Is this version of your assistant fit to release?", epilog=EXIT_CODES
    )
    if "--version" in argv[:1]:
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=version("eval-pipeline"))
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, epilog=EXIT_CODES, allow_abbrev=False)
        if name in argv[:1]:
            module = import_module(f"eval_pipeline.cli.{name}")
            module.arguments(command)
            command.add_argument("--json", action="store_true", help="one JSON object on stdout, all else on stderr")
    args = parser.parse_args(argv)

    from eval_pipeline.cli.output import reserved_stdout, show_error

    with reserved_stdout():
        try:
            code: int = module.main(args)
        except KeyboardInterrupt:
            return show_error(args, CannotMeasure("Interrupted. What had arrived is stored."))
        except PipelineError as error:
            return show_error(args, error)
    return code


def run() -> None:
    """The console script."""
    gc.set_threshold(1_000_000)  # imports and results are many objects that all stay alive
    try:
        code = main(sys.argv[1:])
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = CannotMeasure.exit_code
    except Exception:
        # Python's own exit code for a crash is 1, which here would mean "not met".
        sys.excepthook(*sys.exc_info())
        code = CannotMeasure.exit_code
    gc.freeze()  # spares the collection at exit
    sys.exit(code)
