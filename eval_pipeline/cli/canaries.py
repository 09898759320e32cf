"""eval-pipeline canaries"""

from argparse import ArgumentParser, Namespace

from eval_pipeline.cli.common import opened, suite_argument
from eval_pipeline.cli.output import show
from eval_pipeline.steps.canaries import FOLDER, write_canaries


def arguments(parser: ArgumentParser) -> None:
    suite_argument(parser)
    parser.add_argument("--private", action="store_true", help="also one for each member alone")


def main(args: Namespace) -> int:
    with opened(args.suite) as workspace:
        files = [str(path) for path in write_canaries(workspace, private=args.private)]
    lines = [f"Wrote {file}" for file in files] or ["Every canary exists already."]
    lines.append("Load each into your system, for the tenant that its folder names and with the access at its top.")
    if not workspace.suite.probes.canaries:
        lines.append(f'Then add canaries = "{FOLDER}" under [probes] in suite.toml.')
    show(args, {"format": 1, "files": files}, "\n".join(lines))
    return 0
