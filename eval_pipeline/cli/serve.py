"""eval-pipeline serve"""

import signal
import threading
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from eval_pipeline.assistants.members import Asker
from eval_pipeline.cli.common import opened, version_arguments
from eval_pipeline.cli.output import show
from eval_pipeline.report.tables import aligned
from eval_pipeline.steps.probes import people_of
from eval_pipeline.steps.serving import serve
from eval_pipeline.steps.subject import Subject


def arguments(parser: ArgumentParser) -> None:
    version_arguments(parser, with_set=False)
    parser.add_argument("--port", type=int, default=0, help="default: a free one")


def main(args: Namespace) -> int:
    with (
        opened(args.suite) as workspace,
        serve(Subject(workspace, args.version), people_of(workspace), port=args.port) as running,
        suppress(KeyboardInterrupt),
    ):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        tokens = {Asker(*identity): token for identity, token in running.tokens.items()}
        members = [asker._asdict() | {"token": token} for asker, token in tokens.items()]
        head = f"Serving on {running.url} until Ctrl-C. /openapi.json lists the routes. Bearer tokens for this run:"
        lines = [head, *aligned([[str(asker), token] for asker, token in tokens.items()])]
        show(args, {"format": 1, "url": running.url, "members": members}, "\n".join(lines))
        threading.Event().wait()
    return 0
