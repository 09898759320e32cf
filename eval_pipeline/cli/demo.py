"""eval-pipeline demo"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from eval_pipeline.cli.common import opened
from eval_pipeline.cli.output import say, show
from eval_pipeline.cli.run import evaluate
from eval_pipeline.report import terminal, wording
from eval_pipeline.report.tables import aligned
from eval_pipeline.steps.sets import seal_set
from eval_pipeline.steps.starting import DEMO_FOLDER, copy_demo

VERSIONS = ("baseline", "candidate")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, nargs="?", metavar="DIR", help=f"default: {DEMO_FOLDER}")


def main(args: Namespace) -> int:
    """Exits 0 once the graph has run, whatever the verdicts are."""
    folder = copy_demo(args.folder)
    with opened(folder) as workspace:
        seal, _ = seal_set(workspace, "heldout", None)
    say(args, f"Two invented shops are in {folder}. Sealed {len(seal.questions)} held-out questions with the criteria.")
    cards = []
    for version in VERSIONS:
        for set_name, what in (("dev", "the tuning set"), ("heldout", "its one look at the held-out set")):
            say(args, f"\n== {version}: {what}")
            cards.append(evaluate(folder, version, set_name))
        say(args, terminal.render(cards[-1]))
    say(args, f"\n== {VERSIONS[0]}: the held-out set again, which asks nothing")
    evaluate(folder, VERSIONS[0], "heldout")
    rows = [
        [card.version, card.set, wording.figure_text("correct", card.measures["correct"]), wording.verdict_text(card)]
        for card in cards
    ]
    closing = f"\nSee the lineage and the runs: eval-pipeline ui {shlex.quote(str(folder))}"
    text = "\n".join(["== Summary", *aligned([["version", "set", "correct", "verdict"], *rows]), closing])
    show(args, {"format": 1, "folder": str(folder), "scorecards": cards}, text)
    return 0
