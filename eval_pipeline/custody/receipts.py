"""The ledger's copy in the suite folder: one file an entry, so that git branches merge without conflict."""

from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from eval_pipeline.custody.entries import AnyEntry, Damaged, Entry, decode, encode
from eval_pipeline.model.writing import write_file


class Found(NamedTuple):
    entries: dict[Path, AnyEntry]
    damaged: dict[Path, str]


def receipt_name(entry: Entry) -> str:
    return f"{entry.at[:19].replace('-', '').replace(':', '')}-{entry.kind}-{entry.hash[:16]}.json"


def receipt_files(folder: Path) -> list[Path]:
    return sorted(path for path in (folder / "receipts").glob("*.json") if not path.name.startswith("."))


def write_receipt(folder: Path, entry: Entry) -> None:
    write_file(folder / "receipts" / receipt_name(entry), encode(entry))


def read_receipts(folder: Path, skip: Container[str] = ()) -> Found:
    """The entries in a suite's receipts and locks, but for the files named in `skip`."""
    found = Found({}, {})
    for path in [*receipt_files(folder), *sorted(folder.glob("*.lock"))]:
        if path.name in skip or not path.is_file():
            continue
        content = path.read_text(encoding="utf-8-sig", errors="replace")
        try:
            found.entries[path] = decode(content)
        except Damaged as error:
            if path.suffix != ".lock" or '"questions_digest"' in content:  # other tools have .lock files too
                found.damaged[path] = str(error)
    return found
