"""eval-pipeline split BANK SUITE"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from eval_pipeline.cli.output import show
from eval_pipeline.model.errors import BadInput, some
from eval_pipeline.report.tables import aligned
from eval_pipeline.steps.split import Split, split_bank
from eval_pipeline.suite.config import load_suite


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bank", type=Path, metavar="BANK", help="a file of questions")
    parser.add_argument("suite", type=Path, metavar="SUITE", help="the suite whose sets are filled or topped up")
    parser.add_argument("--shares", metavar="SET=N,...", help="default: 60 for a tuning set to 40 for each other")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument(
        "--column", action="append", default=[], metavar="FIELD=COLUMN", help="where the bank holds a field"
    )
    parser.add_argument("--grow-sealed", action="store_true", help="add to sealed sets too, which breaks their seals")


def main(args: Namespace) -> int:
    split = split_bank(
        args.bank,
        load_suite(args.suite),
        seed=args.seed,
        shares=None if args.shares is None else _shares(args.shares),
        columns=_pairs(args.column, "--column as question=body"),
        grow_sealed=args.grow_sealed,
    )
    show(args, split, "\n".join(_lines(split)))
    return 0


def _pairs(items: list[str], form: str) -> dict[str, str]:
    pairs = {name.strip(): value.strip() for name, _, value in (item.partition("=") for item in items)}
    if len(pairs) < len(items) or not all(pairs) or not all(pairs.values()):
        raise BadInput(f"write {form}, with each name once.")
    return pairs


def _shares(text: str) -> dict[str, float]:
    form = "--shares as dev=60,heldout=40"
    try:
        return {name: float(share.removesuffix("%")) for name, share in _pairs(text.split(","), form).items()}
    except ValueError:
        raise BadInput(f"write {form}, with a number for each set.") from None


def _lines(split: Split) -> list[str]:
    rows = [(name, str(size.questions), str(size.added)) for name, size in split.sets.items()]
    lines = aligned([("set", "questions", "added"), *rows], indent="")
    for name, size in split.sets.items():
        if size.sealed and size.added:
            lines.append(f"{name} no longer matches its seal. Before a look: eval-pipeline seal SUITE {name} --why ...")
        elif size.sealed:
            lines.append(f"{name} is sealed, and was left as it is.")
    if split.repeated:
        lines.append(f"Rows that repeat another in every field, and were taken once: {split.repeated}")
    findings = {
        "Left out, since each is tied to questions in two sets": split.bridging,
        "Left out, since each is tied to a question in a sealed set": split.tied_to_sealed,
        "Different in the bank, and kept as their sets have them": split.changed,
        "Already in two sets with a copy or a group, and not moved (see eval-pipeline check)": split.overlapping,
    }
    return lines + [f"{what}: {some(ids)}" for what, ids in findings.items() if ids]
