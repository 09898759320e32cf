"""The suite's documents: a folder for each tenant, or one file of ready passages."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from eval_pipeline.model.document import Access, SourcePassage
from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.suite import Reading
from eval_pipeline.suite.names import DATE_FIELDS, field_name
from eval_pipeline.suite.rows import AS_WRITTEN, Row, read_rows
from eval_pipeline.suite.sections import PARSERS

_INVENTORY = "inventory"
# Mistyped, each of these would leave a document public, or in force for ever.
_GUARDED = ("access", "tenant", "private_to", "effective_from", "effective_to")


def read_documents(path: Path, *, reading: Reading = AS_WRITTEN) -> list[SourcePassage]:
    if path.is_dir():
        tenants = [folder for folder in sorted(path.iterdir()) if folder.is_dir() and not folder.name.startswith(".")]
        passages = list(_folder(path, None, reading))
        passages += [passage for folder in tenants for passage in _folder(folder, folder.name, reading)]
    elif path.exists():
        passages = [_ready(row) for row in read_rows(path, reading=reading)]
    else:
        raise BadInput('there is no such folder or file. Correct "documents" in suite.toml.', path)
    if not passages:
        raise BadInput(f"there are no documents. Add files that end in {', '.join(PARSERS)}.", path)
    return passages


def _ready(row: Row) -> SourcePassage:
    return _passage(row, row.required("doc_id"), row.required("text"), row.text("tenant"), row.text("section"), None)


def _folder(folder: Path, tenant: str | None, reading: Reading) -> Iterator[SourcePassage]:
    """A tenant's documents. Those at the top, beside the tenants' folders, are everyone's."""
    found = folder.rglob("*") if tenant else folder.iterdir()
    files = {
        path.relative_to(folder).as_posix(): path
        for path in found
        if path.is_file() and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    }
    tables = [name for name, path in files.items() if path.stem.lower() == name.lower().split(".")[0] == _INVENTORY]
    inventory: dict[str, Row] = {}
    for table in [files.pop(name) for name in tables if files[name].suffix.lower() not in PARSERS]:
        rows = list(read_rows(table, reading=reading))
        if not rows:
            raise BadInput("this inventory lists no file, so each would be public. Fill it in, or remove it.", table)
        for row in rows:
            name = row.required("file").replace("\\", "/")
            if name not in files:
                raise row.error(
                    f'there is no file "{name}" beside this inventory. Correct the name, or remove the row.'
                )
            if inventory.setdefault(name, row) is not row:
                raise row.error(f'"{name}" is listed twice. Keep one row.')
    for name, path in sorted(files.items()):
        if path.suffix.lower() in PARSERS:
            yield from _document(path, tenant, inventory.get(name), reading)
        elif name in inventory:
            raise inventory[name].error(f'"{name}" is not read. Save it as one of: {", ".join(PARSERS)}.')


def _document(path: Path, tenant: str | None, listed: Row | None, reading: Reading) -> Iterator[SourcePassage]:
    parsed = PARSERS[path.suffix.lower()](path)
    metadata = Row(parsed.front_matter, path, 1, reading=reading)
    if listed:
        given = {name: value for name, value in listed.fields.items() if listed.get(name) is not None}
        for name in _GUARDED:
            if name in given and metadata.get(name) is not None and _meaning(metadata, name) != _meaning(listed, name):
                raise listed.error(f'"{name}" differs from the front matter of {path.name}. Keep one of the two.')
        metadata = listed.with_fields(metadata.fields | _dates(metadata) | given)
    if metadata.text("tenant") not in (None, tenant):
        raise metadata.error(f"a document belongs to the tenant whose folder it is in. Move {path.name} there.")
    sections = list(parsed.sections())
    if not sections:
        raise BadInput("there is no text in this document. Remove it, or if it is a scan, run OCR on it.", path)
    for section, text in sections:
        yield _passage(metadata, metadata.text("doc_id") or path.stem, text, tenant, section, parsed.title)


def _meaning(row: Row, name: str) -> object:
    return row.day(name) if name in DATE_FIELDS else field_name(row.text(name))


def _dates(row: Row) -> dict[str, object]:
    """The row's dates, read in its own file's order."""
    return {name: row.day(name) for name in DATE_FIELDS}


def _passage(
    metadata: Row, doc_id: str, text: str, tenant: str | None, section: str | None, title: str | None
) -> SourcePassage:
    metadata.refuse_near_misses(_GUARDED)
    start, end = metadata.day("effective_from"), metadata.day("effective_to")
    if start and end and end < start:
        raise metadata.error('"effective_to" is before "effective_from". Correct one.')
    return SourcePassage(
        doc_id=doc_id,
        text=text.replace("\0", " "),
        tenant=tenant,
        section=section,
        version=metadata.text("version"),
        title=metadata.text("title") or title,
        access=metadata.choice("access", get_args(Access)) or "public",
        effective_from=start,
        effective_to=end,
        private_to=metadata.text("private_to"),
    )
