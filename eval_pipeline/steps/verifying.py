"""Checks the record, and mends what the ledger can."""

from eval_pipeline.custody.receipts import write_receipt
from eval_pipeline.custody.verification import chain_faults, folder_faults, unreceipted
from eval_pipeline.steps.workspace import Workspace


def verify(workspace: Workspace, *, restore: bool = False) -> tuple[int, list[str]]:
    """How many entries the suite has, and each fault. With `restore`, lost receipts are written again first."""
    if faults := chain_faults(workspace.db):
        return 0, faults
    record = workspace.ledger.read()
    while restore and (lost := unreceipted(workspace.suite, record)):
        for entry in lost:
            write_receipt(workspace.suite.folder, entry)
        record = workspace.ledger.read()
    return len(record.own), list(folder_faults(workspace.suite, record))
