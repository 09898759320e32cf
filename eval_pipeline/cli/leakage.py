"""eval-pipeline leakage DEV HOLDOUT"""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from eval_pipeline.cli.output import show
from eval_pipeline.clients.models import embed
from eval_pipeline.custody.leakage import Leakage, Score, find_leakage
from eval_pipeline.custody.tables import read_tables
from eval_pipeline.model.errors import some
from eval_pipeline.model.versions import EMBEDDING_MODEL
from eval_pipeline.report.tables import aligned

_IDS_SHOWN = 50
_PAIRS_SHOWN = 10


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dev", type=Path, metavar="DEV", help="the table that was tuned or trained on")
    parser.add_argument("holdout", type=Path, metavar="HOLDOUT", help='the table that was scored, in "correct"')
    parser.add_argument("--id", metavar="COLUMN", help="the column of ids (default: id, ticket_id or the like)")
    parser.add_argument("--text", metavar="COLUMN", help="the column of texts (default: question, text or the like)")
    parser.add_argument("--no-paraphrases", action="store_true", help="skip the model that looks for paraphrases")


def main(args: Namespace) -> int:
    dev, holdout = read_tables(args.dev, args.holdout, args.id, args.text)
    found = find_leakage(dev, holdout, None if args.no_paraphrases else partial(embed, EMBEDDING_MODEL))
    show(args, found, "\n".join(_lines(found)))
    return 1 if found.shared else 0


def _lines(found: Leakage) -> list[str]:
    lines = [f"shared: {some(found.shared, _IDS_SHOWN) or 'none'}"]
    if "meanings" in found.compared:
        lines.append(f"suspected: {some(found.suspected, _IDS_SHOWN) or 'none'}")
    if found.counts:
        lines += [f"raw: {_percent(found.counts['raw'])}", f"adjusted: {_percent(found.counts['adjusted'])}"]
        if found.suspected:
            lines.append(f"adjusted, without the suspected too: {_percent(found.counts['adjusted_strict'])}")
    shared = [pair for pair in found.pairs if pair.match != "paraphrase"]
    lines += ["", f"{len(shared)} of {found.rows} holdout rows are shared. Compared: {', '.join(found.compared)}."]
    lines += found.notes
    if found.pairs:
        first = sorted(found.pairs, key=lambda pair: pair.match == "paraphrase")[:_PAIRS_SHOWN]
        lines += [
            "",
            *aligned([("holdout", "dev", "match"), *((pair.holdout, pair.dev, pair.match) for pair in first)]),
        ]
    if len(found.pairs) > _PAIRS_SHOWN:
        lines.append(f"  --json lists all {len(found.pairs)} pairs.")
    return lines


def _percent(score: Score) -> str:
    return "no data" if score.value is None else f"{score.value:.0%} ({score.count} of {score.of})"
