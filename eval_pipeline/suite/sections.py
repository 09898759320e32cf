"""A document's text, split into passages by section."""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from eval_pipeline.model.errors import BadInput
from eval_pipeline.suite.files import read_bytes, read_text
from eval_pipeline.suite.names import repeat_in

# The default embedder reads 256 tokens, and would not see the end of a longer passage.
MAX_PASSAGE_CHARS = 900

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_HEADING = re.compile(r"(#{1,6})\s+(.*?)[\s#]*")
_TABLE_RULE = re.compile(r"\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?\s*)?\s*")
_LIST_ITEM = re.compile(r"\s*([-*+]|\d+[.)])\s")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


class Block(NamedTuple):
    """A paragraph or a table row, or with a level, a heading."""

    text: str
    level: int = 0


class Parsed(NamedTuple):
    front_matter: dict[str, Any]
    blocks: list[Block]

    @property
    def title(self) -> str | None:
        return next((block.text for block in self.blocks if block.level == 1), None)

    def sections(self) -> Iterator[tuple[str | None, str]]:
        """Each passage's heading and text. A paragraph or table row is one line of the text."""
        heading, text = None, ""
        for block in self.blocks:
            if block.level:
                if text:
                    yield heading, text
                heading, text = block.text, ""
                continue
            for joint, piece in _pieces(block.text):
                if text and len(text) + len(piece) >= MAX_PASSAGE_CHARS:
                    yield heading, text
                    text = ""
                text += joint + piece if text else piece
        if text:
            yield heading, text


def _pieces(paragraph: str) -> Iterator[tuple[str, str]]:
    """A paragraph whole or, if it is too long, by sentences; each with what joins it to the one before."""
    paragraph = " ".join(paragraph.replace("\0", " ").split())
    pieces = [paragraph] if len(paragraph) < MAX_PASSAGE_CHARS else _SENTENCE_END.split(paragraph)
    for number, piece in enumerate(filter(None, pieces)):
        yield " " if number else "\n", piece


def _table_row(header: list[str], cells: list[str]) -> Block:
    """A row with its column names, so that it makes sense when it is retrieved or quoted alone."""
    names = header + [""] * len(cells)
    return Block(
        "; ".join(f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=False) if cell)
    )


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]


def _front_matter(path: Path) -> tuple[dict[str, Any], str]:
    import yaml

    text = read_text(path)
    match = _FRONT_MATTER.match(text)
    if not match:
        if re.match(r"\s*---\n\w+:", text):
            raise BadInput("the front matter is never closed. Add a line of --- after it.", path, 1)
        return {}, text
    try:
        fields = yaml.load(match[1] or "", Loader=yaml.BaseLoader) or {}  # all text: version 1.10 stays "1.10"
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 2 if error.problem_mark else 1
        raise BadInput(f"the front matter is not YAML: {error.problem}. Put the value in quotes.", path, line) from None
    if not isinstance(fields, dict):
        raise BadInput('the front matter must be lines of "name: value".', path, 2)
    node = yaml.compose(match[1] or "", Loader=yaml.BaseLoader)
    if node and fields and (problem := repeat_in(name.value for name, _ in node.value)):
        raise BadInput(problem, path, 2)
    return {name: value for name, value in fields.items() if value not in ("null", "~")}, text[match.end() :]


def _markdown(path: Path) -> Parsed:
    fields, text = _front_matter(path)
    blocks: list[Block] = []
    header: list[str] = []
    in_paragraph = in_code = False
    for line in text.split("\n"):
        in_code ^= line.startswith("```")
        heading = None if in_code else _HEADING.fullmatch(line)
        if heading:
            blocks.append(Block(" ".join(heading[2].split()), len(heading[1])))
        elif in_paragraph and _TABLE_RULE.fullmatch(line):
            header = _cells(blocks.pop().text)
        elif header and "|" in line:
            blocks.append(_table_row(header, _cells(line)))
        elif in_paragraph and line.strip() and not _LIST_ITEM.match(line) and not line.startswith("|"):
            blocks[-1] = Block(f"{blocks[-1].text} {line}")
        elif line.strip():
            blocks.append(Block(line))
        header = header if "|" in line else []
        in_paragraph = bool(line.strip()) and not heading and not header
    return Parsed(fields, blocks)


def _plain(path: Path) -> Parsed:
    fields, text = _front_matter(path)
    return Parsed(fields, [Block(paragraph) for paragraph in re.split(r"\n\s*\n", text)])


def _html(path: Path) -> Parsed:
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(read_bytes(path), "html.parser")
    for tag in soup.select("script, style, title"):
        tag.extract()
    # Each block ends in a NUL, and a heading starts with its level: the text is then split on those.
    for table in reversed(soup.select("table")):
        rows = [[cell.get_text(" ", strip=True) for cell in row.select("th, td")] for row in table.select("tr")]
        header = rows.pop(0) if len(rows) > 1 and table.select_one("tr:first-child > th + th") else []
        table.replace_with("".join(f"\0{_table_row(header, row).text}\0" for row in rows))
    for tag in soup.select("h1, h2, h3, h4, h5, h6"):
        tag.replace_with(f"\0\1{tag.name[1]}{tag.get_text(' ', strip=True)}\0")
    for tag in soup.select("p, li, div, br, dt, dd, pre, blockquote, section, article"):
        tag.insert_before("\0")
        tag.insert_after("\0")
    parts = soup.get_text().split("\0")
    return Parsed({}, [Block(part[2:], int(part[1])) if part.startswith("\1") else Block(part) for part in parts])


def _pdf(path: Path) -> Parsed:
    from pypdf import PdfReader
    from pypdf.errors import PyPdfError

    try:
        pages = [page.extract_text() for page in PdfReader(io.BytesIO(read_bytes(path))).pages]
    except PyPdfError as error:
        raise BadInput(f"cannot be read as a PDF ({error}). Export it again, with no password.", path) from None
    return Parsed({}, [block for n, page in enumerate(pages, 1) for block in (Block(f"Page {n}", 2), Block(page))])


PARSERS: dict[str, Callable[[Path], Parsed]] = {
    ".md": _markdown,
    ".txt": _plain,
    ".html": _html,
    ".htm": _html,
    ".pdf": _pdf,
}
