"""Recomputes the ledger, and checks it against a suite's receipts and reports."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from eval_pipeline.custody.entries import AnyEntry, Damaged, Look, Result, decode
from eval_pipeline.custody.ledger import link
from eval_pipeline.custody.receipts import read_receipts, receipt_name
from eval_pipeline.custody.record import Record
from eval_pipeline.model.scorecard import Scorecard
from eval_pipeline.model.suite import Suite, slug
from eval_pipeline.store.database import Database


def report_path(suite: Suite, result: Result) -> Path:
    card = result.scorecard
    return suite.folder / "reports" / f"{card.set}-{slug(card.version)[:80]}-{result.look[:8]}.json"


def chain_faults(db: Database) -> list[str]:
    faults, previous = [], ""
    rows = db.execute("SELECT position, hash, chain, entry FROM ledger ORDER BY position").fetchall()
    for position, entry_hash, chain, text in rows:
        try:
            if decode(text).hash != entry_hash:
                faults.append(f"Row {position} of the ledger holds another entry than it was written with.")
        except Damaged as error:
            faults.append(f"Row {position} of the ledger {error}.")
        if chain != link(previous, entry_hash):
            faults.append(f"The ledger's chain breaks at row {position}: a row was removed, moved or changed.")
        previous = chain
    return faults


def unreceipted(suite: Suite, record: Record) -> list[AnyEntry]:
    """This suite's entries that have no sound receipt in its folder."""
    found = read_receipts(suite.folder).entries
    kept = {entry.hash for path, entry in found.items() if path.suffix == ".json"}
    own = [entry for entry in record.entries if entry.hash in record.own]
    wanted = {entry.hash for entry in own} | {parent for entry in own for parent in entry.parents}
    return [entry for entry in record.entries if entry.hash in wanted - kept]


def folder_faults(suite: Suite, record: Record) -> Iterator[str]:
    damaged = read_receipts(suite.folder).damaged
    for path, fault in damaged.items():
        yield f"{path.relative_to(suite.folder)} {fault}."
    for entry in unreceipted(suite, record):
        if suite.folder / "receipts" / receipt_name(entry) not in damaged:
            yield f"receipts/{receipt_name(entry)} is missing. `verify --restore` writes it again."
    parents = {parent for entry in record.entries if entry.hash in record.own for parent in entry.parents}
    for entry_hash in sorted(parents - {entry.hash for entry in record.entries}):
        yield f"The entry {entry_hash[:16]}, which a later one builds on, is in neither the ledger nor the receipts."
    for result in record.of_suite(Result):
        path = report_path(suite, result)
        if path.exists() and not _same_report(path, result.scorecard):
            yield f"{path.relative_to(suite.folder)} differs from the result in the ledger."
    # Two ledgers can each grant what one would have refused, and merged receipts show it.
    for look in record.of_suite(Look):
        earlier = [other for other in record.looks(look.questions.values()) if other.at < look.at]
        seal = record.seal_of(look)
        if any(other.fingerprint.hash == look.fingerprint.hash for other in earlier):
            yield f"{look.version} had a second look at {look.set} on {look.at[:10]}. Only the first counts."
        elif seal and len(earlier) >= seal.rules.max_looks:
            yield f"{look.version} looked at {look.set} on {look.at[:10]}, after its looks were used up elsewhere."


def _same_report(path: Path, card: Scorecard) -> bool:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Scorecard) == card
    except msgspec.DecodeError:
        return False
